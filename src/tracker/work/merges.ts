// The tasks with which `fuel sync` hands a merge to the loop.
import type { Database } from '../db/database.ts';
import { getTask, type Task } from './tasks.ts';

export function writeMerge(db: Database, taskId: string, { commit, base }: { commit: string; base?: string }): void {
	db.run('UPDATE tasks SET merges = ?, merge_base = ? WHERE id = ?', commit, base ?? null, taskId);
}

export function unfinishedMerge(db: Database, epicId: string): Task | undefined {
	const sql = "SELECT id FROM tasks WHERE epic_id = ? AND merges IS NOT NULL AND status NOT IN ('done', 'cancelled')";
	return db.column<string>(sql, epicId).map((id) => getTask(db, id))[0];
}
