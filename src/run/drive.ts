// Takes one claimed run to its end: does what the loop asks for next, and tells it what happened.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runVariable } from '../project/project.ts';
import { errorMessage } from '../system/errors.ts';
import { recordChild } from '../tracker/runs/locks.ts';
import { addHistoryEntry, deleteRun, type RunRow } from '../tracker/runs/rows.ts';
import { listRuns, messagesTo, type StepRole } from '../tracker/runs/runs.ts';
import { writeProof } from '../tracker/work/proofs.ts';
import { adviceFor } from '../tracker/work/readiness.ts';
import { writeStatus } from '../tracker/work/task-rows.ts';
import { getTask, type Task, type TaskQuestion } from '../tracker/work/tasks.ts';
import { type Batch, branchOptions } from './batch.ts';
import { releaseRun } from './claim.ts';
import { type Ending, endingOf, interrupt } from './ending.ts';
import { restoreEpicBranch } from '../repository/epic-branch.ts';
import { finishedEpic, reportOn } from './epic-report.ts';
import type { TaskEvent } from './events.ts';
import { findTarget, type Target, TaskBranch } from './landing/branch.ts';
import { finishHeld, holdForReview, land, landedDelivery } from './landing/landing.ts';
import { advance, type Happened } from './loop.ts';
import { requireBlockersIn } from './preflight.ts';
import { type Progress, readProgress, storeProgress } from './progress.ts';
import { surveyBase } from './proof/base.ts';
import { isSelfGuided, undueCriteria, unmetCriteria, wordingOf } from './proof/criteria.ts';
import { withoutProof } from './proof/ruling.ts';
import { recordEvent } from './recording.ts';
import { nothingSpent } from './steps/budget.ts';
import { StepContext } from './steps/context.ts';
import { Guard } from './steps/guard.ts';
import { announceStep, beginStep, storeStep, takeStep } from './steps/step.ts';
import type { Site } from '../workspace/commands.ts';
import { checksLeadingBack } from '../workspace/dependencies/supplies.ts';
import { closeSite, openSite } from '../workspace/setup.ts';

const answerPollMs = 200;

/** An error that it throws would stop any other task too; the claim is released first. */
export function driveRun(batch: Batch, row: RunRow): Promise<Ending> {
	return new Driver(batch, row).drive();
}

class Driver {
	private readonly batch: Batch;
	private readonly id: string;
	private readonly dir: string;
	private readonly branch: TaskBranch;
	private readonly guard: Guard;
	/** It goes on from one iteration to the next, until a model writes another plan. */
	private readonly doContext = new StepContext();
	private task: Task;
	private site: Site | undefined;
	/** These two change in `apply` alone. */
	private progress: Progress;
	private ending: Ending | undefined;

	constructor(batch: Batch, row: RunRow) {
		this.batch = batch;
		this.id = row.id;
		this.dir = join(batch.db.project.runsDir, row.id);
		this.branch = new TaskBranch(batch.repository, row.task_id);
		this.guard = new Guard(batch, row, () => this.save());
		this.task = getTask(batch.db, row.task_id);
		this.progress = readProgress(row);
	}

	async drive(): Promise<Ending> {
		const { db, repository, signal, emit } = this.batch;
		this.emit({ type: 'run_started', title: this.task.title, resumed: this.progress.iteration > 0 });
		let ending: Ending;
		try {
			const site = await this.open();
			while (!this.ending) await this.takeTurn(site);
			ending = this.ending;
			if (ending.status === 'review') await this.hold(site);
		} catch (error) {
			ending = endingOf(error, signal);
			// A landing that could not be recorded is left as a kill leaves it, for the next command to record.
			if (ending.fault && (await landedDelivery(repository.git, this.progress))) throw error;
		} finally {
			await this.doContext.close();
		}
		await this.end(ending);
		if (ending.fault) throw ending.fault;
		const { id, epic_id } = this.task;
		if (ending.status === 'landed' && epic_id !== null && finishedEpic(db, epic_id, id))
			emit({ type: 'epic_finished', ...(await reportOn(db, repository.git, epic_id)) });
		return ending;
	}

	private async open(): Promise<Site> {
		const { db, repository, config, redact, signal } = this.batch;
		const target = await this.findTarget(this.progress.target);
		await requireBlockersIn(db, repository, this.task.id, target);
		await this.record(await this.branch.adopt(this.progress.work, target));
		const onSpawn = (pid: number): void => recordChild(db, pid);
		const env = { ...this.batch.env, [runVariable]: this.id };
		const emit = (event: TaskEvent): void => this.emit(event);
		const site = await openSite({ repository, config, env, redact, onSpawn, emit }, target.commit, signal);
		this.site = site;
		for (const message of checksLeadingBack(this.task.verify, repository.git.cwd))
			this.batch.emit({ type: 'warning', message });
		if (this.progress.next !== 'land') await this.record(await surveyBase(this.batch, site, this.task, target));
		return site;
	}

	private async takeTurn(site: Site): Promise<unknown> {
		const { db, config } = this.batch;
		const { next, before, planned } = this.progress;
		const task = this.requireClaim();
		const unheard = next === 'plan' || next === 'do' || this.guard.isByHand ? [] : this.unheard();
		for (const text of unheard) this.emit({ type: 'told', text: site.redact(text) });
		if (unheard.length > 0) return this.apply({ type: 'told' });
		if (next === 'land') return this.land(site);
		if (this.guard.isByHand)
			throw interrupt('The task has more to do, and is ready again.', `Go on with \`fuel go ${task.id}\`.`);
		if (before === null) return this.beginIteration(site);
		this.guard.requireBudget(this.progress);
		if (next !== 'plan' && planned !== wordingOf(db, task, config.verify)) return this.apply({ type: 'reworded' });
		return this.step(site, next);
	}

	private async beginIteration({ workspace }: Site): Promise<void> {
		const { db } = this.batch;
		const criterion = isSelfGuided(this.task) ? (unmetCriteria(db, this.task)[0]?.key ?? null) : null;
		this.guard.requireBudget({ ...this.progress, criterion }, 'exhaustedForIteration');
		// Counted before anything is awaited, so that parallel runs cannot share the command's last iteration.
		this.batch.budget.spent.iterations++;
		// Read before the branch, so that no criterion is due whose work the base lacks.
		const deferred = undueCriteria(db, this.task);
		const target = await this.findTarget(this.progress.target);
		await this.record(await this.branch.catchUp(workspace, this.progress.work, target));
		this.guard.budget.spent.iterations++;
		await this.record({ type: 'iteration_began', criterion, deferred });
	}

	private async step(site: Site, role: StepRole): Promise<void> {
		const { id: runId, progress, branch, guard } = this;
		const { db, signal, options } = this.batch;
		await site.workspace.reset(progress.work.tip);
		const task = this.requireClaim();
		const context = role === 'do' ? this.doContext : new StepContext();
		const step = await beginStep(
			{ role, db, runId, task, progress, site, branch, guard, context, signal },
			options.agent,
		);
		if (role === 'plan' && !step.isFuels) await this.doContext.close();
		const result = await takeStep(step);
		await this.record(result.happened, () => storeStep(step, result));
		announceStep(step);
		if (this.ending?.question && options.canAsk) await this.waitForAnswer(this.ending.question);
	}

	/** If Fuel is told to stop meanwhile, the ending stands, so the question can still be answered later. */
	private async waitForAnswer(question: TaskQuestion): Promise<void> {
		const { db, signal, standAside } = this.batch;
		if (signal.aborted) return;
		db.change(() => writeStatus(db, this.requireClaim().id, 'in_progress', { question }));
		this.emit({ type: 'question', question });
		await standAside(async () => {
			while (!signal.aborted && this.requireClaim().question) await sleep(answerPollMs);
			if (getTask(db, this.task.id).question) return;
			this.apply({ type: 'answered' });
			this.emit({ type: 'answered' });
		});
	}

	/** The messages that the do step has not had. An answer is for the step that asked, and does not count. */
	private unheard(): string[] {
		const { heard } = this.progress;
		const later = heard === null ? [] : messagesTo(this.batch.db, this.task.id).slice(heard);
		return later.flatMap(({ text, question }) => (question === undefined ? text : []));
	}

	private async land(site: Site): Promise<unknown> {
		const { db, signal, options, emit } = this.batch;
		const mayHold = !this.guard.isByHand && site.config.proof === 'enforce';
		const unproven = mayHold && withoutProof(this.task.id, this.progress, !this.guard.budget.exhaustedForIteration);
		if (unproven) return this.record(unproven);
		if (options.review) return this.apply(holdForReview(this.task.id, this.progress.target));
		const happened = await land(
			{
				db,
				runId: this.id,
				site,
				branch: this.branch,
				signal,
				requireClaim: () => this.requireClaim(),
				record: (between) => this.record(between),
				findTarget: (name) => this.findTarget(name),
				warn: (message) => emit({ type: 'warning', message }),
				lendTerminal: options.lendTerminal,
			},
			this.progress,
		);
		if (happened.type !== 'landed') return this.record(happened);
		if (!this.guard.isByHand && this.unheard().length > 0)
			emit({
				type: 'warning',
				message: `Your last message to ${this.task.id} came while it was landing, too late for that commit.`,
			});
		// It is stored already, and each criterion of a self-guided task has a budget of its own.
		Object.assign(this.guard.budget.spent, nothingSpent());
		return this.apply(happened);
	}

	// Any other hold comes from a landing, which has tried the hooks already.
	private async hold(site: Site): Promise<void> {
		const { db, signal, options } = this.batch;
		const place = { db, runId: this.id, site, branch: this.branch, signal };
		if (!this.guard.isByHand)
			await this.record(await finishHeld(place, this.task, this.progress, options.review === true));
	}

	private apply(happened: Happened): void {
		({ progress: this.progress, ending: this.ending } = advance(this.progress, happened));
	}

	/** One transaction holds the progress, the findings and what `alongside` writes. The task's branch then follows. */
	private async record(happened: Happened, alongside?: () => void): Promise<Progress> {
		const { db } = this.batch;
		const { findings = [] } = happened;
		this.apply(happened);
		const entry = { run_id: this.id, iteration: this.progress.iteration, author: 'fuel' } as const;
		db.change(() => {
			alongside?.();
			for (const { summary, details = [] } of findings)
				addHistoryEntry(db, this.task.id, { ...entry, summary, details });
			this.save();
		});
		for (const { summary } of findings) this.emit({ type: 'finding', message: summary });
		const message = await this.branch.publish(this.progress.work.tip);
		if (message) this.batch.emit({ type: 'warning', message });
		return this.progress;
	}

	private save(): void {
		const { db, saveBudget } = this.batch;
		db.change(() => {
			storeProgress(db, this.id, this.progress, this.guard.budget.spent);
			saveBudget();
		});
	}

	private findTarget(name: string): Promise<Target> {
		return findTarget(this.batch.repository, name, () =>
			restoreEpicBranch(this.batch.db, this.batch.repository, this.task.id, branchOptions(this.batch)),
		);
	}

	private requireClaim(): Task {
		this.task = this.guard.requireClaim();
		return this.task;
	}

	private emit(event: TaskEvent): void {
		recordEvent(this.dir, event);
		this.batch.emit({ ...event, task_id: this.task.id, run_id: this.id });
	}

	private async end(ending: Ending): Promise<void> {
		const { task, progress } = this;
		const { db, emit } = this.batch;
		const { status, stopReason: stop_reason = null, message, question = null } = ending;
		const hasWork = progress.work.tip !== progress.work.base;
		if (this.site)
			await closeSite(this.site).catch((error: unknown) =>
				emit({ type: 'warning', message: `The workspace of ${this.id} could not be put away: ${errorMessage(error)}` }),
			);
		if (status !== 'review' && status !== 'landed') await this.branch.deleteIfEmpty(progress.work);
		const isUnused = status === 'interrupted' && progress.iteration === 0 && !hasWork;
		db.change(() => {
			this.save();
			releaseRun(db, { id: this.id, task_id: task.id }, ending);
			if (status === 'review') writeProof(db, { runId: this.id, taskId: task.id }, progress.checked?.ruling);
			if (isUnused) deleteRun(db, this.id);
		});
		const record = isUnused ? undefined : listRuns(db, { taskId: task.id, limit: 1 })[0];
		if (isUnused) await rm(this.dir, { recursive: true, force: true });
		if (ending.fault) return;

		const isFailure = status === 'stop' || status === 'error';
		const kept = hasWork && (isFailure || status === 'abandoned') ? `Its work is kept on ${this.branch.place}.` : '';
		const hint =
			`${kept} ${ending.hint ?? (isFailure ? adviceFor({ ...task, stop_reason, question }) : '')}`.trim() || null;
		const {
			iterations = 0,
			seconds = 0,
			cost_usd = 0,
			input_tokens = 0,
			output_tokens = 0,
			proof = null,
			proof_note = null,
			proof_gaps = [],
			changed_tests = [],
		} = record ?? {};
		const spent = {
			iterations,
			seconds,
			cost_usd,
			input_tokens,
			output_tokens,
			proof,
			proof_note,
			proof_gaps,
			changed_tests,
		};
		this.emit({ type: 'run_finished', title: task.title, status, stop_reason, message, hint, question, ...spent });
	}
}
