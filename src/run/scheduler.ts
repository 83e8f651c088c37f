// Hands ready tasks to the loop, up to `jobs` at once.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, FuelError } from '../system/errors.ts';
import type { RunRow } from '../tracker/runs/rows.ts';
import { count } from '../system/words.ts';
import { adoptAccount, closeAccount, writeAccount } from '../tracker/runs/locks.ts';
import { whyIdle } from '../tracker/work/readiness.ts';
import { spentSchema } from './steps/budget.ts';
import { candidates } from './choice.ts';
import { claimRun } from './claim.ts';
import type { Ending } from './ending.ts';
import { driveRun } from './drive.ts';
import { openEpicBranch } from '../repository/epic-branch.ts';
import { tickWarning } from '../repository/history/look.ts';
import { missingPlanWarning } from './preflight.ts';
import { recoverRuns } from './recovery.ts';
import { getTask, type Task } from '../tracker/work/tasks.ts';
import { type Batch, branchOptions } from './batch.ts';

export interface Schedule {
	/** The branch that new runs land on, unless their epic has its own. */
	checkedOut: Promise<string>;
	jobs: number;
	/** One task and no more: this one, or else the next that is ready. */
	single?: { taskId: string | undefined };
	epicId?: string;
	watch?: boolean;
	/** Notes the tasks that a pull has brought. */
	lookAtHistory: () => Promise<void>;
}

const pollMs = 500;
// So that an outage does not mark every task as failed.
const mostErrorsInARow = 3;

/** Gives whether the command's budget ran out with work left. */
export async function schedule(batch: Batch, plan: Schedule): Promise<{ isOutOfBudget: boolean }> {
	const { db, budget } = batch;
	const halt = new AbortController();
	const signal = AbortSignal.any([batch.signal, halt.signal]);
	setMaxListeners(0, signal);
	if (plan.single) return runAll({ ...batch, signal }, plan, halt);
	adoptSpending(batch);
	try {
		return await runAll({ ...batch, signal, saveBudget: () => writeAccount(db, budget.spent) }, plan, halt);
	} finally {
		if (!batch.signal.aborted) closeAccount(db);
	}
}

// A consume that is cut short leaves its account to the next, so that restarting it gives no new budget.
function adoptSpending({ db, budget, emit }: Batch): void {
	const left = adoptAccount(db);
	if (left === undefined) return;
	const { iterations, usd } = Object.assign(budget.spent, spentSchema.parse(JSON.parse(left)));
	const message = `The last consume was cut short, so what it spent still counts: ${count(iterations, 'iteration')} and $${usd.toFixed(2)}.`;
	emit({ type: 'warning', message });
}

async function runAll(batch: Batch, plan: Schedule, halt: AbortController): Promise<{ isOutOfBudget: boolean }> {
	const { db, signal, budget, emit } = batch;
	const active = new Set<Promise<void>>();
	const failures: unknown[] = [];
	const warned = new Set<string | null>([null]);
	let [taken, errorsInARow, isOutOfBudget, isIdle] = [0, 0, false, false];

	// A run that waits for an answer gives up its job, and has the first claim on the next that is free.
	let [waiting, resuming] = [0, 0];
	const standAside = async (wait: () => Promise<void>): Promise<void> => {
		waiting++;
		try {
			await wait();
			resuming++;
			while (active.size - waiting >= plan.jobs && !signal.aborted) await sleep(pollMs / 5);
			resuming--;
		} finally {
			waiting--;
		}
	};
	const hasFreeJob = (): boolean => active.size - waiting + resuming < plan.jobs;
	const abandon = (error: unknown): void => {
		failures.push(error);
		halt.abort();
	};
	const note = ({ status, stopReason }: Ending): void => {
		isOutOfBudget ||= status === 'interrupted' && stopReason === 'budget_exceeded';
		errorsInARow = status === 'error' ? errorsInARow + 1 : 0;
	};
	const start = (row: RunRow): void => {
		const { epic_id } = getTask(db, row.task_id);
		const message =
			epic_id === null || warned.has(epic_id) ? undefined : missingPlanWarning(batch, epic_id, row.target);
		warned.add(epic_id);
		if (message) emit({ type: 'warning', message });
		const ticked = tickWarning(db, getTask(db, row.task_id));
		if (ticked) emit({ type: 'warning', message: ticked });
		const running: Promise<void> = driveRun({ ...batch, standAside }, row)
			.then(note, abandon)
			.finally(() => active.delete(running));
		active.add(running);
		taken++;
		isIdle = false;
	};
	const mayStart = (): boolean =>
		!signal.aborted &&
		!db.isDeleted &&
		!isOutOfBudget &&
		errorsInARow < mostErrorsInARow &&
		!(plan.single && taken > 0);

	try {
		while (mayStart()) {
			await recoverRuns(db, batch.env, emit);
			if (hasFreeJob()) await plan.lookAtHistory();
			while (mayStart() && hasFreeJob()) {
				if (budget.exhaustedForIteration && candidates(db, plan.epicId).length > 0) isOutOfBudget = true;
				const row = isOutOfBudget ? undefined : await claimNext(batch, plan);
				if (!row) break;
				start(row);
			}
			if (active.size === 0 && !(plan.watch && mayStart())) break;
			if (active.size === 0 && !isIdle) {
				const { message, hint } = whyIdle(db, plan.epicId);
				emit({ type: 'idle', message, hint, watching: true });
				isIdle = true;
			}
			await Promise.race([...active, sleep(pollMs, undefined, { ref: active.size === 0 })]);
		}
	} catch (error) {
		abandon(error);
	}
	await Promise.all(active);
	if (failures.length > 0) throw failures[0];
	if (errorsInARow < mostErrorsInARow || candidates(db, plan.epicId).length === 0) return { isOutOfBudget };
	throw new FuelError(
		'repeated_errors',
		`${errorsInARow} tasks in a row ended in an error, so the others were not started.`,
		{
			hint: 'See `fuel runs` for the cause.',
		},
	);
}

async function claimNext(batch: Batch, { single, epicId, checkedOut }: Schedule): Promise<RunRow | undefined> {
	const { db } = batch;
	const claim = async ({ id, epic_id }: Task): Promise<RunRow> => {
		const own = await openEpicBranch(db, batch.repository, epic_id, branchOptions(batch));
		const row = claimRun(db, id, own ?? (await checkedOut));
		// A run that was interrupted follows its epic to a new branch.
		return { ...row, target: own ?? row.target };
	};
	if (single?.taskId !== undefined) return claim(getTask(db, single.taskId));
	for (const task of candidates(db, epicId)) {
		try {
			return await claim(task);
		} catch (error) {
			// Another process was first.
			if (errorCode(error) !== 'not_ready' && errorCode(error) !== 'not_found') throw error;
		}
	}
	return undefined;
}
