import { isFinished, type TaskStatus } from '../work/statuses.ts';
import { blockersOf, type Task, type TaskFilter, waitingTasks } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** As `fuel blocked --json` prints it. */
export interface BlockedTask extends Task {
	waiting_for: { id: string; title: string; status: TaskStatus }[];
	/** The failed task that it is stuck behind, however far back. */
	stuck_behind: string | null;
}

export function blockedTasks(db: Database, filter: TaskFilter = {}): BlockedTask[] {
	return db.snapshot(() => {
		const stuck = stuckTasks(db);
		return waitingTasks(db, filter).map((task) => ({
			...task,
			waiting_for: blockersOf(db, task.id)
				.filter(({ status }) => !isFinished(status))
				.map(({ id, title, status }) => ({ id, title, status })),
			stuck_behind: stuck.get(task.id) ?? null,
		}));
	});
}

/** The unfinished tasks that wait, directly or not, for one that failed, each with that one's id. */
export function stuckTasks(db: Database): Map<string, string> {
	const failed = db.column<string>("SELECT id FROM tasks WHERE status = 'failed' ORDER BY seq");
	const stuck = new Map<string, string>();
	const queue = failed.map((id) => ({ id, cause: id }));
	for (const { id, cause } of queue) {
		const dependents = db.column<string>(
			`SELECT t.id FROM dependencies d JOIN tasks t ON t.id = d.task_id
			WHERE d.blocker_id = ? AND t.status NOT IN ('done', 'cancelled')`,
			id,
		);
		for (const dependent of dependents.filter((candidate) => !stuck.has(candidate))) {
			stuck.set(dependent, cause);
			queue.push({ id: dependent, cause });
		}
	}
	return stuck;
}
