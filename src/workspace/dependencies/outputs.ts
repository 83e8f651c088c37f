// Sorts what `workspace.setup` left in a workspace.
import { dirname, join } from 'node:path';
import type { Git } from '../../system/git.ts';
import { restoreSubmodules } from '../submodules.ts';
import { worktreeStatus } from '../../repository/worktree-status.ts';
import { manifest } from './stock.ts';
import { isBuild, kindOf } from './supplies.ts';

/** Whether an install makes it. Anything else may be built from the sources, and so goes stale. */
export function comesOfInstalling(tree: string, path: string): boolean {
	const kind = kindOf(join(tree, path));
	return kind ? !isBuild(kind) : manifest.test(path) || /(^|\/)(\.husky|\.yarn|\.pnp\.)/.test(path);
}

/**
 * The untracked paths, but for links and the folders of dependencies and builds.
 * A lock file that git would commit is left out too: it is the task's to add.
 */
export async function madeBySetup(
	git: Git,
	commit: string,
	linked: readonly string[],
): Promise<{ installed: string[]; outputs: string[] }> {
	const places = [await worktreeStatus(git), ...(await restoreSubmodules(git, commit))];
	const made = places.flatMap(({ untracked, ignored }) => [
		...untracked.filter((path) => !manifest.test(path)),
		...ignored,
	]);
	const emptyFolders = (await git.untracked()).filter(
		(path) => !manifest.test(path) && !made.some((each) => `${each}/`.startsWith(`${path}/`)),
	);
	const isKnown = (path: string): boolean =>
		path !== '.' && (linked.includes(path) || kindOf(join(git.cwd, path)) !== undefined || isKnown(dirname(path)));
	const paths = [...made, ...emptyFolders]
		.map((path) => path.replace(/\/$/, ''))
		.filter((path) => !isKnown(path) && !path.endsWith('__pycache__'));
	const installed = paths.filter((path) => comesOfInstalling(git.cwd, path));
	return { installed, outputs: paths.filter((path) => !installed.includes(path)) };
}
