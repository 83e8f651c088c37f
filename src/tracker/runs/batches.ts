// The commands that run tasks: those at work, for `fuel stop`, and how the last ones ended, for `fuel status`.
import { isAlive, ownMark } from '../../system/liveness.ts';
import type { Database } from '../db/database.ts';

export interface BatchRecord {
	owner: string;
	started_at: string;
	ended_at: string | null;
	/** Why it ended before its work did, with the next step. */
	problem: string | null;
}

/** It takes the place of those that have ended. */
export function beginBatch(db: Database): void {
	db.change(() => {
		for (const batch of listBatches(db))
			if (!isAtWork(batch)) db.run('DELETE FROM batches WHERE owner = ?', batch.owner);
		db.run('INSERT OR IGNORE INTO batches (owner, started_at) VALUES (?, ?)', ownMark(), new Date().toISOString());
	});
}

export function endBatch(db: Database, problem: string | null): void {
	const sql = 'UPDATE batches SET ended_at = ?, problem = ? WHERE owner = ?';
	db.change(() => db.run(sql, new Date().toISOString(), problem, ownMark()));
}

/** Oldest first. */
export function listBatches(db: Database): BatchRecord[] {
	return db.all('SELECT owner, started_at, ended_at, problem FROM batches ORDER BY started_at');
}

export function isAtWork({ owner, ended_at }: BatchRecord): boolean {
	return ended_at === null && isAlive(owner);
}

/** A snapshot for `read` to compare with the processes. One that ends meanwhile would look killed, so it is read again. */
export function snapshotWithProcesses<T>(db: Database, read: () => T): T {
	for (;;) {
		const atWork = listBatches(db).filter(isAtWork);
		const result = db.snapshot(read);
		if (atWork.every(({ owner }) => isAlive(owner))) return result;
	}
}
