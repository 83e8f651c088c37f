// What the tracker's commands share.
import type { Project } from '../../project/project.ts';
import { listSome } from '../../system/words.ts';
import { print, printJson } from '../../terminal/output.ts';
import { heading } from '../../terminal/work.ts';
import type { Work } from '../../tracker/work/ids.ts';
import { readTracker, withTracker } from '../../tracker/db/open.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { Tracker } from '../../tracker/db/database.ts';

/** Creates no database. That suits a change to existing work too: with no database, no id is found. */
export function withWork<T>(project: Project, work: (tracker: Tracker) => T): T {
	return withTracker(readTracker(project), work);
}

/** The values of an option that may be repeated, or joined by commas. */
export function splitList(values: readonly string[] | undefined): string[] | undefined {
	return values
		?.flatMap((value) => value.split(','))
		.map((value) => value.trim())
		.filter(Boolean);
}

export function printTask(task: Task, verb: string, json: boolean): void {
	if (json) printJson(task);
	else print(`${verb} ${heading(task)}`);
}

interface Wording {
	verb: string;
	/** For one that needed no change. */
	already?: string;
}

/** As JSON, one id gives an object and several give an array. */
export function printResults(
	results: readonly (Work & { changed?: boolean })[],
	{ verb, already }: Wording,
	{ args, json }: { args: { ids: string[] }; json: boolean },
): void {
	const rows = results.map((result) => ({ ...result, item: result.kind === 'task' ? result.task : result.epic }));
	if (json) printJson(args.ids.length === 1 ? rows[0]?.item : rows.map(({ item }) => item));
	else print(rows.map(({ item, changed }) => `${changed === false ? already : verb} ${heading(item)}`));
}

export function printBlockers(task: Task, json: boolean): void {
	if (json) printJson(task);
	else print(`${heading(task)} now comes after ${listSome(task.blocked_by) || 'no other task'}`);
}
