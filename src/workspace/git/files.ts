// Reading a checkout's files with git, in as few scans as will do.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asCheckedOut, worktreeStatus } from '../../repository/worktree-status.ts';
import { listFolder } from '../../system/files.ts';
import { type Git, isGarbled } from '../../system/git.ts';
import { removeTree } from '../trees.ts';

export interface Files {
	tracked: string[];
	/** Ignored or not. A folder with no tracked file is one entry, even an empty one. */
	untracked: string[];
	/** Also the deleted ones. */
	changed: string[];
}

/** The untracked files, and in the same scan the others that are asked for. */
export async function listFiles(git: Git, { tracked = false, changed = false } = {}): Promise<Files> {
	const files: Files = { tracked: [], untracked: [], changed: [] };
	const options = [
		'-z',
		'-t',
		'--others',
		'--directory',
		...(tracked ? ['--cached'] : []),
		...(changed ? ['--modified'] : []),
	];
	for (const entry of await git.fields(['ls-files', ...options])) {
		const list = entry.startsWith('?') ? files.untracked : entry.startsWith('C') ? files.changed : files.tracked;
		list.push(entry.slice(2, entry.endsWith('/') ? -1 : undefined));
	}
	return files;
}

/** The tree of the files as they are now, or undefined if none changed. `isWork` picks from the changed and the new ones. */
export async function snapshot(
	git: Git,
	isWork: (path: string, isNew: boolean) => boolean,
): Promise<string | undefined> {
	let status = await worktreeStatus(git);
	const nested = status.untracked.filter((path) => path.endsWith('/') && isWork(path.slice(0, -1), true));
	for (const path of nested) await removeTree(join(git.cwd, path, '.git'));
	if (nested.length > 0) status = await worktreeStatus(git);

	const untouched = await asCheckedOut(git, status.changed);
	const added = status.untracked.filter((path) => isWork(path, true));
	const changed = status.changed.filter((path) => !untouched.has(path) && isWork(path, false));
	const deleted = [...status.deleted, ...(await respelled(git, added))].filter((path) => isWork(path, false));
	return added.length + changed.length + deleted.length > 0
		? writeTree(git, [...changed, ...added], deleted)
		: undefined;
}

/** The tree of the index, once it has taken those files as they are now, and dropped the `deleted`. */
export async function writeTree(git: Git, paths: string[], deleted: string[] = []): Promise<string> {
	for (const [options, some] of [
		[['--force-remove'], deleted],
		[['--add', '--remove'], paths],
	] as const) {
		const input = some.filter((path) => !isGarbled(path)).join('\0');
		if (input) await git.run(['update-index', ...options, '--replace', '-z', '--stdin'], { input });
	}
	const globs = [...deleted, ...paths].filter(isGarbled).map((path) => escapeGlob(path).replace(/\uFFFD+/g, '*'));
	if (globs.length > 0) await git.run(['add', '--all', '--', ...globs.map((glob) => `:(glob)${glob}`)]);
	return git.run(['write-tree']);
}

/** Removes all that is untracked, but for those paths. */
export async function removeUntracked(git: Git, kept: readonly string[]): Promise<void> {
	await git.run(['clean', '-ffdxq', ...kept.map((path) => `--exclude=/${escapeGlob(path)}`)]);
}

export function ignoresCase(folder: string): boolean {
	return existsSync(join(dirname(folder), basename(folder).toUpperCase()));
}

function escapeGlob(path: string): string {
	return path.replace(/[\\*?[ ]/g, '\\$&');
}

/** Tracked files that were renamed by case alone. Where the disk ignores case, git still finds the old name. */
async function respelled(git: Git, added: readonly string[]): Promise<string[]> {
	if (added.length === 0 || !ignoresCase(git.cwd)) return [];
	const folded = new Set(added.map((path) => path.toLowerCase()));
	const isListed = (path: string): boolean =>
		path === '.' || (isListed(dirname(path)) && listFolder(join(git.cwd, dirname(path))).includes(basename(path)));
	return (await git.fields(['ls-files', '-z'])).filter((path) => folded.has(path.toLowerCase()) && !isListed(path));
}
