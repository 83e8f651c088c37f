// How an epic's branch stands to its base: up to date, behind, in conflict or merged. Only `fetchBranches` uses the network.
import type { Git } from '../system/git.ts';
import { listSome } from '../system/words.ts';
import type { Database } from '../tracker/db/database.ts';
import { branchOf, epicsWhere, landedCommits, writeBranch } from '../tracker/work/epic-branch.ts';
import { squashedUpTo } from './history/squash.ts';
import { mergeCommits } from './merge.ts';
import { fetchBranch, remotesOf } from './remotes.ts';
import { plansFolder, type Repository } from './repository.ts';

export interface Standing {
	branch: string;
	tip: string;
	/** For a stacked epic the branch below it, until that is merged. */
	base: string;
	baseTip: string;
	state: 'current' | 'behind' | 'conflicts' | 'merged';
	conflicts: string[];
	/** Commits whose work the base has under other hashes, as after a squash. */
	absorbed: string[];
	/** The merge base, where git would find too old a one for that reason. */
	mergeBase?: string;
}

/** Undefined unless the epic has a branch of its own that has been started. */
export async function standingOf(
	db: Database,
	repository: Repository,
	epicId: string,
	above: readonly string[] = [],
): Promise<Standing | undefined> {
	const { git } = repository;
	const row = branchOf(db, epicId);
	const branch = row.name;
	if (branch === null || row.base === null || above.includes(epicId)) return undefined;
	const last = landedCommits(db, epicId).at(-1)?.commit;
	const remotes = await remotesOf(git, branch);
	const remote = remotes?.base.name;
	// The branch may have been deleted.
	const names = [row.fork, `refs/heads/${branch}`, row.merged, `refs/remotes/${remotes?.push.name}/${branch}`, last];
	const [forkedAt, ...tips] = await git.commitsOf(...names.map((name) => name ?? ''));
	const tip = tips.find(Boolean);
	let base = row.base || (await defaultBranch(git, remote));
	if (!tip || !base || base === branch) return undefined;
	const absorbed = forkedAt ? [forkedAt] : [];
	const [parent] = epicsWhere(db, 'name', base);
	const below = parent === undefined ? undefined : await standingOf(db, repository, parent, [...above, epicId]);
	if (below?.state === 'merged') {
		base = below.base;
		absorbed.push(below.tip);
	}
	const baseTip = await tipOf(git, remote, base);
	const fork = baseTip && (await git.attempt(['merge-base', tip, baseTip])).stdout;
	if (!baseTip || !fork) return undefined;

	const facts = { branch, tip, base, baseTip, conflicts: [], absorbed };
	const hasWork = last !== undefined && tip !== row.start;
	if (row.merged === tip || (hasWork && fork === tip)) return { ...facts, state: 'merged' };
	if (fork === baseTip) return { ...facts, state: 'current' };
	if (fork === tip) return { ...facts, state: 'behind' };
	const squashed = await squashedUpTo(repository, { fork, tip, baseTip });
	if (hasWork && squashed === tip) return { ...facts, state: 'merged' };
	if (squashed) absorbed.push(squashed);
	const shared = absorbed.length > 0 && (await git.attempt(['merge-base', tip, ...absorbed])).stdout;
	const mergeBase = shared && (await git.isAncestor(fork, shared)) ? shared : undefined;
	const { tree, conflicts } = await mergeCommits(repository, { ours: baseTip, theirs: tip, base: mergeBase });
	const differs = (from: string, to: string): Promise<string> =>
		git.run(['diff-tree', '-r', '--name-only', from, to, '--', `:(exclude,literal)${plansFolder(repository)}`]);
	const addsNothing =
		conflicts.length === 0 && !(await differs(baseTip, tree)) && (await differs(mergeBase ?? fork, tip));
	return {
		...facts,
		mergeBase,
		conflicts,
		state: hasWork && addsNothing ? 'merged' : conflicts.length > 0 ? 'conflicts' : 'behind',
	};
}

/** What the user should know of it, with the next command. */
export function standingNote({ branch, base, state, conflicts }: Standing, epicId: string): string | undefined {
	if (state === 'conflicts')
		return `${branch} conflicts with ${base} in ${listSome(conflicts, 3)}. Resolve that with \`fuel sync ${epicId}\`.`;
	return state === 'merged' ? `${branch} is merged into ${base}. Delete it with \`fuel sync ${epicId}\`.` : undefined;
}

/** Fetches the epic's branch and all that it is based on. A remote that does not answer is taken as it was. */
export async function fetchBranches(db: Database, { git }: Repository, epicId: string): Promise<void> {
	const own = branchOf(db, epicId);
	const remotes = own.name !== null && own.base !== null && (await remotesOf(git, own.name));
	if (!remotes || own.name === null) return;
	await fetchBranch(git, remotes.push, own.name);
	const bases = new Set([own.base || (await defaultBranch(git, remotes.base.name))]);
	for (const base of bases) {
		if (!base) continue;
		await fetchBranch(git, remotes.base, base);
		for (const parent of epicsWhere(db, 'name', base))
			bases.add(branchOf(db, parent).base || (await defaultBranch(git, remotes.base.name)));
	}
}

/** From here on the epic's next task starts a new branch, and the epics that were stacked on it move down to its base. */
export async function recordMerged(db: Database, repository: Repository, epicId: string): Promise<void> {
	const standing = await standingOf(db, repository, epicId);
	if (!standing) return;
	const { branch, base, tip } = standing;
	db.change(() => {
		writeBranch(db, epicId, { merged: tip, base });
		for (const stacked of epicsWhere(db, 'base', branch)) writeBranch(db, stacked, { base, fork: tip });
	});
}

/** The remote's, unless the local branch has all of that. */
async function tipOf(git: Git, remote: string | undefined, branch: string): Promise<string | undefined> {
	const [local, fetched] = await git.commitsOf(`refs/heads/${branch}`, `refs/remotes/${remote}/${branch}`);
	return !fetched || (local && (local === fetched || (await git.isAncestor(fetched, local)))) ? local : fetched;
}

async function defaultBranch(git: Git, remote: string | undefined): Promise<string | undefined> {
	const tracking = `refs/remotes/${remote}/`;
	const head = await git.attempt(['symbolic-ref', '-q', `${tracking}HEAD`]);
	if (head.ok) return head.stdout.slice(tracking.length);
	for (const name of ['main', 'master']) if (await tipOf(git, remote, name)) return name;
	return undefined;
}
