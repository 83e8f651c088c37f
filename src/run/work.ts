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
import type { Tracker } from '../tracker/db/database.ts';
import { Budget, nothingSpent, spentSchema } from './steps/budget.ts';
import { candidates, whyIdle } from './choice.ts';
import { claimReview } from './claim.ts';
import type { RunEvent, Totals } from './events.ts';
import { driveRun } from './loop.ts';
import { inspectAgents, setupWarnings } from './preflight.ts';
import { recoverRuns } from './recovery.ts';
import { currentBranch, openRepository, requireIdentity } from './workspace/repository.ts';
import { Run } from './run.ts';
import { type Schedule, schedule } from './scheduler.ts';
import type { RunOptions, Session } from './session.ts';

export interface Context {
	tracker: Tracker;
	config: Config;
	signal: AbortSignal;
	emit: (event: RunEvent) => void;
}

/** Gives whether all went well: no task stopped, and `go` found one to run unless all are done. */
export async function runTasks(context: Context, options: RunOptions & Omit<Schedule, 'target'>): Promise<boolean> {
	const { tracker, config, emit } = context;
	const { single, epicId, watch, jobs } = options;
	await recoverRuns(tracker, emit);
	const refusal = single?.taskId && whyNotReady(tracker, getTask(tracker, single.taskId), { forAgent: true });
	if (refusal) throw refusal;
	if (!watch && !single?.taskId && candidates(tracker, epicId).length === 0) {
		const { message, hint, isAllDone } = whyIdle(tracker, epicId);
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
	const session = await openSession({ ...context, signal, emit: (event) => emit(tally(totals, event)) }, options);
	const target = await currentBranch(session.repository);
	const agents = await inspectAgents(session);
	emit({ type: 'started', branch: target, jobs, agents, budget: config.budget });
	for (const message of setupWarnings(session, agents)) emit({ type: 'warning', message });
	if (!single) openAccount(session);

	const { isOutOfBudget } = await schedule(session, { ...options, target }, () => halt.abort()).finally(() => {
		if (!context.signal.aborted) closeAccount(tracker);
	});
	if (isOutOfBudget) totals.stop_reason = 'budget_exceeded';
	else if (!single && !signal.aborted) {
		const { message, hint, isAllDone } = whyIdle(tracker, epicId);
		if (!isAllDone) emit({ type: 'idle', message, hint, watching: false });
	}
	emit({ type: 'finished', ...totals });
	return totals.stopped === 0 && !isOutOfBudget;
}

/** Gives whether a commit landed. */
export async function landTask(context: Context, taskId: string): Promise<boolean> {
	const { tracker, emit } = context;
	await recoverRuns(tracker, emit);
	let hasLanded = false;
	const watch = (event: RunEvent): void => {
		hasLanded ||= event.type === 'landed';
		emit(event);
	};
	const session = await openSession({ ...context, emit: watch }, {});
	await driveRun(new Run(session, claimReview(tracker, taskId)));
	return hasLanded;
}

async function openSession(context: Context, options: RunOptions): Promise<Session> {
	const { tracker, config } = context;
	const repository = await openRepository(tracker.project);
	await requireIdentity(repository);
	ensureSharedDir(tracker.project);
	const budget = new Budget(config.budget.consume, nothingSpent());
	return {
		...context,
		repository,
		options,
		budget,
		saveBudget: () => undefined,
		redact: keyRedactor(config, process.env),
	};
}

// A consume that is cut short leaves its account to the next, so that restarting it gives no new budget.
function openAccount(session: Session): void {
	const { tracker, budget, emit } = session;
	const left = adoptAccount(tracker);
	session.saveBudget = () => writeAccount(tracker, budget.spent);
	if (left === undefined) return;
	const { iterations, usd } = Object.assign(budget.spent, spentSchema.parse(JSON.parse(left)));
	const message = `The last consume was cut short, so what it spent still counts: ${count(iterations, 'iteration')} and $${usd.toFixed(2)}.`;
	emit({ type: 'warning', message });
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
