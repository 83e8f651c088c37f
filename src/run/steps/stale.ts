// What happened to a task's files since its plan was approved.
import { posix } from 'node:path';
import { type Git, literalPath } from '../../system/git.ts';
import type { Database } from '../../tracker/db/database.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import { isNamed } from '../../proof/experiments/file-kinds.ts';

const mostFiles = 30;
const verbs: Record<string, string> = { A: 'was created', D: 'was deleted' };

/** A phrase for each file that moved, vanished or changed up to `head`, other than by the task's own epic. */
export async function staleFiles(db: Database, git: Git, task: Task, head: string): Promise<string[]> {
	const [approved] = db.column<string | null>('SELECT approved_commit FROM epics WHERE id = ?', task.epic_id);
	if (task.files.length === 0 || !approved || approved === head || !(await git.commitOf(approved))) return [];
	const { root, gitRoot = root } = db.project;
	const prefix = root.slice(gitRoot.length + 1);
	const files = task.files.map((path) => posix.join(prefix, path).replaceAll('\\', '/'));
	const ownCommits = db.column<string | null>('SELECT commit_hash FROM tasks WHERE epic_id = ?', task.epic_id);
	// A rebase changes the commits, and a self-guided task has several, but their messages name the epic.
	const isForeign = (entry: string): boolean =>
		!ownCommits.includes(entry.slice(0, entry.indexOf(' '))) && !entry.includes(`Fuel-Epic: ${task.epic_id}`);

	const fields = await git.fields(['diff-tree', '-r', '-z', '-M', '--name-status', approved, head]);
	const stale: string[] = [];
	while (fields.length > 0 && stale.length < mostFiles) {
		const [status = '', path = '', moved] = fields.splice(0, fields[0]?.startsWith('R') ? 3 : 2);
		if (!isNamed(path, files)) continue;
		const log = ['log', '-z', '--no-show-signature', '--format=%H %B', `${approved}..${head}`, '--', literalPath(path)];
		if ((await git.fields(log)).some(isForeign))
			stale.push(`${path} ${moved ? `moved to ${moved}` : (verbs[status] ?? 'changed')}`);
	}
	return stale;
}
