import { splitSpans, unescapeText } from './inline.ts';
import { complexities, type FileMention, type Lane, lanes, type TaskContent, taskTypes } from '../model.ts';

export const fieldNames =
	'after|depends\\son|blocked\\sby|deps?|covers|files?|verify|priority|complexity|type|labels?|lane';

/** A field's name, plain or bold, at the start of a line. */
export const fieldPattern = new RegExp(`^[*_]{0,2}(${fieldNames})[*_]{0,2} ?[:：](?:[*_]{1,2}(?=\\s|$))?`, 'i');

const laneAliases: Record<string, Lane> = {
	docs: 'librarian',
	documentation: 'librarian',
	'qa/audit': 'qa',
	audit: 'qa',
};
const priorityNames: Record<string, number> = {
	critical: 0,
	urgent: 0,
	high: 1,
	medium: 2,
	med: 2,
	normal: 2,
	low: 3,
	backlog: 4,
};
const nothing = /^(none|n\/a|nothing|[-—–])?\.?$/i;

export function readLane(text: string): Lane | undefined {
	const name = text.toLowerCase().replace(/[- ]/g, '');
	return lanes.find((lane) => lane === name) ?? (Object.hasOwn(laneAliases, name) ? laneAliases[name] : undefined);
}

/** Takes a lower-case name such as `high`, or a number such as `1` or `p1`. */
export function readPriority(word: string): number | undefined {
	if (Object.hasOwn(priorityNames, word)) return priorityNames[word];
	const digit = /^p?([0-4])(?: ?\(.*\))?$/.exec(word)?.[1];
	return digit === undefined ? undefined : Number(digit);
}

export function normalizeKey(key: string): string {
	return key
		.toLowerCase()
		.replace(/(^|\/)(t|ac)-?(?=\d)/, (_, slash: string, kind: string) => slash + kind.toUpperCase());
}

/** Puts one field's value on the task, or says what is wrong with it. `name` is in lower case. */
export function applyField(task: TaskContent, name: string, value: string): string | undefined {
	const word = value.replace(/[`*_]/g, '').trim().toLowerCase();
	// In backticks, `none` is a name like any other.
	if (nothing.test(word) && !(value.startsWith('`') && /^(verify|file|label)/.test(name))) return undefined;
	const choose = <T extends string>(
		choices: readonly T[],
		choice: T | undefined,
		set: (choice: T) => void,
	): string | undefined => {
		if (choice === undefined) return `${name} must be one of ${choices.join(', ')}, not "${value}"`;
		set(choice);
		return undefined;
	};
	switch (name) {
		case 'verify':
			for (const command of readCommands(value)) task.verify.push(command);
			return undefined;
		case 'file':
		case 'files':
			for (const file of readFiles(value)) task.files.push(file);
			return undefined;
		case 'covers':
			for (const key of readKeys(word)) task.covers.push(key);
			return undefined;
		case 'label':
		case 'labels':
			for (const label of readList(value)) task.labels.push(label);
			return undefined;
		case 'p':
		case 'priority': {
			const priority = readPriority(word);
			if (priority === undefined)
				return `priority must be 0 (first) to 4, or critical, high, medium or low, not "${value}"`;
			task.priority = priority;
			return undefined;
		}
		case 'complexity':
			return choose(
				complexities,
				complexities.find((choice) => choice === word),
				(choice) => {
					task.complexity = choice;
				},
			);
		case 'type':
			return choose(
				taskTypes,
				taskTypes.find((choice) => choice === word),
				(choice) => {
					task.type = choice;
				},
			);
		case 'lane':
			return choose(lanes, readLane(word), (choice) => {
				task.lane = choice;
			});
		default:
			for (const key of readKeys(word)) task.after.push(key);
			return undefined;
	}
}

function readKeys(text: string): string[] {
	const words = text
		.replace(/\([^()]*\)/g, ' ')
		.replace(/\btask (?=\d)/g, 't')
		.split(/[\s,;&[\]、，]+/);
	return words
		.map((word) => word.replace(/\.$/, ''))
		.filter((word) => word !== '' && word !== 'and')
		.map(normalizeKey);
}

function readList(text: string): string[] {
	const parts = splitSpans(text).flatMap((span) => (span.isCode ? [span.text] : unescapeText(span.text).split(',')));
	return parts.map((part) => part.trim()).filter(Boolean);
}

// Only the code spans that lead are commands: in "`npm test` prints `ok`", the second is not to be run.
function readCommands(value: string): string[] {
	const spans = splitSpans(value.replace(/^run:? (?=`)/i, ''));
	if (!spans[0]?.isCode) return [unformat(value)];
	const end = spans.findIndex(({ isCode, text }) => !isCode && !/^[\s,;&]*(?:(?:and|then)\s+){0,2}$/.test(text));
	return spans
		.slice(0, end === -1 ? undefined : end)
		.filter(({ isCode, text }) => isCode && text !== '')
		.map(({ text }) => text);
}

// Outside backticks, a formatter escapes `_` and `*`, and takes `__init__` for bold.
function unformat(text: string): string {
	return text.replace(/\*\*([a-z]\w{0,40})\*\*/g, '__$1__').replace(/\\([_*])/g, '$1');
}

function readFiles(value: string): FileMention[] {
	const spans = splitSpans(value);
	const isMarkedNew = (text = ''): boolean => /\((?:new|create)\b/i.test(text);
	if (!spans.some(({ isCode }) => isCode)) {
		const parts = readList(unformat(value)).map((part) => ({
			path: part.replace(/(?:^| )\([^()]*\)$/, '').trim(),
			isNew: isMarkedNew(part),
		}));
		return parts.filter(({ path }) => path !== '');
	}
	return spans.flatMap(({ isCode, text }, index) =>
		isCode ? [{ path: text, isNew: isMarkedNew(spans[index + 1]?.text) }] : [],
	);
}
