// Lands verified work, one task at a time across every Fuel process.
import { setTimeout as sleep } from 'node:timers/promises';
import { shortHash } from '../../system/git.ts';
import { prompt } from '../../project/prompts.ts';
import { listSome } from '../../system/words.ts';
import { releaseLandingLock, tryLandingLock } from '../../tracker/runs/locks.ts';
import { advanceTarget } from './advance.ts';
import { catchUp, deleteBranch, sendBack, targetOf } from './branch.ts';
import { runChecks } from '../proof/checks.ts';
import { describeFailure } from '../workspace/commands.ts';
import { commandsToRun, dueCriteria } from '../proof/criteria.ts';
import { contentsOf, recordDelivery } from './delivery.ts';
import { RunEnded } from '../ending.ts';
import { makeFinalCommit, unmodifiedPlan } from './final-commit.ts';
import type { Delivery } from '../progress.ts';
import type { Run } from '../run.ts';

const mostRaces = 5;
// No change to the work can cure it.
const signingFailure = /^fatal: failed to write commit object/m;

/** Throws the run's ending, or returns when the loop has more to do. */
export async function land(run: Run): Promise<void> {
	if (run.session.options.review) throw holdForReview(run, 'Verified, and held for your review.', 'Then');
	run.emit({ type: 'landing', branch: run.target });
	while (!tryLandingLock(run.tracker)) {
		await sleep(25);
		run.requireClaim();
	}
	try {
		for (let races = 1; ; races++) {
			const earlier = await landedDelivery(run);
			const delivery = earlier ?? (await prepare(run));
			if (!delivery) return;
			const obstacle = earlier ? undefined : await advanceTarget(run, delivery.commit);
			if (obstacle === undefined) return await conclude(run, delivery);
			if (races === mostRaces || !(await isOutdated(run, delivery))) throw notLanded(run, obstacle);
		}
	} finally {
		releaseLandingLock(run.tracker);
	}
}

/** A delivery that reached the branch without being recorded, as when Fuel was killed. */
export async function landedDelivery({ progress: { delivery }, session, target }: Run): Promise<Delivery | undefined> {
	return delivery && (await session.repository.git.isAncestor(delivery.commit, `refs/heads/${target}`))
		? delivery
		: undefined;
}

/** Whether the branch moved, or the plan file was edited, while the commit was being made. */
async function isOutdated(run: Run, { isPlanInCommit }: Delivery): Promise<boolean> {
	const { commit, checkout } = await targetOf(run);
	return commit !== run.progress.work.base || (isPlanInCommit && (await unmodifiedPlan(run, checkout)) === undefined);
}

/** Gives a verified commit on top of the target branch, or sends the task back into the loop. */
async function prepare(run: Run): Promise<Delivery | undefined> {
	const { progress } = run;
	run.requireClaim();
	const target = await targetOf(run);
	if (!(await catchUp(run, target.commit))) return undefined;

	// Other tasks have finished meanwhile, so this one may now be the last to cover a criterion.
	const unjudged = dueCriteria(run).filter(
		({ key, met, verify }) => !met && verify.length === 0 && !progress.checked?.criteria.includes(key),
	);
	if (unjudged.length > 0) {
		progress.next = 'check';
		run.report(`It is now the last task for ${listSome(unjudged.map(({ key }) => key))}, so it is checked again.`);
		return undefined;
	}
	const commands = commandsToRun(run);
	const { tip } = progress.work;
	const passed = progress.checked?.tip === tip ? progress.checked.commands : [];
	const unproven = commands.filter((command) => !passed.includes(command));
	if (!(await passes(run, tip, unproven, `The checks fail on the work combined with ${run.target}.`))) return undefined;

	const contents = contentsOf(run);
	const made = await makeFinalCommit(run, contents, target.checkout);
	if (made.refusal) {
		if (signingFailure.test(made.refusal.output)) throw notLanded(run, describeFailure(made.refusal, 400));
		sendBack(run, 'The commit was refused by git or by a commit hook.', [
			describeFailure(made.refusal),
			prompt('run/notices#refused'),
		]);
		return undefined;
	}
	const { commit, isPlanInCommit, isChangedByHook } = made;
	if (
		isChangedByHook &&
		!(await passes(run, commit, commands, 'The checks fail after a commit hook changed the files.'))
	)
		return undefined;
	run.requireClaim();
	progress.delivery = { ...contents, commit, isPlanInCommit };
	run.save();
	return progress.delivery;
}

async function passes(run: Run, commit: string, commands: string[], finding: string): Promise<boolean> {
	if (commands.length === 0) return true;
	const failures = (await runChecks(run, commit, commands, run.session.signal)).filter(({ passed }) => !passed);
	const details = failures.map((failure) => describeFailure(failure));
	if (failures.length > 0) sendBack(run, finding, details);
	return failures.length === 0;
}

async function conclude(run: Run, delivery: Delivery): Promise<void> {
	const { session, target, progress } = run;
	const { criterion } = progress;
	await deleteBranch(session.repository, run.task.id);
	const { warning } = recordDelivery(run.tracker, run, delivery);
	if (warning) session.emit({ type: 'warning', message: warning });
	run.emit({ type: 'landed', commit: delivery.commit, branch: target, criterion });
	if (delivery.closesTask)
		throw new RunEnded({ status: 'landed', message: `Landed on ${target} as ${shortHash(delivery.commit)}.` });
}

function notLanded(run: Run, obstacle: string): RunEnded {
	return holdForReview(run, `Verified, but not landed. ${obstacle}`, 'Once the way is clear,');
}

function holdForReview({ task, target, branch }: Run, message: string, when: string): RunEnded {
	const hint = `See the work with \`git diff ${target}...${branch}\`. ${when} run \`fuel land ${task.id}\`.`;
	return new RunEnded({ status: 'review', message, hint });
}
