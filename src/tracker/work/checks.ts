// The commands that an epic's delivered work is held to.
import type { Database } from '../db/database.ts';
import { criteriaOf } from './epics.ts';
import { writeFields } from './task-rows.ts';
import { listTasks } from './tasks.ts';

export function epicChecks(db: Database, epicId: string): string[] {
	const met = criteriaOf(db, epicId).filter((criterion) => criterion.met);
	return [...new Set([...listTasks(db, { epicId, statuses: ['done'] }), ...met].flatMap(({ verify }) => verify))];
}

/** A fix has copies of its epic's checks. These go from it once nothing else has them. Call inside a transaction. */
export function releaseChecks(db: Database, epicId: string, commands: readonly string[]): void {
	if (commands.length === 0) return;
	const tasks = listTasks(db, { epicId }).filter(({ status }) => status !== 'cancelled');
	const held = [...tasks.filter(({ type }) => type !== 'fix'), ...criteriaOf(db, epicId)].flatMap(
		({ verify }) => verify,
	);
	for (const { id, status, verify } of tasks.filter(({ type }) => type === 'fix')) {
		const kept = verify.filter((command) => held.includes(command) || !commands.includes(command));
		if (kept.length < verify.length && (kept.length > 0 || status === 'done')) writeFields(db, id, { verify: kept });
	}
}

/** `commands` spells out the checks, and the settings that they ran with. */
export function hasPassed(db: Database, tree: string, commands: string): boolean {
	return db.get('SELECT 1 FROM passed_checks WHERE tree = ? AND commands = ?', tree, commands) !== undefined;
}

export function notePassed(db: Database, tree: string, commands: string): void {
	db.change(() => db.run('INSERT OR IGNORE INTO passed_checks VALUES (?, ?)', tree, commands));
}
