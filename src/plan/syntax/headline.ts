// An item's first paragraph: `T1 Backend: Title -- DoD: text | Dep:T1 | P:HIGH`, and fields on the lines below it.
import { fieldNames, normalizeKey, readLane } from './fields.ts';
import { maskCode, unescapeText, unwrap } from './inline.ts';
import type { Lane } from '../model.ts';

export type ItemKind = 'task' | 'criterion';

export interface Field {
	name: string;
	value: string;
	/** Lines below the paragraph's first. */
	offset: number;
}

export interface Headline {
	key: string | undefined;
	lane: Lane | undefined;
	title: string;
	fields: Field[];
}

const keyPatterns = { task: keyPattern('T'), criterion: keyPattern('AC-?') };
const lanePrefix = /^(?:\*\*)?(?:\[([\w/-]+)\]:?|([\w/-]+)(?:\*\*)?:)(?:\*\*)?\s+(?=\S)/;
const label = new RegExp(
	`(?<=^|\\s)(?:(--|[—–|])\\s{0,3}|([-*+])\\s)?[*_]{0,2}(${fieldNames}|dod|p)[*_]{0,2} ?:(?:[*_]{1,2}(?=\\s|$))?`,
	'gi',
);
// Values that mark a field even in the middle of a line, where a formatter may have put it.
const midLineFields: [name: RegExp, value: RegExp][] = [
	[/^verify/, /^\s*`/],
	[/^file/, /^\s*`+(?:,\s`+)*(?:\s\(new\)| (?:verify|after|covers):)/],
	[/^(after|dep|blocked|covers)/, /^\s*(?:e-[0-9a-f]{6}\/)?(?:T|AC)-?\d[\w.]*\s*(?:$|[\n,;|*-]|and\s|[\w ]{1,12}:)/i],
];
// A line this long may have been ended by a formatter, and not by its author.
const wrapWidth = 66;

export function readHeadline(paragraph: string, kind: ItemKind): Headline {
	const { lead, fields } = splitFields(paragraph, kind);
	let text = lead;
	const key = keyPatterns[kind].exec(text);
	if (key) {
		text = text.slice(key[0].length);
		// In `**T1 Title**` the bold closes after the title.
		if (key[1] && key[0].split(key[1]).length === 2) text = text.replace(key[1], '');
	}
	const prefix = kind === 'task' ? lanePrefix.exec(text) : null;
	const lane = readLane(prefix?.[1] ?? prefix?.[2] ?? '');
	if (prefix && lane) text = text.slice(prefix[0].length);
	text = text
		.trim()
		.replace(/^\*\*([^*]+)\*\*$/, '$1')
		.replace(/^&#(\d{2,3});/, (_, code: string) => String.fromCharCode(Number(code)));
	return { key: key?.[2] && normalizeKey(key[2]), lane, title: unescapeText(text).replace(/\s+/g, ' ').trim(), fields };
}

/** The text before the first field, and the fields. A word and a colon in the middle of a sentence are no field. */
export function splitFields(paragraph: string, kind: ItemKind): { lead: string; fields: Field[] } {
	const lines = paragraph.split('\n').map((line) => line.trim());
	const text = lines.join('\n');
	const masked = text.includes(':') ? maskCode(text) : '';
	const starts: { name: string; index: number; end: number; offset: number }[] = [];
	let offset = 0;
	let lineStart = 0;
	let followsField = false;
	for (const { 0: whole, 1: separator, 2: bullet, 3: written = '', index } of masked.matchAll(label)) {
		while (index > lineStart + (lines[offset]?.length ?? 0)) lineStart += (lines[offset++]?.length ?? 0) + 1;
		const name = written.toLowerCase();
		const ahead = masked.slice(index + whole.length, index + whole.length + 240);
		const opensLine = index === lineStart && offset > 0;
		const isUnmistakable = midLineFields.some(([field, value]) => field.test(name) && value.test(ahead));
		const isOwnLine =
			opensLine &&
			(bullet !== undefined ||
				name === 'verify' ||
				(lines[offset - 1]?.length ?? 0) + whole.length < wrapWidth ||
				/^ *(?:`|\S+(?:\n|$))/.test(ahead));
		const isField: boolean = /^(dod|p)$/.test(name)
			? separator !== undefined
			: isUnmistakable || isOwnLine || followsField || (separator !== undefined && /^deps?$/.test(name));
		if (!isField || (kind === 'criterion' && name !== 'verify')) continue;
		starts.push({ name, index, end: index + whole.length, offset });
		followsField = name === 'verify' ? isUnmistakable : name !== 'dod';
	}
	return {
		lead: unwrap(text.slice(0, starts[0]?.index)),
		fields: starts.map(({ name, end, offset }, at) => ({
			name,
			value: unwrap(text.slice(end, starts[at + 1]?.index)),
			offset,
		})),
	};
}

/** The key that a text starts with. */
export function leadingKey(text: string, kind: ItemKind): string | undefined {
	return keyPatterns[kind].exec(text)?.[2];
}

function keyPattern(letters: string): RegExp {
	const key = `[[(\`]?(${letters}\\d+[a-z]?(?:\\.\\d+){0,8})[\\])\`]?`;
	const colon = '\\1?[:：](?:\\1(?=\\s|$))?\\s*';
	const space = '\\.?\\1?\\.?(?:\\s+(?:[-–—]\\s+)?|$)';
	return new RegExp(`^(\\*\\*|__)?${key}(?:${colon}|${space})`, 'i');
}
