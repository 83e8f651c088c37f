// Which task runs next, and why none does.
import { FuelError } from '../system/errors.ts';
import { count, listSome } from '../system/words.ts';
import { runsWithStatus } from '../tracker/runs/rows.ts';
import { isFinished, needsHuman } from '../tracker/work/statuses.ts';
import { listTasks, readyTasks, type Task } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';

export function requireTasks(db: Database): void {
	if (listTasks(db, { limit: 1 }).length > 0) return;
	throw new FuelError('no_tasks', 'No tasks loaded. Use /accept-plan to load a plan first.');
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

export interface Idleness {
	message: string;
	hint: string | null;
	isAllDone: boolean;
}

export function whyIdle(db: Database, epicId: string | undefined): Idleness {
	const tasks = listTasks(db, { epicId });
	const left = tasks.filter(({ status }) => !isFinished(status));
	if (left.length === 0) {
		const end = tasks.some(({ status }) => status === 'cancelled') ? 'done or cancelled' : 'done';
		return {
			message: tasks.length === 0 ? 'There are no tasks.' : `All tasks are ${end}.`,
			hint: null,
			isAllDone: true,
		};
	}
	const having = (status: Task['status']): Task[] => left.filter((task) => task.status === status);
	const groups: [label: string, tasks: Task[], hint: (task: Task) => string][] = [
		['in review', having('review'), ({ id }) => `Land it with \`fuel land ${id}\`.`],
		['failed', having('failed'), ({ id }) => `See \`fuel runs ${id}\`, then \`fuel retry ${id}\`.`],
		[
			'paused',
			having('paused'),
			(task) => `Release it with \`fuel unpause ${task.paused_by === 'epic' ? task.epic_id : task.id}\`.`,
		],
		[
			`labelled ${needsHuman}`,
			left.filter(({ ready, labels }) => ready && labels.includes(needsHuman)),
			({ id }) => `Do it yourself, then run \`fuel done ${id}\`.`,
		],
		['in progress', having('in_progress'), () => 'See `fuel board`.'],
		['blocked', having('open').filter(({ ready }) => !ready), () => 'See `fuel blocked`.'],
	];
	const present = groups.filter(([, group]) => group.length > 0);
	const parts = present.map(
		([label, group]) =>
			`${count(group.length, 'task is', 'tasks are')} ${label} (${listSome(
				group.map(({ id }) => id),
				3,
			)})`,
	);
	const [, [first] = [], hintFor] = present[0] ?? [];
	return {
		message: `No task is ready${parts.length > 0 ? `: ${parts.join(', ')}` : ''}.`,
		hint: first && hintFor ? hintFor(first) : null,
		isAllDone: false,
	};
}
