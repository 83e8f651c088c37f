// The writes of the timeline. They hold no rules, and expect to be inside `db.change`.
import type { NoteSection } from '../../plan/model.ts';
import { FuelError } from '../../system/errors.ts';
import { randomHex } from '../../system/files.ts';
import { ownMark } from '../../system/liveness.ts';
import type { Cost, HistoryEntry, RunStatus, StepRecord, StepRole } from './runs.ts';
import type { Database } from '../db/database.ts';

/** A run as it is stored. `progress` is JSON that only the loop reads. */
export interface RunRow {
	id: string;
	task_id: string;
	status: RunStatus;
	owner: string;
	target: string;
	progress: string;
}

export interface Discovery {
	section: NoteSection;
	text: string;
}

const selectRow = 'SELECT id, task_id, status, owner, target, progress FROM runs';
const now = (): string => new Date().toISOString();

export function latestRun(db: Database, taskId: string): RunRow | undefined {
	return db.get<RunRow>(`${selectRow} WHERE task_id = ? ORDER BY seq DESC LIMIT 1`, taskId);
}

/** The latest run, which must have ended. */
export function restingRun(db: Database, taskId: string): RunRow | undefined {
	const latest = latestRun(db, taskId);
	if (latest?.status !== 'running') return latest;
	throw new FuelError('not_ready', `${taskId} is still in the run ${latest.id}.`, {
		hint: 'Try again when that run has ended.',
	});
}

export function runsWithStatus(db: Database, status: RunStatus): RunRow[] {
	return db.all<RunRow>(`${selectRow} WHERE status = ? ORDER BY seq`, status);
}

export function insertRun(db: Database, taskId: string, target: string, progress: object): RunRow {
	let id: string;
	do id = `r-${randomHex()}`;
	while (db.get('SELECT 1 FROM runs WHERE id = ?', id));
	const row: RunRow = {
		id,
		task_id: taskId,
		status: 'running',
		owner: ownMark(),
		target,
		progress: JSON.stringify(progress),
	};
	db.run(
		`INSERT INTO runs (id, task_id, status, owner, target, progress, started_at)
		VALUES (:id, :task_id, :status, :owner, :target, :progress, :at)`,
		{ ...row, at: now() },
	);
	return row;
}

/** Makes this process the run's owner. */
export function takeRun(db: Database, id: string): void {
	db.run(
		"UPDATE runs SET status = 'running', owner = ?, stop_reason = NULL, message = NULL, ended_at = NULL WHERE id = ?",
		ownMark(),
		id,
	);
}

export function writeProgress(db: Database, id: string, target: string, progress: object): void {
	db.run('UPDATE runs SET target = ?, progress = ? WHERE id = ?', target, JSON.stringify(progress), id);
}

export function writeRunCommit(db: Database, id: string, commit: string): void {
	db.run('UPDATE runs SET commit_hash = ? WHERE id = ?', commit, id);
}

export function endRun(
	db: Database,
	id: string,
	{ status, stopReason, message }: { status: RunStatus; stopReason?: string; message: string },
): void {
	db.run(
		'UPDATE runs SET status = ?, stop_reason = ?, message = ?, ended_at = ? WHERE id = ?',
		status,
		stopReason ?? null,
		message,
		now(),
		id,
	);
	// The end of a step that was killed is not known.
	db.run("UPDATE steps SET status = 'interrupted' WHERE run_id = ? AND status = 'running'", id);
}

export function deleteRun(db: Database, id: string): void {
	db.run('DELETE FROM runs WHERE id = ?', id);
}

/** Gives the step's number. */
export function insertStep(
	db: Database,
	runId: string,
	step: Pick<StepRecord, 'role' | 'iteration' | 'criterion' | 'agent'>,
): number {
	const [number = 1] = db.column<number>('SELECT count(*) + 1 FROM steps WHERE run_id = ?', runId);
	db.run(
		`INSERT INTO steps (run_id, number, role, iteration, criterion, agent, status, started_at)
		VALUES (:runId, :number, :role, :iteration, :criterion, :agent, 'running', :at)`,
		{ ...step, runId, number, at: now() },
	);
	return number;
}

export function addStepCost(db: Database, runId: string, number: number, cost: Cost): void {
	db.run(
		`UPDATE steps SET cost_usd = cost_usd + :cost_usd, input_tokens = input_tokens + :input_tokens,
		output_tokens = output_tokens + :output_tokens WHERE run_id = :runId AND number = :number`,
		{ ...cost, runId, number },
	);
}

export function endStep(
	db: Database,
	runId: string,
	step: Pick<StepRecord, 'number' | 'agent' | 'status' | 'outcome' | 'summary'>,
): void {
	db.run(
		`UPDATE steps SET agent = :agent, status = :status, outcome = :outcome, summary = :summary, ended_at = :at
		WHERE run_id = :runId AND number = :number`,
		{ ...step, runId, at: now() },
	);
}

// These two select their task, which may have been removed from another terminal.
export function writeLatestOutput(db: Database, taskId: string, role: StepRole, output: object): void {
	db.run(
		'INSERT OR REPLACE INTO latest_outputs SELECT id, ?, ? FROM tasks WHERE id = ?',
		role,
		JSON.stringify(output),
		taskId,
	);
}

export function addHistoryEntry(db: Database, taskId: string, entry: Omit<HistoryEntry, 'at'>): void {
	db.run(
		'INSERT INTO journal_entries (task_id, entry) SELECT id, ? FROM tasks WHERE id = ?',
		JSON.stringify({ at: now(), ...entry }),
		taskId,
	);
}

export function addDiscoveries(db: Database, taskId: string, discoveries: readonly Discovery[]): void {
	for (const { section, text } of discoveries)
		db.run('INSERT OR IGNORE INTO discoveries (task_id, section, text) VALUES (?, ?, ?)', taskId, section, text);
}

/** What the task itself, its blockers and the other tasks of its epic have recorded, oldest first. */
export function discoveriesFor(
	db: Database,
	taskId: string,
	epicId: string | null,
): (Discovery & { task_id: string })[] {
	return db.all(
		`SELECT task_id, section, text FROM discoveries WHERE task_id = :taskId
		OR task_id IN (SELECT blocker_id FROM dependencies WHERE task_id = :taskId)
		OR task_id IN (SELECT id FROM tasks WHERE epic_id = :epicId) ORDER BY seq`,
		{ taskId, epicId },
	);
}
