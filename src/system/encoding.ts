import { isUtf8 } from 'node:buffer';

export interface Encoding {
	charset: 'utf8' | 'utf16le' | 'utf16be' | 'windows-1252';
	hasBom: boolean;
}

export const utf8: Encoding = { charset: 'utf8', hasBom: false };

// Where windows-1252 differs from Latin-1. Some releases of Node 20 decode the two alike.
const highControls = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/** Reads text as editors save it. Line endings are left alone, so `encodeText` gives back the same bytes. */
export function decodeText(bytes: Buffer): { text: string; encoding: Encoding } {
	const charset = detectCharset(bytes);
	const text = decode(bytes, charset);
	const hasBom = text.startsWith('\uFEFF');
	return { text: hasBom ? text.slice(1) : text, encoding: { charset, hasBom } };
}

export function encodeText(text: string, { charset, hasBom }: Encoding): Buffer {
	const whole = hasBom ? `\uFEFF${text}` : text;
	if (charset === 'utf16be') return Buffer.from(whole, 'utf16le').swap16();
	if (charset !== 'windows-1252') return Buffer.from(whole, charset);
	const narrow = whole.replace(/[^\0-\xff]/g, (character) =>
		highControls.includes(character) ? String.fromCharCode(0x80 + highControls.indexOf(character)) : character,
	);
	// Text that the old charset cannot hold moves the file to UTF-8, which loses nothing.
	return /[^\0-\xff]/.test(narrow) ? Buffer.from(whole) : Buffer.from(narrow, 'latin1');
}

function detectCharset(bytes: Buffer): Encoding['charset'] {
	if (bytes.length >= 2 && bytes.length % 2 === 0) {
		const [first, second] = bytes;
		if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf16le';
		if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf16be';
	}
	return isUtf8(bytes) ? 'utf8' : 'windows-1252';
}

function decode(bytes: Buffer, charset: Encoding['charset']): string {
	if (charset === 'utf8') return bytes.toString();
	if (charset === 'windows-1252')
		return bytes.toString('latin1').replace(/[\x80-\x9f]/g, (byte) => highControls.charAt(byte.charCodeAt(0) - 0x80));
	// The database cannot hold half of a character, so a plan that kept one would always seem changed.
	return (charset === 'utf16be' ? Buffer.from(bytes).swap16() : bytes)
		.toString('utf16le')
		.replace(/\p{Cs}/gu, '\uFFFD');
}
