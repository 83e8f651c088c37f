// Reading tasks.
import { type Complexity, goalKey, type Lane, type TaskType } from '../../plan/model.ts';
import { FuelError } from '../../system/errors.ts';
import type { ProofFields } from './proofs.ts';
import { needsHuman, type TaskStatus, taskStatuses } from './statuses.ts';
import type { Database } from '../db/database.ts';

/** What a step asks the user. */
export interface TaskQuestion {
	text: string;
	choices: string[];
	/** Another check, which the user's yes puts in place of an approved one. */
	check: CheckChange | null;
}

export interface CheckChange {
	old: string;
	new: string;
	/** Those that have the old one: `TASK`, or keys of the epic's criteria. */
	criteria: string[];
}

/** As `--json` prints it. */
export interface Task extends ProofFields {
	id: string;
	title: string;
	description: string;
	/** An open task of a paused epic shows as paused. */
	status: TaskStatus;
	type: TaskType;
	priority: number;
	complexity: Complexity;
	lane: Lane;
	labels: string[];
	/** Every task that it comes after, finished or not. */
	blocked_by: string[];
	epic_id: string | null;
	/** Its key in the plan; null for a task added by hand. */
	plan_key: string | null;
	/** Whether every blocker is finished and nothing holds it. */
	ready: boolean;
	paused_by: 'task' | 'epic' | null;
	verify: string[];
	files: string[];
	covers: string[];
	/** Whether Fuel itself ran the checks that closed it, and saw nothing against them. */
	verified: boolean;
	/** What the check step wants the user to know of the work that it passed. */
	caveats: string[];
	close_reason: string | null;
	commit: string | null;
	stop_reason: string | null;
	/** What it waits for an answer to. */
	question: TaskQuestion | null;
	created_at: string;
	updated_at: string;
}

export interface TaskFilter {
	statuses?: readonly TaskStatus[];
	epicId?: string;
	lane?: Lane;
	type?: TaskType;
	priority?: number;
	/** A task must have them all. */
	labels?: readonly string[];
	/** Leaves out tasks labelled needs-human, and those that have landed already. */
	forAgent?: boolean;
	limit?: number;
}

const from = 'tasks t LEFT JOIN epics e ON e.id = t.epic_id';
const isHeld = "(t.status = 'open' AND e.paused IS 1)";
const shownStatus = `iif(${isHeld}, 'paused', t.status)`;
const isReady = "t.status = 'open' AND t.waiting = 0 AND e.paused IS NOT 1";
const isBlocked = `(t.waiting > 0 AND t.status NOT IN ('done', 'cancelled') OR t.status = 'failed' AND t.stop_reason LIKE '%blocked')`;
const hasLabel = 'EXISTS (SELECT 1 FROM json_each(t.labels) WHERE value = ?)';
// One JSON text a row crosses from SQLite to JavaScript several times faster than twenty columns.
const select = `SELECT json_object(
	'id', t.id, 'title', t.title, 'description', t.description, 'status', ${shownStatus}, 'type', t.type,
	'priority', t.priority, 'complexity', t.complexity, 'lane', t.lane, 'labels', json(t.labels),
	'blocked_by', json((SELECT json_group_array(blocker_id) FROM dependencies WHERE task_id = t.id)),
	'epic_id', t.epic_id, 'plan_key', t.plan_key, 'ready', json(iif(${isReady}, 'true', 'false')),
	'paused_by', CASE WHEN t.status = 'paused' THEN 'task' WHEN ${isHeld} THEN 'epic' END,
	'verify', json(t.verify), 'files', json(t.files), 'covers', json(t.covers),
	'verified', json(iif(t.verified, 'true', 'false')), 'close_reason', t.close_reason, 'commit', t.commit_hash,
	'proof', t.proof, 'proof_note', t.proof_note, 'proof_gaps', json(t.proof_gaps), 'changed_tests', json(t.changed_tests),
	'caveats', json(iif(t.status IN ('done', 'review') OR t.plan_key = '${goalKey}', t.caveats, '[]')),
	'stop_reason', t.stop_reason, 'question', json(t.question), 'created_at', t.created_at, 'updated_at', t.updated_at
) FROM ${from}`;

/** By full id. `findTask` takes what a user types. */
export function getTask(db: Database, id: string): Task {
	const [task] = selectTasks(db, 'WHERE t.id = ?', id);
	if (!task) throw new FuelError('not_found', `There is no task ${id}.`, { hint: 'See `fuel tasks --all`.' });
	return task;
}

/** Oldest first. */
export function listTasks(db: Database, filter: TaskFilter = {}): Task[] {
	return listTasksAsJson(db, filter).map(toTask);
}

/** Each task as its JSON text. Printing ten thousand of these takes half the time of parsing them first. */
export function listTasksAsJson(db: Database, filter: TaskFilter): string[] {
	return filtered(db, filter, 'true', 't.seq');
}

/** Open, not paused, in no paused epic, and with every blocker finished. By priority, then age. */
export function readyTasks(db: Database, filter: TaskFilter = {}): Task[] {
	return filtered(db, filter, isReady, 't.priority, t.seq').map(toTask);
}

/** Unfinished, and either waiting for another task or stopped by a run as blocked. Oldest first. */
export function waitingTasks(db: Database, filter: TaskFilter = {}): Task[] {
	return filtered(db, filter, isBlocked, 't.seq').map(toTask);
}

export function askingTasks(db: Database): Task[] {
	return selectTasks(db, "WHERE t.status IN ('in_progress', 'failed') AND t.question IS NOT NULL ORDER BY t.seq");
}

export interface TaskCounts extends Record<TaskStatus, number> {
	total: number;
	ready: number;
	blocked: number;
}

/** By status as it is shown. `ready` and `blocked` are the lengths of those lists. */
export function countTasks(db: Database): TaskCounts {
	const tests = [
		...taskStatuses.map((status) => [status, `${shownStatus} = '${status}'`]),
		['ready', isReady],
		['blocked', isBlocked],
	];
	const columns = tests.map(([name, test]) => `count(*) FILTER (WHERE ${test}) AS ${name}`);
	const counts = db.get<TaskCounts>(`SELECT count(*) AS total, ${columns.join(', ')} FROM ${from}`);
	if (!counts) throw new Error('Counting gave no row.');
	return counts;
}

export function blockersOf(db: Database, id: string): Task[] {
	return selectTasks(db, 'WHERE t.id IN (SELECT blocker_id FROM dependencies WHERE task_id = ?) ORDER BY t.seq', id);
}

export function dependentsOf(db: Database, id: string): Task[] {
	return selectTasks(db, 'WHERE t.id IN (SELECT task_id FROM dependencies WHERE blocker_id = ?) ORDER BY t.seq', id);
}

export function taskIdByKey(db: Database, epicId: string, key: string): string | undefined {
	return db.column<string>('SELECT id FROM tasks WHERE epic_id = ? AND plan_key = ?', epicId, key)[0];
}

function filtered(db: Database, filter: TaskFilter, condition: string, order: string): string[] {
	const tests: [sql: string, value: unknown][] = [
		[`${shownStatus} IN (SELECT value FROM json_each(?))`, filter.statuses && JSON.stringify(filter.statuses)],
		['t.epic_id = ?', filter.epicId],
		['t.lane = ?', filter.lane],
		['t.type = ?', filter.type],
		['t.priority = ?', filter.priority],
		[`NOT ${hasLabel}`, filter.forAgent ? needsHuman : undefined],
		['NOT (? AND t.id IN (SELECT task_id FROM found_commits))', filter.forAgent ? 1 : undefined],
		...(filter.labels ?? []).map((label): [string, string] => [hasLabel, label]),
	];
	const used = tests.filter(([, value]) => value !== undefined);
	const where = [condition, ...used.map(([sql]) => sql)].join(' AND ');
	return db.column<string>(
		`${select} WHERE ${where} ORDER BY ${order} LIMIT ?`,
		...used.map(([, value]) => value),
		filter.limit ?? -1,
	);
}

function selectTasks(db: Database, clause: string, ...values: unknown[]): Task[] {
	return db.column<string>(`${select} ${clause}`, ...values).map(toTask);
}

function toTask(row: string): Task {
	return JSON.parse(row);
}
