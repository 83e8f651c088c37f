// Which task runs next.
import { FuelError } from '../system/errors.ts';
import { hintToRestore } from '../tracker/plans/drift.ts';
import { runsWithStatus } from '../tracker/runs/rows.ts';
import { isFinished } from '../tracker/work/statuses.ts';
import { listTasks, readyTasks, type Task } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';

export function requireTasks(db: Database): void {
	if (listTasks(db, { limit: 1 }).length > 0) return;
	throw new FuelError('no_tasks', 'No tasks loaded. Use /accept-plan to load a plan first.', {
		hint: hintToRestore(db),
	});
}

/** The ready tasks that an agent may take: interrupted ones first, then by priority and age. */
export function candidates(db: Database, epicId: string | undefined): Task[] {
	const idsOf = (status: 'running' | 'interrupted'): Set<string> =>
		new Set(runsWithStatus(db, status).map(({ task_id }) => task_id));
	const [running, interrupted] = [idsOf('running'), idsOf('interrupted')];
	return readyTasks(db, { epicId, forAgent: true })
		.filter(({ id }) => !running.has(id))
		.sort((left, right) => Number(interrupted.has(right.id)) - Number(interrupted.has(left.id)));
}

/** The tasks that `consume` would take if each one landed. Those of one wave wait only for earlier waves. */
export function forecast(db: Database, epicId: string | undefined): Task[][] {
	const all = listTasks(db);
	const finished = new Set(all.filter(({ status }) => isFinished(status)).map(({ id }) => id));
	let waiting = listTasks(db, { epicId, forAgent: true, statuses: ['open'] }).sort(
		(left, right) => left.priority - right.priority,
	);
	const waves: Task[][] = [];
	for (let wave = candidates(db, epicId); wave.length > 0; ) {
		waves.push(wave);
		for (const { id } of wave) finished.add(id);
		waiting = waiting.filter(({ id }) => !finished.has(id));
		wave = waiting.filter(({ blocked_by }) => blocked_by.every((id) => finished.has(id)));
	}
	return waves;
}
