import { existsSync, linkSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import type { Database as Connection } from 'better-sqlite3';
import { errorCode, FuelError } from '../../system/errors.ts';
import { randomHex } from '../../system/files.ts';
import { ensureSharedDir, type Project, projectPath } from '../../project/project.ts';
import { damaged, keepOrphanedLog } from './damage.ts';
import { migrations } from './schema.ts';
import { Database } from './database.ts';
import { connect } from './sqlite.ts';

/** Only `Tracker` calls this. With no database and without `mayCreate`, it gives an empty one in memory. */
export function openDatabase(project: Project, env: NodeJS.ProcessEnv, mayCreate: boolean): Database {
	if (mayCreate && !existsSync(project.databaseFile)) create(project);
	if (existsSync(project.databaseFile)) return openExisting(project, env);
	const sqlite = connect(':memory:');
	migrate(sqlite);
	return new Database(sqlite, project, env);
}

function openExisting(project: Project, env: NodeJS.ProcessEnv): Database {
	// SQLite takes an empty file for a new database, and would delete the log beside it.
	if (statSync(project.databaseFile).size === 0) throw damaged();
	const sqlite = connectToFile(project.databaseFile);
	try {
		const version = versionOf(sqlite);
		if (version === 0) throw damaged();
		if (version > migrations.length) {
			const file = projectPath(project, project.databaseFile);
			throw new FuelError(
				'newer_database',
				`${file} was written by a newer Fuel (format ${version}; this one reads up to ${migrations.length}).`,
				{
					hint: 'Upgrade Fuel. The database was not changed.',
				},
			);
		}
		if (version < migrations.length) migrate(sqlite);
		// A commit decides whether journalled files stay, so it has to be on disk before the journal goes.
		sqlite.pragma('synchronous = FULL');
		return new Database(sqlite, project, env);
	} catch (error) {
		sqlite.close();
		throw error;
	}
}

// SQLite cannot even read in WAL mode without making two files. Where it may not, a copy in memory is read instead.
function connectToFile(file: string): Connection {
	const sqlite = connect(file, { fileMustExist: true });
	try {
		versionOf(sqlite);
		return sqlite;
	} catch (error) {
		sqlite.close();
		const copy = /^SQLITE_(READONLY|CANTOPEN)/.test(errorCode(error) ?? '') && copyIfComplete(file);
		if (!copy) throw error;
		const inMemory = connect(copy);
		if (versionOf(inMemory) > 0 && versionOf(inMemory) < migrations.length) migrate(inMemory);
		inMemory.pragma('query_only = ON');
		return inMemory;
	}
}

/** Undefined if the file alone is not the whole database, because it has a log or is being written. */
function copyIfComplete(file: string): Buffer | undefined {
	const { mtimeMs } = statSync(file);
	const bytes = readFileSync(file);
	if (existsSync(`${file}-wal`) || statSync(file).mtimeMs !== mtimeMs) return undefined;
	// These two bytes of the header say WAL, which a database in memory cannot be.
	return bytes.fill(1, 18, 20);
}

// Built beside its place and linked in, so that no process ever sees a half-made database.
function create(project: Project): void {
	ensureSharedDir(project);
	const temporary = `${project.databaseFile}.${process.pid}-${randomHex()}.tmp`;
	try {
		const sqlite = connect(temporary);
		try {
			sqlite.pragma('journal_mode = MEMORY');
			migrate(sqlite);
			sqlite.pragma('journal_mode = WAL');
		} finally {
			sqlite.close();
		}
		keepOrphanedLog(project);
		putInPlace(temporary, project.databaseFile);
	} finally {
		rmSync(temporary, { force: true });
	}
}

function putInPlace(temporary: string, target: string): void {
	try {
		linkSync(temporary, target);
	} catch (error) {
		// Another process was first, or the file system has no hard links.
		if (errorCode(error) !== 'EEXIST' && !existsSync(target)) renameSync(temporary, target);
	}
}

function migrate(sqlite: Connection): void {
	sqlite
		.transaction(() => {
			for (const migration of migrations.slice(versionOf(sqlite))) sqlite.exec(migration);
			sqlite.pragma(`user_version = ${migrations.length}`);
		})
		.immediate();
}

function versionOf(sqlite: Connection): number {
	return Number(sqlite.pragma('user_version', { simple: true }));
}
