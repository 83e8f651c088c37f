// A commit holds only which commit a submodule is at. Nothing else in one can land, so nothing else may pass a check.
import { appendFileSync, existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { worktreeStatus } from '../../repository/worktree-status.ts';
import { withoutLogins } from '../../sandbox/policy/variables.ts';
import { listFolder, realPath } from '../../system/files.ts';
import type { Git } from '../../system/git.ts';
import { removeTree } from '../trees.ts';
import { withoutPushing } from './directories.ts';

export interface Submodule {
	/** From the top of the workspace, as are its files. */
	path: string;
	/** It had changes of its own, which are undone. */
	wasEdited: boolean;
	untracked: string[];
	ignored: string[];
}

export interface Restoring {
	/** Where the user has the same repository. */
	checkout: string;
	/** Gives the same git inside the sandbox: a task can write a submodule's settings. */
	enclose: (git: Git) => Git;
	onClone: (path: string) => void;
	/** One that is at another commit of its origin stays there. */
	mayMove?: boolean;
}

/** Clones those that the user has checked out, puts their files back as `commit` has them, and lists their other files. */
export async function restoreSubmodules(git: Git, commit: string, options: Restoring): Promise<Submodule[]> {
	if (!existsSync(join(git.cwd, '.gitmodules'))) return [];
	const found: Submodule[] = [];
	for (const entry of await git.fields(['ls-tree', '-r', '-d', '-z', commit])) {
		const [, recorded, path] = /^160000 commit (\w+)\t(.+)$/s.exec(entry) ?? [];
		if (recorded === undefined || path === undefined) continue;
		const [folder, checkout] = [join(git.cwd, path), join(options.checkout, path)];
		// A link could lead to the user's own copy.
		if (realPath(folder) !== folder || !statSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
		const [theirs, own] = [git.at(checkout), options.enclose(git.at(folder).boundTo(join(folder, '.git')))];
		const isTheirs = !options.mayMove && existsSync(join(checkout, '.git'));
		if (isTheirs && !(await own.commitOf(recorded)) && (await theirs.commitOf(recorded))) {
			options.onClone(path);
			await removeTree(folder);
			await clone(theirs, folder);
		}
		const inside = (name: string): string => (name ? `${path}/${name}` : path);
		for (const each of await restore(own, recorded, { ...options, checkout })) {
			const [untracked, ignored] = [each.untracked.map(inside), each.ignored.map(inside)];
			found.push({ path: inside(each.path), wasEdited: each.wasEdited, untracked, ignored });
		}
	}
	return found;
}

async function clone(theirs: Git, folder: string): Promise<void> {
	await theirs.run(['clone', '--quiet', '--no-checkout', '--no-hardlinks', '--dissociate', '.', folder]);
	const ours = theirs.at(folder);
	const origin = await theirs.attempt(['remote', 'get-url', 'origin']);
	// The user's local commits must not pass for those of its origin.
	await ours.attempt(['fetch', '--quiet', '--prune', theirs.cwd, '+refs/remotes/origin/*:refs/remotes/origin/*']);
	if (origin.ok) await ours.run(['remote', 'set-url', 'origin', withoutLogins(origin.stdout)]);
	await ours.attempt(['checkout', '--quiet', '--force', '--detach']);
	appendFileSync(join(folder, '.git', 'config'), withoutPushing(['origin']));
}

/** The submodule itself, then those in it, with paths from its own folder. */
async function restore(git: Git, recorded: string, options: Restoring): Promise<Submodule[]> {
	const head = await git.commitOf('HEAD');
	if (head === undefined) return [{ path: '', wasEdited: false, untracked: listFolder(git.cwd), ignored: [] }];
	// A commit that was made here would be gone with the workspace.
	const isMoved =
		options.mayMove && head !== recorded && !(await git.run(['rev-list', '-1', head, '--not', '--remotes', '--tags']));
	const wanted = isMoved ? head : recorded;
	const status = await worktreeStatus(git);
	const wasEdited = head !== wanted || status.changed.length + status.deleted.length > 0;
	if (wasEdited) {
		if (!(await git.commitOf(wanted))) await git.run(['fetch', '--quiet', '--no-recurse-submodules', 'origin', wanted]);
		await git.run(['checkout', '--quiet', '--force', '--detach', '--no-recurse-submodules', wanted]);
	}
	const { untracked, ignored } = wasEdited ? await worktreeStatus(git) : status;
	const nested = await restoreSubmodules(git, wanted, { ...options, mayMove: false });
	return [{ path: '', wasEdited, untracked, ignored }, ...nested];
}
