// Tasks and epics, as lists and one at a time.
import { whyRetired } from '../plan/model.ts';
import type { PlanStanding } from '../tracker/plans/drift.ts';
import type { EpicCost } from '../tracker/runs/costs.ts';
import type { Criterion, Epic } from '../tracker/work/epics.ts';
import { type EpicStatus, isUndone, needsHuman, type TaskStatus } from '../tracker/work/statuses.ts';
import { describePlace, describeProof } from '../tracker/work/proofs.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { bold, cyan, dim, green, type Paint, red, yellow } from './style.ts';
import { adviceFor } from '../tracker/work/readiness.ts';
import { describeEpicCost } from './cost.ts';
import { askingLines } from './questions.ts';
import { table } from './table.ts';
import { clean, cleanLine, reveal } from './text.ts';

export const statusPaints: Partial<Record<TaskStatus | EpicStatus, Paint>> = {
	in_progress: cyan,
	review: yellow,
	paused: yellow,
	failed: red,
	done: green,
	cancelled: dim,
};

export const driftWords: Record<PlanStanding['state'], string> = {
	draft: 'draft',
	changed: 'changed since it was accepted',
	unknown: 'not in this database',
	accepted: 'accepted',
};

/** Counts by status in words, without the zeros. */
export function tally(counts: Record<string, number>): string {
	return Object.entries(counts)
		.filter(([, amount]) => amount > 0)
		.map(([status, amount]) => `${amount} ${status === 'review' ? 'in review' : status.replace('_', ' ')}`)
		.join(', ');
}

export function taskLines(tasks: readonly Task[], indent = ''): string[] {
	return table(
		tasks,
		[
			{ text: ({ id }) => id, paint: () => dim },
			{ text: ({ status }) => status, paint: ({ status }) => statusPaints[status] },
			{ text: remarkOn, paint: () => dim },
			{ text: ({ priority }) => `P${priority}` },
			{ text: ({ lane }) => lane, paint: () => dim },
			{ text: ({ plan_key }) => plan_key ?? '', paint: () => dim },
			{ text: ({ title }) => title },
		],
		indent,
	);
}

function remarkOn(task: Task): string {
	if (isUndone(task)) return 'undone';
	if (task.status === 'open' && !task.ready) return 'waits';
	return task.labels.includes(needsHuman) ? needsHuman : '';
}

export function epicLines(epics: readonly Epic[]): string[] {
	return table(epics, [
		{ text: ({ id }) => id, paint: () => dim },
		{ text: ({ status }) => status, paint: ({ status }) => statusPaints[status] },
		{ text: ({ tasks_done, tasks_total }) => `${tasks_done}/${tasks_total}` },
		{ text: ({ self_guided }) => (self_guided ? 'self-guided' : ''), paint: () => dim },
		{ text: ({ title }) => title },
	]);
}

export function taskDetails(task: Task, epic: Epic | undefined, blockers: Task[], dependents: Task[]): string[] {
	const facts = factLines({
		Status: [describeStatus(task)],
		Epic: epic ? [`${epic.id} ${epic.title} (${task.plan_key ?? 'added by hand'})`] : [],
		Kind: [`${task.type}, ${task.complexity}, ${task.lane}, priority ${task.priority}`],
		Labels: [task.labels.join(', ')],
		Covers: [task.covers.join(', ')],
		Files: task.files,
		Verify: task.verify.flatMap((command) => reveal(command).split('\n')),
		Proof: [describeProof(task)],
		Gaps: task.proof_gaps.map(describePlace),
		Tests: task.changed_tests.map(describePlace),
		Caveats: task.caveats,
		Reason: [task.close_reason ?? ''],
		Commit: [task.commit ?? ''],
		Created: [task.created_at],
	});
	return paragraphs([
		[heading(task), ...facts],
		task.question ? askingLines({ task_id: task.id, question: task.question, hint: adviceFor(task) }) : [],
		task.description ? [clean(task.description)] : [],
		titled('Comes after', taskLines(blockers, '  ')),
		titled('Comes before', taskLines(dependents, '  ')),
	]);
}

export function epicDetails(epic: Epic & EpicCost, criteria: Criterion[], tasks: Task[]): string[] {
	const undone = tasks.filter(isUndone).length;
	const uncounted = tally({ undone, cancelled: tasks.filter(({ status }) => status === 'cancelled').length - undone });
	const facts = factLines({
		Status: [`${epic.status}, ${epic.tasks_done} of ${epic.tasks_total} done${uncounted && `, and ${uncounted}`}`],
		Mode: [epic.self_guided ? 'self-guided' : 'pre-planned'],
		Plan: [epic.plan_file],
		Branch: [epic.branch ?? ''],
		Cost: epic.cost_usd === 0 ? [] : [describeEpicCost(epic)],
		Created: [epic.created_at],
	});
	const boxes = criteria.map((criterion) => {
		const { key, text, met } = criterion;
		const reason = whyRetired(criterion);
		if (reason) return dim(`  [-] ${key} ${cleanLine(text)} (retired: ${cleanLine(reason)})`);
		return `  [${met ? 'x' : ' '}] ${key} ${cleanLine(text)}`;
	});
	return paragraphs([[heading(epic), ...facts], titled('Criteria', boxes), titled('Tasks', taskLines(tasks, '  '))]);
}

/** The id and the title. */
export function heading({ id, title }: Pick<Task, 'id' | 'title'>): string {
	return `${id} ${bold(cleanLine(title))}`;
}

function describeStatus({ status, ready, paused_by, verified, stop_reason }: Task): string {
	if (status === 'open') return ready ? 'open, ready' : 'open, waiting for other tasks';
	if (status === 'done') return verified ? 'done, verified' : 'done, unverified';
	if (paused_by === 'epic') return 'paused with its epic';
	return stop_reason ? `${status} (${stop_reason})` : status;
}

export function factLines(facts: Record<string, string[]>): string[] {
	return Object.entries(facts).flatMap(([name, values]) =>
		values.filter(Boolean).map((value, index) => `  ${dim((index === 0 ? name : '').padEnd(8))} ${cleanLine(value)}`),
	);
}

export function titled(title: string, lines: string[]): string[] {
	return lines.length > 0 ? [title].concat(lines) : [];
}

export function paragraphs(parts: string[][]): string[] {
	return parts.filter(({ length }) => length > 0).flatMap((lines, index) => (index === 0 ? lines : ['', ...lines]));
}
