// The entry points of `go`, `consume` and `land`.
import { setMaxListeners } from 'node:events';
import { keyRedactor } from '../agents/keys.ts';
import type { Config } from '../project/config/schema.ts';
import { ensureSharedDir } from '../project/project.ts';
import { count } from '../system/words.ts';
import { whyNotReady } from '../tracker/work/claim.ts';
import { adoptAccount, closeAccount, writeAccount } from '../tracker/runs/locks.ts';
import { addCost } from '../tracker/runs/runs.ts';
import { getTask } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';
import { Budget, nothingSpent, spentSchema } from './steps/budget.ts';
import { candidates, whyIdle } from './choice.ts';
import { claimReview } from './claim.ts';
import type { RunEvent, Totals } from './events.ts';
import { driveRun } from './drive.ts';
import { inspectAgents, setupWarnings } from './preflight.ts';
import { recoverRuns } from './recovery.ts';
import { currentBranch, openRepository, requireIdentity } from './workspace/repository.ts';
import { type Schedule, schedule } from './scheduler.ts';
import type { RunOptions, Batch } from './batch.ts';

export interface Context {
	db: Database;
	config: Config;
	signal: AbortSignal;
	emit: (event: RunEvent) => void;
}

/** Gives whether all went well: no task stopped, and `go` found one to run unless all are done. */
export async function runTasks(context: Context, options: RunOptions & Omit<Schedule, 'target'>): Promise<boolean> {
	const { db, config, emit } = context;
	const { single, epicId, watch, jobs } = options;
	await recoverRuns(db, emit);
	const refusal = single?.taskId && whyNotReady(db, getTask(db, single.taskId), { forAgent: true });
	if (refusal) throw refusal;
	if (!watch && !single?.taskId && candidates(db, epicId).length === 0) {
		const { message, hint, isAllDone } = whyIdle(db, epicId);
		emit({ type: 'idle', message, hint, watching: false });
		return isAllDone || !single;
	}

	const totals: Totals = {
		landed: 0,
		review: 0,
		stopped: 0,
		stop_reason: null,
		cost_usd: 0,
		input_tokens: 0,
		output_tokens: 0,
	};
	const halt = new AbortController();
	const signal = AbortSignal.any([context.signal, halt.signal]);
	setMaxListeners(0, signal);
	const batch = await openBatch({ ...context, signal, emit: (event) => emit(tally(totals, event)) }, options);
	const target = await currentBranch(batch.repository);
	const agents = await inspectAgents(batch);
	emit({ type: 'started', branch: target, jobs, agents, budget: config.budget });
	for (const message of setupWarnings(batch, agents)) emit({ type: 'warning', message });
	const saveBudget = single ? batch.saveBudget : openAccount(batch);

	const { isOutOfBudget } = await schedule({ ...batch, saveBudget }, { ...options, target }, () =>
		halt.abort(),
	).finally(() => {
		if (!context.signal.aborted) closeAccount(db);
	});
	if (isOutOfBudget) totals.stop_reason = 'budget_exceeded';
	else if (!single && !signal.aborted) {
		const { message, hint, isAllDone } = whyIdle(db, epicId);
		if (!isAllDone) emit({ type: 'idle', message, hint, watching: false });
	}
	emit({ type: 'finished', ...totals });
	return totals.stopped === 0 && !isOutOfBudget;
}

/** Gives whether a commit landed. */
export async function landTask(context: Context, taskId: string): Promise<boolean> {
	const { db, emit } = context;
	await recoverRuns(db, emit);
	let hasLanded = false;
	const watch = (event: RunEvent): void => {
		hasLanded ||= event.type === 'landed';
		emit(event);
	};
	const batch = await openBatch({ ...context, emit: watch }, {});
	await driveRun(batch, claimReview(db, taskId));
	return hasLanded;
}

async function openBatch(context: Context, options: RunOptions): Promise<Batch> {
	const { db, config } = context;
	const repository = await openRepository(db.project);
	await requireIdentity(repository);
	ensureSharedDir(db.project);
	const budget = new Budget(config.budget.consume, nothingSpent());
	let baseline = options.skipBaseline ? Promise.resolve() : undefined;
	return {
		...context,
		repository,
		options,
		budget,
		env: process.env,
		saveBudget: () => undefined,
		checkBaseOnce: (check) => (baseline ??= check()),
		redact: keyRedactor(config, process.env),
	};
}

// A consume that is cut short leaves its account to the next, so that restarting it gives no new budget.
function openAccount(batch: Batch): () => void {
	const { db, budget, emit } = batch;
	const left = adoptAccount(db);
	const save = (): void => writeAccount(db, budget.spent);
	if (left === undefined) return save;
	const { iterations, usd } = Object.assign(budget.spent, spentSchema.parse(JSON.parse(left)));
	const message = `The last consume was cut short, so what it spent still counts: ${count(iterations, 'iteration')} and $${usd.toFixed(2)}.`;
	emit({ type: 'warning', message });
	return save;
}

function tally(totals: Totals, event: RunEvent): RunEvent {
	if (event.type === 'step_finished') {
		Object.assign(totals, addCost(totals, event));
	} else if (event.type === 'run_finished') {
		if (event.status === 'landed' || event.status === 'review') totals[event.status]++;
		else if (event.status === 'stop' || event.status === 'error') totals.stopped++;
	}
	return event;
}
