// The little inline Markdown that a plan's structure needs: code spans, escapes and wrapped lines.

export interface Span {
	isCode: boolean;
	/** A code span's text is without its backticks. */
	text: string;
	raw: string;
}

export function splitSpans(source: string): Span[] {
	const spans: Span[] = [];
	if (!source.includes('`')) return source ? [{ isCode: false, text: source, raw: source }] : [];
	const lastRuns = new Map<number, number>();
	for (const run of source.matchAll(/`+/g)) lastRuns.set(run[0].length, run.index);
	const marks = /\\.|`+/g;
	let start = 0;
	for (let mark = marks.exec(source); mark; mark = marks.exec(source)) {
		const [ticks] = mark;
		if (ticks.startsWith('\\') || (lastRuns.get(ticks.length) ?? 0) <= mark.index) continue;
		const runs = /`+/g;
		runs.lastIndex = marks.lastIndex;
		let close = runs.exec(source);
		while (close && close[0] !== ticks) close = runs.exec(source);
		if (!close) continue;
		const before = source.slice(start, mark.index);
		if (before) spans.push({ isCode: false, text: before, raw: before });
		spans.push({
			isCode: true,
			text: source.slice(marks.lastIndex, close.index).trim(),
			raw: source.slice(mark.index, runs.lastIndex),
		});
		start = marks.lastIndex = runs.lastIndex;
	}
	if (start < source.length) spans.push({ isCode: false, text: source.slice(start), raw: source.slice(start) });
	return spans;
}

/** The same length, with the inside of each code span blanked out. */
export function maskCode(text: string): string {
	return splitSpans(text)
		.map(({ isCode, raw }) => (isCode ? '`'.repeat(raw.length) : raw))
		.join('');
}

// Chinese and Japanese are written without spaces, so a formatter breaks them between any two characters.
const unspaced = '[\\u3001-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\uff01-\\uff60]';
const breakInWord = new RegExp(`(?<=${unspaced})\\n(?=${unspaced})`, 'g');

/** Undoes a formatter's line wrapping. */
export function unwrap(text: string): string {
	if (!text.includes('\n')) return text.trim();
	const lines = text.split('\n').map((line) => line.trim());
	return lines.join('\n').replace(breakInWord, '').replaceAll('\n', ' ').trim();
}

export function unescapeText(text: string): string {
	if (!text.includes('\\')) return text;
	return splitSpans(text)
		.map(({ isCode, raw }) => (isCode ? raw : raw.replace(/\\([!-/:-@[-`{-~])/g, '$1')))
		.join('');
}

export function codeSpan(text: string): string {
	const ticks = '`'.repeat(longestBacktickRun(text) + 1);
	return text.includes('`') ? `${ticks} ${text} ${ticks}` : `${ticks}${text}${ticks}`;
}

export function longestBacktickRun(text: string): number {
	return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** What is left of text when everything that a formatter may change is taken out. */
export function withoutFormatting(text: string): string {
	return text
		.replace(/^[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t])?/gm, '')
		.replace(/^[-=_*~`|: \t]{3,}$|^(?:```|~~~)/gm, '')
		.replace(/\[[xX]\]/g, '[]')
		.replace(/[\s*_\\]/g, '');
}
