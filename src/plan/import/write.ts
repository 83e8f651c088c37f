// Writes an imported plan, and reads it back to prove that none of its text has become structure.
import { checkPlan, firstError } from '../check.ts';
import { codeSpan } from '../syntax/inline.ts';
import { limits, noteSections, type Plan, taskDefaults } from '../model.ts';
import { parsePlan } from '../parse.ts';
import { type ItemDraft, type PlanDraft, renderPlan } from '../write/render.ts';
import { type Origin, originSlot, stateOf, writeOrigin } from './origin.ts';
import { fenced, fitProse } from './prose.ts';
import { importLimitError } from './source.ts';

/** `notesFrom` is a plan whose Progress Log and other notes the new one keeps. */
export function writeDraft(draft: PlanDraft, origin: Pick<Origin, 'from' | 'content'>, notesFrom = ''): string {
	const body = fitProse(draft.body ?? '');
	const render = (parts: Partial<PlanDraft>): string =>
		renderPlan({ ...draft, ...parts, body: `${originSlot}\n\n${parts.body ?? body}` });
	let text = render({});
	if (Buffer.byteLength(text) > limits.planBytes * 0.99)
		throw importLimitError(`${limits.planBytes / 2 ** 20} MB in one plan`);
	if (text.split('\n', limits.lines).length > limits.lines * 0.99)
		throw importLimitError(`${limits.lines} lines in one plan`);
	let plan = parsePlan(text);
	if (!readsBack(plan, draft)) {
		const probe = { title: 'Probe', tasks: [{ key: 'T1', title: 'Probe' }] };
		text = render({
			body: readsBack(parsePlan(renderPlan({ ...probe, body })), probe) ? body : fenced(body),
			tasks: draft.tasks?.map((task) => escapeItem(task, 'tasks')),
			criteria: draft.criteria?.map((criterion) => escapeItem(criterion, 'criteria')),
		});
		plan = parsePlan(text);
	}
	const error = firstError(checkPlan(plan, { needsWork: false, fileExists: () => true, taskExists: () => true }));
	if (error?.code === 'unreadable') throw importLimitError(`what one plan can hold (${error.message})`);
	if (error) throw new Error(`the imported plan fails its check on line ${error.line}: ${error.message}`);
	return writeOrigin(withNotes(text, notesFrom), { ...origin, ...stateOf(plan) });
}

/** Quotes what would not be read back as text: first the description, then the title too. */
function escapeItem(item: ItemDraft, kind: 'tasks' | 'criteria'): ItemDraft {
	const quoted = { ...item, description: fenced(item.description ?? '') };
	const title = codeSpan(item.title);
	const fits = (candidate: ItemDraft): boolean => {
		const probe = { title: 'Probe', [kind]: [candidate, { key: kind === 'tasks' ? 'T0' : 'AC0', title: 'Probe' }] };
		return readsBack(parsePlan(renderPlan(probe)), probe);
	};
	return [item, quoted, { ...item, title }].find(fits) ?? { ...quoted, title };
}

function readsBack(plan: Plan, { tasks = [], criteria = [] }: PlanDraft): boolean {
	const shape = (item: ItemDraft): unknown[] => [
		item.key,
		item.after ?? [],
		(item.verify ?? []).filter((command) => command.trim() !== '').length,
		item.files?.length ?? 0,
		new Set(item.labels).size,
		...(['priority', 'complexity', 'type', 'lane'] as const).map((name) => item[name] ?? taskDefaults[name]),
	];
	const shapes = (items: readonly ItemDraft[]): string => JSON.stringify(items.map(shape));
	return (
		!firstError(plan.findings) &&
		plan.sections.length === noteSections.length + 2 &&
		shapes([...plan.criteria, ...plan.tasks]) === shapes([...criteria, ...tasks])
	);
}

function withNotes(text: string, earlier: string): string {
	const lines = earlier.split(/\r\n?|\n/);
	const { sections } = parsePlan(earlier);
	const notes = noteSections.map((name) => {
		const own = sections.filter((section) => section.name === name);
		const words = own.map(({ line, endLine }) => lines.slice(line, endLine).join('\n').trim());
		return [`## ${name}`, ...words.filter(Boolean)].join('\n\n');
	});
	return `${text.slice(0, text.lastIndexOf(`## ${noteSections[0]}`))}${notes.join('\n\n')}\n`;
}
