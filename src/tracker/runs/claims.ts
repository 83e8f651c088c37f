// A task and its run change hands together, in one transaction.
import { FuelError } from '../../system/errors.ts';
import { randomHex } from '../../system/files.ts';
import { isAlive, ownMark } from '../../system/liveness.ts';
import type { Database } from '../db/database.ts';
import { claimTask } from '../work/readiness.ts';
import type { TaskStatus } from '../work/statuses.ts';
import { writeStatus } from '../work/task-rows.ts';
import { getTask, type Task, type TaskQuestion } from '../work/tasks.ts';
import { addHistoryEntry, latestRun, latestEndedRun, type RunRow, runsWithStatus } from './rows.ts';
import type { RunStatus } from './runs.ts';

export interface RunEnding {
	status: Exclude<RunStatus, 'running'>;
	stopReason?: string;
	message: string;
	/** The run goes on from the same step once this is answered. */
	question?: TaskQuestion;
}

const taskStatusAfter: Partial<Record<RunStatus, TaskStatus>> = {
	interrupted: 'open',
	review: 'review',
	stop: 'failed',
	error: 'failed',
};

/** Goes on with the task's interrupted run, or starts one with the progress that `begin` makes of the last. */
export function claimRun(db: Database, taskId: string, target: string, begin: (earlier?: RunRow) => object): RunRow {
	return db.change(() => {
		claimTask(db, taskId, { forAgent: true });
		const latest = latestEndedRun(db, taskId);
		if (latest?.status === 'interrupted') return takeRun(db, latest);
		if (latest?.status === 'review') endRun(db, latest.id, { status: 'abandoned', message: 'The task was reopened.' });
		let id: string;
		do id = `r-${randomHex()}`;
		while (db.get('SELECT 1 FROM runs WHERE id = ?', id));
		const progress = JSON.stringify(begin(latest));
		const row: RunRow = { id, task_id: taskId, status: 'running', owner: ownMark(), target, progress };
		db.run(
			`INSERT INTO runs (id, task_id, status, owner, target, progress, started_at)
			VALUES (:id, :task_id, :status, :owner, :target, :progress, :at)`,
			{ ...row, at: new Date().toISOString() },
		);
		return row;
	});
}

export function claimReview(db: Database, taskId: string): RunRow {
	return db.change(() => {
		const { status } = getTask(db, taskId);
		const latest = latestEndedRun(db, taskId);
		if (status === 'review' && latest?.status === 'review') return takeRun(db, latest);
		throw new FuelError(
			'not_in_review',
			`${taskId} has no verified work that waits to land: its status is ${status}.`,
			{
				hint: 'See `fuel tasks --status review`.',
			},
		);
	});
}

/** The runs whose Fuel was killed. */
export function deadRuns(db: Database): RunRow[] {
	return runsWithStatus(db, 'running').filter(({ owner }) => !isAlive(owner));
}

/** Owning them keeps a second Fuel from recovering the same runs. */
export function claimDeadRuns(db: Database): RunRow[] {
	return db.change(() => deadRuns(db).map((row) => takeRun(db, row)));
}

/** A status that the user has set meanwhile stays. So does `review`, for work that is still ready to land. */
export function releaseRun(
	db: Database,
	run: Pick<RunRow, 'id' | 'task_id'>,
	ending: RunEnding,
	isLandable: boolean,
): void {
	db.change(() => {
		if (latestRun(db, run.task_id)?.id !== run.id) return;
		const { status } = getTask(db, run.task_id);
		const staysInReview = status === 'review' && ending.status === 'interrupted' && isLandable;
		endRun(db, run.id, staysInReview ? { ...ending, status: 'review' } : ending);
		const next = taskStatusAfter[ending.status];
		if (next === undefined || staysInReview || (status !== 'in_progress' && status !== 'review')) return;
		const failure = { stopReason: ending.stopReason ?? 'error', reason: ending.message, question: ending.question };
		writeStatus(db, run.task_id, next, next === 'failed' ? failure : {});
	});
}

/** Reopens tasks that stopped, or that wait for review. Their next run has a fresh budget, and is told the note. */
export function retryTasks(db: Database, ids: readonly string[], note: string | undefined): Task[] {
	return db.change(() =>
		ids.map((id) => {
			const { status } = getTask(db, id);
			latestEndedRun(db, id);
			if (status !== 'failed' && status !== 'review') {
				const message = `${id} is ${status}: only a task that failed or waits for review can be retried.`;
				throw new FuelError('not_stopped', message, { hint: 'See `fuel tasks --status failed`.' });
			}
			writeStatus(db, id, 'open');
			if (note) addHistoryEntry(db, id, { run_id: null, iteration: null, author: 'user', summary: note, details: [] });
			return getTask(db, id);
		}),
	);
}

function takeRun(db: Database, row: RunRow): RunRow {
	db.run(
		"UPDATE runs SET status = 'running', owner = ?, stop_reason = NULL, message = NULL, ended_at = NULL WHERE id = ?",
		ownMark(),
		row.id,
	);
	return row;
}

function endRun(db: Database, id: string, { status, stopReason, message }: RunEnding): void {
	const sql = 'UPDATE runs SET status = ?, stop_reason = ?, message = ?, ended_at = ? WHERE id = ?';
	db.run(sql, status, stopReason ?? null, message, new Date().toISOString(), id);
	// The end of a step that was killed is not known.
	db.run("UPDATE steps SET status = 'interrupted' WHERE run_id = ? AND status = 'running'", id);
}
