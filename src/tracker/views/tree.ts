// Tasks in the order of their dependencies.
import { shapeOf } from '../../plan/graph.ts';
import { type Epic, listEpics } from '../work/epics.ts';
import type { Work } from '../work/ids.ts';
import { isFinished } from '../work/statuses.ts';
import { listTasks, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

export interface TreeTask extends Task {
	/** The blocker that it is drawn under: the last one in its group to be able to start. */
	parent_id: string | null;
	depth: number;
}

export interface TaskTree {
	/** Null for the tasks that are in no epic. */
	epic: Epic | null;
	/** Each directly before those drawn under it. */
	tasks: TreeTask[];
}

/** One epic, or all that comes before and after one task, or else all work that is unfinished. */
export function taskTrees(db: Database, focus: Work | undefined, { all = false } = {}): TaskTree[] {
	return db.snapshot(() => {
		if (focus?.kind === 'epic') return [{ epic: focus.epic, tasks: arrange(listTasks(db, { epicId: focus.epic.id })) }];
		const related = focus && relativesOf(db, focus.task.id);
		const byEpic = new Map<string | null, Task[]>();
		for (const task of listTasks(db)) {
			const isShown = related ? related.has(task.id) : all || task.epic_id !== null || !isFinished(task.status);
			if (isShown && !byEpic.get(task.epic_id)?.push(task)) byEpic.set(task.epic_id, [task]);
		}
		const epics = listEpics(db).filter(({ id, status }) => (related ? byEpic.has(id) : all || !isFinished(status)));
		return [...epics, ...(byEpic.has(null) ? [null] : [])].map((epic) => ({
			epic,
			tasks: arrange(byEpic.get(epic?.id ?? null) ?? []),
		}));
	});
}

function relativesOf(db: Database, id: string): Set<string> {
	return new Set(
		db.column<string>(
			`WITH RECURSIVE
			earlier (id) AS (SELECT @id UNION SELECT blocker_id FROM dependencies JOIN earlier ON task_id = id),
			later (id) AS (SELECT @id UNION SELECT task_id FROM dependencies JOIN later ON blocker_id = id)
			SELECT id FROM earlier UNION SELECT id FROM later`,
			{ id },
		),
	);
}

function arrange(tasks: readonly Task[]): TreeTask[] {
	const byId = new Map(tasks.map((task) => [task.id, task]));
	const ordered = shapeOf(tasks, ({ blocked_by }) => blocked_by.flatMap((id) => byId.get(id) ?? [])).waves.flat();
	const ranks = new Map(ordered.map(({ id }, rank) => [id, rank]));
	const children = new Map<string | null, Task[]>();
	for (const task of ordered) {
		const parent = ordered[task.blocked_by.reduce((last, id) => Math.max(last, ranks.get(id) ?? -1), -1)]?.id ?? null;
		if (!children.get(parent)?.push(task)) children.set(parent, [task]);
	}
	const below = (parent_id: string | null, depth: number): TreeTask[] =>
		(children.get(parent_id) ?? []).map((task) => ({ ...task, parent_id, depth })).reverse();
	const arranged: TreeTask[] = [];
	const pending = below(null, 0);
	for (let task = pending.pop(); task; task = pending.pop()) {
		arranged.push(task);
		for (const child of below(task.id, task.depth + 1)) pending.push(child);
	}
	return arranged;
}
