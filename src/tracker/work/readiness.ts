// Taking a task that is ready, and saying why one, or every one, is not.
import { FuelError } from '../../system/errors.ts';
import { count, listSome } from '../../system/words.ts';
import { hasLanded } from './found.ts';
import { isFinished, needsHuman, unfinishedStatuses } from './statuses.ts';
import { writeStatus } from './task-rows.ts';
import { blockersOf, getTask, listTasks, type Task } from './tasks.ts';
import type { Database } from '../db/database.ts';

interface Hindrance {
	/** Follows "is". */
	state: string;
	holds: (task: Task, db: Database) => boolean;
	nextStep: (task: Task) => string;
}

// What the user can best act on comes first.
const hindrances: Hindrance[] = [
	{
		state: 'in the history already',
		holds: ({ id, status }, db) => status === 'open' && hasLanded(db, id),
		nextStep: ({ epic_id }) => `Close it with \`fuel accept-plan ${epic_id}\`.`,
	},
	{
		state: 'in review',
		holds: ({ status }) => status === 'review',
		nextStep: ({ id }) => `Land it with \`fuel land ${id}\`.`,
	},
	{
		state: 'failed',
		holds: ({ status }) => status === 'failed',
		nextStep: ({ id }) => `See \`fuel runs ${id}\`, then \`fuel retry ${id}\`.`,
	},
	{
		state: 'paused',
		holds: ({ status }) => status === 'paused',
		nextStep: ({ id, epic_id, paused_by }) =>
			`Release it with \`fuel unpause ${paused_by === 'epic' ? epic_id : id}\`.`,
	},
	{
		state: `labelled ${needsHuman}`,
		holds: ({ ready, labels }) => ready && labels.includes(needsHuman),
		nextStep: ({ id }) => `Do it yourself, then run \`fuel done ${id}\`.`,
	},
	{ state: 'in progress', holds: ({ status }) => status === 'in_progress', nextStep: () => 'See `fuel board`.' },
	{
		state: 'blocked',
		holds: ({ status, ready }) => status === 'open' && !ready,
		nextStep: () => 'See `fuel blocked`.',
	},
];

/** Moves a ready task to in_progress. Of several processes that try at once, one succeeds. */
export function claimTask(db: Database, id: string, { forAgent = false } = {}): Task {
	return db.change(() => {
		requireReady(db, getTask(db, id), { forAgent });
		writeStatus(db, id, 'in_progress');
		return getTask(db, id);
	});
}

export function requireReady(db: Database, task: Task, { forAgent = false } = {}): void {
	if (task.ready && !(forAgent && (task.labels.includes(needsHuman) || hasLanded(db, task.id)))) return;
	const hint =
		hindrances.find(({ holds }) => holds(task, db))?.nextStep(task) ?? `Reopen it with \`fuel reopen ${task.id}\`.`;
	throw new FuelError('not_ready', `${task.id} ${causeOf(db, task)}.`, { hint });
}

function causeOf(db: Database, { id, status, ready, epic_id, paused_by }: Task): string {
	if (paused_by === 'epic') return `belongs to the paused epic ${epic_id}`;
	if (status === 'in_progress') return 'is already in progress';
	if (status === 'review') return 'is waiting for review';
	if (status === 'failed') return 'has failed';
	if (status !== 'open') return `is ${status}`;
	if (hasLanded(db, id)) return 'has landed already';
	if (ready) return `is labelled ${needsHuman}`;
	const waitingFor = blockersOf(db, id).filter((blocker) => !isFinished(blocker.status));
	return `is blocked by ${listSome(waitingFor.map((blocker) => blocker.id))}`;
}

export function whyIdle(db: Database, epicId?: string): { message: string; hint: string | null; isAllDone: boolean } {
	const left = listTasks(db, { epicId, statuses: unfinishedStatuses });
	if (left.length === 0) {
		const has = (status: Task['status']): boolean => listTasks(db, { epicId, statuses: [status], limit: 1 }).length > 0;
		const end = has('cancelled') ? 'done or cancelled' : has('done') && 'done';
		return { message: end ? `All tasks are ${end}.` : 'There are no tasks.', hint: null, isAllDone: true };
	}
	const groups = hindrances.flatMap(({ state, holds, nextStep }) => {
		const tasks = left.filter((task) => holds(task, db));
		const ids = tasks.map(({ id }) => id);
		const text = `${count(ids.length, 'task is', 'tasks are')} ${state} (${listSome(ids, 3)})`;
		return tasks[0] ? { text, hint: nextStep(tasks[0]) } : [];
	});
	const causes = groups.length > 0 ? `: ${groups.map(({ text }) => text).join(', ')}` : '';
	return { message: `No task is ready${causes}.`, hint: groups[0]?.hint ?? null, isAllDone: false };
}
