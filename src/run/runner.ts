import { keyRedactor } from '../agents/keys.ts';
import { loadConfig } from '../project/config/load.ts';
import type { Config } from '../project/config/schema.ts';
import { ensureSharedDir, refuseInsideRun } from '../project/project.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { deleted } from '../tracker/db/damage.ts';
import type { Database } from '../tracker/db/database.ts';
import { Tracker } from '../tracker/tracker.ts';
import { approveCheck, tellTask } from '../tracker/runs/tell.ts';
import { findEpic, findTask } from '../tracker/work/ids.ts';
import { requireReady, whyIdle } from '../tracker/work/readiness.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { type Batch, branchOptions, type RunOptions } from './batch.ts';
import { candidates, requireTasks } from './choice.ts';
import { claimReview } from '../tracker/runs/claims.ts';
import { driveRun } from './drive.ts';
import { branchNameOf, nameBranch, openEpicBranch, restoreEpicBranch } from '../repository/epic-branch.ts';
import type { RunEvent, Totals } from './events/events.ts';
import { watchHistory } from './history.ts';
import { closeIfMerged } from './merged-by-hand.ts';
import { Notifier } from './events/notify.ts';
import { inspectAgents } from './preflight.ts';
import { requireSandbox } from '../sandbox/availability.ts';
import { removeOldSetup } from '../repository/old-setup.ts';
import type { LandCommit } from '../repository/upkeep.ts';
import { epicsWithNews } from '../tracker/work/epic-branch.ts';
import { landCommit } from './land-commit.ts';
import { recordPlan, recordPlans, warnOfConflicts } from './record-plans.ts';
import { recoverRuns } from './recovery.ts';
import { type Schedule, schedule } from './scheduler.ts';
import { idleState, type RunnerState, stateAfter } from './events/state.ts';
import { Baselines } from './baselines.ts';
import { nothingSpent } from './core/progress.ts';
import { LandingQueue } from './landing/queue.ts';
import { Budget } from './steps/budget.ts';
import { currentBranch, openRepository, type Repository, requireIdentity } from '../repository/repository.ts';

export interface RunnerOptions extends RunOptions {
	/** Any folder of the project. */
	cwd: string;
	/** What the agents and the checks get. */
	env: NodeJS.ProcessEnv;
	/** For each task. */
	maxIterations?: number;
	/** For one call of `go` or `consume`. */
	maxMinutes?: number;
	maxUsd?: number;
	/** False when the work is part of something longer, which runs `notify` at its own end. @internal */
	callsAtEnd?: boolean;
}

export interface RunResult extends Totals {
	/** Whether the command of the same name would exit with 0. */
	ok: boolean;
}

/** What `fuel sync`, `fuel undo` and `fuel pr` use of a run. @internal */
export interface Upkeep extends Pick<Batch, 'db' | 'repository' | 'config'> {
	land: LandCommit;
	openBranch: (epicId: string | null) => Promise<string | undefined>;
	/** With `joins`, also a plan that was never committed. */
	commitPlan: (epicId: string, branch: string, joins?: boolean) => Promise<boolean>;
	runTask: (taskId: string) => Promise<boolean>;
	say: (message: string) => void;
}

/** Takes a project's tasks through the loop. It works on one call of `go`, `consume` or `land` at a time. */
export class Runner {
	private readonly options: RunnerOptions;
	private readonly tracker: Tracker;
	private readonly listeners = new Set<(event: RunEvent) => void>();
	private readonly warned = new Set<string>();
	private current = idleState;
	private notifier: Notifier | undefined;
	private halt = new AbortController();

	constructor(options: RunnerOptions) {
		this.options = options;
		this.tracker = new Tracker(options);
	}

	state(): RunnerState {
		return this.current;
	}

	/** Gives the function that ends the subscription. */
	subscribe(listener: (event: RunEvent) => void): () => void {
		this.listeners.add(listener);
		return () => void this.listeners.delete(listener);
	}

	/** Runs one task: this one, or else the next that is ready. */
	go(task?: string): Promise<RunResult> {
		return this.work('go', (db, config) => {
			requireTasks(db);
			const taskId = task === undefined ? undefined : findTask(db, task).id;
			return this.runTasks(db, config, { jobs: 1, single: { taskId } });
		});
	}

	/** Runs tasks until none is ready or, with `watch`, until `stop`. */
	consume({ epic, jobs = 1, watch }: { epic?: string; jobs?: number; watch?: boolean } = {}): Promise<RunResult> {
		const consume = (db: Database, config: Config): Promise<boolean> => {
			if (!Number.isInteger(jobs) || jobs < 1) throw usageError(`jobs must be a whole number from 1, not ${jobs}.`);
			if (!watch) requireTasks(db);
			return this.runTasks(db, config, { jobs, watch, epicId: epic === undefined ? epic : findEpic(db, epic).id });
		};
		// The tasks that it waits for will need a database to arrive in.
		return this.work('consume', consume, watch && this.tracker.project.gitRoot !== undefined);
	}

	/** @internal For `fuel do`. */
	runEpic(epicId: string): Promise<RunResult> {
		return this.work('do', (db, config) => this.runTasks(db, config, { jobs: 1, epicId, hasOwnBudget: true }));
	}

	/** Lands a task that waits in review. No model is called. */
	land(task: string): Promise<RunResult> {
		return this.work('land', async (db, config) => {
			const { id } = findTask(db, task);
			await recoverRuns(db, this.options.env, this.emit);
			const wasHeld = findTask(db, id).status === 'review';
			const repository = await openRepository(db.project, this.options.env);
			const batch = await this.openBatch(db, config, repository, { lendTerminal: this.options.lendTerminal });
			for (const message of await closeIfMerged(db, repository)) this.emit({ type: 'warning', message });
			if (wasHeld && findTask(db, id).status !== 'review') return this.recordPlans(batch, false).then(() => true);
			if (wasHeld) await restoreEpicBranch(db, repository, id, branchOptions(batch));
			let hasLanded = false;
			const unsubscribe = this.subscribe(({ type }) => (hasLanded ||= type === 'landed'));
			await driveRun(batch, claimReview(db, id)).finally(unsubscribe);
			await this.recordPlans(batch, false);
			return hasLanded;
		});
	}

	/** @internal */
	async upkeep<T>(command: string, perform: (upkeep: Upkeep) => Promise<T>): Promise<T> {
		const results: T[] = [];
		await this.work(command, async (db, config) => {
			await recoverRuns(db, this.options.env, this.emit);
			const repository = await openRepository(db.project, this.options.env);
			const batch = await this.openBatch(db, config, repository, this.options);
			const say = (message: string): void => this.emit({ type: 'warning', message: batch.redact(message) });
			const result = await perform({
				db,
				config,
				repository,
				say,
				land: (order) => landCommit(batch, order),
				openBranch: (epicId) => openEpicBranch(db, repository, epicId, branchOptions(batch)),
				commitPlan: (...args) => recordPlan(batch, ...args),
				runTask: (taskId) => this.runTasks(db, config, { jobs: 1, single: { taskId } }),
			});
			return results.push(result) > 0;
		});
		return results[0] as T;
	}

	/** As `fuel tell`: a running step gets the text at once, and a waiting question takes it as its answer. */
	tell(task: string, text: string): void {
		this.change((db) => tellTask(db, findTask(db, task).id, text));
	}

	/** Says yes to the check that the task's question proposes. */
	approve(task: string): void {
		this.change((db) => approveCheck(db, findTask(db, task).id));
	}

	/** Ends the work in order. A later call goes on from the last finished step. */
	stop(): void {
		if (this.current.status === 'running') this.current = { ...this.current, status: 'stopping' };
		this.halt.abort();
	}

	private readonly emit = (event: RunEvent): void => {
		this.current = stateAfter(this.current, event);
		for (const listener of this.listeners) listener(event);
		if (event.type !== 'finished' || this.options.callsAtEnd !== false) this.notifier?.hear(event, this.current.totals);
	};

	private readonly warnOnce = (message: string): void => {
		if (!this.warned.has(message)) this.emit({ type: 'warning', message });
		this.warned.add(message);
	};

	private change(work: (db: Database) => void): void {
		refuseInsideRun('tell', this.options.env, this.options.cwd);
		this.tracker.use(work);
	}

	private async work(
		command: string,
		perform: (db: Database, config: Config) => Promise<boolean>,
		isWatching = false,
	): Promise<RunResult> {
		const { env, cwd } = this.options;
		refuseInsideRun(command, env, cwd);
		if (this.current.status !== 'idle') throw new FuelError('busy', 'This runner is at work already.');
		let db = this.tracker.open({ create: isWatching });
		this.current = { ...idleState, status: 'running' };
		this.halt = new AbortController();
		this.warned.clear();
		try {
			const config = withLimits(loadConfig(db.project, env), this.options);
			const warn = (message: string): void =>
				this.emit({ type: 'warning', message: keyRedactor(db.project.root, config, env)(message) });
			this.notifier = new Notifier(config.notify, { cwd: db.project.root, env }, warn);
			for (;;) {
				const ok = await perform(db, config);
				if (!db.isDeleted) return { ok, ...this.current.totals };
				const error = deleted();
				if (!isWatching || this.halt.signal.aborted) throw error;
				this.emit({ type: 'warning', message: `${error.message} ${error.hint}` });
				db.close();
				db = this.tracker.open({ create: true });
			}
		} catch (error) {
			this.notifier?.fail(error);
			throw error;
		} finally {
			await this.notifier?.sent;
			this.notifier = undefined;
			this.current = { ...idleState, totals: this.current.totals };
			db.close();
		}
	}

	private async runTasks(
		db: Database,
		config: Config,
		plan: Omit<Schedule, 'checkedOut' | 'lookAtHistory'>,
	): Promise<boolean> {
		const { single, epicId, watch, jobs } = plan;
		const { emit } = this;
		await recoverRuns(db, this.options.env, emit);
		const next = (): Task[] =>
			single?.taskId ? [findTask(db, single.taskId)] : candidates(db, epicId).slice(0, single ? 1 : undefined);
		if (this.options.branch !== undefined) nameBranch(db, this.options.branch, epicId, next());
		let opening: Promise<Repository> | undefined;
		const open = (): Promise<Repository> => (opening ??= openRepository(db.project, this.options.env));
		const lookAtHistory = watchHistory(db, open, this.warnOnce);
		await lookAtHistory();
		const isIdle = single?.taskId ? !findTask(db, single.taskId).ready : !watch && candidates(db, epicId).length === 0;
		if (isIdle && epicsWithNews(db).length > 0)
			await this.recordPlans(await this.openBatch(db, config, await open(), this.options), !single);
		if (single?.taskId) requireReady(db, findTask(db, single.taskId), { forAgent: true });
		else if (isIdle) {
			const { message, hint, isAllDone } = whyIdle(db, epicId);
			emit({ type: 'idle', message, hint, watching: false });
			return isAllDone || !single;
		}

		const batch = await this.openBatch(db, config, await open(), this.options);
		// Read now, as the user may switch meanwhile. Only work that has no branch of its own needs one.
		const checkedOut = currentBranch(batch.repository);
		const own = branchNameOf(db, config, epicId ?? next()[0]?.epic_id);
		const target = await checkedOut.then(
			(name) => own ?? name,
			(error: unknown) => own ?? Promise.reject(error),
		);
		const agents = await inspectAgents(batch);
		emit({ type: 'started', branch: target, jobs, agents, budget: config.budget });
		for (const { name } of agents.filter(({ reports_cost }) => !reports_cost))
			this.warnOnce(
				`${name} does not report its cost, so the dollar budget can't be enforced for it. Iterations and minutes still hold.`,
			);
		// An ending gives one next step, and that of a task or an epic is the more exact.
		let hasAdvised = false;
		const epicIds = new Set<string>();
		const unsubscribe = this.subscribe((event) => {
			if (event.type === 'run_started') epicIds.add(findTask(db, event.task_id).epic_id ?? '');
			hasAdvised ||= event.type === 'epic_finished' || (event.type === 'run_finished' && event.hint !== null);
		});
		const { isOutOfBudget } = await schedule(batch, { ...plan, checkedOut, lookAtHistory }).finally(() => {
			unsubscribe();
			return this.recordPlans(batch, !single);
		});
		if (db.isDeleted) return false;
		await warnOfConflicts(batch, epicIds);
		if (!isOutOfBudget && !single && !batch.signal.aborted) {
			const { message, hint, isAllDone } = whyIdle(db, epicId);
			if (!isAllDone) emit({ type: 'idle', message, hint: hasAdvised ? null : hint, watching: false });
		}
		emit({ type: 'finished', ...this.current.totals, stop_reason: isOutOfBudget ? 'budget_exceeded' : null });
		const { stopped, unproven } = this.current.totals;
		return stopped + unproven === 0 && !isOutOfBudget;
	}

	/** Also after `stop`. A second one ends this too. */
	private async recordPlans(batch: Batch, isConsume: boolean): Promise<void> {
		if (batch.db.isDeleted) return;
		if (this.halt.signal.aborted) this.halt = new AbortController();
		await recordPlans({ ...batch, signal: this.halt.signal }, { isConsume });
	}

	private async openBatch(db: Database, config: Config, repository: Repository, options: RunOptions): Promise<Batch> {
		const { env } = this.options;
		await requireIdentity(repository);
		await requireSandbox(env);
		ensureSharedDir(db.project);
		for (const message of await removeOldSetup(db, repository)) this.emit({ type: 'warning', message });
		return {
			db,
			config,
			repository,
			env,
			options,
			budget: new Budget(config.budget.consume, nothingSpent()),
			saveBudget: () => undefined,
			baselines: new Baselines(config.verify, options.skipBaseline === true),
			landings: new LandingQueue(),
			standAside: (wait) => wait(),
			signal: this.halt.signal,
			redact: keyRedactor(repository.root, config, env),
			emit: this.emit,
			warnOnce: this.warnOnce,
		};
	}
}

function withLimits(config: Config, { maxIterations, maxMinutes, maxUsd }: RunnerOptions): Config {
	const { task, consume } = config.budget;
	const budget = {
		task: { ...task, iterations: maxIterations ?? task.iterations },
		consume: { ...consume, minutes: maxMinutes ?? consume.minutes, usd: maxUsd ?? consume.usd },
	};
	return { ...config, budget };
}
