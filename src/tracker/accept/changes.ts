// The rules for accepting a plan again: what changed in the file since the last time is applied, and nothing else.
import type { KeyedPlan } from '../../plan/keys.ts';
import { goalKey, isRetired, statusLabels } from '../../plan/model.ts';
import { changedFields, type SpecField, sameWording, specFields, type TaskSpec } from '../../plan/specs.ts';
import type { Criterion } from '../work/epics.ts';
import { isFinished, isRunning } from '../work/statuses.ts';
import type { Task } from '../work/tasks.ts';

export interface TaskUpdate {
	task: Task;
	/** As last accepted; undefined for a task that comes back into the plan. */
	base: TaskSpec | undefined;
	spec: TaskSpec;
	fields: SpecField[];
	reopens: boolean;
	/** The file has newly labelled it as paused. */
	pauses: boolean;
}

export interface KeptTask {
	task: Task;
	reason: 'done' | 'running' | 'cancelled' | 'added by hand';
}

export interface TaskChanges {
	added: TaskSpec[];
	updated: TaskUpdate[];
	/** Ticked in the file, and unfinished here. */
	closed: { task: Task; spec: TaskSpec }[];
	cancelled: Task[];
	/** Those that stay as they are although the file says otherwise, or says nothing. */
	kept: KeptTask[];
}

export interface CriteriaChanges {
	before: readonly Criterion[];
	/** As they will be stored. */
	all: Criterion[];
	added: string[];
	rewritten: string[];
	removed: string[];
	/** Ticked in the file, and unmet here. */
	met: string[];
}

export function compareCriteria(stored: readonly Criterion[], plan: KeyedPlan): CriteriaChanges {
	const before = new Map(stored.map((criterion) => [criterion.key, criterion]));
	const changes: CriteriaChanges = { before: stored, all: [], added: [], rewritten: [], removed: [], met: [] };
	for (const { key, title, description, verify, done } of plan.criteria) {
		const old = before.get(key);
		before.delete(key);
		const saysSame = old && sameWording(old.text + old.description, title + description);
		const isSame = saysSame && old.verify.join('\0') === verify.join('\0');
		if (!old) changes.added.push(key);
		else if (!isSame) changes.rewritten.push(key);
		if (old && done && !old.met) changes.met.push(key);
		// What was proved of the old wording is not proved of the new.
		const { proof = null, proof_note = null } = isSame ? old : {};
		changes.all.push({
			key,
			text: title,
			description,
			verify,
			// With a new command it stays delivered, so that `fuel verify` runs that.
			met: old?.met ? saysSame === true : done,
			proof,
			proof_note,
		});
	}
	changes.removed = [...before.keys()];
	return changes;
}

export function compareTasks(
	specs: readonly TaskSpec[],
	bases: ReadonlyMap<string, TaskSpec>,
	tasks: readonly Task[],
	criteria: CriteriaChanges,
): TaskChanges {
	const changes: TaskChanges = { added: [], updated: [], closed: [], cancelled: [], kept: [] };
	const byKey = new Map(tasks.map((task) => [task.plan_key, task]));
	const rewritten = new Set(criteria.rewritten);
	for (const written of specs) {
		const spec =
			written.key === goalKey ? { ...written, done: criteria.all.every((one) => one.met || isRetired(one)) } : written;
		const [task, base] = [byKey.get(spec.key), bases.get(spec.key)];
		const fields = base ? changedFields(base, spec) : [...specFields];
		const isKeyReused = task?.status === 'done' && !base && !sameWording(task.title, spec.title);
		if (!task || isKeyReused) {
			// One that was removed by hand stays away until it is rewritten.
			if (fields.length > 0) changes.added.push(spec);
			continue;
		}
		const reason = reasonToKeep(task, base, spec);
		if (reason) {
			const boxDisagrees = reason === (spec.done ? 'running' : 'done');
			const hasNewCheck = reason === 'done' && base && fields.includes('verify');
			if (hasNewCheck)
				changes.updated.push({
					task,
					base,
					spec: { ...base, verify: spec.verify },
					fields: ['verify'],
					reopens: false,
					pauses: false,
				});
			if ((base && fields.length > (hasNewCheck ? 1 : 0)) || boxDisagrees) changes.kept.push({ task, reason });
			continue;
		}
		const isRewritten = fields.length > 0 || spec.covers.some((key) => rewritten.has(key));
		const reopens = !spec.done && (isFinished(task.status) || (task.status === 'failed' && isRewritten));
		const pauses = statusIn(spec) === 'paused' && !base?.labels.includes(statusLabels.paused);
		if (fields.length > 0 || reopens) changes.updated.push({ task, base, spec, fields, reopens, pauses });
		if (spec.done) changes.closed.push({ task, spec });
	}

	const wanted = new Set(specs.map(({ key }) => key));
	for (const task of tasks) {
		if (task.plan_key === null) {
			if (!isFinished(task.status)) changes.kept.push({ task, reason: 'added by hand' });
		} else if (!wanted.has(task.plan_key) && bases.has(task.plan_key) && task.status !== 'cancelled') {
			if (task.status === 'done') changes.kept.push({ task, reason: 'done' });
			else if (isRunning(task.status)) changes.kept.push({ task, reason: 'running' });
			else changes.cancelled.push(task);
		}
	}
	return changes;
}

/** A box is only ticked or not, so a label says when that means cancelled or paused. */
export function statusIn({ done, labels }: TaskSpec): 'open' | 'paused' | 'done' | 'cancelled' {
	if (done) return labels.includes(statusLabels.cancelled) ? 'cancelled' : 'done';
	return labels.includes(statusLabels.paused) ? 'paused' : 'open';
}

function reasonToKeep(task: Task, base: TaskSpec | undefined, spec: TaskSpec): KeptTask['reason'] | undefined {
	if (isRunning(task.status)) return 'running';
	// With no base it was cancelled by leaving the plan, and is now back.
	if (task.status === 'cancelled') return base ? 'cancelled' : undefined;
	// A self-guided task has more to do whenever a criterion is unmet.
	return task.status === 'done' && (spec.key !== goalKey || spec.done) ? 'done' : undefined;
}

/** The blockers that an update adds and removes, by their references in the plan. */
export function dependencyChanges({ base, spec }: Pick<TaskUpdate, 'base' | 'spec'>): {
	add: string[];
	remove: string[];
} {
	const [before, after] = [new Set(base?.after), new Set(spec.after)];
	return { add: [...after].filter((key) => !before.has(key)), remove: [...before].filter((key) => !after.has(key)) };
}
