import { tally } from '../../terminal/work.ts';
import { countTasks } from '../../tracker/work/tasks.ts';
import { whyIdle } from '../../tracker/work/readiness.ts';
import type { Tracker } from '../../tracker/tracker.ts';

export type ListName = 'tasks' | 'ready' | 'blocked' | 'epics' | 'tree';

/** Why a list is empty, and what to do next. */
export async function explainEmpty(tracker: Tracker, list: ListName): Promise<string[]> {
	const nouns = list === 'epics' ? list : 'tasks';
	const counts = tracker.use(countTasks);
	// Loaded late, as it reads the plan files.
	if ((nouns === 'epics' ? tracker.epics().length : counts.total) === 0)
		return (await import('./nothing-yet.ts')).nothingYet(tracker, nouns);
	if (list === 'epics') return noMatch('epic', 'fuel epics');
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
	return [
		`No task is ready: ${tally({ blocked: open, ...others })}.`,
		tracker.use(whyIdle).hint ?? 'See `fuel board`.',
	];
}

function noMatch(noun: string, command: string): string[] {
	return [`No ${noun} matches these filters.`, `See them all with \`${command}\`.`];
}
