// The work as accepting will leave it. That is not always what the file says: a finished task keeps its text, and an
// edit by hand stays until the file changes the same field.
import { firstError } from '../../plan/check.ts';
import { isCrossEpic, isRetired } from '../../plan/model.ts';
import { changedFields, type SpecField, type TaskSpec } from '../../plan/specs.ts';
import { isFinished, isRunning } from '../work/statuses.ts';
import type { Task } from '../work/tasks.ts';
import { dependencyChanges, type TaskUpdate } from './changes.ts';
import type { Acceptance } from './preview.ts';

/** A task or a criterion, with the commands that verify it. */
export interface Verifiable {
	key: string;
	verify: string[];
	done: boolean;
}

export interface VerifyCommand {
	command: string;
	/** The tasks and criteria that name it. */
	keys: string[];
	/** False if the epic has it already. */
	is_new: boolean;
}

/** The plan's tasks, with the title, blockers, criteria, files and commands that each will have. */
export function tasksAfter({ specs, tasks, bases, added, updated, findings }: Acceptance): TaskSpec[] {
	if (firstError(findings)) return specs;
	const addedKeys = new Set(added.map(({ key }) => key));
	const tracked = new Map(tasks.map((task) => [task.plan_key, task]));
	const names = new Map(tasks.map(({ id, plan_key }) => [id, plan_key ?? id]));
	const updates = new Map(updated.map((update) => [update.spec.key, update]));
	return specs.map((spec) => {
		const task = addedKeys.has(spec.key) ? undefined : tracked.get(spec.key);
		if (!task) return spec;
		const update = updates.get(spec.key);
		const fields = update?.fields ?? deferredFields(task, bases.get(spec.key), spec);
		const source = (field: SpecField): Task | TaskSpec => (fields.includes(field) ? spec : task);
		const blockers = task.blocked_by.flatMap((id) => names.get(id) ?? []);
		return {
			...spec,
			title: source('title').title,
			covers: source('covers').covers,
			files: source('files').files,
			verify: source('verify').verify,
			after: blockersAfter(blockers, spec, update),
		};
	});
}

/** Tasks that were added by hand are among them, and cancelled ones are not. */
export function verifiableAfter(acceptance: Acceptance): Verifiable[] {
	const { tasks, added, updated, cancelled, criteria, findings } = acceptance;
	const live = tasks.filter((task) => task.status !== 'cancelled');
	const staying = new Set([
		...live.map(({ plan_key }) => plan_key),
		...[...added, ...updated.map(({ spec }) => spec)].map(({ key }) => key),
	]);
	const hasErrors = firstError(findings) !== undefined;
	const planned = tasksAfter(acceptance).filter(({ key }) => hasErrors || staying.has(key));
	const [plannedKeys, leaving] = [new Set<string | null>(planned.map(({ key }) => key)), new Set(cancelled)];
	const others = live.filter(
		(task) => !plannedKeys.has(task.plan_key) && !isFinished(task.status) && !leaving.has(task),
	);
	return [
		...planned,
		...others.map(({ id, plan_key, verify }) => ({ key: plan_key ?? id, verify, done: false })),
		...criteria.all.filter((one) => !isRetired(one)).map(({ key, verify, met }) => ({ key, verify, done: met })),
	];
}

/** Every command that running the epic would start, each once, and the new ones first. */
export function commandsAfter(acceptance: Acceptance): VerifyCommand[] {
	const known = new Set([...acceptance.tasks, ...acceptance.criteria.before].flatMap(({ verify }) => verify));
	const byCommand = new Map<string, VerifyCommand>();
	for (const { key, verify } of verifiableAfter(acceptance)) {
		for (const command of verify) {
			const entry = byCommand.get(command) ?? { command, keys: [], is_new: !known.has(command) };
			entry.keys.push(key);
			byCommand.set(command, entry);
		}
	}
	return [...byCommand.values()].sort((left, right) => Number(right.is_new) - Number(left.is_new));
}

// A running task takes these up before it lands.
function deferredFields(task: Task, base: TaskSpec | undefined, spec: TaskSpec): SpecField[] {
	if (!base || !isRunning(task.status)) return [];
	return changedFields(base, spec).filter((field) => field === 'title' || field === 'verify');
}

function blockersAfter(current: string[], spec: TaskSpec, update: TaskUpdate | undefined): string[] {
	if (update && !update.base) return spec.after;
	const { add = [], remove = [] } = update ? dependencyChanges(update) : {};
	const blockers = new Set([...current.filter((key) => !remove.includes(key)), ...add]);
	return [...new Set([...spec.after.filter((key) => blockers.has(key) || isCrossEpic(key)), ...blockers])];
}
