import { usageError } from '../../system/errors.ts';
import { findEpic, findTask } from '../work/ids.ts';
import { insertDependency, insertTask, type TaskFields } from '../work/task-rows.ts';
import { getTask, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** Tasks and epics are named as a user types them. */
export interface TaskRequest extends Partial<TaskFields> {
	title: string;
	epic?: string;
	blockedBy?: readonly string[];
	paused?: boolean;
}

export function addTask(db: Database, { epic, blockedBy = [], paused, ...fields }: TaskRequest): Task {
	return db.change(() => {
		const blockers = blockedBy.map((reference) => findTask(db, reference));
		const id = insertTask(db, {
			...fields,
			...tidyLists(fields),
			title: requireTitle(fields.title),
			epicId: epic === undefined ? undefined : findEpic(db, epic).id,
			status: paused ? 'paused' : 'open',
		});
		for (const blocker of blockers) insertDependency(db, id, blocker.id);
		return getTask(db, id);
	});
}

export function requireTitle(title: string): string {
	if (/^[\s\p{Cc}]*$/u.test(title)) throw usageError('The title is empty.', 'Say in a few words what is to be done.');
	return title.trim();
}

/** Without blanks and repeats: a blank verify command would pass any work. */
export function tidyLists({ labels, verify }: Partial<TaskFields>): Partial<TaskFields> {
	const tidy = (values?: string[]): string[] | undefined =>
		values && [...new Set(values.map((value) => value.trim()).filter(Boolean))];
	return { labels: tidy(labels), verify: tidy(verify) };
}
