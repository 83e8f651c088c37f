// The code that an epic or a task changed, as git knows it.
import type { Git } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { branchOf, landedCommits } from '../tracker/work/epic-branch.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { type Repository, taskBranch } from './repository.ts';

export interface Commit {
	commit: string;
	subject: string;
	parents: string[];
}

/** The git command that shows a change: a diff, or the commits one by one where other work lies between them. */
export type Revisions = ['diff', string, string] | ['show', ...string[]];

/** The commits that a task or an epic landed and that this repository has, oldest first. */
export function commitsOf(db: Database, git: Git, id: string): Promise<Commit[]> {
	const hashes = landedCommits(db, id).flatMap(({ commit }) => (/^[0-9a-f]{4,64}$/i.test(commit) ? [commit] : []));
	return hashes.length > 0 ? log(git, ['--no-walk=unsorted', '--ignore-missing', ...hashes]) : Promise.resolve([]);
}

export async function log(git: Git, args: string[]): Promise<Commit[]> {
	const rows = await git.fields(['log', '-z', '--no-show-signature', '--format=%H%n%P%n%s', ...args, '--']);
	return rows.map((row) => {
		const [commit = '', parents = '', subject = ''] = row.split('\n');
		return { commit, subject, parents: parents.split(' ').filter(Boolean) };
	});
}

/** An epic's own branch counts whole, with what was added to it by hand, as its pull request would show it. */
export async function revisionsOfEpic(db: Database, git: Git, epicId: string): Promise<Revisions | undefined> {
	const { name, base } = branchOf(db, epicId);
	const whole = name && base ? await revisionsOfBranch(git, name, base) : undefined;
	return whole ?? revisionsOfCommits(await commitsOf(db, git, epicId));
}

/** Work that waits on the task's branch, or else what it landed. */
export async function revisionsOfTask(db: Database, git: Git, { id, status }: Task): Promise<Revisions | undefined> {
	const target = status === 'done' ? undefined : latestRun(db, id)?.target;
	const waiting = target === undefined ? undefined : await revisionsOfBranch(git, taskBranch(id), target);
	return waiting ?? revisionsOfCommits(await commitsOf(db, git, id));
}

/** The arguments for git. Plans are left out: they record the work, and are not part of it. */
export function showArguments(
	{ prefix }: Repository,
	[command, ...commits]: Revisions,
	options: string[] = [],
): string[] {
	return [command, ...options, ...commits, '--', ':/', `:(top,literal,exclude)${prefix}.fuel/plans`];
}

async function revisionsOfBranch(git: Git, name: string, base: string): Promise<Revisions | undefined> {
	const tip = await git.commitOf(`refs/heads/${name}`);
	// The local base may be behind a remote one that was merged into the branch.
	const bases = await git.run([
		'for-each-ref',
		'--format=%(objectname)',
		`refs/heads/${base}`,
		`refs/remotes/*/${base}`,
	]);
	const fork = tip && (await git.attempt(['merge-base', tip, ...(bases || 'HEAD').split('\n')])).stdout;
	return tip && fork && fork !== tip ? ['diff', fork, tip] : undefined;
}

function revisionsOfCommits(commits: Commit[]): Revisions | undefined {
	const [first, last] = [commits[0], commits.at(-1)];
	if (!first || !last) return undefined;
	const isUnbroken = commits.slice(1).every(({ parents }, index) => parents[0] === commits[index]?.commit);
	const [start] = first.parents;
	return isUnbroken && start ? ['diff', start, last.commit] : ['show', ...commits.map(({ commit }) => commit)];
}
