// A commit holds only which commit a submodule is at. Nothing else in one can land, so nothing else may pass a check.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readIfPresent, realPath } from '../system/files.ts';
import { type Git, literalPath } from '../system/git.ts';
import { isInside } from '../project/project.ts';
import { worktreeStatus } from '../repository/worktree-status.ts';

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
		for (const each of await restore(git.at(folder).boundTo(join(folder, '.git')), recorded, mayMove)) {
			const [untracked, ignored] = [each.untracked.map(inside), each.ignored.map(inside)];
			found.push({ path: each.path ? inside(each.path) : path, wasEdited: each.wasEdited, untracked, ignored });
		}
	}
	return found;
}

/** Clones those that the user has checked out, from the user's own copy. One that cannot be cloned stays empty. */
export async function fillSubmodules(checkout: string, git: Git, onClone: (path: string) => void): Promise<void> {
	if (!existsSync(join(git.cwd, '.gitmodules'))) return;
	const { stdout } = await git.attempt([
		'config',
		'-z',
		'--file=.gitmodules',
		'--get-regexp',
		'^submodule\\..*\\.path$',
	]);
	for (const [, section, path = ''] of stdout.matchAll(/([^\0\n]+)\.path\n([^\0]+)/g)) {
		const [theirs, ours] = [join(checkout, path), git.at(join(git.cwd, path))];
		if (!isInside(git.cwd, ours.cwd) || !existsSync(join(theirs, '.git')) || existsSync(join(ours.cwd, '.git')))
			continue;
		onClone(path);
		const settings = ['-c', 'protocol.file.allow=always', '-c', `${section}.url=${theirs}`];
		if (!(await git.attempt([...settings, 'submodule', 'update', '--init', '--checkout', '--', literalPath(path)])).ok)
			continue;
		// The user's local commits must not pass for those of its origin.
		const origin = await git.at(theirs).attempt(['remote', 'get-url', 'origin']);
		await ours.attempt(['fetch', '--quiet', '--prune', theirs, '+refs/remotes/origin/*:refs/remotes/origin/*']);
		if (origin.ok) await ours.attempt(['remote', 'set-url', 'origin', origin.stdout]);
		await fillSubmodules(theirs, ours, onClone);
	}
}

/** The submodule itself, then those in it, with paths from its own folder. */
async function restore(git: Git, recorded: string, mayMove: boolean): Promise<Submodule[]> {
	const head = await git.commitOf('HEAD');
	if (head === undefined) return [{ path: '', wasEdited: false, untracked: listFolder(git.cwd), ignored: [] }];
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
