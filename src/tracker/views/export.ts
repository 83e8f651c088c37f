import { backlogFormat, beadsTitle } from '../../plan/import/formats.ts';
import { type Criterion, allCriteriaOf, type Epic, listEpics } from '../work/epics.ts';
import { planWithNotes } from '../plans/notes.ts';
import { type LoopState, listRuns, loopStateOf, type RunRecord, type StepRecord, stepsOf } from '../runs/runs.ts';
import { isFinished, isRunning } from '../work/statuses.ts';
import { listTasks, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

type ExportedEpic = Epic & { criteria: Criterion[]; plan: string };
type ExportedTask = Task & { loop_state: LoopState | null };

export interface Backlog {
	format: string;
	version: number;
	epics: ExportedEpic[];
	tasks: ExportedTask[];
	runs: (RunRecord & { steps: StepRecord[] })[];
}

/** Everything, oldest first, as it was at one moment. */
export function exportBacklog(db: Database): Backlog {
	return db.snapshot(() => ({
		...backlogFormat,
		epics: listEpics(db).map((epic) => ({
			...epic,
			criteria: allCriteriaOf(db, epic.id),
			plan: planWithNotes(db, epic),
		})),
		tasks: listTasks(db).map((task) => ({
			...task,
			// Its own status, so that it is not held for good by a pause that was its epic's.
			status: task.paused_by === 'epic' ? 'open' : task.status,
			loop_state: loopStateOf(db, task.id) ?? null,
		})),
		runs: listRuns(db)
			.reverse()
			.map((run) => ({ ...run, steps: stepsOf(db, run.id) })),
	}));
}

/** One Beads issue for each epic and task. What Beads has no field for goes under `metadata.fuel`. */
export function asBeadsIssues({ epics, tasks }: Backlog): object[] {
	const lastChange = new Map(
		tasks
			.toSorted((left, right) => left.updated_at.localeCompare(right.updated_at))
			.map(({ epic_id, updated_at }) => [epic_id, updated_at]),
	);
	return [...epics.map((epic) => epicIssue(epic, lastChange.get(epic.id) ?? epic.created_at)), ...tasks.map(taskIssue)];
}

function epicIssue(
	{ id, title, status, self_guided, criteria, plan, created_at }: ExportedEpic,
	updated_at: string,
): object {
	return {
		id,
		title: beadsTitle(title),
		acceptance_criteria: criteria.map(({ key, text }) => `- ${key} ${text}`).join('\n') || undefined,
		...beadsStatus(status, updated_at),
		priority: 2,
		issue_type: 'epic',
		created_at,
		updated_at,
		metadata: { fuel: { title: titleIfCut(title), self_guided, criteria, plan } },
	};
}

function taskIssue(task: ExportedTask): object {
	const { id, title, description, status, priority, labels, type, created_at, updated_at, loop_state } = task;
	const { plan_key, complexity, lane, verify, files, covers } = task;
	const link = (depends_on_id: string, kind: string): object => ({
		issue_id: id,
		depends_on_id,
		type: kind,
		created_at,
	});
	const beadsTypes: Partial<Record<Task['type'], string>> = {
		feature: 'feature',
		bug: 'bug',
		fix: 'bug',
		chore: 'chore',
	};
	return {
		id,
		title: beadsTitle(title),
		description,
		notes: loop_state ? JSON.stringify(loop_state) : undefined,
		...beadsStatus(status, updated_at),
		close_reason: task.close_reason ?? (status === 'cancelled' ? 'cancelled' : undefined),
		priority,
		issue_type: beadsTypes[type] ?? 'task',
		labels,
		created_at,
		updated_at,
		dependencies: [
			...(task.epic_id === null ? [] : [link(task.epic_id, 'parent-child')]),
			...task.blocked_by.map((blocker) => link(blocker, 'blocks')),
		],
		metadata: { fuel: { title: titleIfCut(title), plan_key, status, type, complexity, lane, verify, files, covers } },
	};
}

function titleIfCut(title: string): string | undefined {
	return beadsTitle(title) === title ? undefined : title;
}

function beadsStatus(status: Task['status'], updatedAt: string): { status: string; closed_at?: string } {
	if (isFinished(status)) return { status: 'closed', closed_at: updatedAt };
	if (isRunning(status)) return { status: 'in_progress' };
	return { status: status === 'paused' ? 'deferred' : status === 'failed' ? 'blocked' : 'open' };
}
