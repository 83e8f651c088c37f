// What happened to a task's files since its plan was approved.
import { posix } from 'node:path';
import { literalPath } from '../../system/git.ts';
import type { Repository } from '../../repository/repository.ts';
import type { Background } from '../../tracker/runs/store.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import { isNamed } from '../../proof/changes/file-kinds.ts';

const maxFiles = 30;
const verbs: Record<string, string> = { A: 'was created', D: 'was deleted' };

/** A phrase for each file that moved, vanished or changed up to `head`, other than by the task's own epic. */
export async function staleFiles(
	{ git, prefix }: Repository,
	task: Task,
	{ approvedCommit: approved, others }: Background,
	head: string,
): Promise<string[]> {
	if (task.files.length === 0 || !approved || approved === head || !(await git.commitOf(approved))) return [];
	const files = task.files.map((path) => posix.join(prefix, path));
	const ownCommits = others.map(({ commit }) => commit);
	// A rebase changes the commits, and a self-guided task has several, but their messages name the epic.
	const isForeign = (entry: string): boolean =>
		!ownCommits.includes(entry.slice(0, entry.indexOf(' '))) && !entry.includes(`Fuel-Epic: ${task.epic_id}`);

	const fields = await git.fields(['diff-tree', '-r', '-z', '-M', '--name-status', approved, head]);
	const stale: string[] = [];
	while (fields.length > 0 && stale.length < maxFiles) {
		const [status = '', path = '', moved] = fields.splice(0, fields[0]?.startsWith('R') ? 3 : 2);
		if (!isNamed(path, files)) continue;
		const log = ['log', '-z', '--no-show-signature', '--format=%H %B', `${approved}..${head}`, '--', literalPath(path)];
		if ((await git.fields(log)).some(isForeign))
			stale.push(`${path} ${moved ? `moved to ${moved}` : (verbs[status] ?? 'changed')}`);
	}
	return stale;
}
