import { FuelError } from '../../system/errors.ts';
import { changeEach, findEach, idOf, type Result } from './by-ids.ts';
import { setEpicPaused } from '../work/epics.ts';
import { isFinished } from '../work/statuses.ts';
import { writeStatus } from '../work/task-rows.ts';
import type { Database } from '../db/database.ts';

/** A run notices that its task was paused, and stops. */
export function pauseWork(db: Database, references: readonly string[]): Result[] {
	return changeEach(db, references, (work) => {
		if (work.kind === 'epic') return work.epic.paused !== setEpicPaused(db, work.epic.id, true).paused;
		const { id, status, paused_by } = work.task;
		if (isFinished(status)) {
			throw new FuelError('wrong_status', `${id} is ${status}, so there is nothing to pause.`, {
				hint: `Reopen it first with \`fuel reopen ${id}\`.`,
			});
		}
		if (status === 'review') {
			throw new FuelError('wrong_status', `${id} is waiting for your review, so it is not running.`, {
				hint: `Finish it with \`fuel land ${id}\`, or cancel it with \`fuel cancel ${id}\`.`,
			});
		}
		if (paused_by !== 'task') writeStatus(db, id, 'paused');
		return paused_by !== 'task';
	});
}

export function unpauseWork(db: Database, references: readonly string[]): Result[] {
	return changeEach(db, references, (work) => {
		if (work.kind === 'epic') return work.epic.paused !== setEpicPaused(db, work.epic.id, false).paused;
		const { id, epic_id, paused_by } = work.task;
		if (paused_by === 'epic' && !findEach(db, references).some((other) => idOf(other) === epic_id)) {
			throw new FuelError('wrong_status', `${id} is paused because its epic ${epic_id} is.`, {
				hint: `Release the epic with \`fuel unpause ${epic_id}\`.`,
			});
		}
		if (paused_by === 'task') writeStatus(db, id, 'open');
		return paused_by !== null;
	});
}
