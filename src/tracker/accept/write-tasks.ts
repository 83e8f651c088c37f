// What accepting does to an epic's tasks and their dependencies.
import { withKeys } from '../../plan/keys.ts';
import { parsePlan } from '../../plan/parse.ts';
import { changedFields, specsOf, type TaskSpec } from '../../plan/specs.ts';
import { goalKey, statusLabels } from '../../plan/model.ts';
import { overruleHistory, tickedInPlan } from '../work/found.ts';
import { isRunning, removedFromPlan } from '../work/statuses.ts';
import {
	blockerIds,
	deleteDependency,
	insertDependency,
	insertTask,
	type TaskFields,
	writeFields,
	writeStatus,
} from '../work/task-rows.ts';
import type { Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';
import { dependencyChanges, statusIn, type TaskUpdate } from './changes.ts';
import { type Acceptance, resolveReference, usedKeys } from './preview.ts';
import { writeKeys } from './renumber.ts';

export function writeTasks(db: Database, epicId: string, acceptance: Acceptance): void {
	const { epic, added, updated, closed, cancelled } = acceptance;
	writeKeys(db, acceptance);
	for (const spec of added) {
		// A finished task that once had this key gives it up.
		if (epic) db.run('UPDATE tasks SET plan_key = NULL WHERE epic_id = ? AND plan_key = ?', epicId, spec.key);
		const status = statusIn(spec);
		const id = insertTask(db, { ...spec, labels: plainLabels(spec), status, epicId, planKey: spec.key });
		if (spec.done) writeStatus(db, id, status, { reason: tickedInPlan });
	}
	for (const update of updated) {
		writeFields(db, update.task.id, mergedFields(update));
		if (update.reopens || update.pauses) writeStatus(db, update.task.id, update.pauses ? 'paused' : 'open');
	}
	// What has landed of a criterion was for its old wording.
	const goal = acceptance.tasks.find(({ plan_key }) => plan_key === goalKey);
	if (goal && acceptance.criteria.rewritten.length > 0) overruleHistory(db, goal.id);
	for (const { task, spec } of closed) writeStatus(db, task.id, statusIn(spec), { reason: tickedInPlan });
	for (const { id } of cancelled) writeStatus(db, id, 'cancelled', { reason: removedFromPlan });
	writeBases(db, epicId, acceptance);
}

/** Gives a running task the wording that was accepted for it meanwhile, as its box will be ticked for that. */
export function applyRewording(db: Database, { id, epic_id, plan_key }: Task): void {
	db.change(() => {
		const [text] = db.column<string>('SELECT plan_markdown FROM epics WHERE id = ? AND has_deferred', epic_id);
		const [stored] = db.column<string>('SELECT spec FROM planned WHERE epic_id = ? AND key = ?', epic_id, plan_key);
		const spec =
			text && specsOf(withKeys(parsePlan(text), usedKeys(db, epic_id ?? ''))).find(({ key }) => key === plan_key);
		if (!spec || !stored) return;
		const base: TaskSpec = JSON.parse(stored);
		const fields = changedFields(base, spec).filter((field) => ['title', 'description', 'verify'].includes(field));
		if (fields.length === 0) return;
		const reworded = Object.fromEntries(fields.map((field) => [field, spec[field]]));
		writeFields(db, id, reworded);
		db.run(
			'UPDATE planned SET spec = ? WHERE epic_id = ? AND key = ?',
			JSON.stringify({ ...base, ...reworded }),
			epic_id,
			plan_key,
		);
	});
}

export function writeDependencies(db: Database, epicId: string, { added, updated }: Acceptance): void {
	const idsOf = (references: string[]): string[] =>
		references.flatMap((reference) => resolveReference(db, epicId, reference) ?? []);
	const changes: { base: TaskSpec | undefined; spec: TaskSpec }[] = [
		...added.map((spec) => ({ base: undefined, spec })),
		...updated,
	];
	for (const change of changes) {
		const [id = ''] = idsOf([change.spec.key]);
		const { add, remove } = dependencyChanges(change);
		for (const blocker of change.base ? idsOf(remove) : blockerIds(db, id)) deleteDependency(db, id, blocker);
		for (const blocker of idsOf(add)) insertDependency(db, id, blocker);
	}
}

function mergedFields({ task, base, spec, fields }: TaskUpdate): Partial<TaskFields> {
	const merged: Partial<TaskFields> = Object.fromEntries(fields.map((field) => [field, spec[field]]));
	if (!merged.labels) return merged;
	const labels = plainLabels(spec);
	if (!base) return { ...merged, labels };
	const kept = task.labels.filter((label) => labels.includes(label) || !base.labels.includes(label));
	return { ...merged, labels: [...new Set([...kept, ...labels.filter((label) => !base.labels.includes(label))])] };
}

function plainLabels({ labels }: TaskSpec): string[] {
	return labels.filter((label) => label !== statusLabels.paused && label !== statusLabels.cancelled);
}

// A running task keeps its base, so that what changed for it is applied by a later accept.
function writeBases(db: Database, epicId: string, { specs, tasks, bases }: Acceptance): void {
	const kept = tasks.flatMap(({ status, plan_key }) => (isRunning(status) && bases.get(plan_key ?? '')) || []);
	db.run('DELETE FROM planned WHERE epic_id = ?', epicId);
	for (const spec of [...kept, ...specs])
		db.run('INSERT OR IGNORE INTO planned VALUES (?, ?, ?)', epicId, spec.key, JSON.stringify(spec));
}
