import type { Git } from '../../system/git.ts';

export interface WorktreeStatus {
	/** The commit, when HEAD is detached. */
	head: string | undefined;
	hasStaged: boolean;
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
	const options = [
		'--porcelain=v2',
		'-z',
		'--branch',
		'--no-renames',
		'-uall',
		'--ignored=matching',
		'--ignore-submodules=dirty',
	];
	const entries = await git.fields(['status', ...options]);
	const after = (mark: string): string[] =>
		entries.filter((entry) => entry.startsWith(mark)).map((entry) => entry.slice(mark.length));
	const tracked = entries.flatMap((entry) => {
		const skipped = leadingFields[entry.charAt(0)];
		return skipped ? [{ staged: entry[2], working: entry[3], path: entry.split(' ').slice(skipped).join(' ') }] : [];
	});
	return {
		head: entries.includes('# branch.head (detached)') ? after('# branch.oid ')[0] : undefined,
		hasStaged: tracked.some(({ staged, working }) => staged !== '.' || working === 'A'),
		changed: tracked.filter(({ working }) => working !== 'D').map(({ path }) => path),
		deleted: tracked.filter(({ working }) => working === 'D').map(({ path }) => path),
		untracked: after('? '),
		ignored: after('! '),
	};
}
