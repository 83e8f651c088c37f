import { dim, red } from '../terminal/style.ts';
import { cleanLine } from '../terminal/text.ts';
import { heading } from '../terminal/work.ts';
import { type BlockedTask, blockedTasks } from '../tracker/views/blocked.ts';
import type { blocked } from './catalog/see-work.ts';
import type { Invocation } from './support/spec.ts';
import { printList, readFilter } from './support/lists.ts';
import { withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof blocked>): Promise<void> {
	const found = withWork(invocation.project, (tracker) =>
		blockedTasks(tracker, readFilter(tracker, invocation.options)),
	);
	return printList('blocked', found, (all) => all.flatMap(reasonLines), invocation);
}

function reasonLines(task: BlockedTask): string[] {
	const { waiting_for, stuck_behind, stop_reason } = task;
	const isFarBack = stuck_behind !== null && !waiting_for.some(({ id }) => id === stuck_behind);
	return [
		heading(task),
		...waiting_for.map(
			({ id, title, status }) =>
				`  waits for ${id} ${cleanLine(title)} ${(status === 'failed' ? red : dim)(`(${status})`)}`,
		),
		...(isFarBack ? [red(`  stuck behind ${stuck_behind}, which failed`)] : []),
		...(stop_reason ? [red(`  stopped by a run: ${cleanLine(stop_reason)}`)] : []),
	];
}
