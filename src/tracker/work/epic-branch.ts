// Where an epic lands, and the commits that it has landed.
import type { Database } from '../db/database.ts';

export interface EpicBranch {
	name: string | null;
	/** The plan's `Branch:` line as it was last previewed and accepted. */
	line: string | null;
	/** The branch that it was started from: empty if there was none, and null until it is started. */
	base: string | null;
	/** Its commit before it had any work. */
	start: string | null;
	/** The last commit of the branch that it was stacked on, once that is merged. */
	fork: string | null;
	/** Its last commit when it was seen to be merged. */
	merged: string | null;
	/** The pushed commit that `fuel sync --rebase` has replaced, and that the next push may overwrite. */
	replaces: string | null;
	/** Set once the branch is the plan's home: the committed text that the checkout has, or empty. */
	old_copy: string | null;
}

const none: EpicBranch = {
	name: null,
	line: null,
	base: null,
	start: null,
	fork: null,
	merged: null,
	replaces: null,
	old_copy: null,
};
const columns = Object.keys(none);

export function branchOf(db: Database, epicId: string | undefined): EpicBranch {
	return (
		db.get<EpicBranch>(`SELECT ${columns.join(', ')} FROM epic_branches WHERE epic_id = ?`, epicId ?? null) ?? none
	);
}

/** What was known of a branch does not hold for one of another name. */
export function writeBranch(db: Database, epicId: string, fields: Partial<EpicBranch>): void {
	const rowFor = (old: EpicBranch): EpicBranch => {
		const isOther = fields.name !== undefined && fields.name !== old.name;
		return { ...old, ...(isOther && { start: null, merged: null, replaces: null }), ...fields };
	};
	const stored = branchOf(db, epicId);
	if (JSON.stringify(rowFor(stored)) === JSON.stringify(stored)) return;
	db.change(() => {
		const values = columns.map((name) => `:${name}`).join(', ');
		const row = { ...rowFor(branchOf(db, epicId)), epicId };
		db.run(`INSERT OR REPLACE INTO epic_branches (epic_id, ${columns.join(', ')}) VALUES (:epicId, ${values})`, row);
	});
}

export function epicsWhere(db: Database, column: 'name' | 'base', branch: string): string[] {
	return db.column(`SELECT epic_id FROM epic_branches WHERE ${column} = ? AND base IS NOT NULL`, branch);
}

/** The other epics that this one's tasks wait for. */
export function epicsBelow(db: Database, epicId: string): string[] {
	return db.column(
		`SELECT DISTINCT b.epic_id FROM tasks t JOIN dependencies d ON d.task_id = t.id JOIN tasks b ON b.id = d.blocker_id
		WHERE t.epic_id = @epicId AND b.epic_id <> @epicId ORDER BY b.seq DESC`,
		{ epicId },
	);
}

/** Fuel's commits that are no task's: the plan's, and those of `fuel sync` and `fuel undo`. */
export function upkeepCommits(db: Database, epicId: string): string[] {
	return db.column('SELECT commit_hash FROM upkeep_commits WHERE epic_id = ? ORDER BY rowid', epicId);
}

export function addUpkeepCommit(db: Database, epicId: string, commit: string): void {
	db.change(() => db.run('INSERT INTO upkeep_commits SELECT id, ? FROM epics WHERE id = ?', commit, epicId));
}

/** Those with a landing or a stop since their plan was last committed. */
export function epicsWithNews(db: Database): { id: string; news: number }[] {
	return db.all('SELECT id, news FROM epics WHERE news > 0 ORDER BY seq');
}

/** Unless there is more by now. */
export function clearNews(db: Database, seen: { id: string; news: number }): void {
	db.change(() => db.run('UPDATE epics SET news = 0 WHERE id = :id AND news = :news', seen));
}

/** After a rebase. Call inside a transaction. */
export function replaceCommit(db: Database, old: string, commit: string): void {
	for (const table of ['tasks', 'landed_commits', 'upkeep_commits'])
		db.run(`UPDATE OR REPLACE ${table} SET commit_hash = ? WHERE commit_hash = ?`, commit, old);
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
