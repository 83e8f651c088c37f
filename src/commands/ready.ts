import { taskLines } from '../terminal/work.ts';
import { readyTasks } from '../tracker/work/tasks.ts';
import type { ready } from './catalog/see-work.ts';
import type { Invocation } from './support/spec.ts';
import { printList, readFilter } from './support/lists.ts';
import { withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof ready>): Promise<void> {
	const found = withWork(invocation.project, (tracker) => readyTasks(tracker, readFilter(tracker, invocation.options)));
	return printList('ready', found, taskLines, invocation);
}
