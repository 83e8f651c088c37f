// Closing and reopening tasks, with the ticks in the plan file that record it.
import { goalKey } from '../../plan/model.ts';
import { findEpicPlan, planFileOf } from '../../plan/store.ts';
import { withTicks } from '../accept/renumber.ts';
import { criteriaOf } from '../work/epics.ts';
import { branchOf } from '../work/epic-branch.ts';
import { type StatusFacts, writeStatus } from '../work/task-rows.ts';
import { getTask, type Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** Marks tasks done and ticks their boxes. Only a run that checked the work passes `verified`. */
export function closeTasks(db: Database, ids: readonly string[], facts: StatusFacts = {}): Task[] {
	return setDone(db, ids, (id) => writeStatus(db, id, 'done', facts), true);
}

export function reopenTasks(
	db: Database,
	ids: readonly string[],
	{ keepsMet = [] }: { keepsMet?: readonly string[] } = {},
): Task[] {
	return setDone(db, ids, (id) => writeStatus(db, id, 'open'), false, keepsMet);
}

export function setCriteriaMet(db: Database, epicId: string, keys: readonly string[], isMet: boolean): void {
	const set = isMet ? 'met = 1' : 'met = 0, proof = NULL, proof_note = NULL';
	for (const key of keys) db.run(`UPDATE criteria SET ${set} WHERE epic_id = ? AND key = ?`, epicId, key);
}

/** Changes an epic's plan file as part of the transaction. One that lives on the epic's branch is skipped. */
export function editEpicPlan(db: Database, epicId: string, edit: (text: string) => string): void {
	db.change((files) => {
		const [planFile = ''] = db.column<string>('SELECT plan_file FROM epics WHERE id = ?', epicId);
		const found = findEpicPlan(db.project, { id: epicId, planFile });
		const bytes = found && !found.problem ? files.read(found.path) : undefined;
		if (!found || !bytes) return;
		const { text } = planFileOf(found.path, bytes);
		const edited = text === branchOf(db, epicId).old_copy ? text : edit(text);
		if (edited !== text) files.write(found.path, Buffer.from(edited));
	});
}

function setDone(
	db: Database,
	ids: readonly string[],
	write: (id: string) => void,
	isDone: boolean,
	keepsMet: readonly string[] = [],
): Task[] {
	return db.change(() => {
		const ticks = new Map<string, Map<string, boolean>>();
		for (const id of ids) {
			const { epic_id, plan_key, status, covers } = getTask(db, id);
			write(id);
			if (epic_id === null || plan_key === null) continue;
			// A self-guided task has no box: its criteria stand for it. What a task proved is in doubt once it is reopened.
			const goals = plan_key === goalKey && isDone ? criteriaOf(db, epic_id).map(({ key }) => key) : [];
			const criteria = !isDone && status === 'done' ? covers.filter((key) => !keepsMet.includes(key)) : goals;
			setCriteriaMet(db, epic_id, criteria, isDone);
			const ofEpic = ticks.get(epic_id) ?? new Map<string, boolean>();
			for (const key of [plan_key, ...criteria]) ofEpic.set(key, isDone);
			ticks.set(epic_id, ofEpic);
		}
		for (const [epicId, byKey] of ticks) editEpicPlan(db, epicId, (text) => withTicks(db, epicId, text, byKey));
		return ids.map((id) => getTask(db, id));
	});
}
