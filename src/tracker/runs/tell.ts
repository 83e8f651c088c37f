// What the user says to a task: advice, or the answer to its question.
import { replaceVerify } from '../../plan/write/edit.ts';
import type { TaskSpec } from '../../plan/specs.ts';
import { FuelError, usageError } from '../../system/errors.ts';
import type { Database } from '../db/database.ts';
import { editEpicPlan } from '../changes/close.ts';
import { acceptedPlan, criteriaOf } from '../work/epics.ts';
import { isFinished } from '../work/statuses.ts';
import { writeFields, writeStatus } from '../work/task-rows.ts';
import { type CheckChange, getTask, type Task } from '../work/tasks.ts';
import { addHistoryEntry, latestRun, latestEndedRun } from './rows.ts';

const maxCharacters = 20_000;

/** Every later step of the task gets the text. A task that failed or is in review is reopened. Nothing is unpaused. */
export function tellTask(db: Database, id: string, text: string): Task {
	const summary = text.trim();
	if (summary === '') throw usageError('There is nothing to tell: the text is empty.');
	if (summary.length > maxCharacters)
		throw usageError(`A message may have at most ${maxCharacters} characters.`, 'Commit a file, and name it.');
	return db.change(() => {
		const { status, question } = getTask(db, id);
		if (isFinished(status))
			throw new FuelError('finished', `${id} is ${status}, so no step would hear it.`, {
				hint: `Reopen it first with \`fuel reopen ${id}\`.`,
			});
		const details = question ? [question.text] : [];
		addHistoryEntry(db, id, { run_id: null, iteration: null, author: 'user', summary, details });
		if (status === 'in_progress' && question) writeStatus(db, id, status);
		else if (status === 'failed' || status === 'review') {
			latestEndedRun(db, id);
			writeStatus(db, id, 'open');
			// The run that asked goes on from where it was. Any other is followed by a new one.
			if (question) db.run("UPDATE runs SET status = 'interrupted' WHERE id = ?", latestRun(db, id)?.id ?? '');
		}
		return getTask(db, id);
	});
}

/** Says yes to the check that a step proposed. It takes the old one's place in the task and in its plan. */
export function approveCheck(db: Database, id: string): Task {
	return db.change(() => {
		const task = getTask(db, id);
		const change = task.question?.check;
		if (!change)
			throw new FuelError('no_proposal', `${id} has proposed no check.`, { hint: `Use \`fuel tell ${id} TEXT\`.` });
		replaceCheck(db, task, change);
		return tellTask(db, id, 'Yes');
	});
}

function replaceCheck(db: Database, { id, epic_id, plan_key, verify }: Task, change: CheckChange): void {
	const swap = (commands: string[]): string[] =>
		commands.map((command) => (command === change.old ? change.new : command));
	const isOwn = change.criteria.includes('TASK');
	if (isOwn) writeFields(db, id, { verify: swap(verify) });
	// The plan step's answer repeats the approved checks, and would keep the old one in force.
	const planned = "UPDATE latest_outputs SET output = replace(output, ?, ?) WHERE task_id = ? AND role = 'plan'";
	db.run(planned, JSON.stringify(change.old), JSON.stringify(change.new), id);
	if (epic_id === null) return;
	const criteria = criteriaOf(db, epic_id).filter(({ key }) => change.criteria.includes(key));
	for (const { key, verify: commands } of criteria)
		db.run(
			'UPDATE criteria SET verify = ? WHERE epic_id = ? AND key = ?',
			JSON.stringify(swap(commands)),
			epic_id,
			key,
		);
	const keys = [...criteria.map(({ key }) => key), ...(isOwn && plan_key !== null ? [plan_key] : [])];
	// What was accepted changes too, so that the file shows no drift and accepting it again undoes nothing.
	for (const stored of db.column<string>('SELECT spec FROM planned WHERE epic_id = ? AND key = ?', epic_id, plan_key)) {
		const spec: TaskSpec = JSON.parse(stored);
		const changed = JSON.stringify({ ...spec, verify: isOwn ? swap(spec.verify) : spec.verify });
		db.run('UPDATE planned SET spec = ? WHERE epic_id = ? AND key = ?', changed, epic_id, plan_key);
	}
	const edit = (text: string): string => replaceVerify(text, keys, change);
	db.run('UPDATE epics SET plan_markdown = ? WHERE id = ?', edit(acceptedPlan(db, epic_id)), epic_id);
	editEpicPlan(db, epic_id, edit);
}
