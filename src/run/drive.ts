// Takes one claimed run to its end: reads the facts, asks the core what is next, and stores each result.
import { rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { runVariable } from '../project/project.ts';
import { restoreEpicBranch } from '../repository/epic-branch.ts';
import { errorMessage, isFuelError } from '../system/errors.ts';
import type { RunRow } from '../tracker/runs/rows.ts';
import { RunStore } from '../tracker/runs/store.ts';
import { proofFields } from '../tracker/work/proofs.ts';
import { adviceFor } from '../tracker/work/readiness.ts';
import { getTask, type Task, type TaskQuestion } from '../tracker/work/tasks.ts';
import { checksLeadingBack } from '../workspace/dependencies/survey.ts';
import { openJob } from '../workspace/job.ts';
import type { Job } from '../workspace/workspace.ts';
import { type Batch, branchOptions } from './batch.ts';
import { apply, type Result } from './core/apply.ts';
import { type Ending, failed, interrupted, RunEnded } from './core/ending.ts';
import { type Facts, lostClaim, outOfBudget } from './core/facts.ts';
import { type Action, next, reasonToHold } from './core/next.ts';
import { nothingSpent, type Progress, readProgress, readSpent } from './core/progress.ts';
import { finishedEpic, reportOn } from './epic-report.ts';
import type { TaskEvent } from './events/events.ts';
import { execute } from './execute.ts';
import { TaskBranch } from './landing/branch.ts';
import { findTarget, type TargetBranch } from './landing/target.ts';
import { requireBlockersIn } from './preflight.ts';
import { recordEvent } from './events/recording.ts';
import { recordPlans } from './record-plans.ts';
import type { Run } from './run.ts';
import { Budget } from './steps/budget.ts';
import { StepContext } from './steps/context.ts';
import { Meter } from './steps/meter.ts';
import { endingOf } from './trouble.ts';

const answerPollMs = 200;

/** An error that it throws would stop any other task too; the claim is released first. */
export function driveRun(batch: Batch, row: RunRow): Promise<Ending> {
	return new Driver(batch, row).drive();
}

class Driver {
	private readonly batch: Batch;
	private readonly store: RunStore;
	private readonly branch: TaskBranch;
	private readonly budget: Budget;
	private readonly isByHand: boolean;
	private readonly doContext = new StepContext();
	private task: Task;
	private job: Job | undefined;
	private endTurn: (() => void) | undefined;
	private overtaken = 0;
	/** These two change in `report` alone. */
	private progress: Progress;
	private ending: Ending | undefined;

	constructor(batch: Batch, row: RunRow) {
		this.batch = batch;
		this.store = new RunStore(batch.db, row);
		this.branch = new TaskBranch(batch.repository, row.task_id);
		this.task = getTask(batch.db, row.task_id);
		this.isByHand = this.task.status === 'review';
		this.budget = new Budget(batch.config.budget.task, this.isByHand ? nothingSpent() : readSpent(row));
		this.progress = readProgress(row);
	}

	async drive(): Promise<Ending> {
		const { db, repository, emit } = this.batch;
		this.emit({ type: 'run_started', title: this.task.title, resumed: this.progress.iteration > 0 });
		let ending: Ending;
		try {
			const run = await this.open();
			while (!this.ending) await this.takeAction(run);
			ending = this.ending;
		} catch (error) {
			ending = this.endingOf(error);
			// A landing that could not be recorded is left as a kill leaves it, for the next command to record.
			const { delivery, target } = this.progress;
			if (delivery && (await repository.git.isAncestor(delivery.commit, `refs/heads/${target}`))) throw error;
		} finally {
			this.endTurn?.();
			await this.doContext.close();
			await this.job?.close().catch((error: unknown) => {
				const message = `The workspaces of ${this.store.id} could not be put away: ${errorMessage(error)}`;
				emit({ type: 'warning', message });
			});
		}
		await this.end(ending);
		if (ending.fault) throw ending.fault;
		const { id, epic_id } = this.task;
		if (ending.status === 'landed' && epic_id !== null && finishedEpic(db, epic_id, id)) {
			await recordPlans(this.batch, { isConsume: false, only: epic_id });
			emit({ type: 'epic_finished', ...(await reportOn(db, repository.git, epic_id)) });
		}
		return ending;
	}

	private async open(): Promise<Run> {
		const { batch, store, branch, budget, doContext } = this;
		const { db, repository, config, signal } = batch;
		const target = await this.findTarget();
		await requireBlockersIn(db, repository, store.taskId, target);
		await this.report(await branch.adopt(this.progress.work, target));
		const emit = (event: TaskEvent): void => this.emit(event);
		const env = { ...batch.env, [runVariable]: store.id };
		const job = await openJob({ repository, config, env, emit, onSpawn: (pid) => store.noteChild(pid) });
		this.job = job;
		[...job.warnings, ...checksLeadingBack(this.task.verify, repository.git.cwd)].forEach(batch.warnOnce);
		const endingNow = (): Ending | undefined => {
			const facts = this.facts();
			return lostClaim(facts) ?? outOfBudget(this.progress, facts, 'step');
		};
		return {
			batch,
			store,
			job,
			branch,
			budget,
			meter: new Meter({ budgets: [budget, batch.budget], signal, endingNow, save: () => this.save(this.progress) }),
			doContext,
			examined: new Map(),
			emit,
			onProof: (proof) => emit({ type: 'proof', ...proofFields(proof) }),
			findTarget: () => this.findTarget(),
			endingOf: (error) => this.endingOf(error),
			decide: () => next(this.progress, this.facts()),
			report: (result, alongside) => this.report(result, alongside),
		};
	}

	private async takeAction(run: Run): Promise<void> {
		const { progress } = this;
		if (progress.next === 'land') this.store.applyRewording(this.task);
		const facts = this.facts();
		const action = next(progress, facts);
		if (this.needsTurn(action, facts)) return this.takeTurn();
		await execute(run, action, progress, facts);
		if (this.progress.next !== 'land') this.leaveQueue();
		if (this.ending?.question && this.batch.options.canAsk) await this.waitForAnswer(this.ending.question);
	}

	private needsTurn({ type }: Action, facts: Facts): boolean {
		return this.progress.next === 'land' && type !== 'record' && !this.endTurn && !reasonToHold(this.progress, facts);
	}

	private async takeTurn(): Promise<void> {
		const { landings, signal } = this.batch;
		const { overtaken } = this;
		const branch = this.progress.target;
		this.emit({ type: 'landing', branch });
		const onWait = (otherId: string): void => this.emit({ type: 'activity', text: `Waiting for ${otherId} to land` });
		this.endTurn = await landings.take({ branch, taskId: this.task.id, overtaken }, onWait, signal);
	}

	private leaveQueue(): void {
		this.endTurn?.();
		this.endTurn = undefined;
	}

	/** If Fuel is told to stop meanwhile, the ending stands, so the question can still be answered later. */
	private async waitForAnswer(question: TaskQuestion): Promise<void> {
		const { signal, standAside } = this.batch;
		const isAsking = (): boolean => {
			const lost = lostClaim({ ...this.facts(), isStopping: false });
			if (lost) throw new RunEnded(lost);
			return this.task.question !== null;
		};
		if (signal.aborted) return;
		this.store.together(() => isAsking() || this.store.ask(question));
		this.emit({ type: 'question', question });
		await standAside(async () => {
			while (isAsking() && !signal.aborted) await sleep(answerPollMs);
			if (this.task.question) return;
			await this.report({ type: 'answered' });
			this.emit({ type: 'answered' });
		});
	}

	private facts(): Facts {
		const { db, config, options, signal, budget } = this.batch;
		if (db.isDeleted) throw new RunEnded(interrupted('The database was deleted.'));
		const stored = this.store.facts();
		if (!stored) throw new RunEnded({ status: 'abandoned', message: 'The task was removed.' });
		this.task = stored.task;
		return {
			...stored,
			projectChecks: config.verify,
			usedUp: { task: this.budget.usedUp, command: budget.usedUp },
			isStopping: signal.aborted,
			isByHand: this.isByHand,
			holdsAll: options.review === true,
			enforcesProof: config.proof === 'enforce',
			mutants: config.mutants,
			taskBranch: this.branch.name,
			today: new Date().toISOString().slice(0, 10),
		};
	}

	/** It awaits nothing before the result is stored, so that parallel runs cannot share the command's last iteration. */
	private async report(result: Result, alongside?: () => void): Promise<void> {
		const { store, batch } = this;
		const { findings = [] } = result;
		const { progress, ending } = apply(this.progress, result);
		if (result.type === 'iteration_began') for (const { spent } of [this.budget, batch.budget]) spent.iterations++;
		store.together(() => {
			alongside?.();
			for (const { summary, details = [] } of findings)
				store.note({ iteration: progress.iteration, author: 'fuel', summary: batch.redact(summary), details });
			this.save(progress);
		});
		[this.progress, this.ending] = [progress, ending];
		for (const { summary } of findings) this.emit({ type: 'finding', message: batch.redact(summary) });
		if (result.type === 'told') for (const text of result.texts) this.emit({ type: 'told', text: batch.redact(text) });
		if (result.type === 'overtaken') {
			this.overtaken++;
			this.leaveQueue();
		}
		const { tip } = progress.work;
		const isAboutToLand =
			!ending && progress.next === 'land' && progress.committed === tip && progress.checked?.tip === tip;
		const message = result.type === 'landed' ? undefined : await this.branch.publish(tip, { isAboutToLand });
		if (message) batch.emit({ type: 'warning', message });
	}

	private save(progress: Progress): void {
		this.store.together(() => {
			this.store.save(progress, this.budget.spent);
			this.batch.saveBudget();
		});
	}

	private findTarget(): Promise<TargetBranch> {
		const { db, repository } = this.batch;
		const restore = (): Promise<void> => restoreEpicBranch(db, repository, this.task.id, branchOptions(this.batch));
		return findTarget(repository, this.progress.target, this.branch.name, restore);
	}

	private endingOf(error: unknown): Ending {
		const { signal, repository } = this.batch;
		if (isFuelError(error) && error.code === 'branch_in_use' && !this.isByHand)
			return failed(error.message, `Switch to another branch there, then run \`fuel retry ${this.task.id}\`.`);
		const { iteration, work } = this.progress;
		const folders = [repository.commonDir, this.job?.doing.root ?? []].flat();
		// Work that waited in review stays there.
		const hasBegun = !this.isByHand && (iteration > 0 || work.tip !== work.base);
		return endingOf(error, { signal, hasBegun, folders });
	}

	private emit(event: TaskEvent): void {
		recordEvent(this.store.dir, event);
		this.batch.emit({ ...event, task_id: this.store.taskId, run_id: this.store.id });
	}

	private async end(ending: Ending): Promise<void> {
		const { task, progress, store } = this;
		const { status, stopReason: stop_reason = null, question = null } = ending;
		const message = this.batch.redact(ending.message);
		const hasWork = progress.work.tip !== progress.work.base;
		if (status !== 'review' && status !== 'landed') await this.branch.deleteIfEmpty(progress.work);
		const isUnused = status === 'interrupted' && progress.iteration === 0 && !hasWork;
		store.together(() => {
			this.save(progress);
			store.release({ ...ending, message }, progress.next === 'land');
			if (status === 'review') store.writeEvidence(progress.checked?.evidence?.proof, progress.checked?.caveats ?? []);
			if (isUnused) store.forget();
		});
		if (isUnused) await rm(store.dir, { recursive: true, force: true });
		if (ending.fault) return;

		const isFailure = status === 'stop' || status === 'error';
		const kept = hasWork && (isFailure || status === 'abandoned') ? `Its work is kept on ${this.branch.place}.` : '';
		const advice = ending.hint ?? (isFailure ? adviceFor({ ...task, stop_reason, question }) : '');
		const hint = `${kept} ${advice}`.trim() || null;
		const caveats = store.facts()?.task.caveats ?? [];
		this.emit({
			type: 'run_finished',
			title: task.title,
			status,
			stop_reason,
			message,
			hint,
			question,
			...store.totals(),
			caveats,
		});
	}
}
