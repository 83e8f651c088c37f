// The ids that start with what has been typed, for a shell to offer.
import type { Tracker } from '../db/database.ts';

interface Suggestion {
	id: string;
	title: string;
}

const limit = 200;
const startsWith = "id >= @typed AND id < @typed || 'z'";

/** Until a digit is typed, only the unfinished ones, or only those that can be reopened. */
export function suggestTasks(tracker: Tracker, typed: string, wantsFinished: boolean): Suggestion[] {
	const statuses = wantsFinished ? "NOT IN ('open', 'paused')" : "NOT IN ('done', 'cancelled')";
	const select = (condition: string): Suggestion[] =>
		tracker.all(`SELECT id, title FROM tasks WHERE ${startsWith} AND ${condition} ORDER BY seq LIMIT ${limit}`, {
			typed,
		});
	const likely = typed.length > 2 ? [] : select(`status ${statuses}`);
	return likely.length > 0 ? likely : select('true');
}

export function suggestEpics(tracker: Tracker, typed: string): Suggestion[] {
	return tracker.all(`SELECT id, title FROM epics WHERE ${startsWith} ORDER BY seq DESC LIMIT ${limit}`, { typed });
}

export function suggestRuns(tracker: Tracker, typed: string): Suggestion[] {
	return tracker.all(
		`SELECT id, (SELECT title FROM tasks WHERE tasks.id = task_id) AS title FROM runs
		WHERE ${startsWith} ORDER BY seq DESC LIMIT ${limit}`,
		{ typed },
	);
}
