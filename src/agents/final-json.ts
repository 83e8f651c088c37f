import { parseJson } from './json-lines.ts';

const maxTries = 200;

/** The last JSON object in a message, with or without prose or a code fence round it. */
export function finalJson(text: string): unknown {
	let found: unknown;
	let start = text.indexOf('{');
	for (let tries = 0; start !== -1 && tries < maxTries; tries++) {
		const end = closingBrace(text, start);
		const value = end === undefined ? undefined : parseJson(text.slice(start, end + 1));
		found = value ?? found;
		start = text.indexOf('{', (value === undefined ? start : (end ?? start)) + 1);
	}
	return found;
}

function closingBrace(text: string, start: number): number | undefined {
	let depth = 0;
	let isInString = false;
	for (let at = start; at < text.length; at++) {
		const character = text[at];
		if (character === '"') isInString = !isInString;
		else if (isInString) at += character === '\\' ? 1 : 0;
		else if (character === '{') depth++;
		else if (character === '}' && --depth === 0) return at;
	}
	return undefined;
}
