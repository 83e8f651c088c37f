// A task and its run change hands together, in one transaction.
import { FuelError } from '../system/errors.ts';
import { claimTask } from '../tracker/work/claim.ts';
import { addJournalEntry, endRun, insertRun, latestRun, type RunRow, takeRun } from '../tracker/runs/rows.ts';
import type { TaskStatus } from '../tracker/work/statuses.ts';
import { writeStatus } from '../tracker/work/task-rows.ts';
import { getTask, type Task } from '../tracker/work/tasks.ts';
import type { Tracker } from '../tracker/db/database.ts';
import type { Ending } from './ending.ts';
import { freshProgress, readProgress } from './progress.ts';

/** Goes on with the task's interrupted run, or starts one with a fresh budget. */
export function claimRun(tracker: Tracker, taskId: string, target: string): RunRow {
	return tracker.change(() => {
		claimTask(tracker, taskId, { forAgent: true });
		const latest = restingRun(tracker, taskId);
		if (latest?.status === 'interrupted') {
			takeRun(tracker, latest.id);
			return latest;
		}
		if (latest?.status === 'review')
			endRun(tracker, latest.id, { status: 'abandoned', message: 'The task was reopened.' });
		return insertRun(tracker, taskId, target, freshProgress(latest && readProgress(latest.progress)));
	});
}

export function claimReview(tracker: Tracker, taskId: string): RunRow {
	return tracker.change(() => {
		const { status } = getTask(tracker, taskId);
		const latest = restingRun(tracker, taskId);
		if (status !== 'review' || latest?.status !== 'review') {
			throw new FuelError(
				'not_in_review',
				`${taskId} has no verified work that waits to land: its status is ${status}.`,
				{
					hint: 'See `fuel tasks --status review`.',
				},
			);
		}
		takeRun(tracker, latest.id);
		return latest;
	});
}

/** Call inside a transaction. A status that the user has set meanwhile stays. */
export function releaseRun(tracker: Tracker, run: Pick<RunRow, 'id' | 'task_id'>, ending: Ending): void {
	const latest = latestRun(tracker, run.task_id);
	if (latest?.id !== run.id) return;
	const { status } = getTask(tracker, run.task_id);
	const staysInReview =
		status === 'review' && ending.status === 'interrupted' && readProgress(latest.progress).next === 'land';
	endRun(tracker, run.id, staysInReview ? { ...ending, status: 'review' } : ending);
	const statuses: Partial<Record<Ending['status'], TaskStatus>> = {
		interrupted: 'open',
		review: 'review',
		stop: 'failed',
		error: 'failed',
	};
	const next = statuses[ending.status];
	if (next === undefined || staysInReview || (status !== 'in_progress' && status !== 'review')) return;
	const failure = { stopReason: ending.stopReason ?? 'error', reason: ending.message };
	writeStatus(tracker, run.task_id, next, next === 'failed' ? failure : {});
}

/** Reopens tasks that stopped, or that wait for review. Their next run has a fresh budget, and is told the note. */
export function retryTasks(tracker: Tracker, ids: readonly string[], note: string | undefined): Task[] {
	return tracker.change(() =>
		ids.map((id) => {
			const { status } = getTask(tracker, id);
			restingRun(tracker, id);
			if (status !== 'failed' && status !== 'review') {
				throw new FuelError(
					'not_stopped',
					`${id} is ${status}: only a task that failed or waits for review can be retried.`,
					{
						hint: 'See `fuel tasks --status failed`.',
					},
				);
			}
			writeStatus(tracker, id, 'open');
			if (note)
				addJournalEntry(tracker, id, { run_id: null, iteration: null, author: 'user', summary: note, details: [] });
			return getTask(tracker, id);
		}),
	);
}

function restingRun(tracker: Tracker, taskId: string): RunRow | undefined {
	const latest = latestRun(tracker, taskId);
	if (latest?.status !== 'running') return latest;
	throw new FuelError('not_ready', `${taskId} is still in the run ${latest.id}.`, {
		hint: 'Try again when that run has ended.',
	});
}
