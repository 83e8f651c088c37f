import { FuelError } from '../../system/errors.ts';
import { requireReady } from '../work/readiness.ts';
import { closeTasks } from './close.ts';
import { getEpic } from '../work/epics.ts';
import { listRuns } from '../runs/runs.ts';
import { needsHuman } from '../work/statuses.ts';
import type { StatusFacts } from '../work/task-rows.ts';
import { getTask, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** An outside agent may close, as unverified, only what it has claimed or could claim. */
export function finishForAgent(db: Database, id: string, facts: Pick<StatusFacts, 'reason' | 'commit'>): Task {
	return db.change(() => {
		const task = getTask(db, id);
		if (task.status === 'done') return task;
		if (task.status !== 'in_progress') requireReady(db, task, { forAgent: true });
		const refusal = whyHeld(db, task);
		if (refusal) throw refusal;
		closeTasks(db, [id], facts);
		return getTask(db, id);
	});
}

function whyHeld(db: Database, { id, epic_id, labels }: Task): FuelError | undefined {
	const because = (cause: string): FuelError => new FuelError('not_ready', `${id} ${cause}.`);
	if (labels.includes(needsHuman)) return because(`is labelled ${needsHuman}`);
	if (epic_id !== null && getEpic(db, epic_id).paused) return because(`belongs to the paused epic ${epic_id}`);
	const [run] = listRuns(db, { taskId: id, limit: 1 });
	return run?.status === 'running' ? because(`is being done by the run ${run.id}`) : undefined;
}
