import { posix } from 'node:path';
import type { Plan } from '../../plan/model.ts';
import { count } from '../../system/words.ts';
import type { PlanRow, PlanView } from '../../tracker/plans/views.ts';
import { findingLines } from './findings.ts';
import { shapeLine, waveLines } from './shape.ts';
import { bold, cyan, dim, red, yellow } from '../style.ts';
import { table } from '../table.ts';
import { clean, cleanLine, reveal } from '../text.ts';
import { paragraphs, statusPaints } from '../work.ts';

export function planLines(plans: readonly PlanRow[]): string[] {
	const width = String(plans.length).length;
	return table(plans, [
		{ text: ({ index }) => String(index).padStart(width) },
		{ text: ({ epic_id }) => epic_id ?? '', paint: () => dim },
		{
			text: standing,
			paint: ({ state, epic_status }) => (state === 'changed' ? yellow : statusPaints[epic_status ?? 'open']),
		},
		{ text: ({ mode, item_count }) => (mode === 'self-guided' ? mode : count(item_count, 'item')), paint: () => dim },
		{ text: ({ error_count }) => (error_count > 0 ? count(error_count, 'error') : ''), paint: () => red },
		{ text: titleOf },
	]);
}

/** The document with its items numbered, then its waves and findings. `plan` is the parse of its text. */
export function planDetails(view: PlanView, plan: Plan): string[] {
	const facts = [view.epic_id, standing(view), view.mode, view.plan_file, view.plan_branch && `on ${view.plan_branch}`]
		.filter(Boolean)
		.join(', ');
	const hasShape = view.mode === 'pre-planned' && view.waves.length > 0 && view.error_count === 0;
	return paragraphs([
		[bold(cleanLine(titleOf(view))), dim(cleanLine(facts))],
		documentLines(view, plan),
		view.items.length === 0 && view.mode === 'pre-planned' ? ['No items yet.'] : [],
		hasShape ? [bold('Order of work'), ...waveLines(view), `  ${dim(shapeLine(view))}`] : [],
		findingLines(view.plan_file, view.findings),
	]);
}

function titleOf({ title, plan_file }: PlanRow): string {
	return title || `(no title: ${posix.basename(plan_file)})`;
}

function standing({ state, epic_status }: PlanRow): string {
	if (state === 'draft') return 'draft';
	return epic_status ? `${epic_status}${state === 'changed' ? ', changed' : ''}` : 'not loaded';
}

function documentLines({ markdown, items }: PlanView, { tasks, titleAt, sections }: Plan): string[] {
	const shown = markdown.split(/\r\n?|\n/).map((line) => {
		const text = clean(line).trimEnd();
		return [/^#{1,6} /.test(text) ? bold(text) : text];
	});
	const hide = (line: number, endLine: number): unknown => shown.fill([], line - 1, endLine);
	if (titleAt) hide(titleAt.line, titleAt.endLine);
	for (const { line, endLine } of sections) if (endLine === line) hide(line, endLine);
	const width = `${items.length}.`.length;
	for (const [index, { line, endLine }] of tasks.entries()) {
		const item = items[index];
		hide(line, endLine);
		if (item) shown[line - 1] = itemLines(item, width);
	}
	const lines = shown.flat().filter((line, index, all) => line !== '' || Boolean(all[index - 1]));
	return lines.at(-1) === '' ? lines.slice(0, -1) : lines;
}

function itemLines(item: PlanView['items'][number], width: number): string[] {
	const { index, key, title, done, id, status, lane, priority, complexity, type, labels } = item;
	const task = id && status ? `  ${dim(id)} ${statusPaints[status]?.(status) ?? status}` : '';
	const list = (name: string, values: string[]): string[] =>
		values.length > 0 ? [`${dim(`${name}:`)} ${cleanLine(values.join(', '))}`] : [];
	const below = [
		dim(cleanLine([lane, type, complexity, `priority ${priority}`, ...labels].join(', '))),
		...list('after', item.after),
		...list('covers', item.covers),
		...list(
			'files',
			item.files.map(({ path, isNew }) => (isNew ? `${path} (new)` : path)),
		),
		...item.verify.flatMap((command) =>
			reveal(command)
				.split('\n')
				.map((line, row) => `${row === 0 ? dim('verify:') : '       '} ${cyan(line)}`),
		),
		...(item.description ? clean(item.description).split('\n') : []),
	];
	return [
		`${`${index}.`.padStart(width)} [${done ? 'x' : ' '}] ${key} ${cleanLine(title)}${task}`,
		...below.map((line) => line && ' '.repeat(width + 5) + line),
	];
}
