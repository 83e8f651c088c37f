// What a user may do to end work, and to take that back.
import { FuelError } from '../../system/errors.ts';
import { closeTasks, reopenTasks } from './close.ts';
import { changeEach, type Result } from './by-ids.ts';
import type { Epic } from '../work/epics.ts';
import { hasLanded, overruleHistory } from '../work/found.ts';
import { removedFromPlan, unfinishedStatuses } from '../work/statuses.ts';
import { type StatusFacts, writeStatus } from '../work/task-rows.ts';
import { getTask, listTasks, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** Closes tasks as unverified. One that is done already keeps its record. */
export function finishTasks(
	db: Database,
	references: readonly string[],
	{ reason, commit }: Pick<StatusFacts, 'reason' | 'commit'> = {},
): Result[] {
	return db.change(() => {
		// Closed together, so that each plan file is parsed once.
		const ids: string[] = [];
		const results = changeEach(db, references, (work) => {
			if (work.kind === 'epic') {
				throw new FuelError('wrong_kind', `${work.epic.id} is an epic, which is done when its tasks are.`, {
					hint: `See them with \`fuel tasks --epic ${work.epic.id}\`.`,
				});
			}
			if (work.task.status === 'cancelled') throw reopenFirst(work.task);
			if (work.task.status !== 'done') ids.push(work.task.id);
			return work.task.status !== 'done';
		});
		closeTasks(db, ids, { reason, commit });
		return results.map((result) =>
			result.kind === 'task' ? { ...result, task: getTask(db, result.task.id) } : result,
		);
	});
}

/** For an epic, every task that is unfinished. */
export function cancelWork(db: Database, references: readonly string[], reason?: string): Result[] {
	return changeEach(db, references, (work) => {
		if (work.kind === 'task' && work.task.status === 'done') throw reopenFirst(work.task);
		const tasks = work.kind === 'task' ? [work.task] : unfinishedTasksOf(db, work.epic);
		const toCancel = tasks.filter(({ status }) => status !== 'cancelled');
		for (const { id } of toCancel) writeStatus(db, id, 'cancelled', { reason });
		return toCancel.length > 0;
	});
}

/** For an epic, the tasks that were cancelled by hand. */
export function reopenWork(db: Database, references: readonly string[]): Result[] {
	return changeEach(db, references, (work) => {
		const tasks = work.kind === 'task' ? [work.task] : cancelledOf(db, work.epic);
		const ids = tasks
			.filter(({ id, status, paused_by }) => (status !== 'open' && paused_by !== 'epic') || hasLanded(db, id))
			.map(({ id }) => id);
		for (const { id, status } of tasks)
			if (status === 'done' || status === 'open' || hasLanded(db, id)) overruleHistory(db, id);
		return reopenTasks(db, ids).length > 0;
	});
}

function unfinishedTasksOf(db: Database, { id, status }: Epic): Task[] {
	const tasks = listTasks(db, { epicId: id, statuses: unfinishedStatuses });
	if (tasks.length > 0 || status === 'cancelled') return tasks;
	throw new FuelError('wrong_status', `${id} has no unfinished task to cancel.`, {
		hint: `To delete the epic and its tasks, run \`fuel remove ${id} --force\`.`,
	});
}

function cancelledOf(db: Database, { id }: Epic): Task[] {
	const cancelled = listTasks(db, { epicId: id, statuses: ['cancelled'] });
	const tasks = cancelled.filter(({ close_reason }) => close_reason !== removedFromPlan);
	if (tasks.length > 0) return tasks;
	throw new FuelError('wrong_status', `${id} has no cancelled task to reopen.`, {
		hint: `Name the tasks to reopen: see \`fuel show ${id}\`.`,
	});
}

function reopenFirst({ id, status }: Task): FuelError {
	return new FuelError('wrong_status', `${id} is ${status}.`, { hint: `Reopen it first with \`fuel reopen ${id}\`.` });
}
