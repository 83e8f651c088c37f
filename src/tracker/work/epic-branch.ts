// Where an epic lands, and the commits that it has landed.
import type { Database } from '../db/database.ts';

export interface EpicBranch {
	name: string | null;
	/** The plan's `Branch:` line as it was last previewed and accepted. */
	line: string | null;
	/** The branch that it was started from: empty if there was none, and null until it is started. */
	base: string | null;
}

export function branchOf(db: Database, epicId: string | undefined): EpicBranch {
	const row = db.get<EpicBranch>('SELECT name, line, base FROM epic_branches WHERE epic_id = ?', epicId ?? null);
	return row ?? { name: null, line: null, base: null };
}

export function writeBranch(db: Database, epicId: string, fields: Partial<EpicBranch>): void {
	db.change(() => {
		const { name, line, base } = { ...branchOf(db, epicId), ...fields };
		db.run('INSERT OR REPLACE INTO epic_branches VALUES (?, ?, ?, ?)', epicId, name, line, base);
	});
}

/** A task keeps only its latest commit, and a self-guided or reopened one has several. */
export function addLandedCommit(db: Database, taskId: string, commit: string): void {
	db.run('INSERT OR IGNORE INTO landed_commits VALUES (?, ?, ?)', taskId, commit, new Date().toISOString());
}

/** Those of a task, or of every task of an epic, oldest first. One that `fuel done` was given may be any text. */
export function landedCommits(db: Database, id: string): { task_id: string; commit: string }[] {
	return db.all(
		`SELECT task_id, hash AS "commit", min(at) FROM (
			SELECT task_id, commit_hash AS hash, landed_at AS at FROM landed_commits
			UNION ALL SELECT id, commit_hash, updated_at FROM tasks WHERE commit_hash IS NOT NULL
		) WHERE task_id IN (SELECT id FROM tasks WHERE id = @id OR epic_id = @id) GROUP BY hash ORDER BY min(at)`,
		{ id },
	);
}
