// What a task must meet. The user's criteria come from the database at each use; a model can only add to them.
import { goalKey } from '../../plan/model.ts';
import type { RunFacts } from '../../tracker/runs/store.ts';
import type { Criterion } from '../../tracker/work/epics.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import { type EffectiveCriterion, latestOutput } from './contracts.ts';
import type { Facts } from './facts.ts';
import type { Progress } from './progress.ts';

export interface Criteria {
	/** The user's own. */
	approved: EffectiveCriterion[];
	/** Those as they were written, with whatever the plan step added and the check step's counterexamples. */
	effective: EffectiveCriterion[];
	/** The user's come first, as a command that the plan step added could change the files that they judge. */
	commands: string[];
	/** Those of them that are no counterexample, and so count for the proof. */
	lasting: string[];
	/** Those of them that are about this work, and not about the project or earlier work. */
	own: string[];
	/** Those of them that passed before this work. */
	steady: string[];
	/** The project's checks that failed before this work, and that it need not mend. They are in none of the above. */
	waived: string[];
	/** What the check step judges, by id. */
	wordings: Record<string, string>;
}

export function criteriaFor(progress: Progress, facts: Facts): Criteria {
	const { criterion, deferred, failingOnBase, counterexamples } = progress;
	const { task, projectChecks } = facts;
	const due = dueCriteria(facts, criterion).filter(({ key }) => !deferred.includes(key));
	const named = [...task.verify, ...due.filter(({ key }) => key === criterion).flatMap(({ verify }) => verify)];
	const mayWaive = named.some((command) => !failingOnBase.includes(command));
	const asked = [...task.verify, ...due.flatMap(({ verify }) => verify)];
	const waived = mayWaive ? failingOnBase.filter((command) => !asked.includes(command)) : [];
	const isHeldTo = (command: string): boolean => !waived.includes(command.trim());

	const approved = approvedCriteria(task, due, projectChecks.filter(isHeldTo));
	const proposed = latestOutput(facts, 'plan')?.plan_output?.acceptance_criteria.effective ?? [];
	const planned = effectiveCriteria(
		approved,
		proposed.map((added) => ({ ...added, checks: added.checks.filter(isHeldTo) })),
	);
	const effective = [...planned, ...counterexamples.map(({ id, text, command }) => ({ id, text, checks: [command] }))];
	const met = due.filter(({ met }) => met);
	const isOwn = ({ id }: EffectiveCriterion): boolean =>
		id === 'TASK' || (task.covers.includes(id) && !met.some(({ key }) => key === id));
	const steady = [...projectChecks, ...met.flatMap(({ verify }) => verify)];
	return {
		approved,
		effective,
		commands: commandsOf([...approved, ...effective]),
		lasting: commandsOf([...approved, ...planned]),
		own: commandsOf(planned.filter(isOwn)),
		steady: steady.filter((command) => !failingOnBase.includes(command)),
		waived,
		wordings: Object.fromEntries(
			approved.map(({ id, text }) => [id, id === 'TASK' ? `${text}\n${task.description}` : text]),
		),
	};
}

/** The epic's criteria that are not this task's to prove, as the tasks stand now. */
export function undueCriteria(facts: RunFacts): string[] {
	if (isSelfGuided(facts.task)) return [];
	const due = dueCriteria(facts, null);
	return facts.criteria.filter((criterion) => !due.includes(criterion)).map(({ key }) => key);
}

export function isSelfGuided(task: Task): boolean {
	return task.plan_key === goalKey;
}

/** The epic's criteria that this task has to prove now. */
export function dueCriteria({ task, criteria, unfinished }: RunFacts, criterion: string | null): Criterion[] {
	if (isSelfGuided(task)) return criteria.filter(({ key, met }) => met || key === criterion);
	if (unfinished.length === 0) return criteria;
	const coveredLater = new Set(unfinished.flatMap(({ covers }) => covers));
	return criteria.filter(({ key }) => task.covers.includes(key) && !coveredLater.has(key));
}

function approvedCriteria(task: Task, due: Criterion[], projectChecks: string[]): EffectiveCriterion[] {
	const ofEpic = due.map(({ key, text, description, verify }) => ({
		id: key,
		text: [text, description].filter(Boolean).join('\n'),
		checks: verify,
	}));
	const hasOwn = !isSelfGuided(task) || task.verify.length > 0;
	return [
		...(hasOwn ? [{ id: 'TASK', text: task.title, checks: task.verify }] : []),
		...ofEpic,
		...(projectChecks.length > 0
			? [{ id: 'PROJECT', text: "The project's own checks pass", checks: projectChecks }]
			: []),
	];
}

export function effectiveCriteria(
	approved: readonly EffectiveCriterion[],
	proposed: readonly EffectiveCriterion[],
): EffectiveCriterion[] {
	const byId = new Map<string, EffectiveCriterion>();
	for (const { id, text, checks } of [...approved, ...proposed]) {
		const first = byId.get(foldId(id)) ?? { id: id.trim(), text, checks: [] };
		const commands = [...first.checks, ...checks].map((command) => command.trim()).filter(Boolean);
		byId.set(foldId(id), { ...first, checks: [...new Set(commands)] });
	}
	return [...byId.values()];
}

export function commandsOf(criteria: readonly EffectiveCriterion[]): string[] {
	return [...new Set(criteria.flatMap(({ checks }) => checks.map((command) => command.trim())))];
}

export function foldId(id: string): string {
	return id.trim().toUpperCase();
}

/** Changes when the user rewrites what the plan step was given. */
export function wordingOf({ task, criteria, projectChecks }: Facts): string {
	const covered = criteria
		.filter(({ key }) => task.covers.includes(key))
		.map(({ key, text, verify }) => [key, text, verify]);
	return JSON.stringify([task.title, task.description, task.verify, covered, projectChecks]);
}
