import { count } from '../../system/words.ts';
import { tally } from '../../terminal/work.ts';
import { restoreHint } from '../../tracker/db/damage.ts';
import { findDrift } from '../../tracker/plans/drift.ts';
import { listEpics } from '../../tracker/work/epics.ts';
import { countTasks } from '../../tracker/work/tasks.ts';
import { whyIdle } from '../../tracker/work/readiness.ts';
import type { Database } from '../../tracker/db/database.ts';
import type { Tracker } from '../../tracker/tracker.ts';

export type ListName = 'tasks' | 'ready' | 'blocked' | 'epics' | 'tree';

/** Why a list is empty, and what to do next. */
export function explainEmpty(tracker: Tracker, list: ListName): string[] {
	return tracker.use((db) => {
		if (list === 'epics') {
			const { length } = listEpics(db);
			return length > 0 ? noMatch('epic', 'fuel epics') : nothingYet(db, 'epics', 'fuel epic:add "Title"');
		}
		const counts = countTasks(db);
		if (counts.total === 0) return nothingYet(db, 'tasks', 'fuel add "Title"');
		const { total, open, ready: _ready, blocked: _blocked, ...others } = counts;
		if (total === counts.done + counts.cancelled) {
			return [
				`Every task is finished: ${tally(others)}.`,
				`See them with \`fuel ${list === 'tree' ? list : 'tasks'} --all\`, or plan more with \`fuel plan\`.`,
			];
		}
		if (list === 'tasks' || list === 'tree') return noMatch('task', 'fuel tasks --all');
		if (counts[list] > 0) return noMatch(`${list} task`, `fuel ${list}`);
		if (list === 'blocked') return ['No task is blocked.', 'See what can start with `fuel ready`.'];
		return [`No task is ready: ${tally({ blocked: open, ...others })}.`, whyIdle(db).hint ?? 'See `fuel board`.'];
	});
}

function noMatch(noun: string, command: string): string[] {
	return [`No ${noun} matches these filters.`, `See them all with \`${command}\`.`];
}

function nothingYet(db: Database, nouns: string, byHand: string): string[] {
	const drift = findDrift(db);
	const unknown = drift.filter(({ state }) => state === 'unknown').length;
	if (unknown > 0) return [`No ${nouns}: the database lacks ${count(unknown, 'plan')} in .fuel/plans.`, restoreHint];
	if (drift.length > 0) return [`No ${nouns} yet, but a plan is waiting.`, 'Load it with `fuel accept-plan`.'];
	return [`No ${nouns} yet.`, `Plan some with \`fuel plan\` or \`fuel draft-plan\`, or run \`${byHand}\`.`];
}
