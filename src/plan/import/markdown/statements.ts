// What a plan's words say of a task's order and state. Each statement is used, or else reported.
import { flatten } from '../../syntax/blocks.ts';
import { noteOfAll, readState, type ImportNote, type SourceTask } from '../source.ts';
import type { SourceDocument } from './document.ts';

/** `Phase 2`, `T004`, `1.3`, or a range of them. */
export interface Reference {
	/** In lower case and singular. Empty for a bare number. */
	word: string;
	number: string;
	last: string | undefined;
}

const lead = '(?:[-*+] )?[*_]{0,2}';
const colon = '[*_]{0,2} ?[:：][*_]{0,2}';
// The value may be a list on the lines below.
const dependsLine = new RegExp(
	String.raw`^[ \t>]*${lead}(?:depends(?: on)?|dependenc(?:y|ies)|deps|blocked by|prerequisites?)${colon}(?:[ \t]*((?:\n{1,2}[ \t]*[-*+] .{1,400}){1,100})|(.{0,400}))`,
	'gim',
);
// Not an HTTP status, and not a line of a template that is quoted by indenting it.
const statusLine = new RegExp(`^ {0,3}${lead}status${colon}(?!\\W*\\d)(.{1,400})`, 'im');
const inTitle = /\((?:depends(?: on)?|deps|blocked by):? ([^()]{1,400})\)/gi;
const word = String.raw`(?:task|step|phase|stage|milestone|chunk|part)s? ?#?|t(?=\d)`;
const number = String.raw`\d{1,6}[a-z]?(?:\.\d{1,3}[a-z]?){0,8}\b`;
const item = `(${word})?(${number})(?: ?(?:[-–—]|\\.\\.|to|through) ?(?:${word})?(${number}))?`;
const list = `${item}(?:(?:[,;+&/ ]|and\\b){1,6}${item}){0,200}`;
// Numbers with no word before them count only where nothing else is said: "2 new tables" names no task.
const references = new RegExp(`\\b(?=${word})${list}|^${list}[. ]*$`, 'gim');
const nothing = /^\W*(?:(?:none|nothing|no dependencies|n\/a)\b|$)/i;
const statement = /\b(?:depends?|dependent|blocks|blocked by|done|completed?)\b|[✅✓✔→]|-->/iu;
const mention = new RegExp(`(?:\\b(?:${word})|^\\| ?\\**)(${number})|\\b(\\d{1,3}\\.${number})`, 'gi');

/**
 * What a task's title and text say that it depends on. Undefined if they say nothing, and empty if they say "nothing".
 * `isRead` is false if a statement names no task in a way that Fuel knows.
 */
export function statedDependencies(title: string, text: string): { named: Reference[]; isRead: boolean } | undefined {
	const values = [...title.matchAll(inTitle), ...withoutCode(text).matchAll(dependsLine)].map(([, first, second]) =>
		(first ?? second ?? '').replace(/\([^()]*\)|[*_`]|^[ \t]*[-+] /gm, '').replace(/^ +/gm, ''),
	);
	if (values.length === 0) return undefined;
	const lists = values.filter((value) => !nothing.test(value)).map(referencesIn);
	return { named: lists.flat(), isRead: lists.every(({ length }) => length > 0) };
}

function referencesIn(value: string): Reference[] {
	return [...value.matchAll(references)].flatMap(([found]) => {
		let latest = '';
		return [...found.toLowerCase().matchAll(new RegExp(item, 'g'))].map(([, name, own = '', last]) => {
			latest = name?.replace(/s? ?#?$/, '').replace(/^t$/, 'task') ?? latest;
			return { word: latest, number: own, last };
		});
	});
}

/** The tasks from a reference's first number to its last, or the first alone. `find` gives a number's position. */
export function resolve<Task>(
	{ number: first, last = first }: Reference,
	tasks: readonly Task[],
	find: (number: string) => number | undefined,
): { found: Task[]; missing: string[] } {
	const ends = [...new Set([first, last])];
	const [from, to] = [find(first), find(last)];
	if (from !== undefined && to !== undefined && from <= to) return { found: tasks.slice(from, to + 1), missing: [] };
	return {
		found: ends.flatMap((end) => tasks[find(end) ?? -1] ?? []),
		missing: ends.filter((end) => find(end) === undefined),
	};
}

/** The state in a line such as `**Status:** ✅ Complete (3 May)`. */
export function statedState(text: string): Pick<SourceTask, 'state' | 'lostState'> | undefined {
	const [, value] = statusLine.exec(withoutCode(text)) ?? [];
	return value === undefined
		? undefined
		: readState(/\p{L}+(?:[ _-]\p{L}+)*/u.exec(value)?.[0] ?? (/[✅✓✔]/u.test(value) ? 'done' : value));
}

/** `Phase 01` and `Phase 1` are one, as are `T001` and `1`. */
export function plainNumber(id: string): string {
	return id.toLowerCase().replace(/^t-?|(?<!\d)0+(?=\d)/g, '');
}

export function unreadDependencies(tasks: readonly SourceTask[]): ImportNote[] {
	const names = tasks.map(({ id, line }) => `${id} on line ${line}`.trim());
	return noteOfAll('kept_as_text', 'dependencies that name no task were kept as text', names);
}

/** Lines outside the tasks, such as a table of progress, that name a task and speak of order or of being done. */
export function statementsLeft(document: SourceDocument, tasks: readonly SourceTask[]): ImportNote[] {
	const numbers = new Set(tasks.map(({ id }) => plainNumber(id)));
	const left = new Set<string>();
	for (const { type, line, endLine } of document.blocks.flatMap((block) => flatten(block))) {
		if (type !== 'paragraph' && type !== 'fence') continue;
		for (let current = line; current <= endLine; current++) {
			const text = document.lines[current - 1]?.slice(0, 400) ?? '';
			if (document.isRead(current) || !statement.test(text)) continue;
			if ([...text.matchAll(mention)].some(([, named, dotted]) => numbers.has(plainNumber(named ?? dotted ?? ''))))
				left.add(`line ${current}`);
		}
	}
	return noteOfAll('kept_as_text', 'notes on order or progress outside the tasks were kept as text', [...left]);
}

export function withoutCode(text: string): string {
	let fence = '';
	const isProse = (line: string): boolean => {
		const marks = /^[ \t]*(`{3,}|~{3,})/.exec(line)?.[1];
		if (marks && (fence === '' || marks.startsWith(fence))) fence = fence === '' ? marks : '';
		return !marks && fence === '';
	};
	return text.split('\n').filter(isProse).join('\n');
}
