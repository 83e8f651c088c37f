import { count } from '../../system/words.ts';
import { restoreHint } from '../../tracker/db/damage.ts';
import { findDrift } from '../../tracker/plans/drift.ts';
import type { Tracker } from '../../tracker/tracker.ts';

/** What to do where the database has none. */
export function nothingYet(tracker: Tracker, nouns: 'tasks' | 'epics'): string[] {
	const drift = tracker.use(findDrift);
	const byHand = `fuel ${nouns === 'epics' ? 'epic:add' : 'add'} "Title"`;
	const unknown = drift.filter(({ state }) => state === 'unknown').length;
	if (unknown > 0)
		return [`No ${nouns}: the database is missing ${count(unknown, 'plan')} from .fuel/plans.`, restoreHint];
	if (drift.length > 0) return [`No ${nouns} yet, but a plan is waiting.`, 'Load it with `fuel accept-plan`.'];
	return [`No ${nouns} yet.`, `Plan some with \`fuel plan\` or \`fuel draft-plan\`, or run \`${byHand}\`.`];
}
