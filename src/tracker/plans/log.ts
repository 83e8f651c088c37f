// What another clone has written in an accepted plan's Progress Log: why a task stopped, and that one was undone.
import { logOf } from '../../plan/progress.ts';
import type { Database } from '../db/database.ts';
import { addHistoryEntry, latestRun } from '../runs/rows.ts';
import { releaseChecks } from '../work/checks.ts';
import { isFinished, isRunning } from '../work/statuses.ts';
import { writeStatus } from '../work/task-rows.ts';
import { listTasks } from '../work/tasks.ts';
import { currentPlan } from './progress.ts';

/** Gives a sentence for each. */
export function takeUpLog(db: Database, epicId: string): string[] {
	const latest = new Map(logOf(currentPlan(db, epicId)).map((entry) => [entry.key, entry]));
	if ([...latest.values()].every(({ event }) => event === 'landed')) return [];
	return db.change(() =>
		listTasks(db, { epicId }).flatMap(({ id, plan_key, status, verify }) => {
			const { key, date, event, text = '' } = latest.get(plan_key ?? id) ?? {};
			const isReopened = db.get('SELECT 1 FROM reopenings WHERE task_id = ? AND at >= ?', id, date ?? '');
			if (event === 'undone' && status !== 'cancelled' && !isRunning(status) && !isReopened) {
				writeStatus(db, id, 'cancelled', { reason: `undone on ${date}` });
				releaseChecks(db, epicId, verify);
				return `${key} was undone on ${date}, so it is cancelled here too.`;
			}
			if (event !== 'stopped' || isFinished(status) || latestRun(db, id)) return [];
			const summary = `${key} stopped on ${date}: ${text}`;
			if (!db.get("SELECT 1 FROM journal_entries WHERE task_id = ? AND entry ->> 'summary' = ?", id, summary))
				addHistoryEntry(db, id, { run_id: null, iteration: null, author: 'fuel', summary, details: [] });
			return summary;
		}),
	);
}
