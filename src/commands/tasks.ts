import { escapeJson, print } from '../terminal/output.ts';
import { taskLines } from '../terminal/work.ts';
import { unfinishedStatuses } from '../tracker/work/statuses.ts';
import { listTasks, listTasksAsJson, type TaskFilter } from '../tracker/work/tasks.ts';
import type { Tracker } from '../tracker/db/database.ts';
import type { tasks } from './catalog/see-work.ts';
import type { Invocation } from './support/spec.ts';
import { printList, readFilter } from './support/lists.ts';
import { withWork } from './support/work.ts';

export async function run(invocation: Invocation<typeof tasks>): Promise<void> {
	const { options, project, json } = invocation;
	const statuses = options.status ?? (options.all ? undefined : unfinishedStatuses);
	const read = <Row>(list: (tracker: Tracker, filter: TaskFilter) => Row[]): Row[] =>
		withWork(project, (tracker) => list(tracker, { ...readFilter(tracker, options), statuses }));
	if (json) print(escapeJson(`[${read(listTasksAsJson).join(',')}]`));
	else await printList('tasks', read(listTasks), taskLines, invocation);
}
