import { epicLines } from '../terminal/work.ts';
import { listEpics } from '../tracker/work/epics.ts';
import type { epics } from './catalog/see-work.ts';
import type { Invocation } from './support/spec.ts';
import { printList } from './support/lists.ts';
import { withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof epics>): Promise<void> {
	const { status, limit } = invocation.options;
	const found = withWork(invocation.project, listEpics).filter((epic) => status?.includes(epic.status) ?? true);
	return printList('epics', found.slice(0, limit), epicLines, invocation);
}
