import { existsSync, linkSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import Sqlite, { type Database, type Options } from 'better-sqlite3';
import { errorCode, errorMessage, FuelError } from '../../system/errors.ts';
import { randomHex } from '../../system/files.ts';
import { packagePath } from '../../system/package.ts';
import { ensureSharedDir, type Project, projectPath } from '../../project/project.ts';
import { damaged, keepOrphanedLog } from './damage.ts';
import { migrations } from './schema.ts';
import { Tracker } from './database.ts';

const busyTimeoutMs = 60_000;

/** For a command that writes. Creates the database if there is none. */
export function openTracker(project: Project): Tracker {
	if (!existsSync(project.databaseFile)) create(project);
	return openExisting(project);
}

/** Creates nothing: with no database yet, it gives an empty one in memory. */
export function readTracker(project: Project): Tracker {
	if (existsSync(project.databaseFile)) return openExisting(project);
	const db = connect(':memory:');
	migrate(db);
	return new Tracker(db, project);
}

/** For a long-lived caller, which must see a database that appears later and hold none open. */
export function withTracker<T>(tracker: Tracker, use: (tracker: Tracker) => T): T {
	try {
		return use(tracker);
	} finally {
		tracker.close();
	}
}

function openExisting(project: Project): Tracker {
	// SQLite takes an empty file for a new database, and would delete the log beside it.
	if (statSync(project.databaseFile).size === 0) throw damaged();
	const db = connectToFile(project.databaseFile);
	try {
		const version = versionOf(db);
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
		if (version < migrations.length) migrate(db);
		// A commit decides whether journalled files stay, so it has to be on disk before the journal goes.
		db.pragma('synchronous = FULL');
		return new Tracker(db, project);
	} catch (error) {
		db.close();
		throw error;
	}
}

// SQLite cannot even read in WAL mode without making two files. Where it may not, a copy in memory is read instead.
function connectToFile(file: string): Database {
	const db = connect(file, { fileMustExist: true });
	try {
		versionOf(db);
		return db;
	} catch (error) {
		db.close();
		const copy = /^SQLITE_(READONLY|CANTOPEN)/.test(errorCode(error) ?? '') && restingCopy(file);
		if (copy) return connect(copy, { readonly: true });
		throw error;
	}
}

/** Undefined if the file alone is not the whole database, because it has a log or is being written. */
function restingCopy(file: string): Buffer | undefined {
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
		const db = connect(temporary);
		try {
			db.pragma('journal_mode = MEMORY');
			migrate(db);
			db.pragma('journal_mode = WAL');
		} finally {
			db.close();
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

function migrate(db: Database): void {
	db.transaction(() => {
		for (const migration of migrations.slice(versionOf(db))) db.exec(migration);
		db.pragma(`user_version = ${migrations.length}`);
	}).immediate();
}

function versionOf(db: Database): number {
	return Number(db.pragma('user_version', { simple: true }));
}

function connect(source: string | Buffer, options?: Options): Database {
	try {
		return new Sqlite(source, { nativeBinding: bindingPath(), timeout: busyTimeoutMs, ...options });
	} catch (error) {
		if (!['ERR_DLOPEN_FAILED', 'MODULE_NOT_FOUND'].includes(errorCode(error) ?? '')) throw error;
		const cause = errorMessage(error).includes('NODE_MODULE_VERSION')
			? 'was built for another version of Node'
			: 'is not built for this system';
		throw new FuelError('native_module', `Fuel's SQLite module ${cause} (this is Node ${process.versions.node}).`, {
			hint: `Run \`npm rebuild better-sqlite3\` in ${packagePath()}, or install Fuel again.`,
			cause: error,
		});
	}
}

// Naming the file spares better-sqlite3's search for it, and lets its JavaScript be bundled.
function bindingPath(): string {
	const binding = join('build', 'Release', 'better_sqlite3.node');
	const nested = packagePath('node_modules', 'better-sqlite3', binding);
	if (existsSync(nested)) return nested;
	return join(dirname(createRequire(packagePath('package.json')).resolve('better-sqlite3/package.json')), binding);
}
