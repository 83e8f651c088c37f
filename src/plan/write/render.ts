// Writes plans and items that `parsePlan` reads back as they were given, whatever their text holds.
import { oneLine } from '../../system/words.ts';
import { parseBlocks } from '../syntax/blocks.ts';
import { leadingKey, readHeadline } from '../syntax/headline.ts';
import { codeSpan, longestBacktickRun, splitSpans, unescapeText } from '../syntax/inline.ts';
import { fieldsBelow } from '../syntax/item.ts';
import { type ItemContent, type Mode, noteSections, type TaskContent, taskDefaults } from '../model.ts';

export type ItemDraft = Pick<TaskContent, 'title'> & Partial<TaskContent>;

export interface PlanDraft {
	title: string;
	id?: string;
	mode?: Mode;
	created?: string;
	/** Markdown for the Plan section. Its headings must be level 3 or deeper, and none may name a section. */
	body?: string;
	criteria?: readonly (Pick<ItemContent, 'title'> & Partial<ItemContent>)[];
	tasks?: readonly ItemDraft[];
}

const titleLength = 100;

export function renderPlan({ title, id, mode, created, body = '', criteria = [], tasks = [] }: PlanDraft): string {
	const parts = [
		`# Epic: ${escapeTitle(title)}${id ? ` (${id})` : ''}`,
		[mode && `Mode: ${mode}`, created && `Created: ${created}`].filter(Boolean).join('\n'),
		'## Plan',
		body.trim(),
		'## Acceptance Criteria',
		criteria.flatMap(renderItem).join('\n').trimEnd(),
		'## Tasks',
		tasks.flatMap(renderItem).join('\n').trimEnd(),
		...noteSections.map((name) => `## ${name}`),
	];
	return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** A task or criterion as lines. Fields at their defaults are left out. */
export function renderItem(item: ItemDraft): string[] {
	const changed = (['priority', 'complexity', 'type', 'lane'] as const).filter(
		(name) => (item[name] ?? taskDefaults[name]) !== taskDefaults[name],
	);
	const list = (name: string, values: string[] = []): string[] =>
		values.length > 0 ? [`- ${name}: ${values.join(', ')}`] : [];
	const description = item.description?.trim() ? ['', ...escapeDescription(item.description), ''] : [];
	const below = [
		...list('after', item.after),
		...list('covers', item.covers),
		...list(
			'files',
			item.files?.map(({ path, isNew }) => `${codeSpan(oneLine(path))}${isNew ? ' (new)' : ''}`),
		),
		...(item.verify ?? []).flatMap(renderVerify),
		...changed.map((name) => `- ${name}: ${item[name]}`),
		...list(
			'labels',
			item.labels?.map((label) =>
				/^(?!none|nothing|n\/a)[\p{L}\d][\p{L}\d:/.-]*$/iu.test(label) ? label : codeSpan(oneLine(label)),
			),
		),
		...description,
	];
	return [`- [${item.done ? 'x' : ' '}] ${headline(item)}`, ...below.map((line) => (line === '' ? '' : `  ${line}`))];
}

/** A title as a plan can hold it: one line, with no colour codes, control characters or halves of a surrogate pair. */
export function plainLine(text: string): string {
	return oneLine(
		text
			.replace(/\x1b\[[\d;]*m/g, '')
			.replace(/\p{Cc}/gu, ' ')
			.replace(/\p{Cs}/gu, '\uFFFD'),
	);
}

// Text that could open a section or swallow the rest of the plan is quoted, which ends it where the quote does.
export function asProse(text: string): string {
	const lines = text
		.replaceAll('\0', '')
		.trim()
		.split(/\r\n?|\n/);
	const hasStructure = lines.some((line) => /^\s*(?:[#<>]|```|~~~|[=-]+\s*$)/.test(line));
	return (hasStructure ? lines.map((line) => `> ${line}`.trimEnd()) : lines).join('\n');
}

/** The first line of what a user typed is the title. One that is too long is cut, and stays whole in the description. */
export function splitTitle(text: string): { title: string; description: string } {
	const [firstLine = '', ...rest] = text.trim().split(/\r\n?|\n/);
	const letters = Array.from(plainLine(firstLine));
	if (letters.length <= titleLength) return { title: letters.join(''), description: rest.join('\n').trim() };
	const start = letters.slice(0, titleLength - 1).join('');
	return { title: `${start.trimEnd()}…`, description: [firstLine, ...rest].join('\n').trim() };
}

/** For the text of a plan's title line. */
export function escapeTitle(title: string): string {
	const text = plainLine(title);
	return (unescapeText(text) === text ? text : escapeAll(text))
		.replace(/\((e-[0-9a-f]{6})\)$/i, '($1\\)')
		.replace(/(^| )(#+)$/, '$1\\$2');
}

/** The key and the title, with no more escapes than it takes to keep the title from being read as anything else. */
function headline({ key, title }: ItemDraft): string {
	const text = plainLine(title);
	const withKey = (escaped: string): string => {
		if (key) return `${key}${/^[-–—]( |$)/.test(escaped) ? ':' : ''} ${escaped}`;
		// A letter has no backslash escape, but every Markdown viewer shows its entity as the letter.
		const readsAsKey = leadingKey(escaped, 'task') ?? leadingKey(escaped, 'criterion');
		return readsAsKey ? `&#${escaped.charCodeAt(0)};${escaped.slice(1)}` : escaped;
	};
	const readsBack = (line: string): boolean =>
		readHeadline(line, key?.startsWith('AC') ? 'criterion' : 'task').title === text;
	if (readsBack(withKey(text))) return withKey(text);
	const outsideCode = withKey(
		splitSpans(text)
			.map(({ isCode, raw }) => (isCode ? raw : escapeAll(raw)))
			.join(''),
	);
	return readsBack(outsideCode) ? outsideCode : withKey(escapeAll(text));
}

function escapeAll(text: string): string {
	return text.replace(/[\\`*:\]]|^&/g, '\\$&');
}

function renderVerify(command: string): string[] {
	if (!/[\r\n]/.test(command)) return [`- verify: ${codeSpan(command)}`];
	const fence = '`'.repeat(Math.max(3, longestBacktickRun(command) + 1));
	return ['- verify:', ...[fence, ...command.split(/\r\n?|\n/), fence].map((line) => `  ${line}`)];
}

// A bullet such as "- type: string" in a description is prose, and must not become a field.
function escapeDescription(description: string): string[] {
	const lines = description
		.replaceAll('\0', '')
		.trim()
		.split(/\r\n?|\n/);
	if (!/[:：]/.test(description)) return lines;
	const item = parseBlocks(['- item', '', ...lines.map((line) => `  ${line}`)].join('\n')).blocks[0]?.children[0];
	for (const { line } of item ? fieldsBelow(item, 'task') : []) {
		let index = line - 3;
		while (!/[:：]/.test(lines[index] ?? ':')) index++;
		lines[index] = lines[index]?.replace(/[:：]/, '\\$&') ?? '';
	}
	return lines;
}
