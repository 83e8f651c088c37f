// The ids that start with what has been typed, for a shell to offer.
import type { Database } from '../db/database.ts';

interface Suggestion {
	id: string;
	title: string;
}

const limit = 200;
const startsWith = "id >= @typed AND id < @typed || 'z'";

/** Until a digit is typed, only the unfinished ones, or only those that can be reopened. */
export function suggestTasks(db: Database, typed: string, wantsFinished: boolean): Suggestion[] {
	const statuses = wantsFinished ? "NOT IN ('open', 'paused')" : "NOT IN ('done', 'cancelled')";
	const select = (condition: string): Suggestion[] =>
		db.all(`SELECT id, title FROM tasks WHERE ${startsWith} AND ${condition} ORDER BY seq LIMIT ${limit}`, {
			typed,
		});
	const likely = typed.length > 2 ? [] : select(`status ${statuses}`);
	return likely.length > 0 ? likely : select('true');
}

export function suggestEpics(db: Database, typed: string): Suggestion[] {
	return db.all(`SELECT id, title FROM epics WHERE ${startsWith} ORDER BY seq DESC LIMIT ${limit}`, { typed });
}

export function suggestRuns(db: Database, typed: string): Suggestion[] {
	return db.all(
		`SELECT id, (SELECT title FROM tasks WHERE tasks.id = task_id) AS title FROM runs
		WHERE ${startsWith} ORDER BY seq DESC LIMIT ${limit}`,
		{ typed },
	);
}
