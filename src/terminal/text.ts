import { eastAsianWidth } from 'get-east-asian-width';

// Controls other than tab and newline, and the marks that reorder text on screen.
const unsafe = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
// What takes no room on a screen, but for the joiners and selectors that scripts and emoji need.
const hidden = new RegExp(
	`${unsafe.source}|[\\xad\\u061c\\u200b\\u200e\\u200f\\u2060-\\u2064\\u3164\\ufeff]|\\udb40[\\udc00-\\udc7f]`,
	'g',
);
const colourCode = /\x1b\[[\d;]*m/g;
const plainAscii = /^[ -~]*$/;
let segmenter: Intl.Segmenter | undefined;

/** Makes a user's or a model's text safe for a terminal. Lines stay lines. */
export function clean(text: string): string {
	return text.replace(colourCode, '').replace(unsafe, '');
}

/** None for blank text. */
export function cleanLines(text: string): string[] {
	return text.trim() === '' ? [] : clean(text).trimEnd().split('\n');
}

export function cleanLine(text: string): string {
	return plainAscii.test(text) ? text : clean(text.replace(/[\t\r\n]+/g, ' '));
}

/** For text that the user approves, such as a command: what `clean` would drop, and what cannot be seen, is spelled out. */
export function reveal(text: string): string {
	return text.replace(hidden, (character) => {
		const hex = (character.codePointAt(0) ?? 0).toString(16).padStart(4, '0');
		return hex.length > 4 ? `\\u{${hex}}` : `\\u${hex}`;
	});
}

/** The columns that text takes. Colour codes take none. */
export function widthOf(text: string): number {
	if (plainAscii.test(text)) return text.length;
	return graphemes(text.replace(colourCode, '')).reduce((sum, grapheme) => sum + graphemeWidth(grapheme), 0);
}

/** Cuts uncoloured text to a width, with an ellipsis. */
export function truncate(text: string, width: number): string {
	if (widthOf(text) <= width) return text;
	let kept = '';
	let used = 0;
	for (const grapheme of graphemes(text)) {
		used += graphemeWidth(grapheme);
		if (used > width - 1) break;
		kept += grapheme;
	}
	return width > 0 ? `${kept}…` : '';
}

export function pad(text: string, width: number): string {
	return text + ' '.repeat(Math.max(0, width - widthOf(text)));
}

// The segmenter takes milliseconds to start, so text without combining or joined characters does without it.
function graphemes(text: string): string[] {
	if (/^[ -\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u25ff]*$/.test(text)) return text.split('');
	segmenter ??= new Intl.Segmenter();
	return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

function graphemeWidth(grapheme: string): number {
	const codePoint = grapheme.codePointAt(0) ?? 0;
	if (codePoint < 0x300 && grapheme.length === 1) return 1;
	if (/^[\p{Mark}\p{Default_Ignorable_Code_Point}]+$/u.test(grapheme)) return 0;
	return /\p{Emoji_Presentation}|\uFE0F/u.test(grapheme) ? 2 : eastAsianWidth(codePoint);
}
