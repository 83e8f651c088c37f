// Writes plans and items that `parsePlan` reads back as they were given, whatever their text holds.
import { oneLine } from '../project/words.ts';
import { fieldPattern } from './fields.ts';
import { codeSpan, longestBacktickRun, splitSpans } from './inline.ts';
import { startsWithKey } from './item.ts';
import { type ItemContent, type Mode, noteSections, type TaskContent, taskDefaults } from './model.ts';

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
			item.labels?.map((label) => (/^[\p{L}\d][\p{L}\d:/.-]*$/u.test(label) ? label : codeSpan(oneLine(label)))),
		),
		...description,
	];
	const title = escapeHeadline(item);
	const key = item.key ? `${item.key}${/^[-–—] /.test(title) ? ':' : ''} ` : '';
	return [`- [${item.done ? 'x' : ' '}] ${key}${title}`, ...below.map((line) => (line === '' ? '' : `  ${line}`))];
}

/** A title as a plan can hold it: one line, with no control characters or halves of a surrogate pair. */
export function plainLine(text: string): string {
	return oneLine(text.replace(/\p{Cc}/gu, ' ').replace(/\p{Cs}/gu, '\uFFFD'));
}

/** For the text of a plan's title line. */
export function escapeTitle(title: string): string {
	return escapeText(title)
		.replace(/\((e-[0-9a-f]{6})\)$/i, '($1\\)')
		.replace(/(^| )(#+)$/, '$1\\$2');
}

/** Keeps an item's text from being read as a key, a lane or inline fields. */
function escapeHeadline({ key, title }: ItemDraft): string {
	const text = escapeText(title)
		.replace(/( (?:--|—|–|\|) ?(?:DoD|Deps?|P)):/gi, '$1\\:')
		.replace(/^\*\*/, '\\*\\*')
		.replace(/^&#/, '\\&#');
	// A letter has no backslash escape, but every Markdown viewer shows its entity as the letter.
	if (!key && startsWithKey(text)) return `&#${text.charCodeAt(0)};${text.slice(1)}`;
	return text.replace(
		/^(\[?(?:back-?end|front-?end|qa|qa\/audit|audit|librarian|docs|documentation))([:\]])/i,
		'$1\\$2',
	);
}

function escapeText(text: string): string {
	const spans = splitSpans(plainLine(text));
	return spans.map(({ isCode, raw }) => (isCode ? raw : raw.replace(/\\(?=[!-/:-@[-`{-~]|$)/g, '\\\\'))).join('');
}

function renderVerify(command: string): string[] {
	if (!/[\r\n]/.test(command)) return [`- verify: ${codeSpan(command)}`];
	const fence = '`'.repeat(Math.max(3, longestBacktickRun(command) + 1));
	return ['- verify:', ...[fence, ...command.split(/\r\n?|\n/), fence].map((line) => `  ${line}`)];
}

// A bullet such as "- type: string" in a description is prose, and must not become a field.
function escapeDescription(description: string): string[] {
	let fence: string | undefined;
	return description
		.replaceAll('\0', '')
		.trim()
		.split(/\r\n?|\n/)
		.map((line) => {
			const marks = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/.exec(line)?.[1];
			if (marks && (!fence || (marks.startsWith(fence) && line.trim() === marks))) fence = fence ? undefined : marks;
			const bullet = fence ? undefined : /^ {0,3}(?:[-*+]|\d+[.)])\s+/.exec(line)?.[0];
			return bullet && fieldPattern.test(line.slice(bullet.length)) ? line.replace(':', '\\:') : line;
		});
}
