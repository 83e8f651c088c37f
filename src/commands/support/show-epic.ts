import { print, printJson } from '../../terminal/output.ts';
import { epicDetails } from '../../terminal/work.ts';
import { criteriaOf, type Epic } from '../../tracker/work/epics.ts';
import { listTasks } from '../../tracker/work/tasks.ts';
import type { Tracker } from '../../tracker/db/database.ts';

export function showEpic(tracker: Tracker, epic: Epic, json: boolean): void {
	const [criteria, tasks] = [criteriaOf(tracker, epic.id), listTasks(tracker, { epicId: epic.id })];
	if (json) printJson({ ...epic, criteria, tasks });
	else print(epicDetails(epic, criteria, tasks));
}
