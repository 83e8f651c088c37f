// Where an epic's pull request goes: its branch, its base and their remotes.
import { renamedTo } from '../repository/history/contained.ts';
import { branchesOf, fetchBranch, type RemoteBranches, type Remotes, remotesOf } from '../repository/remotes.ts';
import { currentBranch, type Repository } from '../repository/repository.ts';
import { FuelError } from '../system/errors.ts';
import type { Database } from '../tracker/db/database.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { branchOf, landedCommits } from '../tracker/work/epic-branch.ts';
import type { Epic } from '../tracker/work/epics.ts';

export interface Destination {
	branch: string;
	base: string;
	/** The remote's comes first: commits that only the local base has are pushed with the branch. */
	baseCommit: string | undefined;
	/** With the branches of the repository that the pull request goes to. */
	remotes: (Remotes & RemoteBranches) | undefined;
}

/** Throws for a default branch. */
export async function destinationOf(
	db: Database,
	repository: Repository,
	epic: Epic,
	askedBase?: string,
): Promise<Destination> {
	const { git } = repository;
	const branch = await branchWithWork(db, repository, epic);
	const found = await remotesOf(git, branch);
	const remotes = found && { ...found, ...(await branchesOf(git, found.base)) };
	const fork = found && found.push.url !== found.base.url ? await branchesOf(git, found.push) : undefined;
	const started = branchOf(db, epic.id).base;
	const inherited =
		started && started !== branch && (remotes?.branches.includes(started) ?? true) ? started : undefined;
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
	return { branch, base, baseCommit, remotes };
}

/** Throws unless it is known that the push goes to no default branch. */
export function requireRemotes({ remotes, branch }: Destination): Remotes {
	if (!remotes) throw noRemote(branch);
	if (remotes.defaultBranch !== undefined) return remotes;
	const { name } = remotes.base;
	throw new FuelError('no_remote', `Fuel could not find the default branch of ${name}, so nothing was pushed.`, {
		hint: `Check that \`git fetch ${name}\` works, and run \`git remote set-head ${name} --auto\`.`,
	});
}

export function requireBase({ remotes, base }: Destination): void {
	if (!remotes || remotes.branches.includes(base)) return;
	throw new FuelError('no_remote', `${remotes.base.name} has no branch ${base}.`, {
		hint: 'Name the base with --base.',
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
