// Where an epic's pull request goes: its branch, its base and their remotes.
import { runVariable } from '../project/project.ts';
import { renamedTo } from '../repository/history/contained.ts';
import {
	branchesOf,
	fetchBranch,
	type Remote,
	type RemoteBranches,
	type Remotes,
	remotesOf,
} from '../repository/remotes.ts';
import { currentBranch, type Repository } from '../repository/repository.ts';
import { fetchBranches, recordMerged, standingNote, standingOf } from '../repository/standing.ts';
import { FuelError } from '../system/errors.ts';
import type { Git } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { branchOf, epicsWhere, landedCommits } from '../tracker/work/epic-branch.ts';
import type { Epic } from '../tracker/work/epics.ts';
import { GitHub } from './github.ts';

export interface Destination {
	branch: string;
	base: string;
	/** The remote's comes first: commits that only the local base has are pushed with the branch. */
	baseCommit: string | undefined;
	/** Commits whose work the base has under other hashes, as those of a squashed epic below this one. */
	absorbed: string[];
	/** With the branches of the repository that the pull request goes to. */
	remotes: (Remotes & RemoteBranches) | undefined;
	/** Set if it conflicts with its base. */
	advice: string | undefined;
}

/** Throws for a default branch, and for one that is merged. */
export async function destinationOf(
	db: Database,
	repository: Repository,
	epic: Epic,
	{ base: askedBase, env }: { base?: string; env: NodeJS.ProcessEnv },
): Promise<Destination> {
	const { git } = repository;
	const branch = await branchWithWork(db, repository, epic);
	const found = await remotesOf(git, branch);
	const remotes = found && { ...found, ...(await branchesOf(git, found.base)) };
	const fork = found && found.push.url !== found.base.url ? await branchesOf(git, found.push) : undefined;
	await fetchBranches(db, repository, epic.id);
	const standing = await standingOf(db, repository, epic.id);
	const started = standing?.base ?? branchOf(db, epic.id).base;
	// A stacked epic keeps its base even if that is not pushed yet.
	const isUsable = (name: string): boolean =>
		name !== branch && ((remotes?.branches.includes(name) ?? true) || epicsWhere(db, 'name', name).length > 0);
	const inherited = started && isUsable(started) ? started : undefined;
	const base = askedBase ?? inherited ?? remotes?.defaultBranch ?? 'main';
	if ([base, remotes?.defaultBranch, fork?.defaultBranch].includes(branch)) {
		const role = branch === askedBase ? 'the base' : 'the default branch';
		throw new FuelError(
			'default_branch',
			`${epic.id} landed on ${branch}, which is ${role}, and Fuel does not push that.`,
			{
				hint: 'Give the next epic a branch of its own: a `Branch:` line in its plan, or `fuel consume --branch NAME`.',
			},
		);
	}
	const baseCommit =
		(found && (await fetchBranch(git, found.base, base))) ?? (await git.commitOf(`refs/heads/${base}`));
	const tip = await git.commitOf(`refs/heads/${branch}`);
	// The local base may have the branch, and the remote's not.
	const isMerged = standing?.state === 'merged' && standing.baseTip === baseCommit;
	const pulls = found && (await (await GitHub.find(git, found, env))?.pullsOf(branch).catch(() => []));
	if (isMerged || (pulls?.[0]?.merged_at && pulls[0].head.sha === tip)) {
		if (!env[runVariable]) await recordMerged(db, repository, epic.id);
		throw new FuelError('merged', `${branch} is merged already.`, {
			hint: `Delete it with \`fuel sync ${epic.id}\`, or start a new one with \`fuel fix ${epic.id} TEXT\`.`,
		});
	}
	return {
		branch,
		base,
		baseCommit,
		absorbed: standing?.base === base ? standing.absorbed : [],
		remotes,
		advice: standing?.state === 'conflicts' ? standingNote(standing, epic.id) : undefined,
	};
}

/** Throws unless it is known that the push goes to no default branch. */
export function requireRemotes({ remotes, branch }: Pick<Destination, 'remotes' | 'branch'>): Remotes {
	if (!remotes) throw noRemote(branch);
	if (remotes.defaultBranch !== undefined) return remotes;
	const { name } = remotes.base;
	throw new FuelError('no_remote', `Fuel could not find the default branch of ${name}, so nothing was pushed.`, {
		hint: `Check that \`git fetch ${name}\` works, and run \`git remote set-head ${name} --auto\`.`,
	});
}

/** Gives the remote that the branch is pushed to, once it is known not to be the default branch there. */
export async function requireOwnBranch(git: Git, branch: string): Promise<Remote> {
	const found = await remotesOf(git, branch);
	const remotes = found && { ...found, ...(await branchesOf(git, found.push)) };
	if (remotes?.defaultBranch !== branch) return requireRemotes({ remotes, branch }).push;
	throw new FuelError('default_branch', `${branch} is the default branch, and Fuel does not push that.`, {
		hint: 'Name another with --branch.',
	});
}

export function requireBase(db: Database, { remotes, base }: Destination): void {
	if (!remotes || remotes.branches.includes(base)) return;
	const [below] = epicsWhere(db, 'name', base);
	throw new FuelError('no_remote', `${remotes.base.name} has no branch ${base}.`, {
		hint: below
			? `Push it first with \`fuel pr ${below}\`, or name another base with --base.`
			: 'Name the base with --base.',
	});
}

export async function branchWithWork(db: Database, repository: Repository, { id, branch }: Epic): Promise<string> {
	const last = landedCommits(db, id).at(-1);
	const name = branch ?? (last && latestRun(db, last.task_id)?.target) ?? (await currentBranch(repository));
	const found = (await repository.git.branch(name)) ? name : await renamedTo(repository, name);
	if (found) return found;
	throw new FuelError('no_change', `There is no branch ${name} here.`, {
		hint: `\`fuel consume --epic ${id}\` makes it, and lands the work.`,
	});
}

export function noRemote(branch: string): FuelError {
	return new FuelError('no_remote', `There is no remote to push ${branch} to.`, {
		hint: 'Add one with `git remote add origin URL`, or choose one with `git config remote.pushDefault NAME`.',
	});
}
