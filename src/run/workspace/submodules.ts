// A commit holds only which commit a submodule is at. Nothing else in one can land, so nothing else may pass a check.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readIfPresent, realPath } from '../../system/files.ts';
import { Git } from '../../system/git.ts';
import { worktreeStatus } from './worktree-status.ts';

interface Submodule {
	/** From the top of the workspace, as are its files. */
	path: string;
	/** It had changes of its own, which are undone. */
	wasEdited: boolean;
	untracked: string[];
	ignored: string[];
}

/**
 * Puts the tracked files of each submodule back as `commit` has them, and lists its other files.
 * With `mayMove`, one that is at another commit of its origin stays there.
 */
export async function restoreSubmodules(git: Git, commit: string, { mayMove = false } = {}): Promise<Submodule[]> {
	const declared = readIfPresent(join(git.cwd, '.gitmodules'))?.toString();
	if (declared === undefined) return [];
	const found: Submodule[] = [];
	for (const entry of await git.fields(['ls-tree', '-r', '-d', '-z', commit])) {
		const [, recorded, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
		if (recorded === undefined || path === undefined || !declared.includes(path)) continue;
		const folder = join(realPath(git.cwd), path);
		// A link could lead to the user's own copy.
		if (realPath(folder) !== folder || !existsSync(folder) || !statSync(folder).isDirectory()) continue;
		const inside = (name: string): string => `${path}/${name}`;
		for (const each of await restore(folder, recorded, mayMove)) {
			const [untracked, ignored] = [each.untracked.map(inside), each.ignored.map(inside)];
			found.push({ path: each.path ? inside(each.path) : path, wasEdited: each.wasEdited, untracked, ignored });
		}
	}
	return found;
}

/** The submodule itself, then those in it, with paths from its own folder. */
async function restore(folder: string, recorded: string, mayMove: boolean): Promise<Submodule[]> {
	const git = new Git(folder).boundTo(join(folder, '.git'));
	const head = await git.commitOf('HEAD');
	if (head === undefined) return [{ path: '', wasEdited: false, untracked: listFolder(folder), ignored: [] }];
	// A commit that was made here would be gone with the workspace.
	const isMoved =
		mayMove && head !== recorded && !(await git.run(['rev-list', '-1', head, '--not', '--remotes', '--tags']));
	const wanted = isMoved ? head : recorded;
	const status = await worktreeStatus(git);
	const wasEdited = head !== wanted || status.changed.length + status.deleted.length > 0;
	if (wasEdited) {
		if (!(await git.commitOf(wanted))) await git.run(['fetch', '--quiet', '--no-recurse-submodules', 'origin', wanted]);
		await git.run(['checkout', '--quiet', '--force', '--detach', '--no-recurse-submodules', wanted]);
	}
	const { untracked, ignored } = wasEdited ? await worktreeStatus(git) : status;
	return [{ path: '', wasEdited, untracked, ignored }, ...(await restoreSubmodules(git, wanted))];
}
