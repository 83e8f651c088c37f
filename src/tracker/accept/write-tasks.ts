// What accepting does to an epic's tasks and their dependencies.
import { statusLabels } from '../../plan/model.ts';
import type { TaskSpec } from '../../plan/specs.ts';
import { isRunning, leftThePlan } from '../work/statuses.ts';
import {
	blockerIds,
	deleteDependency,
	insertDependency,
	insertTask,
	type TaskFields,
	writeFields,
	writeStatus,
} from '../work/task-rows.ts';
import type { Tracker } from '../db/database.ts';
import { dependencyChanges, statusIn, type TaskUpdate } from './changes.ts';
import { type Acceptance, resolveReference } from './preview.ts';
import { writeKeys } from './renumber.ts';

const tickedInPlan = { reason: 'ticked in the plan' };

export function writeTasks(tracker: Tracker, epicId: string, acceptance: Acceptance): void {
	const { epic, added, updated, closed, cancelled } = acceptance;
	writeKeys(tracker, acceptance);
	for (const spec of added) {
		// A finished task that once had this key gives it up.
		if (epic) tracker.run('UPDATE tasks SET plan_key = NULL WHERE epic_id = ? AND plan_key = ?', epicId, spec.key);
		const status = statusIn(spec);
		const id = insertTask(tracker, { ...spec, labels: plainLabels(spec), status, epicId, planKey: spec.key });
		if (spec.done) writeStatus(tracker, id, status, tickedInPlan);
	}
	for (const update of updated) {
		writeFields(tracker, update.task.id, mergedFields(update));
		if (update.reopens || update.pauses) writeStatus(tracker, update.task.id, update.pauses ? 'paused' : 'open');
	}
	for (const { task, spec } of closed) writeStatus(tracker, task.id, statusIn(spec), tickedInPlan);
	for (const { id } of cancelled) writeStatus(tracker, id, 'cancelled', { reason: leftThePlan });
	writeBases(tracker, epicId, acceptance);
}

export function writeDependencies(tracker: Tracker, epicId: string, { added, updated }: Acceptance): void {
	const idsOf = (references: string[]): string[] =>
		references.flatMap((reference) => resolveReference(tracker, epicId, reference) ?? []);
	const changes: { base: TaskSpec | undefined; spec: TaskSpec }[] = [
		...added.map((spec) => ({ base: undefined, spec })),
		...updated,
	];
	for (const change of changes) {
		const [id = ''] = idsOf([change.spec.key]);
		const { add, remove } = dependencyChanges(change);
		for (const blocker of change.base ? idsOf(remove) : blockerIds(tracker, id)) deleteDependency(tracker, id, blocker);
		for (const blocker of idsOf(add)) insertDependency(tracker, id, blocker);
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
function writeBases(tracker: Tracker, epicId: string, { specs, tasks, bases }: Acceptance): void {
	const kept = tasks.flatMap(({ status, plan_key }) => (isRunning(status) && bases.get(plan_key ?? '')) || []);
	tracker.run('DELETE FROM planned WHERE epic_id = ?', epicId);
	for (const spec of [...kept, ...specs])
		tracker.run('INSERT OR IGNORE INTO planned VALUES (?, ?, ?)', epicId, spec.key, JSON.stringify(spec));
}
