import { existsSync, renameSync, statSync } from 'node:fs';
import { errorCode, FuelError } from '../../system/errors.ts';
import { type Project, projectPath } from '../../project/project.ts';

export const restoreHint = 'Run `fuel accept-plan --all` to restore the planned work from the plan files.';

export function damaged(): FuelError {
	return new FuelError('damaged_database', 'The database is damaged.');
}

export function deleted(): FuelError {
	const message =
		'.fuel/fuel.db was deleted while Fuel ran, as by `git clean -x`. Work that had not landed is on the `fuel-task/` branches.';
	return new FuelError('database_deleted', message, { hint: restoreHint });
}

export function isDamage(error: unknown): boolean {
	return /^(SQLITE_CORRUPT|SQLITE_NOTADB|damaged_database)/.test(errorCode(error) ?? '');
}

/** Moves a damaged database out of the way, with its log, and says what to do next. */
export function setDatabaseAside(project: Project): FuelError {
	const file = projectPath(project, project.databaseFile);
	try {
		const kept = projectPath(project, moveAside(project, ['-wal', '-shm', '']));
		return new FuelError('damaged_database', `${file} is damaged, and was moved to ${kept}.`, {
			hint: restoreHint,
		});
	} catch {
		return new FuelError('damaged_database', `${file} is damaged, and could not be moved.`, {
			hint: `Move it away. ${restoreHint}`,
		});
	}
}

/** SQLite would replay a deleted database's log into the next one of that name. */
export function keepOrphanedLog(project: Project): void {
	const logSize = statSync(`${project.databaseFile}-wal`, { throwIfNoEntry: false })?.size;
	// In this order: a log that was there while no database was cannot belong to one that another process just made.
	if (logSize !== undefined && !existsSync(project.databaseFile)) moveAside(project, ['-wal', '-shm']);
}

function moveAside({ databaseFile }: Project, suffixes: string[]): string {
	const kept = `${databaseFile}.damaged-${new Date().toISOString().replace(/\D/g, '')}`;
	for (const suffix of suffixes) {
		if (existsSync(databaseFile + suffix)) renameSync(databaseFile + suffix, kept + suffix);
	}
	return kept;
}
