// Brings a plan's text up to date with the database. Doing it twice changes nothing, so it needs no record of its own.
import type { NoteSection } from '../../plan/model.ts';
import { gistOf, hasSameWording, type LogEntry, readLogEntry, withProgressOf } from '../../plan/progress.ts';
import { appendNotes, notesIn } from '../../plan/write/edit.ts';
import { withTicks } from '../accept/renumber.ts';
import type { Database } from '../db/database.ts';
import { acceptedPlan, criteriaOf } from '../work/epics.ts';
import { listTasks } from '../work/tasks.ts';

/** A line of the Progress Log, with the notes that came with it. */
export interface Logged {
	taskId: string;
	entry: LogEntry | undefined;
	notes: { section: NoteSection; text: string }[];
}

/** The accepted plan as it stands now, with any ticks and notes of another version of it. */
export function currentPlan(db: Database, epicId: string, other = ''): string {
	return withProgress(db, epicId, withoutReopened(db, epicId, withProgressOf(acceptedPlan(db, epicId), other)));
}

export function withProgress(db: Database, epicId: string, text: string): string {
	const missing = missingFrom(db, epicId, text);
	const done = listTasks(db, { epicId, statuses: ['done'] });
	const met = criteriaOf(db, epicId).filter((criterion) => criterion.met);
	if (missing.length + done.length + met.length === 0) return text;
	// In a plan that is being rewritten, the key of an earlier task may stand for new work.
	const isAccepted = hasSameWording(text, acceptedPlan(db, epicId));
	const tasks = done.filter(({ id }) => isAccepted || missing.some(({ taskId }) => taskId === id));
	const keys = [...tasks.flatMap(({ plan_key }) => plan_key ?? []), ...met.map(({ key }) => key)];
	const notes = missing.flatMap((logged) => logged.notes);
	return [...new Set(notes.map(({ section }) => section))].reduce(
		(edited, name) =>
			appendNotes(
				edited,
				name,
				notes.flatMap((note) => (note.section === name ? note.text : [])),
			),
		withTicks(db, epicId, text, new Map(keys.map((key) => [key, true]))),
	);
}

/** Any other tick of unfinished work is a teammate's or the user's, and stays. */
export function withoutReopened(db: Database, epicId: string, text: string): string {
	const keys = db.column<string>(
		`WITH reopened AS (
			SELECT plan_key, covers FROM tasks JOIN reopenings ON task_id = id
			WHERE epic_id = @epicId AND status <> 'done' AND id NOT IN (SELECT task_id FROM found_commits)
		) SELECT plan_key FROM reopened WHERE plan_key IS NOT NULL
		UNION SELECT key FROM criteria WHERE epic_id = @epicId AND NOT met
			AND key IN (SELECT value FROM reopened, json_each(covers))`,
		{ epicId },
	);
	return keys.length > 0 ? withTicks(db, epicId, text, new Map(keys.map((key) => [key, false]))) : text;
}

/** Notes go by their line in the Progress Log, so that the user can reword or delete them for good. */
export function missingFrom(db: Database, epicId: string, text: string): Logged[] {
	const all = loggedFor(db, epicId);
	if (all.length === 0) return [];
	const present = new Map(notesIn(text, 'Progress Log').map((note) => [gistOf(note), readLogEntry(note)]));
	const unmatched = all.filter(({ notes: [line] }) => !present.delete(gistOf(line?.text ?? '')));
	const headOf = (entry: LogEntry | undefined): string => `${entry?.date} ${entry?.key} ${entry?.event}`;
	const reworded = new Set([...present.values()].map(headOf));
	return unmatched.filter(({ entry }) => entry?.event !== 'landed' || !reworded.delete(headOf(entry)));
}

function loggedFor(db: Database, epicId: string): Logged[] {
	const rows = db.all<{ taskId: string; section: NoteSection; text: string }>(
		`SELECT task_id AS taskId, section, text FROM discoveries
		WHERE task_id IN (SELECT id FROM tasks WHERE epic_id = ?) ORDER BY seq`,
		epicId,
	);
	const all: Logged[] = [];
	for (const { taskId, ...note } of rows) {
		if (note.section === 'Progress Log') all.push({ taskId, entry: readLogEntry(note.text), notes: [note] });
		else all.findLast((logged) => logged.taskId === taskId)?.notes.push(note);
	}
	return all;
}
