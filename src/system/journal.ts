// Makes a change to several files and the database whole. The files' old bytes are journalled before any is written,
// and the database's commit decides the outcome: a journal whose id was not committed is undone by the next command.
import { rmSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { Database } from 'better-sqlite3';
import {
	listFolder,
	randomHex,
	readIfPresent,
	realPath,
	removeAbandonedWrites,
	sameBytes,
	writeFileAtomic,
} from './files.ts';

/** File changes that are written together with the transaction. Reads see the changes staged so far. */
export class StagedFiles {
	readonly changes = new Map<string, Buffer | undefined>();

	read(path: string): Buffer | undefined {
		return this.changes.has(path) ? this.changes.get(path) : readIfPresent(path);
	}

	write(path: string, bytes: Buffer): void {
		this.changes.set(path, bytes);
	}

	remove(path: string): void {
		this.changes.set(path, undefined);
	}
}

/** Contents are in base64; one that is left out stands for no file. */
interface JournalEntry {
	/** Stored from the journal's folder, so that a project which was moved or copied mends its own files. */
	path: string;
	before?: string;
	after?: string;
}

/**
 * Runs `work` under the database's write lock, which thereby guards the files too.
 * @internal The published declarations must not need the types of better-sqlite3.
 */
export function transact<T>(db: Database, journalDir: string, work: (files: StagedFiles) => T): T {
	const id = `${journalPrefix(db)}${Date.now()}-${randomHex()}.json`;
	const journal = join(journalDir, id);
	let entries: JournalEntry[] = [];
	let result: T;
	db.exec('BEGIN IMMEDIATE');
	try {
		recover(db, journalDir);
		const files = new StagedFiles();
		result = work(files);
		entries = [...files.changes]
			.map(([path, after]) => ({
				path,
				before: readIfPresent(path)?.toString('base64'),
				after: after?.toString('base64'),
			}))
			.filter(({ before, after }) => before !== after);
		if (entries.length > 0) {
			db.prepare('INSERT INTO committed_journals (id) VALUES (?)').run(id);
			writeFileAtomic(
				journal,
				JSON.stringify(entries.map((entry) => ({ ...entry, path: relative(journalDir, entry.path) }))),
				0o600,
			);
			for (const { path, after } of entries) put(path, after);
		}
		db.exec('COMMIT');
	} catch (error) {
		try {
			undo(entries);
			rmSync(journal, { force: true });
		} catch {
			// The journal stays, and the next command undoes it. The first error is the one to report.
		}
		if (db.inTransaction) db.exec('ROLLBACK');
		throw error;
	}
	try {
		if (entries.length > 0) rmSync(journal, { force: true });
	} catch {
		// The change has happened, and must not be reported as failed. The next command clears the journal.
	}
	return result;
}

/** Also one whose writing was cut short. */
export function pendingJournals(journalDir: string): string[] {
	return listFolder(journalDir).filter((name) => /\.(json|tmp)$/.test(name));
}

function recover(db: Database, journalDir: string): void {
	for (const id of pendingJournals(journalDir)) {
		const bytes = readIfPresent(join(journalDir, id));
		const isCommitted = db.prepare('SELECT 1 FROM committed_journals WHERE id = ?').get(id) !== undefined;
		if (bytes && !isCommitted && id.startsWith(journalPrefix(db))) {
			const stored: JournalEntry[] = JSON.parse(bytes.toString());
			const entries = stored.map((entry) => ({ ...entry, path: resolve(journalDir, entry.path) }));
			undo(entries);
			for (const folder of new Set(entries.map(({ path }) => dirname(realPath(path))))) removeAbandonedWrites(folder);
		}
		rmSync(join(journalDir, id), { force: true });
	}
	db.exec('DELETE FROM committed_journals WHERE true');
}

function undo(entries: JournalEntry[]): void {
	for (const { path, before, after } of entries.toReversed()) {
		// A file that holds anything else was either not reached, or has been edited since.
		if (sameBytes(readIfPresent(path), after === undefined ? undefined : Buffer.from(after, 'base64')))
			put(path, before);
	}
}

function put(path: string, content: string | undefined): void {
	if (content === undefined) rmSync(path, { force: true });
	else writeFileAtomic(path, Buffer.from(content, 'base64'));
}

// Ties a journal to its database, so that one which arrives in a clone, or outlives a lost database, writes nothing.
function journalPrefix(db: Database): string {
	return `${db.prepare<[], string>('SELECT token FROM identity').pluck().get()}-`;
}
