// Takes one action, and reports what happened.
import { prompt } from '../project/prompts.ts';
import { advanceTarget } from '../repository/fast-forward.ts';
import { knownSecrets } from '../sandbox/leaks.ts';
import { withLandingLock } from '../tracker/runs/locks.ts';
import { knownFailure } from './baselines.ts';
import type { Result } from './core/apply.ts';
import type { Facts } from './core/facts.ts';
import { type Action, heldForReview, unheard } from './core/next.ts';
import { type Delivery, nothingSpent, type Progress } from './core/progress.ts';
import { commitTask } from './landing/commit.ts';
import { recheck } from './landing/recheck.ts';
import { tickWorkingPlan } from '../repository/plan-commit.ts';
import type { Run } from './run.ts';
import { staleFiles } from './steps/stale.ts';
import { takeStep } from './take-step.ts';

export async function execute(run: Run, action: Action, progress: Progress, facts: Facts): Promise<void> {
	const { batch, store, branch, meter, onProof, report } = run;
	const { git } = batch.repository;
	const workspace = run.job.checking;
	switch (action.type) {
		case 'record':
			return report(action.result);
		case 'catch_up': {
			const combined = await branch.catchUp(workspace, progress.work, await run.findTarget(), facts);
			return report({ ...combined, deferred: action.deferred });
		}
		case 'check_base':
			if (action.isDoubted) batch.baselines.forget(progress.work.base);
			return report(await checkBase(run, progress, facts));
		case 'step':
			return takeStep(run, action.role, progress, facts);
		case 'recheck': {
			const means = { git, workspace, onProof, isLanding: (commit: string) => store.isLanding(commit) };
			return report(await meter.timed((signal) => recheck(progress, facts, action.checked, { ...means, signal })));
		}
		case 'commit': {
			const signer = { git, env: batch.env, lendTerminal: batch.options.lendTerminal };
			const secrets = knownSecrets(batch.db.project, batch.config, batch.env);
			const means = { workspace, signer, secrets, runId: store.id, style: batch.config.commit };
			return report(await meter.timed((signal) => commitTask(progress, facts, { ...means, signal })));
		}
		case 'deliver':
			// Another landing may have made a criterion due while this one waited for the lock.
			return withLandingLock(batch.db, batch.signal, async () => {
				if (run.decide().type === 'deliver') await deliver(run, action.delivery, progress, facts);
			});
	}
}

async function checkBase({ batch, store, job }: Run, progress: Progress, { task }: Facts): Promise<Result> {
	const { target, work, baseline, failingOnBase } = progress;
	job.doing.preload(work.tip, batch.signal);
	const failures = await batch.baselines.failuresOn(job.checking, target, work.base, batch.signal);
	const findings = failures
		.filter(({ command }) => !failingOnBase.includes(command))
		.map((failure) => knownFailure(failure, target));
	const stale = baseline === null ? await staleFiles(batch.repository, task, store.background(task), work.base) : [];
	if (stale.length > 0)
		findings.push({
			summary: `Since the plan was approved, ${stale.join(', ')}.`,
			details: [prompt('run/notices#stale')],
		});
	return { type: 'base_checked', failing: failures.map(({ command }) => command), isStale: stale.length > 0, findings };
}

async function deliver(run: Run, delivery: Delivery, progress: Progress, facts: Facts): Promise<void> {
	const { batch, store, branch, report } = run;
	const { db, repository } = batch;
	const { target, work, criterion, checked } = progress;
	const { commit } = delivery;
	const warn = (message: string): void => batch.emit({ type: 'warning', message });
	const obstacle = await advanceTarget(db, repository.git, { branch: target, base: work.base, commit });
	if (obstacle !== undefined && !(await repository.git.isAncestor(commit, `refs/heads/${target}`))) {
		const now = await run.findTarget();
		const isOvertaken = now.name !== target || now.commit !== work.base;
		return report(
			isOvertaken ? { type: 'overtaken' } : { type: 'ended', ending: heldForReview(progress, facts, obstacle) },
		);
	}
	if (checked?.stillFailing.length === 0) batch.baselines.notePassing(commit);
	if (!(await branch.delete())) warn(`${branch.name} stays, as you have it checked out or changed it.`);
	// Each criterion of a self-guided task has a budget of its own.
	Object.assign(run.budget.spent, nothingSpent());
	await report({ type: 'landed', delivery }, () => store.recordLanding(delivery));
	const unticked = await tickWorkingPlan(db, repository, facts.task.epic_id);
	if (unticked) warn(unticked);
	run.emit({ type: 'landed', commit, branch: target, criterion });
	if (unheard(progress, { ...facts, messages: store.messages() }).length > 0)
		warn(`Your last message to ${store.taskId} came while it was landing, too late for that commit.`);
}
