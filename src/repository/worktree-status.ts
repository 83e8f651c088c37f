import { existsSync, lstatSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from '../system/git.ts';

export interface WorktreeStatus {
	/** Tracked paths that differ, staged or not. */
	changed: string[];
	deleted: string[];
	/** A path that ends in a slash is a repository of its own. */
	untracked: string[];
	ignored: string[];
}

// The fields before the path, in a changed and in an unmerged entry.
const leadingFields: Record<string, number> = { 1: 8, u: 10 };

/** Everything about a worktree from one scan, as scans are what a large repository makes slow. */
export async function worktreeStatus(git: Git): Promise<WorktreeStatus> {
	const options = ['--porcelain=v2', '-z', '--no-renames', '-uall', '--ignored=matching', '--ignore-submodules=dirty'];
	const entries = await git.fields(['status', ...options]);
	const after = (mark: string): string[] =>
		entries.filter((entry) => entry.startsWith(mark)).map((entry) => entry.slice(mark.length));
	const tracked = entries.flatMap((entry) => {
		const skipped = leadingFields[entry.charAt(0)];
		return skipped ? [{ working: entry[3], path: entry.split(' ').slice(skipped).join(' ') }] : [];
	});
	return {
		changed: tracked.filter(({ working }) => working !== 'D').map(({ path }) => path),
		deleted: tracked.filter(({ working }) => working === 'D').map(({ path }) => path),
		untracked: after('? '),
		ignored: after('! '),
	};
}

/**
 * Those of these tracked files that are just as a checkout would write them. Git can call such a file modified,
 * and another one clean, when line endings or a filter are involved.
 */
export async function asCheckedOut(git: Git, paths: readonly string[]): Promise<Set<string>> {
	const modeOf = (path: string): number | undefined => {
		const stats = existsSync(path) ? lstatSync(path) : undefined;
		return stats?.isFile() ? stats.mode & 0o100 : undefined;
	};
	const files = paths.filter((path) => modeOf(join(git.cwd, path)) !== undefined);
	if (files.length === 0) return new Set();
	const folder = mkdtempSync(join(tmpdir(), 'fuel-'));
	const isSame = (ours: string, fresh: string): boolean =>
		modeOf(ours) === modeOf(fresh) && readFileSync(ours).equals(readFileSync(fresh));
	try {
		await git.run(['checkout-index', `--prefix=${folder}/`, '-z', '--stdin'], { input: files.join('\0') });
		return new Set(files.filter((path) => isSame(join(git.cwd, path), join(folder, path))));
	} finally {
		rmSync(folder, { recursive: true, force: true });
	}
}
