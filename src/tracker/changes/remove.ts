import { basename, join } from 'node:path';
import { findEpicPlan } from '../../plan/store.ts';
import { FuelError } from '../../system/errors.ts';
import type { StagedFiles } from '../../system/journal.ts';
import { isAlive } from '../../system/liveness.ts';
import { projectPath } from '../../project/project.ts';
import { count } from '../../system/words.ts';
import { conversationFiles } from '../../project/conversations.ts';
import { findEach, idOf } from './by-ids.ts';
import type { Epic } from '../work/epics.ts';
import type { Work } from '../work/ids.ts';
import { runsWithStatus } from '../runs/rows.ts';
import { isFinished, isRunning } from '../work/statuses.ts';
import { getTask, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** Gives what was removed, as it was. An epic's `plan_file` is where its plan now lies. */
export function removeWork(db: Database, references: readonly string[], { force = false } = {}): Work[] {
	return db.change((files) =>
		findEach(db, references).map((work) => {
			refuseLiveRun(db, idOf(work));
			if (work.kind === 'epic') return { ...work, epic: removeEpic(db, files, work.epic, force) };
			if (isRunning(work.task.status) && !force) throw needsForce(work.task, 'is in progress');
			db.run('DELETE FROM tasks WHERE id = ?', work.task.id);
			return work;
		}),
	);
}

function removeEpic(db: Database, files: StagedFiles, epic: Epic, force: boolean): Epic {
	const { project } = db;
	const tasks = db.run('DELETE FROM tasks WHERE epic_id = ?', epic.id);
	if (tasks > 0 && !force) throw needsForce(epic, `has ${count(tasks, 'task')}`);
	db.run('DELETE FROM epics WHERE id = ?', epic.id);
	for (const path of conversationFiles(project, epic.id)) files.remove(path);
	const plan = findEpicPlan(project, { id: epic.id, planFile: epic.plan_file });
	if (!plan || plan.problem) return epic;
	// Left among the plans it would ask to be accepted, and deleting it could lose text that git never saw.
	const kept = join(project.fuelDir, 'removed', basename(plan.path));
	files.write(kept, plan.bytes);
	files.remove(plan.path);
	return { ...epic, plan_file: projectPath(project, kept) };
}

// Its records would go with the task, from under the process that is writing them.
function refuseLiveRun(db: Database, id: string): void {
	const run = runsWithStatus(db, 'running').find(
		({ task_id, owner }) => [task_id, getTask(db, task_id).epic_id].includes(id) && isAlive(owner),
	);
	if (!run) return;
	throw new FuelError('in_run', `${run.task_id} is in the run ${run.id}, so nothing was removed.`, {
		hint: `Stop that run with \`fuel cancel ${run.task_id}\`, and try again when it has ended.`,
	});
}

function needsForce({ id, status }: Epic | Task, cause: string): FuelError {
	const instead = isFinished(status) ? '' : `, or keep the record with \`fuel cancel ${id}\``;
	return new FuelError('needs_force', `${id} ${cause}, so nothing was removed.`, {
		hint: `Add --force to remove it anyway${instead}.`,
	});
}
