import { blockersAmong, shapeOf } from '../../plan/graph.ts';
import type { Finding, Mode } from '../../plan/model.ts';
import { branchFrom } from '../../plan/store.ts';
import { isInside, type Project, projectPath } from '../../project/project.ts';
import type { Epic } from '../work/epics.ts';
import { isFinished } from '../work/statuses.ts';
import type { Task } from '../work/tasks.ts';
import { statusIn } from './changes.ts';
import { commandsAfter, tasksAfter, type VerifyCommand } from './outcome.ts';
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
	/** Where the work will land. Null stands for the branch that is checked out when it runs. */
	branch: string | null;
	/** The issue that its pull request closes. */
	issue: string | null;
	changed: boolean;
	reworded: boolean;
	decisions: string[];
	/** The tasks that are still to do, each wave needing only those before it. */
	waves: { key: string; title: string; after: string[] }[][];
	critical_path: string[];
	parallelism: number;
	changes: TaskChange[];
	criteria: { key: string; text: string; met: boolean; change: 'add' | 'update' | 'met' | null }[];
	removed_criteria: string[];
	verify: VerifyCommand[];
	/** The configuration's commands, which every task has to pass too. */
	project_verify: readonly string[];
	findings: Finding[];
}

/** `epic` is the result, once it is applied. */
export function summarize(project: Project, acceptance: Acceptance, epic?: Epic): AcceptanceSummary {
	const { kind, file, plan, tasks, bases, criteria } = acceptance;
	const added = new Set(acceptance.added.map(({ key }) => key));
	const reopened = new Set(acceptance.updated.filter(({ reopens }) => reopens).map(({ spec }) => spec.key));
	const statuses = new Map(tasks.map(({ plan_key, status }) => [plan_key, status]));
	const toDo = tasksAfter(acceptance).filter(({ key, done }) => {
		const status = added.has(key) ? 'open' : statuses.get(key);
		// With no status it was removed by hand, unless errors kept the plan's changes from being worked out.
		return reopened.has(key) || (!done && (status ? !isFinished(status) : !bases.has(key)));
	});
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
		// Accepting renames a draft.
		plan_file: epic && isInside(project.plansDir, file.path) ? epic.plan_file : projectPath(project, file.path),
		mode: plan.mode,
		branch: landingBranch(acceptance, epic?.id),
		issue: plan.issue ?? null,
		changed: hasChanges(acceptance),
		reworded: acceptance.isReworded,
		decisions: plan.decisions,
		waves: waves.map((wave) => wave.map(({ key, title, after }) => ({ key, title, after }))),
		critical_path: criticalPath.map(({ key }) => key),
		parallelism,
		changes: taskChanges(acceptance),
		criteria: criteria.all.map(({ key, text, met }) => ({ key, text, met, change: criterionChanges.get(key) ?? null })),
		removed_criteria: criteria.removed,
		verify: commandsAfter(acceptance),
		project_verify: acceptance.options.landing?.projectChecks ?? [],
		findings: acceptance.findings,
	};
}

function landingBranch({ plan, epic, options, changesBranch }: Acceptance, id = plan.id): string | null {
	const pattern = options.landing?.pattern;
	return (
		(changesBranch ? plan.branch : epic?.branch) ?? (pattern ? branchFrom(pattern, { title: plan.title, id }) : null)
	);
}

function taskChanges({ specs, tasks, moves, added, updated, closed, cancelled, kept }: Acceptance): TaskChange[] {
	const written = new Set<string | null>(specs.map(({ key }) => key));
	const oldKeys = new Map<string | null, string>([...moves].map(([from, to]) => [to, from]));
	const of = (change: TaskChange['change'], { id, plan_key, title }: Task, detail: string): TaskChange => ({
		change,
		id,
		// One that made way goes by the key that the user knows.
		key: written.has(plan_key) ? plan_key : (oldKeys.get(plan_key) ?? plan_key),
		title,
		detail,
	});
	const renumbered = tasks.filter(({ plan_key }) => written.has(plan_key) && oldKeys.has(plan_key));
	return [
		...added.map((spec): TaskChange => {
			const status = statusIn(spec);
			return {
				change: 'add',
				id: null,
				key: spec.key,
				title: spec.title,
				detail: status === 'open' ? '' : `as ${status}`,
			};
		}),
		...renumbered.map((task) => of('update', task, `was ${oldKeys.get(task.plan_key)}`)),
		...updated.map(({ task, base, spec, fields, reopens, pauses }) => {
			const detail = [...(base ? fields : ['back in the plan']), ...(pauses ? ['now paused'] : [])].join(', ');
			const { title } = fields.includes('title') ? spec : task;
			return of(reopens ? 'reopen' : 'update', { ...task, title }, detail);
		}),
		...closed.map(({ task, spec }) => of(statusIn(spec) === 'done' ? 'close' : 'cancel', task, 'ticked in the plan')),
		...cancelled.map((task) => of('cancel', task, 'no longer in the plan')),
		...kept.map(({ task, reason }) => of('keep', task, reason)),
	];
}
