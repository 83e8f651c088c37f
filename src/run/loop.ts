// Plan, do, check, act, until the task lands or the run ends in another way.
import { rm } from 'node:fs/promises';
import { errorMessage } from '../system/errors.ts';
import { shortHash } from '../system/git.ts';
import { deleteRun } from '../tracker/runs/rows.ts';
import { listRuns } from '../tracker/runs/runs.ts';
import { blockersOf } from '../tracker/work/tasks.ts';
import { adoptBranch, catchUp, deleteBranch, publish, targetOf } from './landing/branch.ts';
import { requireSoundBase } from './proof/checks.ts';
import { releaseRun } from './claim.ts';
import { isSelfGuided, unmetCriteria, wordingOf } from './proof/criteria.ts';
import { adviceFor, type Ending, interrupt, RunEnded, stop } from './ending.ts';
import { land, landedDelivery } from './landing/landing.ts';
import type { Run } from './run.ts';
import { openWorkspace } from './workspace/setup.ts';
import { requireBudget } from './steps/spending.ts';
import { takeStep } from './steps/step.ts';

/** Takes a claimed run to its end. An error that it throws would stop any other task too; the claim is released first. */
export async function driveRun(run: Run): Promise<Ending> {
	run.emit({ type: 'run_started', title: run.task.title, resumed: run.progress.iteration > 0 });
	try {
		return await loop(run);
	} catch (error) {
		if (error instanceof RunEnded) return await end(run, error.ending);
		// A landing that could not be recorded is left as a kill leaves it, for the next command to record.
		if (await landedDelivery(run)) throw error;
		await end(run, { status: 'interrupted', message: errorMessage(error) }, { isQuiet: true });
		throw error;
	}
}

async function loop(run: Run): Promise<never> {
	const { progress } = run;
	const { commit: head } = await targetOf(run);
	await requireBlockersIn(run, head);
	await adoptBranch(run, head);
	await openWorkspace(run, head);
	if (progress.next !== 'land') await requireSoundBase(run, head);
	for (;;) {
		run.requireClaim();
		if (progress.next === 'land') {
			await land(run);
			continue;
		}
		if (run.isByHand)
			throw interrupt('The task has more to do, and is ready again.', `Go on with \`fuel go ${run.task.id}\`.`);
		if (progress.before === null) await beginIteration(run);
		requireBudget(run);
		if (progress.planned !== wordingOf(run)) progress.next = 'plan';
		await takeStep(run, progress.next);
	}
}

async function beginIteration(run: Run): Promise<void> {
	const { progress, tracker, task } = run;
	if (isSelfGuided(task)) {
		const criterion = unmetCriteria(tracker, task)[0]?.key ?? null;
		if (criterion !== progress.criterion) progress.next = 'plan';
		progress.criterion = criterion;
	}
	requireBudget(run, 'exhaustedForIteration');
	// Counted before anything is awaited, so that parallel runs cannot share the command's last iteration.
	run.session.budget.spent.iterations++;
	await catchUp(run, (await targetOf(run)).commit);
	progress.spent.iterations++;
	progress.iteration++;
	progress.before = progress.work;
	progress.checked = null;
	await publish(run);
}

async function requireBlockersIn({ tracker, task, session, target }: Run, head: string): Promise<void> {
	const { git } = session.repository;
	for (const blocker of blockersOf(tracker, task.id)) {
		const commit = blocker.commit === null ? undefined : await git.commitOf(blocker.commit);
		if (commit === undefined || (await git.isAncestor(commit, head))) continue;
		// A rebase or a squash changes the commit, but keeps the id in its message.
		if (await git.run(['rev-list', '-1', '--fixed-strings', `--grep=${blocker.id}`, `${commit}..${head}`])) continue;
		throw stop(
			'dependency_blocked',
			`${target} lacks the work of its blocker ${blocker.id} (commit ${shortHash(commit)}).`,
			`Merge that commit or switch to its branch, then run \`fuel retry ${task.id}\`. If the work is here, first run \`fuel dep:remove ${task.id} ${blocker.id}\`.`,
		);
	}
}

async function end(run: Run, ending: Ending, { isQuiet = false } = {}): Promise<Ending> {
	const { tracker, task, session, progress } = run;
	const { status, stopReason, message } = ending;
	const hasWork = progress.work.tip !== progress.work.base;
	// Before the release, after which another process may take the task.
	await run.closeWorkspace().catch((error: unknown) =>
		session.emit({
			type: 'warning',
			message: `A workspace of ${run.id} could not be removed: ${errorMessage(error)}`,
		}),
	);
	if (!hasWork && status !== 'review' && run.published === progress.work.tip && run.published !== '')
		await deleteBranch(session.repository, task.id);
	const isUnused = status === 'interrupted' && progress.iteration === 0 && !hasWork;
	const record = listRuns(tracker, { taskId: task.id, limit: 1 })[0];
	tracker.change(() => {
		run.save();
		releaseRun(tracker, { id: run.id, task_id: task.id }, ending);
		if (isUnused) deleteRun(tracker, run.id);
	});
	if (isUnused) await rm(run.dir, { recursive: true, force: true });
	if (isQuiet) return ending;

	const isFailure = status === 'stop' || status === 'error';
	const hint = [
		hasWork && (isFailure || status === 'abandoned') ? `Its work is kept on ${run.branch}.` : '',
		ending.hint ?? (isFailure ? adviceFor(task, stopReason) : ''),
	]
		.join(' ')
		.trim();
	const { iterations = 0, seconds = 0, cost_usd = 0, input_tokens = 0, output_tokens = 0 } = record ?? {};
	run.emit({
		type: 'run_finished',
		title: task.title,
		status,
		stop_reason: stopReason ?? null,
		message,
		hint: hint || null,
		iterations,
		seconds,
		cost_usd,
		input_tokens,
		output_tokens,
	});
	return ending;
}
