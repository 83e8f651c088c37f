// Brings an epic's branch up to date: with what others pushed to it, with the epics that it waits for, and with its base.
import { branchesBelow } from '../repository/epic-branch.ts';
import { log } from '../repository/epic-diff.ts';
import { advanceTarget } from '../repository/fast-forward.ts';
import { mergeCommits } from '../repository/merge.ts';
import { movePlan, planTree } from '../repository/plan-commit.ts';
import { rebaseCommits } from '../repository/rebase.ts';
import { remotesOf } from '../repository/remotes.ts';
import { plansFolder } from '../repository/repository.ts';
import { fetchBranches, recordMerged, type Standing, standingOf } from '../repository/standing.ts';
import { upkeepMessage } from '../repository/upkeep.ts';
import type { Runner, Upkeep } from '../run/runner.ts';
import { prompt } from '../project/prompts.ts';
import { FuelError } from '../system/errors.ts';
import { clip, listSome } from '../system/words.ts';
import { addTask } from '../tracker/changes/add.ts';
import { epicChecks } from '../tracker/work/checks.ts';
import { addUpkeepCommit, branchOf, epicsWhere, replaceCommit, writeBranch } from '../tracker/work/epic-branch.ts';
import { findEpic } from '../tracker/work/ids.ts';
import { unfinishedMerge, writeMerge } from '../tracker/work/merges.ts';
import { writeStatus } from '../tracker/work/task-rows.ts';

export interface SyncResult {
	epic_id: string;
	branch: string;
	base: string;
	/** `stopped` leaves a task that has the conflicts or the failing checks. */
	outcome: 'current' | 'synced' | 'merged' | 'stopped';
	/** Where the branch stands now. Null once it is deleted. */
	commit: string | null;
	task_id: string | null;
}

/** Something to merge. */
interface Source {
	name: string;
	commit: string;
	mergeBase?: string;
}

export function syncEpic(
	runner: Runner,
	reference: string,
	{ rebase, base: named }: { rebase?: boolean; base?: string } = {},
): Promise<SyncResult> {
	return runner.upkeep('sync', async (upkeep) => {
		const { db, repository } = upkeep;
		const { id } = findEpic(db, reference);
		const { base: former } = branchOf(db, id);
		if (named !== undefined && former !== null) writeBranch(db, id, { base: named });
		await fetchBranches(db, repository, id);
		let standing = await requireStanding(upkeep, id).catch((error: unknown) => {
			writeBranch(db, id, { base: former });
			throw error;
		});
		const { branch, tip } = standing;
		const result = async (outcome: SyncResult['outcome'], task_id: string | null = null): Promise<SyncResult> => {
			const commit = (await repository.git.branch(branch))?.commit ?? null;
			return { epic_id: id, branch, base: standing.base, outcome, commit, task_id };
		};
		const merged = async (): Promise<SyncResult> => {
			await recordMerged(db, repository, id);
			// That of an unfinished epic is still here, where it would block the pull.
			const plan = await planTree(db, repository, id, branch, false);
			if (plan) (await movePlan(db, repository, id, branch, plan.text)).forEach(upkeep.say);
			return result('merged');
		};
		if (standing.state === 'merged') return merged();
		for (const parent of epicsWhere(db, 'name', branchOf(db, id).base ?? ''))
			if (standing.base !== branchOf(db, id).base) await recordMerged(db, repository, parent);
		await upkeep.openBranch(id);

		const pushed = await pushedSource(upkeep, id, branch);
		const below = (await branchesBelow(db, repository, id, `refs/heads/${branch}`)).filter(({ isMerged }) => !isMerged);
		if (below[0] && epicsWhere(db, 'name', standing.base).length === 0) writeBranch(db, id, { base: below[0].branch });
		const others = below
			.filter((other) => other.branch !== branchOf(db, id).base)
			.map((other) => ({ name: other.branch, commit: other.tip }));
		for (const source of [...(pushed ? [pushed] : []), ...others]) {
			const stopped = await bringIn(upkeep, id, branch, source);
			if (stopped) return result('stopped', stopped);
		}
		standing = await requireStanding(upkeep, id);
		if (standing.state === 'merged') return merged();
		const { base, baseTip, mergeBase, absorbed } = standing;
		// Kept for a later rebase, which has to leave those commits out.
		if (absorbed.length > 0) writeBranch(db, id, { fork: absorbed.at(-1) });
		const stopped = await bringIn(upkeep, id, branch, { name: base, commit: baseTip, mergeBase });
		if (stopped) return result('stopped', stopped);
		if (rebase) await straighten(upkeep, id, standing);
		return result((await repository.git.branch(branch))?.commit === tip ? 'current' : 'synced');
	});
}

async function requireStanding({ db, repository }: Upkeep, epicId: string): Promise<Standing> {
	const standing = await standingOf(db, repository, epicId);
	if (standing) return standing;
	const { name, base } = branchOf(db, epicId);
	if (name === null || base === null) {
		throw new FuelError(
			'no_branch',
			`${epicId} has no branch of its own${name ? ' yet' : ''}, so there is nothing to sync.`,
			{
				hint: name
					? `\`fuel consume --epic ${epicId}\` makes ${name}.`
					: 'Its work lands where you are, so use `git pull`.',
			},
		);
	}
	throw new FuelError('no_branch', `Fuel found no ${base ? `branch ${base}` : 'base'} to bring into ${name}.`, {
		hint: `Name the base with \`fuel sync ${epicId} --base BRANCH\`.`,
	});
}

/** The remote's copy of the branch, where a teammate or the host has added to it or rebased it. */
async function pushedSource(
	{ db, repository: { git } }: Upkeep,
	epicId: string,
	branch: string,
): Promise<Source | undefined> {
	const remote = (await remotesOf(git, branch))?.push.name;
	const [name, ref] = [`${remote}/${branch}`, `refs/heads/${branch}`];
	const commit = remote && (await git.commitOf(`refs/remotes/${name}`));
	const { replaces } = branchOf(db, epicId);
	const own = await git.branch(branch);
	if (!commit || !own || commit === replaces) return undefined;
	if (replaces && (await git.isAncestor(replaces, commit))) return { name, commit, mergeBase: replaces };
	// The last commit that both had, which git finds in its log of the fetches.
	const shared = (await git.attempt(['merge-base', '--fork-point', `refs/remotes/${name}`, ref])).stdout;
	if (!shared || (await git.isAncestor(shared, commit))) return { name, commit };
	if (shared !== own.commit || own.checkout !== undefined) return { name, commit, mergeBase: shared };
	await git.run(['update-ref', '-m', `fuel sync: follow ${name}`, ref, commit, own.commit]);
	return undefined;
}

/** Gives the id of the task that it needed, if that did not land. */
async function bringIn(upkeep: Upkeep, epicId: string, branch: string, source: Source): Promise<string | undefined> {
	const { db, repository, config, land } = upkeep;
	const { git } = repository;
	const { name, commit, mergeBase } = source;
	const tip = await git.run(['rev-parse', '--verify', `refs/heads/${branch}`]);
	if (await git.isAncestor(commit, tip)) return undefined;
	const blocked = (cause: string): FuelError =>
		new FuelError('not_synced', `${name} was not brought into ${branch}. ${cause}`, {
			hint: `Then run \`fuel sync ${epicId}\` again.`,
		});
	if (await git.isAncestor(tip, commit)) {
		const obstacle = await advanceTarget(db, git, { branch, base: tip, commit });
		if (obstacle) throw blocked(obstacle);
		if (branchOf(db, epicId).start === tip && !name.endsWith(`/${branch}`)) writeBranch(db, epicId, { start: commit });
		return undefined;
	}
	const { tree, conflicts } = await mergeCommits(repository, { ours: tip, theirs: commit, base: mergeBase });
	const plan = conflicts.find((path) => path.startsWith(plansFolder(repository)));
	if (plan)
		throw blocked(
			`Both have edited ${plan}, and only you may decide what a plan says. Run \`git merge ${name}\` on ${branch}.`,
		);
	const subject = `Merge ${name} into ${branch}`;
	const verify = epicChecks(db, epicId);
	let problem = `These files conflict: ${listSome(conflicts, 50)}.`;
	if (conflicts.length === 0) {
		upkeep.say(`Checking the merge of ${name} into ${branch}.`);
		const trailer = config.commit.trailers ? `\nFuel-Epic: ${epicId}\n` : '';
		const checks = [...new Set([...verify, ...config.verify])];
		const landed = await land({ branch, tree, parents: [tip, commit], message: `${subject}\n${trailer}`, checks });
		if ('commit' in landed) {
			addUpkeepCommit(db, epicId, landed.commit);
			const left = unfinishedMerge(db, epicId);
			if (left?.status === 'failed')
				db.change(() => writeStatus(db, left.id, 'cancelled', { reason: 'merged without it' }));
			return undefined;
		}
		if (landed.by === 'branch') throw blocked(landed.refusal);
		problem = clip(landed.refusal, 8000);
	}
	const description = prompt('run/epic#merge', { source: name, branch, problem });
	const taskId = db.change(() => {
		const left = unfinishedMerge(db, epicId);
		if (left?.status === 'in_progress' || left?.status === 'review' || left?.question) return left.id;
		if (left) writeStatus(db, left.id, 'cancelled', { reason: 'replaced by a later sync' });
		const { id } = addTask(db, { title: subject, description, verify, type: 'fix', priority: 0, epic: epicId });
		writeMerge(db, id, { commit, base: mergeBase });
		return id;
	});
	await upkeep.runTask(taskId);
	return (await git.isAncestor(commit, `refs/heads/${branch}`)) ? undefined : taskId;
}

/** The checks have passed on these very files, and a checkout that is on the branch has nothing to change. */
async function straighten(
	{ db, repository, config }: Upkeep,
	epicId: string,
	{ branch, base, baseTip, absorbed }: Standing,
): Promise<void> {
	const { git } = repository;
	const ref = `refs/heads/${branch}`;
	const tip = await git.run(['rev-parse', '--verify', ref]);
	const merges = await log(git, ['--merges', `${baseTip}..${tip}`]);
	if (merges.length === 0) return;
	const epic = config.commit.trailers ? epicId : null;
	const message = await upkeepMessage(git, tip, {
		subject: `Resolve the conflicts with ${base}`,
		type: 'chore',
		body: [],
		epicId: epic,
	});
	const rebased = await rebaseCommits(repository, { tip, onto: baseTip, absorbed, message });
	const remote = (await remotesOf(git, branch))?.push.name;
	const pushed = remote && (await git.commitOf(`refs/remotes/${remote}/${branch}`));
	// Only a push that this branch has taken in may be overwritten. It is noted first, as the next sync would merge it again.
	if (pushed && (await git.isAncestor(pushed, tip))) writeBranch(db, epicId, { replaces: pushed });
	db.change(() => {
		for (const stacked of epicsWhere(db, 'base', branch)) writeBranch(db, stacked, { fork: tip });
	});
	await git.run(['update-ref', '-m', `fuel sync: rebase onto ${base}`, ref, rebased.tip, tip]);
	db.change(() => {
		for (const [old, commit] of rebased.replaced) replaceCommit(db, old, commit);
		if (![...rebased.replaced.values()].includes(rebased.tip)) addUpkeepCommit(db, epicId, rebased.tip);
		// The merge is gone, and with it the commit of a task that made it.
		for (const { commit } of merges) replaceCommit(db, commit, rebased.tip);
		writeBranch(db, epicId, { fork: null });
	});
}
