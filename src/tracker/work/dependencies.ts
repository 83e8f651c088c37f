import { describeCycle, findCycle } from '../../plan/graph.ts';
import { FuelError } from '../../system/errors.ts';
import { findTask } from './ids.ts';
import { blockerIds, deleteDependency, insertDependency, writeFields } from './task-rows.ts';
import { getTask, type Task } from './tasks.ts';
import type { Tracker } from '../db/database.ts';

/** Makes a task wait for others. One that would close a cycle is refused with its path. */
export function addBlockers(tracker: Tracker, reference: string, blockers: readonly string[]): Task {
	return changeBlockers(tracker, reference, blockers, (id, blocker) => {
		insertDependency(tracker, id, blocker);
		const cycle = findCycle([id], (node) => blockerIds(tracker, node));
		if (!cycle) return;
		throw new FuelError('cycle', `That would close a dependency cycle: ${describeCycle(cycle)}.`, {
			hint:
				id === blocker
					? 'A task cannot wait for itself.'
					: 'Each waits for the next. Take one link out first with `fuel dep:remove`.',
		});
	});
}

export function removeBlockers(tracker: Tracker, reference: string, blockers: readonly string[]): Task {
	return changeBlockers(tracker, reference, blockers, (id, blocker) => {
		if (deleteDependency(tracker, id, blocker)) return;
		const isReversed = blockerIds(tracker, blocker).includes(id);
		throw new FuelError('not_found', `${id} does not wait for ${blocker}.`, {
			hint: isReversed ? `Did you mean \`fuel dep:remove ${blocker} ${id}\`?` : `See \`fuel show ${id}\`.`,
		});
	});
}

function changeBlockers(
	tracker: Tracker,
	reference: string,
	blockers: readonly string[],
	change: (id: string, blocker: string) => void,
): Task {
	return tracker.change(() => {
		const { id } = findTask(tracker, reference);
		for (const blocker of new Set(blockers.map((typed) => findTask(tracker, typed).id))) change(id, blocker);
		writeFields(tracker, id, {});
		return getTask(tracker, id);
	});
}
