// What a Fuel process holds while it lives: its children, the landing lock and the account of a consume.
import { isAlive, markOf, ownMark } from '../../system/liveness.ts';
import type { Tracker } from '../db/database.ts';

export interface Orphan {
	mark: string;
	/** It is changing the user's checkout, so it is waited for and never killed. */
	mustFinish: boolean;
}

export function recordChild(tracker: Tracker, pid: number, { mustFinish = false } = {}): void {
	const mark = markOf(pid);
	if (mark === undefined) return;
	tracker.change(() => {
		forgetEndedChildren(tracker);
		tracker.run('INSERT OR REPLACE INTO children VALUES (?, ?, ?)', mark, ownMark(), Number(mustFinish));
	});
}

/** The children that have outlived their Fuel. */
export function orphans(tracker: Tracker): Orphan[] {
	return tracker
		.all<{ mark: string; owner: string; must_finish: number }>('SELECT mark, owner, must_finish FROM children')
		.filter(({ mark, owner }) => !isAlive(owner) && isAlive(mark))
		.map(({ mark, must_finish }) => ({ mark, mustFinish: must_finish === 1 }));
}

function forgetEndedChildren(tracker: Tracker): void {
	for (const mark of tracker.column<string>('SELECT mark FROM children'))
		if (!isAlive(mark)) tracker.run('DELETE FROM children WHERE mark = ?', mark);
}

/** False while any living process holds it, this one included. */
export function tryLandingLock(tracker: Tracker): boolean {
	const isHeld = (): boolean => tracker.column<string>('SELECT owner FROM landing_lock').some(isAlive);
	if (isHeld()) return false;
	return tracker.change(() => {
		if (isHeld()) return false;
		releaseLandingLock(tracker);
		return tracker.run('INSERT INTO landing_lock VALUES (?)', ownMark()) > 0;
	});
}

export function releaseLandingLock(tracker: Tracker): void {
	tracker.change(() => tracker.run('DELETE FROM landing_lock'));
}

/** Takes over what a consume that was cut short had spent, as JSON. */
export function adoptAccount(tracker: Tracker): string | undefined {
	return tracker.change(() => {
		const left = tracker
			.all<{ owner: string; spent: string }>('SELECT owner, spent FROM consumes')
			.find(({ owner }) => !isAlive(owner));
		if (left) tracker.run('UPDATE consumes SET owner = ? WHERE owner = ?', ownMark(), left.owner);
		return left?.spent;
	});
}

export function writeAccount(tracker: Tracker, spent: object): void {
	tracker.change(() => tracker.run('INSERT OR REPLACE INTO consumes VALUES (?, ?)', ownMark(), JSON.stringify(spent)));
}

export function closeAccount(tracker: Tracker): void {
	tracker.change(() => tracker.run('DELETE FROM consumes WHERE owner = ?', ownMark()));
}
