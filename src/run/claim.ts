// A task and its run change hands together, in one transaction.
import { FuelError } from '../system/errors.ts';
import { claimTask } from '../tracker/work/readiness.ts';
import {
	addHistoryEntry,
	endRun,
	insertRun,
	latestRun,
	restingRun,
	type RunRow,
	takeRun,
} from '../tracker/runs/rows.ts';
import type { TaskStatus } from '../tracker/work/statuses.ts';
import { writeStatus } from '../tracker/work/task-rows.ts';
import { getTask, type Task } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';
import type { Ending } from './ending.ts';
import { freshProgress, readProgress } from './progress.ts';
import { nothingSpent } from './steps/budget.ts';

/** Goes on with the task's interrupted run, or starts one with a fresh budget. */
export function claimRun(db: Database, taskId: string, target: string): RunRow {
	return db.change(() => {
		claimTask(db, taskId, { forAgent: true });
		const latest = restingRun(db, taskId);
		if (latest?.status === 'interrupted') {
			takeRun(db, latest.id);
			return latest;
		}
		if (latest?.status === 'review') endRun(db, latest.id, { status: 'abandoned', message: 'The task was reopened.' });
		const progress = freshProgress(target, latest && readProgress(latest));
		return insertRun(db, taskId, target, { ...progress, spent: nothingSpent() });
	});
}

export function claimReview(db: Database, taskId: string): RunRow {
	return db.change(() => {
		const { status } = getTask(db, taskId);
		const latest = restingRun(db, taskId);
		if (status !== 'review' || latest?.status !== 'review') {
			throw new FuelError(
				'not_in_review',
				`${taskId} has no verified work that waits to land: its status is ${status}.`,
				{
					hint: 'See `fuel tasks --status review`.',
				},
			);
		}
		takeRun(db, latest.id);
		return latest;
	});
}

/** Call inside a transaction. A status that the user has set meanwhile stays. */
export function releaseRun(db: Database, run: Pick<RunRow, 'id' | 'task_id'>, ending: Ending): void {
	const latest = latestRun(db, run.task_id);
	if (latest?.id !== run.id) return;
	const { status } = getTask(db, run.task_id);
	const staysInReview = status === 'review' && ending.status === 'interrupted' && readProgress(latest).next === 'land';
	endRun(db, run.id, staysInReview ? { ...ending, status: 'review' } : ending);
	const statuses: Partial<Record<Ending['status'], TaskStatus>> = {
		interrupted: 'open',
		review: 'review',
		stop: 'failed',
		error: 'failed',
	};
	const next = statuses[ending.status];
	if (next === undefined || staysInReview || (status !== 'in_progress' && status !== 'review')) return;
	const failure = { stopReason: ending.stopReason ?? 'error', reason: ending.message, question: ending.question };
	writeStatus(db, run.task_id, next, next === 'failed' ? failure : {});
}

/** Reopens tasks that stopped, or that wait for review. Their next run has a fresh budget, and is told the note. */
export function retryTasks(db: Database, ids: readonly string[], note: string | undefined): Task[] {
	return db.change(() =>
		ids.map((id) => {
			const { status } = getTask(db, id);
			restingRun(db, id);
			if (status !== 'failed' && status !== 'review') {
				throw new FuelError(
					'not_stopped',
					`${id} is ${status}: only a task that failed or waits for review can be retried.`,
					{
						hint: 'See `fuel tasks --status failed`.',
					},
				);
			}
			writeStatus(db, id, 'open');
			if (note) addHistoryEntry(db, id, { run_id: null, iteration: null, author: 'user', summary: note, details: [] });
			return getTask(db, id);
		}),
	);
}
