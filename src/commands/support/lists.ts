import type { Project } from '../../project/project.ts';
import { note, print, printJson } from '../../terminal/output.ts';
import { findEpic } from '../../tracker/work/ids.ts';
import type { TaskFilter } from '../../tracker/work/tasks.ts';
import type { Tracker } from '../../tracker/db/database.ts';
import type { ready } from '../catalog/see-work.ts';
import type { ListName } from './empty.ts';
import type { Invocation } from './spec.ts';
import { splitList } from './work.ts';

export function readFilter(tracker: Tracker, options: Invocation<typeof ready>['options']): TaskFilter {
	const { epic, lane, type, priority, labels, limit } = options;
	const epicId = epic === undefined ? undefined : findEpic(tracker, epic).id;
	return { epicId, lane, type, priority, limit, labels: splitList(labels) };
}

/** An empty list says why, and what to do next. */
export async function printList<Item>(
	name: ListName,
	items: Item[],
	toLines: (items: Item[]) => string[],
	{ project, json }: { project: Project; json: boolean },
): Promise<void> {
	if (json) printJson(items);
	else if (items.length > 0) print(toLines(items));
	// Loaded only now, as it reads the plan files.
	else note((await import('./empty.ts')).explainEmpty(project, name));
}
