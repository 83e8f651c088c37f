// Lands verified work, one task at a time across every Fuel process.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Git } from '../../system/git.ts';
import { prompt } from '../../project/prompts.ts';
import { listSome, oneLine } from '../../system/words.ts';
import { releaseLandingLock, tryLandingLock } from '../../tracker/runs/locks.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import type { Happened } from '../loop.ts';
import type { Delivery, Progress } from '../progress.ts';
import { runChecks } from '../proof/checks.ts';
import { criteriaFor, dueCriteria } from '../proof/criteria.ts';
import { clip, describeFailure, type Site } from '../workspace/commands.ts';
import { taskBranch } from '../workspace/repository.ts';
import { advanceTarget } from './advance.ts';
import { findTarget, type Target, type TaskBranch } from './branch.ts';
import { contentsOf, recordDelivery } from './delivery.ts';
import { makeFinalCommit, unmodifiedPlan } from './final-commit.ts';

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
	warn: (message: string) => void;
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

async function attempt(landing: Landing, earlier: Progress, triesLeft: number): Promise<Happened> {
	const { db, site, branch, record } = landing;
	const { repository } = site.workspace;
	const task = landing.requireClaim();
	const target = await findTarget(repository, earlier.target);
	const combined = await branch.catchUp(site.workspace, earlier.work, target);
	if (combined.conflicts.length > 0) return combined;
	const prepared = await prepare(landing, task, await record(combined), target);
	if (prepared.type !== 'prepared') return prepared;
	landing.requireClaim();
	const progress = await record(prepared);
	const { delivery } = prepared;
	const move = { branch: target.name, base: target.commit, commit: delivery.commit };
	const obstacle = await advanceTarget(db, repository.git, move);
	if (obstacle === undefined || (await landedDelivery(repository.git, progress)))
		return conclude(landing, task, progress, delivery);

	// The branch may have moved, or the plan file been edited, while the commit was being made.
	const now = await findTarget(repository, target.name);
	const isOutdated =
		now.commit !== target.commit ||
		now.name !== target.name ||
		(delivery.isPlanInCommit && (await unmodifiedPlan(db, task, site.workspace, now.checkout)) === undefined);
	if (isOutdated && triesLeft > 1) return attempt(landing, progress, triesLeft - 1);
	return holdForReview(task.id, target.name, obstacle);
}

/** Makes a verified commit on top of the target branch, or says why the task goes back into the loop. */
async function prepare(landing: Landing, task: Task, progress: Progress, target: Target): Promise<Happened> {
	const { db, runId, site, signal } = landing;
	const { work, checked, criterion, conflicts } = progress;
	const refusalOf = async (commit: string, commands: string[], summary: string): Promise<Happened | undefined> => {
		const results = commands.length === 0 ? [] : await runChecks(site, { commit, commands, conflicts }, signal);
		const details = results.filter(({ passed }) => !passed).map((failure) => describeFailure(failure));
		return details.length === 0 ? undefined : { type: 'refused', findings: [{ summary, details }] };
	};

	// Other tasks have finished meanwhile, so this one may now be the last to cover a criterion.
	const unjudged = dueCriteria(db, task, criterion).filter(
		({ key, met, verify }) => !met && verify.length === 0 && !checked?.criteria.includes(key),
	);
	if (unjudged.length > 0) {
		const summary = `It is now the last task for ${listSome(unjudged.map(({ key }) => key))}, so it is checked again.`;
		return { type: 'unjudged', findings: [{ summary }] };
	}
	const { commands } = criteriaFor(db, task, criterion, site.config.verify);
	const passed = checked?.tip === work.tip ? checked.commands : [];
	const unproven = commands.filter((command) => !passed.includes(command));
	const combined = await refusalOf(work.tip, unproven, `The checks fail on the work combined with ${target.name}.`);
	if (combined) return combined;

	const contents = contentsOf(db, task, progress);
	const made = await makeFinalCommit(site, { db, runId, task, progress, contents, checkout: target.checkout, signal });
	if (made.refusal) {
		if (made.isBeyondEdits) return holdForReview(task.id, target.name, describeFailure(made.refusal, 400));
		const details = [describeFailure(made.refusal), prompt('run/notices#refused')];
		const summary = `The commit was refused by git or by a commit hook: ${clip(oneLine(made.refusal.output), 400) || made.refusal.result}`;
		return { type: 'refused', findings: [{ summary, details }] };
	}
	const { commit, isPlanInCommit, isChangedByHook } = made;
	const again = isChangedByHook ? commands : [];
	const hooked = await refusalOf(commit, again, 'The checks fail after a commit hook changed the files.');
	return hooked ?? { type: 'prepared', delivery: { ...contents, commit, isPlanInCommit } };
}

async function conclude(landing: Landing, task: Task, progress: Progress, delivery: Delivery): Promise<Happened> {
	const { db, runId, site, branch } = landing;
	if (!(await branch.delete())) landing.warn(`${branch.name} stays, as you have it checked out or changed it.`);
	const { warning } = recordDelivery(db, { runId, task, progress }, delivery);
	if (warning) landing.warn(warning);
	site.emit({ type: 'landed', commit: delivery.commit, branch: progress.target, criterion: progress.criterion });
	return { type: 'landed', delivery };
}
