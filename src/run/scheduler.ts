// Hands ready tasks to the loop, up to `jobs` at once.
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { errorCode, FuelError, isFuelError } from '../system/errors.ts';
import type { RunRow } from '../tracker/runs/rows.ts';
import { count } from '../system/words.ts';
import { takeOverSpending, clearSpending, saveSpending } from '../tracker/runs/locks.ts';
import { whyIdle } from '../tracker/work/readiness.ts';
import { freshProgress, nothingSpent, readProgress, spentSchema } from './core/progress.ts';
import { candidates } from './choice.ts';
import { claimRun, releaseRun } from '../tracker/runs/claims.ts';
import { type Ending, interrupted } from './core/ending.ts';
import { driveRun } from './drive.ts';
import { openEpicBranch } from '../repository/epic-branch.ts';
import { tickWarning } from './history.ts';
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
	/** It leaves the spending of a consume that was cut short to the next consume. */
	hasOwnBudget?: boolean;
	/** Notes the tasks that a pull has brought. */
	lookAtHistory: () => Promise<void>;
}

const pollMs = 500;
// So that an outage does not mark every task as failed.
const maxErrorsInARow = 3;

/** Gives whether the command's budget ran out with work left. */
export async function schedule(batch: Batch, plan: Schedule): Promise<{ isOutOfBudget: boolean }> {
	const { db, budget } = batch;
	const halt = new AbortController();
	const signal = AbortSignal.any([batch.signal, halt.signal]);
	setMaxListeners(0, signal);
	if (plan.single || plan.hasOwnBudget) return runAll({ ...batch, signal }, plan, halt);
	adoptSpending(batch);
	try {
		return await runAll({ ...batch, signal, saveBudget: () => saveSpending(db, budget.spent) }, plan, halt);
	} finally {
		if (!batch.signal.aborted) clearSpending(db);
	}
}

// A consume that is cut short leaves its spending to the next, so that restarting it gives no new budget.
function adoptSpending({ db, budget, emit }: Batch): void {
	const left = takeOverSpending(db);
	if (left === undefined) return;
	const { iterations, usd } = Object.assign(budget.spent, spentSchema.parse(JSON.parse(left)));
	const message = `The last consume was cut short, so what it spent still counts: ${count(iterations, 'iteration')} and $${usd.toFixed(2)}.`;
	emit({ type: 'warning', message });
}

async function runAll(batch: Batch, plan: Schedule, halt: AbortController): Promise<{ isOutOfBudget: boolean }> {
	const { db, signal, budget, emit } = batch;
	const active = new Set<Promise<void>>();
	const failures: unknown[] = [];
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
		// A commit that breaks the checks holds up the tasks of its branch alone, until the branch moves.
		if (isFuelError(error) && error.code === 'base_fails' && batch.baselines.hasPassed) {
			if (plan.watch) emit({ type: 'warning', message: `${error.message}\nIts tasks wait for the next commit there.` });
			return;
		}
		failures.push(error);
		halt.abort();
	};
	const note = ({ status, stopReason }: Ending): void => {
		isOutOfBudget ||= status === 'interrupted' && stopReason === 'budget_exceeded';
		errorsInARow = status === 'error' ? errorsInARow + 1 : 0;
	};
	const start = (row: RunRow): void => {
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
		!signal.aborted && !db.isDeleted && !isOutOfBudget && errorsInARow < maxErrorsInARow && !(plan.single && taken > 0);

	try {
		while (mayStart()) {
			await recoverRuns(db, batch.env, emit);
			if (hasFreeJob()) await plan.lookAtHistory();
			while (mayStart() && hasFreeJob()) {
				if (budget.usedUp.iteration && candidates(db, plan.epicId).length > 0) isOutOfBudget = true;
				const row = isOutOfBudget ? undefined : await claimNext(batch, plan);
				if (!row) break;
				start(row);
			}
			if (active.size === 0 && !(plan.watch && mayStart())) break;
			if (active.size === 0 && !isIdle && batch.baselines.broken.size === 0) {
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
	if (!plan.watch) failures.push(...[...batch.baselines.broken.values()].map(({ error }) => error));
	if (failures.length > 0) throw failures[0];
	if (errorsInARow < maxErrorsInARow || candidates(db, plan.epicId).length === 0) return { isOutOfBudget };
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
	const claim = async ({ id, epic_id }: Task): Promise<RunRow | undefined> => {
		const own = await openEpicBranch(db, batch.repository, epic_id, branchOptions(batch));
		const target = own ?? (await checkedOut);
		if (await isStillBroken(batch, target)) return undefined;
		const row = claimRun(db, id, target, (earlier) => ({
			...freshProgress(target, earlier && readProgress(earlier)),
			spent: nothingSpent(),
		}));
		// A run that was interrupted follows its epic to a new branch.
		const claimed = { ...row, target: own ?? row.target };
		if (!(await isStillBroken(batch, claimed.target))) return claimed;
		releaseRun(db, row, interrupted(`The checks fail on ${claimed.target}.`), false);
		return undefined;
	};
	if (single?.taskId !== undefined) return claim(getTask(db, single.taskId));
	for (const task of candidates(db, epicId)) {
		try {
			const row = await claim(task);
			if (row) return row;
		} catch (error) {
			// Another process was first.
			if (errorCode(error) !== 'not_ready' && errorCode(error) !== 'not_found') throw error;
		}
	}
	return undefined;
}

async function isStillBroken({ baselines, repository }: Batch, branch: string): Promise<boolean> {
	const broken = baselines.broken.get(branch);
	if (broken && broken.commit !== (await repository.git.branch(branch))?.commit) baselines.broken.delete(branch);
	return baselines.broken.has(branch);
}
