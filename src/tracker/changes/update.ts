import { FuelError } from '../../system/errors.ts';
import { requireTitle, tidyLists } from './add.ts';
import { claimTask } from '../work/readiness.ts';
import { reopenTasks } from './close.ts';
import { cancelWork, finishTasks } from './finish.ts';
import { findEpic, findTask } from '../work/ids.ts';
import { pauseWork } from './pause.ts';
import type { TaskStatus } from '../work/statuses.ts';
import { type TaskFields, writeFields, writeStatus } from '../work/task-rows.ts';
import { getTask, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

export interface TaskEdit extends Partial<TaskFields> {
	addLabels?: readonly string[];
	removeLabels?: readonly string[];
	/** An empty one takes the task out of its epic. */
	epic?: string;
	status?: TaskStatus;
}

/** Changes the database alone. Accepting the plan again keeps the change, unless the file changes the same field. */
export function updateTask(db: Database, reference: string, edit: TaskEdit): Task {
	const { addLabels = [], removeLabels = [], epic, status, ...fields } = edit;
	return db.change(() => {
		const task = findTask(db, reference);
		const labels = [...(fields.labels ?? task.labels), ...addLabels].filter((label) => !removeLabels.includes(label));
		const title = fields.title === undefined ? undefined : requireTitle(fields.title);
		writeFields(db, task.id, { ...fields, ...tidyLists({ ...fields, labels }), title });
		if (epic !== undefined) moveTask(db, task, epic === '' ? null : findEpic(db, epic).id);
		if (status) setStatus(db, task, status);
		return getTask(db, task.id);
	});
}

function moveTask(db: Database, { id, epic_id, plan_key }: Task, epicId: string | null): void {
	if (plan_key !== null && epicId !== epic_id) {
		throw new FuelError('planned_task', `${id} is ${plan_key} in the plan of ${epic_id}, so it cannot be moved here.`, {
			hint: 'Move it between the plan files, and accept both.',
		});
	}
	db.run('UPDATE tasks SET epic_id = ? WHERE id = ?', epicId, id);
}

function setStatus(db: Database, { id, status: current, paused_by }: Task, status: TaskStatus): void {
	if (status === current && paused_by !== 'epic') return;
	// By way of open, so that every status can be reached under the rules of its own command.
	if (current === 'done') reopenTasks(db, [id]);
	else writeStatus(db, id, 'open');
	if (status === 'done') finishTasks(db, [id]);
	else if (status === 'cancelled') cancelWork(db, [id]);
	else if (status === 'paused') pauseWork(db, [id]);
	else if (status === 'in_progress') claimTask(db, id);
	else writeStatus(db, id, status);
}
