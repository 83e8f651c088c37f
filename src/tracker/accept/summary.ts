import { blockersAmong, shapeOf } from '../../plan/graph.ts';
import type { Finding, Mode } from '../../plan/model.ts';
import { type VerifyCommand, verifyCommands } from '../../plan/verify-commands.ts';
import { type Project, projectPath } from '../../project/project.ts';
import type { Task } from '../tasks.ts';
import { type Acceptance, hasChanges } from './preview.ts';

export interface TaskChange {
	change: 'add' | 'update' | 'reopen' | 'close' | 'cancel' | 'keep';
	/** Null for a task that is yet to be added. */
	id: string | null;
	key: string | null;
	title: string;
	/** The fields that change, or why the task is kept. */
	detail: string;
}

/** An acceptance as every front end shows it, and as `--json` prints it. */
export interface AcceptanceSummary {
	kind: Acceptance['kind'];
	epic_id: string | null;
	title: string;
	plan_file: string;
	mode: Mode;
	changed: boolean;
	reworded: boolean;
	/** The tasks that are still to do, each wave needing only those before it. */
	waves: { key: string; title: string; after: string[] }[][];
	critical_path: string[];
	parallelism: number;
	changes: TaskChange[];
	criteria: { key: string; text: string; met: boolean; change: 'add' | 'update' | 'met' | null }[];
	removed_criteria: string[];
	verify: VerifyCommand[];
	findings: Finding[];
}

export function summarize(project: Project, acceptance: Acceptance): AcceptanceSummary {
	const { kind, plan, specs, tasks, criteria } = acceptance;
	const added = new Set(acceptance.added.map(({ key }) => key));
	const reopened = new Set(acceptance.updated.filter(({ reopens }) => reopens).map(({ spec }) => spec.key));
	const done = new Set(tasks.filter(({ status }) => status === 'done').map(({ plan_key }) => plan_key));
	const toDo = specs.filter(
		({ key, done: isTicked }) => reopened.has(key) || (!isTicked && (added.has(key) || !done.has(key))),
	);
	const { waves, criticalPath, parallelism } = shapeOf(toDo, blockersAmong(toDo));
	const criterionChanges = new Map([
		...criteria.met.map((key) => [key, 'met'] as const),
		...criteria.rewritten.map((key) => [key, 'update'] as const),
		...criteria.added.map((key) => [key, 'add'] as const),
	]);
	return {
		kind,
		epic_id: acceptance.epicId ?? null,
		title: plan.title,
		plan_file: projectPath(project, acceptance.file.path),
		mode: plan.mode,
		changed: hasChanges(acceptance),
		reworded: acceptance.isReworded,
		waves: waves.map((wave) => wave.map(({ key, title, after }) => ({ key, title, after }))),
		critical_path: criticalPath.map(({ key }) => key),
		parallelism,
		changes: taskChanges(acceptance),
		criteria: criteria.all.map(({ key, text, met }) => ({ key, text, met, change: criterionChanges.get(key) ?? null })),
		removed_criteria: criteria.removed,
		verify: verifyCommands(plan),
		findings: acceptance.findings,
	};
}

function taskChanges({ added, updated, closed, cancelled, kept }: Acceptance): TaskChange[] {
	const of = (change: TaskChange['change'], { id, plan_key, title }: Task, detail = ''): TaskChange => ({
		change,
		id,
		key: plan_key,
		title,
		detail,
	});
	return [
		...added.map(
			({ key, title, done }): TaskChange => ({ change: 'add', id: null, key, title, detail: done ? 'as done' : '' }),
		),
		...updated.map(({ task, base, spec, fields, reopens }) =>
			of(reopens ? 'reopen' : 'update', { ...task, title: spec.title }, base ? fields.join(', ') : 'back in the plan'),
		),
		...closed.map((task) => of('close', task, 'ticked in the plan')),
		...cancelled.map((task) => of('cancel', task, 'no longer in the plan')),
		...kept.map(({ task, reason }) => of('keep', task, reason)),
	];
}
