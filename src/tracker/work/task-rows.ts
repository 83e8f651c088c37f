// The writes that every change of a task goes through. They hold no rules, and expect to be inside `db.change`.
import { taskDefaults } from '../../plan/model.ts';
import { newId } from './ids.ts';
import type { TaskStatus } from './statuses.ts';
import type { Task, TaskQuestion } from './tasks.ts';
import type { Database } from '../db/database.ts';

const taskFields = [
	'title',
	'description',
	'type',
	'priority',
	'complexity',
	'lane',
	'labels',
	'verify',
	'files',
	'covers',
] as const;

export type TaskFields = Pick<Task, (typeof taskFields)[number]>;

export interface NewTask extends Partial<TaskFields> {
	title: string;
	epicId?: string;
	planKey?: string;
	status?: TaskStatus;
}

/** What is recorded with a status. Whatever is left out is cleared. */
export interface StatusFacts {
	verified?: boolean;
	reason?: string;
	commit?: string;
	stopReason?: string;
	question?: TaskQuestion;
}

/** Gives the new id. */
export function insertTask(db: Database, task: NewTask): string {
	// By title, as a plan may be renumbered, and an id must never come to mean another task.
	const id = newId(db, 'task', task.epicId && `${task.epicId} ${task.title}`);
	const fallback: Omit<TaskFields, 'title'> = {
		...taskDefaults,
		description: '',
		labels: [],
		verify: [],
		files: [],
		covers: [],
	};
	const now = new Date().toISOString();
	db.run(
		`INSERT INTO tasks (id, epic_id, plan_key, status, created_at, updated_at, ${taskFields.join(', ')})
		VALUES (?, ?, ?, ?, ?, ?${', ?'.repeat(taskFields.length)})`,
		id,
		task.epicId ?? null,
		task.planKey ?? null,
		task.status ?? 'open',
		now,
		now,
		...taskFields.map((name) => stored(name === 'title' ? task.title : (task[name] ?? fallback[name]))),
	);
	return id;
}

export function writeFields(db: Database, id: string, fields: Partial<TaskFields>): void {
	const names = taskFields.filter((name) => fields[name] !== undefined);
	const sets = [...names, 'updated_at'].map((name) => `${name} = ?`).join(', ');
	db.run(
		`UPDATE tasks SET ${sets} WHERE id = ?`,
		...names.map((name) => stored(fields[name])),
		new Date().toISOString(),
		id,
	);
}

export function writeStatus(db: Database, id: string, status: TaskStatus, facts: StatusFacts = {}): void {
	db.run(
		`UPDATE tasks SET status = ?, verified = ?, close_reason = ?, commit_hash = ?, stop_reason = ?, question = ?,
		proof = NULL, proof_note = NULL, proof_gaps = '[]', changed_tests = '[]', updated_at = ? WHERE id = ?`,
		status,
		Number(facts.verified ?? false),
		facts.reason ?? null,
		facts.commit ?? null,
		facts.stopReason ?? null,
		facts.question ? JSON.stringify(facts.question) : null,
		new Date().toISOString(),
		id,
	);
}

export function markVerified(db: Database, ids: readonly string[]): void {
	for (const id of ids) db.run("UPDATE tasks SET verified = 1 WHERE id = ? AND status = 'done'", id);
}

export function insertDependency(db: Database, taskId: string, blockerId: string): boolean {
	return db.run('INSERT OR IGNORE INTO dependencies (task_id, blocker_id) VALUES (?, ?)', taskId, blockerId) > 0;
}

export function deleteDependency(db: Database, taskId: string, blockerId: string): boolean {
	return db.run('DELETE FROM dependencies WHERE task_id = ? AND blocker_id = ?', taskId, blockerId) > 0;
}

export function blockerIds(db: Database, taskId: string): string[] {
	return db.column<string>('SELECT blocker_id FROM dependencies WHERE task_id = ?', taskId);
}

function stored(value: unknown): unknown {
	return Array.isArray(value) ? JSON.stringify(value) : value;
}
