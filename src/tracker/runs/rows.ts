// The rows of runs as they are stored, and what belongs to a task across its runs.
import type { NoteSection } from '../../plan/model.ts';
import { FuelError } from '../../system/errors.ts';
import type { HistoryEntry, RunStatus } from './runs.ts';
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

export function latestRun(db: Database, taskId: string): RunRow | undefined {
	return db.get<RunRow>(`${selectRow} WHERE task_id = ? ORDER BY seq DESC LIMIT 1`, taskId);
}

/** The latest run, which must have ended. */
export function latestEndedRun(db: Database, taskId: string): RunRow | undefined {
	const latest = latestRun(db, taskId);
	if (latest?.status !== 'running') return latest;
	throw new FuelError('not_ready', `${taskId} is still in the run ${latest.id}.`, {
		hint: 'Try again when that run has ended.',
	});
}

export function runsWithStatus(db: Database, status: RunStatus): RunRow[] {
	return db.all<RunRow>(`${selectRow} WHERE status = ? ORDER BY seq`, status);
}

export function commitsOfRuns(db: Database): string[] {
	return db.column('SELECT commit_hash FROM runs WHERE commit_hash IS NOT NULL');
}

/** The latest check step of each of an epic's tasks, where it took screenshots. `output` is JSON. */
export function checksWithScreenshots(
	db: Database,
	epicId: string,
): { task: string; output: string; run: string; number: number }[] {
	return db.all(
		`SELECT plan_key AS task, output, run_id AS run, number, max(s.started_at)
		FROM tasks t JOIN latest_outputs o ON o.task_id = t.id AND o.role = 'check'
		JOIN runs r ON r.task_id = t.id JOIN steps s ON s.run_id = r.id AND s.role = 'check' AND s.status = 'ok'
		WHERE epic_id = ? AND plan_key IS NOT NULL AND json_array_length(output, '$.check_output.screenshots') > 0
		GROUP BY t.seq`,
		epicId,
	);
}

export function deleteRun(db: Database, id: string): void {
	db.change(() => db.run('DELETE FROM runs WHERE id = ?', id));
}

/** Call inside a transaction. It selects the task, which may have been removed from another terminal. */
export function addHistoryEntry(db: Database, taskId: string, entry: Omit<HistoryEntry, 'at'>): void {
	db.run(
		'INSERT INTO journal_entries (task_id, entry) SELECT id, ? FROM tasks WHERE id = ?',
		JSON.stringify({ at: new Date().toISOString(), ...entry }),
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
