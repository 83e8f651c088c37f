// Tasks that are unfinished here, though git's history has their commit. No agent takes one, and accepting closes it.
import { goalKey } from '../../plan/model.ts';
import type { Database } from '../db/database.ts';

export interface FoundCommit {
	task_id: string;
	/** The task's own, or that of a criterion of a self-guided task. */
	key: string;
	commit: string;
}

/** A task, or one criterion of a self-guided task, whose commit this database does not know. */
export interface Sought extends Omit<FoundCommit, 'commit'> {
	epic_id: string;
	/** When the user last said that it is still to do. */
	reopened_at: string | null;
}

export const tickedInPlan = 'ticked in the plan';

/** `withTicked` adds those that a tick has closed, for the sake of their commits. */
export function soughtWork(db: Database, { withTicked = false } = {}): Sought[] {
	return db.all(
		`SELECT t.id AS task_id, t.epic_id, coalesce(c.key, t.plan_key) AS key, r.at AS reopened_at FROM tasks t
		LEFT JOIN criteria c ON t.plan_key = @goalKey AND c.epic_id = t.epic_id AND (NOT c.met OR t.status = 'done')
		LEFT JOIN reopenings r ON r.task_id = t.id
		WHERE t.plan_key IS NOT NULL AND t.commit_hash IS NULL
			AND (t.status IN ('open', 'paused', 'failed') OR t.status = 'done' AND t.close_reason = @reason)
		ORDER BY t.seq, c.position`,
		{ goalKey, reason: withTicked ? tickedInPlan : null },
	);
}

export function foundCommits(db: Database): FoundCommit[] {
	return db.all('SELECT task_id, key, commit_hash AS "commit" FROM found_commits ORDER BY rowid');
}

export function hasLanded(db: Database, taskId: string): boolean {
	return db.column('SELECT 1 FROM found_commits WHERE task_id = ?', taskId).length > 0;
}

export function writeFoundCommits(db: Database, found: readonly FoundCommit[]): void {
	if (JSON.stringify(found) === JSON.stringify(foundCommits(db))) return;
	db.change(() => {
		db.run('DELETE FROM found_commits');
		for (const { task_id, key, commit } of found)
			db.run('INSERT INTO found_commits SELECT id, ?, ? FROM tasks WHERE id = ?', key, commit, task_id);
	});
}

/** The task is to be done again, whatever commits of it have been written so far. Call inside a transaction. */
export function overruleHistory(db: Database, taskId: string): void {
	db.run('INSERT OR REPLACE INTO reopenings VALUES (?, ?)', taskId, new Date().toISOString());
	db.run('DELETE FROM found_commits WHERE task_id = ?', taskId);
}

/** Whether a finished task other than this one has that commit, or is named in its message. */
export function isOfAnotherTask(db: Database, commit: { hash: string; message: string }, taskId: string): boolean {
	const sql = "SELECT id FROM tasks WHERE status = 'done' AND id <> ? AND (commit_hash = ? OR instr(?, id))";
	return db.column(sql, taskId, commit.hash, commit.message).length > 0;
}
