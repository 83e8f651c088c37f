import { taskLines } from '../terminal/work.ts';
import { unfinishedStatuses } from '../tracker/statuses.ts';
import { listTasks } from '../tracker/tasks.ts';
import type { tasks } from './catalog/tracker.ts';
import type { Invocation } from './support/spec.ts';
import { printList, readFilter } from './support/lists.ts';
import { withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof tasks>): Promise<void> {
	const { options, project } = invocation;
	const statuses = options.status ?? (options.all ? undefined : unfinishedStatuses);
	const found = withWork(project, (tracker) => listTasks(tracker, { ...readFilter(tracker, options), statuses }));
	return printList('tasks', found, taskLines, invocation);
}
