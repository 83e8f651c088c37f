// Whether a run may go on: it must still hold its task, and have budget of its own and of the command.
import { getEpic } from '../../tracker/work/epics.ts';
import { latestRun, type RunRow } from '../../tracker/runs/rows.ts';
import { isFinished } from '../../tracker/work/statuses.ts';
import { getTask, type Task } from '../../tracker/work/tasks.ts';
import type { Batch } from '../batch.ts';
import { interrupt, RunEnded, stop } from '../ending.ts';
import { type Progress, readSpent } from '../progress.ts';
import { Budget } from './budget.ts';

// What a killed Fuel forgets of the time that it spent.
const saveEveryMs = 10_000;

export class Guard {
	readonly budget: Budget;
	/** `fuel land` finishes a task that stays in review meanwhile. */
	readonly isByHand: boolean;
	private readonly batch: Batch;
	private readonly row: RunRow;
	/** Stores what was spent. */
	private readonly save: () => void;

	constructor(batch: Batch, row: RunRow, save: () => void) {
		this.budget = new Budget(batch.config.budget.task, readSpent(row));
		this.isByHand = getTask(batch.db, row.task_id).status === 'review';
		this.batch = batch;
		this.row = row;
		this.save = save;
	}

	get usdLeft(): number {
		return Math.min(this.budget.usdLeft, this.batch.budget.usdLeft);
	}

	spend(usd: number): void {
		for (const { spent } of [this.budget, this.batch.budget]) spent.usd += usd;
		this.save();
	}

	/** Gives the task as it is now. Ends the run if Fuel was told to stop, or the task was changed from another terminal. */
	requireClaim(): Task {
		const { db, signal } = this.batch;
		if (signal.aborted) throw interrupt('Interrupted.');
		if (db.isDeleted) throw interrupt('The database was deleted.');
		if (latestRun(db, this.row.task_id)?.id !== this.row.id)
			throw new RunEnded({ status: 'abandoned', message: 'The task was removed.' });
		const task = getTask(db, this.row.task_id);
		const { id, status, epic_id } = task;
		if (isFinished(status))
			throw new RunEnded({ status: 'abandoned', message: `The task was marked ${status} by hand.` });
		if (this.isByHand && status === 'review') return task;
		if (epic_id !== null && getEpic(db, epic_id).paused)
			throw interrupt('Its epic was paused.', `It goes on after \`fuel unpause ${epic_id}\`.`);
		if (status === 'paused') throw interrupt('The task was paused.', `It goes on after \`fuel unpause ${id}\`.`);
		if (status !== 'in_progress') throw interrupt(`The task was set to ${status} by hand.`);
		return task;
	}

	requireBudget(
		{ checked, criterion }: Pick<Progress, 'checked' | 'criterion'>,
		need: 'exhausted' | 'exhaustedForIteration' = 'exhausted',
	): void {
		const [own, shared] = [this.budget[need], this.batch.budget[need]];
		const [unrunnable] = checked?.unrunnable ?? [];
		if (own && unrunnable !== undefined)
			throw stop('verify_missing', `After ${own}, the check \`${unrunnable}\` still cannot be run.`);
		if (own) throw stop('budget_exceeded', `${criterion ?? 'The task'} used its budget of ${own}.`);
		if (!shared) return;
		throw new RunEnded({
			status: 'interrupted',
			stopReason: 'budget_exceeded',
			message: `This command used its budget of ${shared}.`,
			hint: 'Run it again to go on.',
		});
	}

	/** Runs work on both clocks. Its signal is aborted when either runs out, or when Fuel is told to stop. */
	async onTheClock<T>(progress: Progress, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
		const budgets = [this.budget, this.batch.budget];
		const timeUp = new AbortController();
		const signal = AbortSignal.any([this.batch.signal, timeUp.signal]);
		let timer: NodeJS.Timeout | undefined;
		const watch = (): void => {
			const left = Math.min(...budgets.map((budget) => budget.msLeft));
			if (left <= 0) return timeUp.abort();
			timer = setTimeout(
				() => {
					watch();
					this.saveIfPossible();
				},
				Math.min(left, saveEveryMs),
			);
		};
		for (const budget of budgets) budget.tick(1);
		watch();
		try {
			return await work(signal);
		} catch (error) {
			if (error === signal.reason) this.endAborted(progress);
			throw error;
		} finally {
			clearTimeout(timer);
			for (const budget of budgets) budget.tick(-1);
		}
	}

	/** Ends a run whose work was aborted, with the reason why it was. */
	endAborted(progress: Progress): never {
		this.requireClaim();
		this.requireBudget(progress);
		throw interrupt('Interrupted.');
	}

	private saveIfPossible(): void {
		try {
			this.save();
		} catch {
			// Nothing can catch an error of a timer. The save at the end of the step reports it.
		}
	}
}
