import { relative, resolve, sep } from 'node:path';
import { FuelError } from '../system/errors.ts';
import { Git } from '../system/git.ts';
import type { Project } from '../project/project.ts';
import type { Database } from '../tracker/db/database.ts';
import type { Tracker } from '../tracker/tracker.ts';

export interface Repository {
	/** In the user's checkout. */
	git: Git;
	commonDir: string;
	/** The same, unless the checkout is a linked worktree. */
	gitDir: string;
	/** As the user's checkout resolves it: a relative `core.hooksPath` often names untracked files. */
	hooksDir: string;
	/** The project's folder in the checkout. */
	root: string;
	/** The same from the top of a checkout: empty, or ending in a slash. */
	prefix: string;
}

const oldestGit = '2.31';

export async function openRepository({ root, gitRoot }: Project, env: NodeJS.ProcessEnv): Promise<Repository> {
	if (gitRoot === undefined) {
		throw new FuelError('no_repository', `${root} is not in a git repository, and Fuel lands work as commits.`, {
			hint: 'Run `git init` and make a first commit.',
		});
	}
	const asItIs = new Git(gitRoot, { env, leading: [] });
	const [paths] = await Promise.all([
		asItIs.run(['rev-parse', '--git-common-dir', '--git-dir', '--git-path', 'hooks']),
		gitVersion(asItIs),
	]);
	const [commonDir = '', gitDir = '', hooksDir = ''] = paths.split('\n').map((path) => resolve(gitRoot, path));
	const folder = relative(gitRoot, root).replaceAll(sep, '/');
	return { git: new Git(gitRoot, { env }), commonDir, gitDir, hooksDir, root, prefix: folder && `${folder}/` };
}

/** Lends `work` the project's database and its repository. */
export async function inRepository<T>(
	tracker: Tracker,
	env: NodeJS.ProcessEnv,
	work: (db: Database, repository: Repository) => Promise<T>,
): Promise<T> {
	const repository = await openRepository(tracker.project, env);
	const db = tracker.open();
	return work(db, repository).finally(() => db.close());
}

/** Throws for one that is too old. */
export async function gitVersion(git: Git): Promise<string> {
	const version = (await git.run(['--version'])).replace('git version ', '');
	if (version.localeCompare(oldestGit, 'en', { numeric: true }) >= 0) return version;
	throw new FuelError('old_git', `Git ${version} is too old: Fuel needs ${oldestGit} or later to run tasks.`, {
		hint: 'Install a newer git, and try again.',
	});
}

/** The branch that new runs land on. */
export async function currentBranch({ git }: Repository): Promise<string> {
	const [head, commit] = await Promise.all([git.attempt(['symbolic-ref', '-q', 'HEAD']), git.commitOf('HEAD')]);
	if (commit === undefined) {
		throw new FuelError('no_commit', 'This repository has no commit yet, so there is nothing to build on.', {
			hint: 'Make one: `git add -A && git commit -m "Start"`.',
		});
	}
	if (head.ok) return head.stdout.replace('refs/heads/', '');
	throw new FuelError('detached_head', 'HEAD is detached, so there is no branch to land on.', {
		hint: 'Switch to a branch, or make one with `git switch -c NAME`.',
	});
}

export async function requireIdentity({ git }: Repository): Promise<void> {
	const answers = await Promise.all(['AUTHOR', 'COMMITTER'].map((who) => git.attempt(['var', `GIT_${who}_IDENT`])));
	if (answers.every(({ ok }) => ok)) return;
	throw new FuelError('no_identity', 'Git has no identity to commit with.', {
		hint: 'Set one: `git config --global user.name "Your Name"` and `git config --global user.email you@example.com`.',
	});
}

/** Not under `fuel/`, which git would refuse beside a branch named `fuel`. */
export function taskBranch(taskId: string): string {
	return `fuel-task/${taskId}`;
}

/** From the top of the repository, and ending in a slash. */
export function plansFolder({ prefix }: Repository): string {
	return `${prefix}.fuel/plans/`;
}
