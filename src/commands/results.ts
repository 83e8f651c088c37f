// What a command prints of the tasks and epics that it changed.
import { print, printJson } from '../terminal/output.ts';
import { heading } from '../terminal/work.ts';
import type { Work } from '../tracker/work/ids.ts';
import type { Task } from '../tracker/work/tasks.ts';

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
