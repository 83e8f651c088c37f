// What changed between two texts of a plan: as a patch, and in a few words.
import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatch, structuredPatch } from 'diff';
import { count, listSome } from '../system/words.ts';
import { type Keyed, withKeys } from './keys.ts';
import type { Plan, PlanCriterion } from './model.ts';
import { parsePlan } from './parse.ts';
import { changedFields, sameWording, specsOf, type TaskSpec } from './specs.ts';
import { withoutFormatting } from './syntax/inline.ts';
import { isNotes } from './syntax/outline.ts';

const context = 3;
// The search for a shortest patch costs the square of this.
const maxEditLength = 1500;

/** Empty when the texts are the same. Where they differ in too many lines, one hunk replaces all of those. */
export function unifiedDiff(name: string, before: string, after: string): string {
	if (before === after) return '';
	const [from, to] = [before === '' ? '/dev/null' : `a/${name}`, after === '' ? '/dev/null' : `b/${name}`];
	const hunks = diffHunks(before, after);
	const patch = { oldFileName: from, newFileName: to, oldHeader: undefined, newHeader: undefined, hunks };
	// The library would write a name's non-ASCII letters in octal.
	return `--- ${from}\n+++ ${to}\n${formatPatch(patch, { ...FILE_HEADERS_ONLY, includeFileHeaders: false })}`;
}

export function diffHunks(before: string, after: string): StructuredPatch['hunks'] {
	const patch = structuredPatch('', '', before, after, undefined, undefined, { context, maxEditLength });
	return patch?.hunks ?? [replacement(before, after)];
}

/** One short line, such as `+2 tasks, T3 now after T1`. */
export function describeRevision(before: string, after: string): string {
	if (before === after) return 'no change';
	const [earlier, later] = [parsePlan(before), parsePlan(after)];
	const old = withKeys(earlier);
	const now = withKeys(later, new Map([...old.tasks, ...old.criteria].map(({ key, title }) => [key, title])));
	const [oldTasks = [], newTasks = []] = [old, now].map((plan) => specsOf({ ...plan, mode: 'pre-planned' }));
	const tasks = compare(oldTasks, newTasks, describeTask);
	const criteria = compare(old.criteria, now.criteria, describeCriterion);
	const parts = [
		...tally(tasks, 'task', 'tasks'),
		...tally(criteria, 'criterion', 'criteria'),
		...(before.trim() === '' ? [] : describeHeader(earlier, later)),
		...tasks.changes,
		...criteria.changes,
	];
	const isReworded = before.trim() !== '' && ownWords(before, earlier) !== ownWords(after, later);
	if (parts.length > 0) return listSome(parts, 4) + (isReworded ? ', text changed' : '');
	return earlier.wording === later.wording ? 'notes or formatting changed' : 'text changed';
}

/** The plan's own words, without its title, mode, items, notes and the headings that only hold those. */
function ownWords(text: string, { titleAt, modeAt, tasks, criteria, sections }: Plan): string {
	const lines = text.split(/\r\n?|\n/);
	for (const { line, endLine } of sections)
		for (let index = line - 1; index < endLine; index++) if (lines[index]?.startsWith('#')) lines[index] = '';
	const others = [titleAt ?? [], modeAt ?? [], tasks, criteria, sections.filter(isNotes)].flat();
	for (const { line, endLine } of others) lines.fill('', line - 1, endLine);
	return withoutFormatting(lines.join('\n'));
}

interface Comparison {
	added: number;
	removed: number;
	changes: string[];
}

function compare<Item extends { key: string; done: boolean }>(
	before: Item[],
	after: Item[],
	describe: (before: Item, after: Item) => string | undefined,
): Comparison {
	const unmatched = new Map(before.map((item) => [item.key, item]));
	const comparison: Comparison = { added: 0, removed: 0, changes: [] };
	for (const item of after) {
		const old = unmatched.get(item.key);
		unmatched.delete(item.key);
		if (!old) {
			comparison.added++;
			continue;
		}
		const tick = item.done ? 'ticked' : 'unticked';
		const change = describe(old, item) ?? (old.done === item.done ? undefined : tick);
		if (change) comparison.changes.push(`${item.key} ${change}`);
	}
	return { ...comparison, removed: unmatched.size };
}

function tally({ added, removed }: Comparison, noun: string, plural: string): string[] {
	return [
		...(added > 0 ? [`+${count(added, noun, plural)}`] : []),
		...(removed > 0 ? [`-${count(removed, noun, plural)}`] : []),
	];
}

function describeTask(before: TaskSpec, after: TaskSpec): string | undefined {
	const fields = changedFields(before, after);
	if (fields.length === 0) return undefined;
	if (fields.includes('after') && fields.length === 1) {
		return after.after.length > 0
			? `now after ${listSome(after.after, 3, ' and ')}`
			: `no longer after ${listSome(before.after, 3, ' and ')}`;
	}
	if (fields.length > 2) return 'rewritten';
	return fields.join() === 'title' ? 'renamed' : `${fields.join(' and ')} changed`;
}

function describeCriterion(before: Keyed<PlanCriterion>, after: Keyed<PlanCriterion>): string | undefined {
	if (!sameWording(before.title + before.description, after.title + after.description)) return 'reworded';
	return before.verify.join('\n') === after.verify.join('\n') ? undefined : 'verify changed';
}

function describeHeader(before: Plan, after: Plan): string[] {
	const isNewMode = before.mode !== after.mode && after.modeAt !== undefined;
	return [...(before.title === after.title ? [] : ['new title']), ...(isNewMode ? [`now ${after.mode}`] : [])];
}

function replacement(before: string, after: string): StructuredPatch['hunks'][number] {
	const [old = [], now = []] = [before, after].map((text): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? []);
	const shared = Math.min(old.length, now.length);
	let head = 0;
	while (head < shared && old[head] === now[head]) head++;
	let tail = 0;
	while (head + tail < shared && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
	const start = Math.max(0, head - context);
	const skipped = Math.max(0, tail - context);
	const mark = (sign: string, lines: string[]): string[] =>
		lines.flatMap((line) =>
			line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
		);
	return {
		oldStart: start + 1,
		oldLines: old.length - skipped - start,
		newStart: start + 1,
		newLines: now.length - skipped - start,
		lines: [
			...mark(' ', old.slice(start, head)),
			...mark('-', old.slice(head, old.length - tail)),
			...mark('+', now.slice(head, now.length - tail)),
			...mark(' ', old.slice(old.length - tail, old.length - skipped)),
		],
	};
}
