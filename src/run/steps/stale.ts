// What happened to a task's files since its plan was approved.
import { posix } from 'node:path';
import { literalPath } from '../../system/git.ts';
import { changedFiles } from '../../repository/diff.ts';
import type { Repository } from '../../repository/repository.ts';
import type { Background } from '../../tracker/runs/store.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import { isNamed } from '../../proof/changes/file-kinds.ts';

const maxFiles = 30;
const verbs = { added: 'was created', deleted: 'was deleted', changed: 'changed' };

/** A phrase for each file that moved, vanished or changed up to `head`, other than by the task's own epic. */
export async function staleFiles(
	{ git, prefix }: Repository,
	task: Task,
	{ approvedCommit: approved, others }: Background,
	head: string,
): Promise<string[]> {
	if (task.files.length === 0 || !approved || approved === head) return [];
	const files = task.files.map((path) => posix.join(prefix, path));
	const ownCommits = others.map(({ commit }) => commit);
	// A rebase changes the commits, and a self-guided task has several, but their messages name the epic.
	const isForeign = (entry: string): boolean =>
		!ownCommits.includes(entry.slice(0, entry.indexOf(' '))) && !entry.includes(`Fuel-Epic: ${task.epic_id}`);

	const changes = await changedFiles(git, { base: approved, tip: head }).catch(async (error: unknown) => {
		// Git may have pruned that commit.
		if (await git.commitOf(approved)) throw error;
		return [];
	});
	const stale: string[] = [];
	let moves: string[] | undefined;
	for (const { path, change } of changes.filter((each) => isNamed(each.path, files))) {
		if (stale.length === maxFiles) break;
		const log = ['log', '-z', '--no-show-signature', '--format=%H %B', `${approved}..${head}`, '--', literalPath(path)];
		if (!(await git.fields(log)).some(isForeign)) continue;
		// Finding moves reads every new file, so it waits until one is missed.
		if (change === 'deleted')
			moves ??= await git.fields(['diff-tree', '-r', '-z', '-M', '--name-status', '--diff-filter=R', approved, head]);
		const moved = moves?.find((_, index) => index % 3 === 2 && moves?.[index - 1] === path);
		stale.push(`${path} ${moved ? `moved to ${moved}` : verbs[change]}`);
	}
	return stale;
}
