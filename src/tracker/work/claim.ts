import { FuelError } from '../../system/errors.ts';
import { listSome } from '../../system/words.ts';
import { isFinished, needsHuman } from './statuses.ts';
import { writeStatus } from './task-rows.ts';
import { blockersOf, getTask, type Task } from './tasks.ts';
import type { Database } from '../db/database.ts';

/** Moves a ready task to in_progress. Of several processes that try at once, one succeeds. */
export function claimTask(db: Database, id: string, { forAgent = false } = {}): Task {
	return db.change(() => {
		const refusal = whyNotReady(db, getTask(db, id), { forAgent });
		if (refusal) throw refusal;
		writeStatus(db, id, 'in_progress');
		return getTask(db, id);
	});
}

export function whyNotReady(db: Database, task: Task, { forAgent = false } = {}): FuelError | undefined {
	const { id, status, epic_id, paused_by } = task;
	const because = (cause: string, hint: string): FuelError => new FuelError('not_ready', `${id} ${cause}.`, { hint });
	if (paused_by === 'epic')
		return because(`belongs to the paused epic ${epic_id}`, `Release it with \`fuel unpause ${epic_id}\`.`);
	if (status === 'paused') return because('is paused', `Release it with \`fuel unpause ${id}\`.`);
	if (status === 'in_progress') return because('is already in progress', 'See `fuel ready` for another task.');
	if (status === 'review') return because('is waiting for review', `Finish it with \`fuel land ${id}\`.`);
	if (status === 'failed') return because('has failed', `Reopen it with \`fuel retry ${id}\`.`);
	if (status !== 'open') return because(`is ${status}`, `Reopen it with \`fuel reopen ${id}\`.`);
	if (!task.ready) {
		const waitingFor = blockersOf(db, id).filter((blocker) => !isFinished(blocker.status));
		return because(`is blocked by ${listSome(waitingFor.map((blocker) => blocker.id))}`, 'See `fuel blocked`.');
	}
	return forAgent && task.labels.includes(needsHuman)
		? because(`is labelled ${needsHuman}`, `Do it yourself, then run \`fuel done ${id}\`.`)
		: undefined;
}
