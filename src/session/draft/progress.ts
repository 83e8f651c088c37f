import type { Plan } from '../../plan/model.ts';
import type { Database } from '../../tracker/db/database.ts';
import { criteriaOf } from '../../tracker/work/epics.ts';
import { isRunning } from '../../tracker/work/statuses.ts';
import { listTasks } from '../../tracker/work/tasks.ts';

/** Whether Fuel made a change to an epic's plan: only boxes and notes differ, and the boxes say what the tracker says. */
export function isFuelsProgress(db: Database, epicId: string, before: Plan, after: Plan): boolean {
	const wasTicked = new Map([...before.tasks, ...before.criteria].map(({ key, done }) => [key, done]));
	const changed = [...after.tasks, ...after.criteria].filter(({ key, done }) => wasTicked.get(key) !== done);
	if (changed.length === 0 || before.wording !== after.wording) return false;
	const tasks = listTasks(db, { epicId });
	const finished = new Set<string | null | undefined>([
		...tasks.filter(({ status }) => status === 'done').map(({ plan_key }) => plan_key),
		...criteriaOf(db, epicId).flatMap(({ key, met }) => (met ? key : [])),
	]);
	// A landing ticks the file a moment before the tracker has it.
	const isLanding = tasks.some(({ status }) => isRunning(status)) && changed.every(({ done }) => done);
	const hasNewNotes = after.sections.at(-1)?.endLine !== before.sections.at(-1)?.endLine;
	return (isLanding && hasNewNotes) || changed.every(({ key, done }) => finished.has(key) === done);
}
