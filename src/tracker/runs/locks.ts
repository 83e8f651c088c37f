// What a Fuel process holds while it lives: its children, the landing lock and the spending of a consume.
import { setTimeout as sleep } from 'node:timers/promises';
import { explainError } from '../../system/errors.ts';
import { isAlive, markOf, ownMark } from '../../system/liveness.ts';
import type { Database } from '../db/database.ts';

export interface Orphan {
	mark: string;
	/** It is changing the user's checkout, so it is waited for and never killed. */
	mustFinish: boolean;
}

/** The child is running by now and has to be seen to its end, so a full disk is left for the next write to report. */
export function recordChild(db: Database, pid: number, { mustFinish = false } = {}): void {
	const mark = markOf(pid);
	if (mark === undefined) return;
	try {
		db.change(() => {
			forgetEndedChildren(db);
			db.run('INSERT OR REPLACE INTO children VALUES (?, ?, ?)', mark, ownMark(), Number(mustFinish));
		});
	} catch (error) {
		if (!explainError(error)) throw error;
	}
}

/** The children that have outlived their Fuel. */
export function orphans(db: Database): Orphan[] {
	return db
		.all<{ mark: string; owner: string; must_finish: number }>('SELECT mark, owner, must_finish FROM children')
		.filter(({ mark, owner }) => !isAlive(owner) && isAlive(mark))
		.map(({ mark, must_finish }) => ({ mark, mustFinish: must_finish === 1 }));
}

function forgetEndedChildren(db: Database): void {
	for (const mark of db.column<string>('SELECT mark FROM children'))
		if (!isAlive(mark)) db.run('DELETE FROM children WHERE mark = ?', mark);
}

/** Branches are moved one at a time, across every Fuel process. Nothing slow belongs in `work`. */
export async function withLandingLock<T>(db: Database, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
	const isHeld = (): boolean => db.column<string>('SELECT owner FROM landing_lock').some(isAlive);
	const release = (): number => db.change(() => db.run('DELETE FROM landing_lock'));
	const take = (): boolean => {
		if (isHeld()) return false;
		release();
		return db.run('INSERT INTO landing_lock VALUES (?)', ownMark()) > 0;
	};
	while (isHeld() || !db.change(take)) {
		await sleep(25);
		signal.throwIfAborted();
	}
	try {
		return await work();
	} finally {
		release();
	}
}

/** Takes over what a consume that was cut short had spent, as JSON. */
export function takeOverSpending(db: Database): string | undefined {
	return db.change(() => {
		const left = db
			.all<{ owner: string; spent: string }>('SELECT owner, spent FROM consumes')
			.find(({ owner }) => !isAlive(owner));
		if (left) db.run('UPDATE consumes SET owner = ? WHERE owner = ?', ownMark(), left.owner);
		return left?.spent;
	});
}

export function saveSpending(db: Database, spent: object): void {
	db.change(() => db.run('INSERT OR REPLACE INTO consumes VALUES (?, ?)', ownMark(), JSON.stringify(spent)));
}

export function clearSpending(db: Database): void {
	db.change(() => db.run('DELETE FROM consumes WHERE owner = ?', ownMark()));
}
