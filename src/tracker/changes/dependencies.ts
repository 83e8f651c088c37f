import { describeCycle, findCycle } from '../../plan/graph.ts';
import { FuelError } from '../../system/errors.ts';
import { findTask } from '../work/ids.ts';
import { blockerIds, deleteDependency, insertDependency, writeFields } from '../work/task-rows.ts';
import { getTask, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** Makes a task wait for others. One that would close a cycle is refused with its path. */
export function addBlockers(db: Database, reference: string, blockers: readonly string[]): Task {
	return changeBlockers(db, reference, blockers, (id, blocker) => {
		insertDependency(db, id, blocker);
		const cycle = findCycle([id], (node) => blockerIds(db, node));
		if (!cycle) return;
		throw new FuelError('cycle', `That would create a dependency cycle: ${describeCycle(cycle)}.`, {
			hint:
				id === blocker
					? 'A task cannot wait for itself.'
					: 'Each task waits for the next. Remove one dependency first with `fuel dep:remove`.',
		});
	});
}

export function removeBlockers(db: Database, reference: string, blockers: readonly string[]): Task {
	return changeBlockers(db, reference, blockers, (id, blocker) => {
		if (deleteDependency(db, id, blocker)) return;
		const isReversed = blockerIds(db, blocker).includes(id);
		throw new FuelError('not_found', `${id} does not wait for ${blocker}.`, {
			hint: isReversed ? `Did you mean \`fuel dep:remove ${blocker} ${id}\`?` : `See \`fuel show ${id}\`.`,
		});
	});
}

function changeBlockers(
	db: Database,
	reference: string,
	blockers: readonly string[],
	change: (id: string, blocker: string) => void,
): Task {
	return db.change(() => {
		const { id } = findTask(db, reference);
		for (const blocker of new Set(blockers.map((typed) => findTask(db, typed).id))) change(id, blocker);
		writeFields(db, id, {});
		return getTask(db, id);
	});
}
