import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Reads text as editors save it, leaving line endings alone. Fuel itself saves UTF-8. */
export function decodeText(bytes: Buffer): string {
	return legacyHookDecode(bytes, encodingWithoutBom(bytes));
}

function encodingWithoutBom(bytes: Buffer): string {
	if (bytes.length % 2 === 0 && (bytes[0] === 0) !== (bytes[1] === 0)) return bytes[0] === 0 ? 'utf-16be' : 'utf-16le';
	return isUtf8(bytes) ? 'utf-8' : 'windows-1252';
}
