// Lands verified work, one task at a time across every Fuel process.
import { setTimeout as sleep } from 'node:timers/promises';
import { errorMessage } from '../../system/errors.ts';
import type { Git } from '../../system/git.ts';
import { prompt } from '../../project/prompts.ts';
import { clip, oneLine } from '../../system/words.ts';
import { releaseLandingLock, tryLandingLock } from '../../tracker/runs/locks.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import type { RunOptions } from '../batch.ts';
import { editsPlanApart, keepPlanCopy } from '../../repository/plan-file.ts';
import type { Finding, Happened } from '../loop.ts';
import type { Delivery, Progress } from '../progress.ts';
import { runChecks } from '../../proof/checks.ts';
import { criteriaFor } from '../proof/criteria.ts';
import { ruleAgain } from '../proof/ruling.ts';
import { unjudged } from '../proof/unjudged.ts';
import { describeFailure, type Site } from '../../workspace/commands.ts';
import { taskBranch } from '../../repository/repository.ts';
import { advanceTarget } from '../../repository/fast-forward.ts';
import type { Target, TaskBranch } from './branch.ts';
import { contentsOf, inBrief, recordDelivery, standingOf } from './delivery.ts';
import { makeFinalCommit, makeHeldCommit, planToCommit, signInTerminal } from './final-commit.ts';

export interface Landing {
	db: Database;
	runId: string;
	site: Site;
	branch: TaskBranch;
	signal: AbortSignal;
	/** Gives the task as it is now. Throws if the run may not go on. */
	requireClaim: () => Task;
	/** Stores what must outlast a kill in the middle of the landing, and gives the progress that follows. */
	record: (happened: Happened) => Promise<Progress>;
	findTarget: (name: string) => Promise<Target>;
	warn: (message: string) => void;
	lendTerminal: RunOptions['lendTerminal'];
}

const mostRaces = 5;

/** Gives how it ended, which is yet to be recorded, unless it is `landed`. */
export async function land(landing: Landing, progress: Progress): Promise<Happened> {
	const { db, site } = landing;
	site.emit({ type: 'landing', branch: progress.target });
	while (!tryLandingLock(db)) {
		await sleep(25);
		landing.requireClaim();
	}
	try {
		const earlier = await landedDelivery(site.workspace.repository.git, progress);
		if (earlier) return await conclude(landing, landing.requireClaim(), progress, earlier);
		return await attempt(landing, progress, mostRaces);
	} finally {
		releaseLandingLock(db);
	}
}

/** A delivery that reached the branch without being recorded, as when Fuel was killed. */
export async function landedDelivery(git: Git, { delivery, target }: Progress): Promise<Delivery | undefined> {
	return delivery && (await git.isAncestor(delivery.commit, `refs/heads/${target}`)) ? delivery : undefined;
}

export function holdForReview(taskId: string, target: string, obstacle?: string): Happened {
	const message = obstacle ? `Verified, but not landed. ${obstacle}` : 'Verified, and held for your review.';
	const when = obstacle ? 'Once the way is clear,' : 'Then';
	const hint = `See the work with \`git diff ${target}...${taskBranch(taskId)}\`. ${when} run \`fuel land ${taskId}\`.`;
	return { type: 'ended', ending: { status: 'review', message, hint } };
}

/** Puts the finished commit on the branch of a task that waits in review, unless the user is at work on that. */
export async function finishHeld(
	{ db, runId, site, branch, signal }: Pick<Landing, 'db' | 'runId' | 'site' | 'branch' | 'signal'>,
	task: Task,
	progress: Progress,
	runsHooks: boolean,
): Promise<Happened> {
	const { base, tip } = progress.work;
	const found = await site.workspace.repository.git.branch(branch.name);
	if (tip === base || found?.commit !== tip || found.checkout !== undefined) return { type: 'squashed', tip };
	const order = { db, runId, task, progress, contents: contentsOf(db, task, progress), plan: undefined, signal };
	return { type: 'squashed', tip: await makeHeldCommit(site, order, runsHooks) };
}

async function attempt(landing: Landing, earlier: Progress, triesLeft: number): Promise<Happened> {
	const { db, site, branch, record } = landing;
	const { repository } = site.workspace;
	const task = landing.requireClaim();
	const target = await landing.findTarget(earlier.target);
	const combined = await branch.catchUp(site.workspace, earlier.work, target);
	if (combined.conflicts.length > 0) return combined;
	const rebased = await record(combined);
	const doubt = (): Happened | undefined => unjudged(db, landing.requireClaim().id, rebased, site.config.verify);
	const prepared = doubt() ?? (await prepare(landing, landing.requireClaim(), rebased, target));
	if (prepared.type !== 'prepared') return prepared;
	// Checks and hooks take time, in which the user may have reworded it.
	const late = doubt();
	if (late) return late;
	const progress = await record(prepared);
	const { delivery } = prepared;
	const move = { branch: target.name, base: target.commit, commit: delivery.commit };
	const obstacle = await advanceTarget(db, repository.git, move);
	if (obstacle === undefined || (await landedDelivery(repository.git, progress)))
		return conclude(landing, task, progress, delivery);

	// The branch may have moved, or the plan file been edited, while the commit was being made.
	const now = await landing.findTarget(target.name);
	const isOutdated =
		now.commit !== target.commit ||
		now.name !== target.name ||
		(delivery.isPlanInCommit && (await planToCommit(db, task, site.workspace, now)) === undefined);
	if (isOutdated && triesLeft > 1) return attempt(landing, progress, triesLeft - 1);
	return holdForReview(task.id, target.name, obstacle);
}

/** Makes a verified commit on top of the target branch, or says why the task goes back into the loop. */
async function prepare(landing: Landing, task: Task, progress: Progress, target: Target): Promise<Happened> {
	const { db, runId, site, signal } = landing;
	const { work, checked, conflicts } = progress;
	const criteria = criteriaFor(db, task, progress, site.config.verify);
	const findings: Finding[] = [];
	let stillFailing = checked?.stillFailing ?? [];
	const refusalOf = async (commit: string, commands: string[], summary: string): Promise<Happened | undefined> => {
		if (commands.length === 0) return undefined;
		const report = await runChecks(site, { ...criteria, commit, commands, conflicts }, signal);
		findings.push(...report.findings);
		({ stillFailing } = report);
		const details = report.failed.map((failure) => describeFailure(failure));
		return details.length === 0 ? undefined : { type: 'refused', findings: [{ summary, details }] };
	};

	const passed = checked?.tip === work.tip ? checked.commands : [];
	const unchecked = criteria.commands.some((command) => !passed.includes(command)) ? criteria.commands : [];
	const combined = await refusalOf(work.tip, unchecked, `The checks fail on the work combined with ${target.name}.`);
	if (combined) return combined;
	await site.workspace.reset(work.tip);
	// The user may have added to the work, or given it a better check, while it waited.
	const kept = checked?.ruling?.level === 'none' && unchecked.length > 0 ? undefined : checked?.ruling;
	const ruling = kept ?? (await ruleAgain(db, site, { task, work, criteria }, signal));

	const contents = contentsOf(db, task, progress);
	const projectChecks = site.config.verify.filter((command) => !criteria.waived.includes(command));
	const planFile = await planToCommit(db, task, site.workspace, target);
	const { repository } = site.workspace;
	const signs =
		landing.lendTerminal && (await repository.git.attempt(['config', '--bool', 'commit.gpgSign'])).stdout === 'true';
	// A hook or a check may object to what Fuel writes in the plan, which never blocks a landing.
	const entries = planFile ? [contents, inBrief(contents)] : [];
	for (let entry = entries.shift(); ; entry = entries.shift()) {
		const plan = planFile && entry && { ...planFile, entry };
		const made = await makeFinalCommit(site, { db, runId, task, progress, contents, plan, isUnsigned: signs, signal });
		if (made.refusal && plan) continue;
		if (made.refusal) {
			if (made.isBeyondEdits) return holdForReview(task.id, target.name, describeFailure(made.refusal, 400));
			const details = [describeFailure(made.refusal), prompt('run/notices#refused')];
			const summary = `The commit was refused by git or by a commit hook: ${clip(oneLine(made.refusal.output), 400) || made.refusal.result}`;
			return { type: 'refused', findings: [{ summary, details }] };
		}
		const again = made.isChangedByHook ? criteria.commands : plan ? projectChecks : [];
		const refusal = await refusalOf(made.commit, again, 'The checks fail after a commit hook changed the files.');
		if (refusal && plan) continue;
		if (refusal) return refusal;
		if (planFile && entry !== contents) {
			const left = plan ? 'has no summary or notes' : 'is left uncommitted';
			landing.warn(`A check or a hook refused the entry for ${task.id} in ${planFile.path}, so that entry ${left}.`);
		}
		const commit = signs ? await landing.lendTerminal?.(() => signInTerminal(site, made.commit)) : made.commit;
		if (!commit) return holdForReview(task.id, target.name, 'Git could not sign the commit.');
		const editsCheckout = (await editsPlanApart(db, repository, task.epic_id, target.name)) ?? !plan;
		const standing = standingOf(ruling, stillFailing);
		return {
			type: 'prepared',
			delivery: { ...contents, ...standing, commit, isPlanInCommit: !!plan, editsCheckout },
			findings,
		};
	}
}

async function conclude(landing: Landing, task: Task, progress: Progress, delivery: Delivery): Promise<Happened> {
	const { db, runId, site, branch } = landing;
	if (!(await branch.delete())) landing.warn(`${branch.name} stays, as you have it checked out or changed it.`);
	const { warning } = recordDelivery(db, { runId, task, progress }, delivery);
	if (warning) landing.warn(warning);
	site.emit({ type: 'landed', commit: delivery.commit, branch: progress.target, criterion: progress.criterion });
	// The task has landed, whatever becomes of this.
	const unshared =
		task.epic_id &&
		(await keepPlanCopy(db, site.workspace.repository, task.epic_id).catch(
			(error: unknown) => `No copy of the plan could be kept: ${errorMessage(error)}`,
		));
	if (unshared) landing.warn(unshared);
	return { type: 'landed', delivery };
}
