import { relative, resolve, sep } from 'node:path';
import { FuelError } from '../../system/errors.ts';
import { Git, gitFailure } from '../../system/git.ts';
import type { Project } from '../../project/project.ts';

export interface Repository {
	/** In the user's checkout. */
	git: Git;
	commonDir: string;
	/** As the user's checkout resolves it: a relative `core.hooksPath` often names untracked files. */
	hooksDir: string;
	/** The project's folder from the top of a checkout: empty, or ending in a slash. */
	prefix: string;
}

export async function openRepository({ root, gitRoot }: Project): Promise<Repository> {
	if (gitRoot === undefined) {
		throw new FuelError('no_repository', `${root} is not in a git repository, and Fuel lands work as commits.`, {
			hint: 'Run `git init` and make a first commit.',
		});
	}
	const paths = await new Git(gitRoot, []).attempt(['rev-parse', '--git-common-dir', '--git-path', 'hooks']);
	if (!paths.ok) throw gitFailure('rev-parse', paths);
	const [commonDir = '', hooksDir = ''] = paths.stdout.split('\n').map((path) => resolve(gitRoot, path));
	const folder = relative(gitRoot, root).replaceAll(sep, '/');
	return { git: new Git(gitRoot), commonDir, hooksDir, prefix: folder && `${folder}/` };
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
