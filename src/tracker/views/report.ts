// What happened while the user was away, and what waits for them.
import { pidOf } from '../../system/liveness.ts';
import type { Database } from '../db/database.ts';
import { isAtWork, listBatches } from '../runs/batches.ts';
import { costSince } from '../runs/costs.ts';
import { type ActiveStep, activeSteps, type Cost, listRuns } from '../runs/runs.ts';
import type { Epic } from '../work/epics.ts';
import { adviceFor } from '../work/readiness.ts';
import { isUndone, needsHuman } from '../work/statuses.ts';
import { getTask, readyTasks, type Task } from '../work/tasks.ts';

/** A task or an epic that the user has to act on. */
export interface Item {
	id: string;
	title: string;
	reason: string;
	/** Names the command. */
	hint: string;
}

/** As `fuel status --json` prints it. */
export interface Report {
	/** What `landed`, `undone` and `cost` count from. */
	since: string;
	/** The commands that are running tasks. */
	processes: { pid: number; started_at: string }[];
	running: (ActiveStep & { title: string })[];
	/** Why the last command that ran tasks ended before its work did. */
	problems: { started_at: string; message: string }[];
	landed: Task[];
	undone: Task[];
	stopped: Item[];
	/** Questions are listed apart. */
	waiting: Item[];
	cost: Cost;
}

const dayMs = 86_400_000;

/** Without `from`, it covers the last day, and all of the last command that ran tasks. */
export function readReport(db: Database, epics: readonly Epic[], from?: string): Report {
	const batches = listBatches(db);
	const dayAgo = new Date(Date.now() - dayMs).toISOString();
	const since = from ?? batches.find(({ started_at }) => started_at < dayAgo)?.started_at ?? dayAgo;
	const landed = db
		.column<string>('SELECT task_id FROM landed_commits WHERE landed_at >= ? GROUP BY 1 ORDER BY max(landed_at)', since)
		.map((id) => getTask(db, id))
		.filter(({ status }) => status !== 'cancelled');
	return {
		since,
		processes: batches.filter(isAtWork).map(({ owner, started_at }) => ({ pid: pidOf(owner), started_at })),
		running: activeSteps(db).map((step) => ({ ...step, title: getTask(db, step.task_id).title })),
		problems: batches.flatMap((batch) => {
			const wasKilled = batch.ended_at === null && !isAtWork(batch);
			const message = wasKilled
				? 'It was killed, or the machine went down.\nRun `fuel consume` to go on.'
				: batch.problem;
			return message === null ? [] : { started_at: batch.started_at, message };
		}),
		landed,
		undone: db
			.column<string>(
				"SELECT id FROM tasks WHERE status = 'cancelled' AND updated_at >= ? AND close_reason LIKE 'undone%' ORDER BY seq",
				since,
			)
			.map((id) => getTask(db, id))
			.filter(isUndone),
		stopped: [...failedTasks(db), ...interruptedTasks(db)],
		waiting: waitingWork(db, epics, landed),
		cost: costSince(db, since),
	};
}

function failedTasks(db: Database): Item[] {
	return tasksThatAre(db, 'failed')
		.filter(({ question }) => question === null)
		.map((task) => itemOf(task, task.close_reason ?? 'It was marked as failed.', adviceFor(task)));
}

function interruptedTasks(db: Database): Item[] {
	const ids = db.column<string>(
		`SELECT DISTINCT task_id FROM runs r JOIN tasks t ON t.id = task_id
		WHERE r.status IN ('running', 'interrupted') AND t.status IN ('open', 'in_progress') ORDER BY r.seq`,
	);
	return ids.flatMap((taskId) => {
		const [run] = listRuns(db, { taskId, limit: 1 });
		if (run?.status !== 'interrupted') return [];
		const reason = run.message ?? 'Fuel was killed during its run.';
		return itemOf(getTask(db, taskId), reason, '`fuel consume` goes on from its last finished step.');
	});
}

function waitingWork(db: Database, epics: readonly Epic[], landed: readonly Task[]): Item[] {
	const inReview = tasksThatAre(db, 'review').map((task) => {
		const { id } = task;
		const reason = listRuns(db, { taskId: id, limit: 1 })[0]?.message ?? 'It is in review.';
		return itemOf(task, reason, `See \`fuel diff ${id}\` or \`fuel open ${id}\`, then run \`fuel land ${id}\`.`);
	});
	const byHand = readyTasks(db, { labels: [needsHuman] }).map((task) =>
		itemOf(task, 'It needs a person.', `Do it, then run \`fuel done ${task.id}\`.`),
	);
	const recent = new Set(landed.map(({ epic_id }) => epic_id));
	const unmerged = new Set(db.column<string>('SELECT epic_id FROM epic_branches WHERE merged IS NULL'));
	const ofEpics = epics.flatMap((epic) => {
		const { id, status, branch } = epic;
		if (status === 'paused') return itemOf(epic, 'It is paused.', `Release it with \`fuel unpause ${id}\`.`);
		if (status !== 'done' || branch === null || !recent.has(id) || !unmerged.has(id)) return [];
		return itemOf(
			epic,
			`It is done, on ${branch}.`,
			`See \`fuel diff ${id}\` or \`fuel open ${id}\`, then run \`fuel pr ${id}\`.`,
		);
	});
	return [...inReview, ...byHand, ...ofEpics];
}

// By the index: `listTasks` looks at every task, as a paused epic changes how an open one shows.
function tasksThatAre(db: Database, status: 'failed' | 'review'): Task[] {
	return db.column<string>('SELECT id FROM tasks WHERE status = ? ORDER BY seq', status).map((id) => getTask(db, id));
}

function itemOf({ id, title }: Task | Epic, reason: string, hint: string): Item {
	return { id, title, reason, hint };
}
