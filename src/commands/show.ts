import { print, printJson } from '../terminal/output.ts';
import { taskDetails } from '../terminal/work.ts';
import { getEpic } from '../tracker/work/epics.ts';
import { findWork } from '../tracker/work/ids.ts';
import { blockersOf, dependentsOf } from '../tracker/work/tasks.ts';
import type { show } from './catalog/see-work.ts';
import type { Invocation } from './support/spec.ts';
import { showEpic } from './support/show-epic.ts';
import { withWork } from './support/work.ts';

export function run({ args, project, json }: Invocation<typeof show>): void {
	withWork(project, (tracker) => {
		const work = findWork(tracker, args.id);
		if (work.kind === 'epic') return showEpic(tracker, work.epic, json);
		const { task } = work;
		const dependents = dependentsOf(tracker, task.id);
		if (json) return printJson({ ...task, blocks: dependents.map(({ id }) => id) });
		const epic = task.epic_id === null ? undefined : getEpic(tracker, task.epic_id);
		return print(taskDetails(task, epic, blockersOf(tracker, task.id), dependents));
	});
}
