// What a task must meet. The user's criteria come from the database at each use; a model can only add to them.
import { goalKey } from '../../plan/model.ts';
import { type Criterion, criteriaOf } from '../../tracker/work/epics.ts';
import { unfinishedStatuses } from '../../tracker/work/statuses.ts';
import { listTasks, type Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import { type EffectiveCriterion, latestOutput } from '../steps/contracts.ts';

export interface Criteria {
	/** The user's own. */
	approved: EffectiveCriterion[];
	/** Those as they were written, with whatever the plan step added. */
	effective: EffectiveCriterion[];
	/** The user's come first, as a command that the plan step added could change the files that they judge. */
	commands: string[];
}

/** `criterion` is the one that a self-guided task is working on. */
export function criteriaFor(db: Database, task: Task, criterion: string | null, projectChecks: string[]): Criteria {
	const approved = approvedCriteria(task, dueCriteria(db, task, criterion), projectChecks);
	const proposed = latestOutput(db, task.id, 'plan')?.plan_output?.acceptance_criteria.effective ?? [];
	const effective = effectiveCriteria(approved, proposed);
	return { approved, effective, commands: commandsOf([...approved, ...effective]) };
}

export function isSelfGuided(task: Task): boolean {
	return task.plan_key === goalKey;
}

export function unmetCriteria(db: Database, { epic_id }: Task): Criterion[] {
	return epic_id === null ? [] : criteriaOf(db, epic_id).filter(({ met }) => !met);
}

/** The epic's criteria that this task has to prove now. */
export function dueCriteria(db: Database, task: Task, criterion: string | null): Criterion[] {
	if (task.epic_id === null) return [];
	const all = criteriaOf(db, task.epic_id);
	if (isSelfGuided(task)) return all.filter(({ key, met }) => met || key === criterion);
	const others = listTasks(db, { epicId: task.epic_id, statuses: unfinishedStatuses }).filter(
		({ id }) => id !== task.id,
	);
	if (others.length === 0) return all;
	const coveredLater = new Set(others.flatMap(({ covers }) => covers));
	return all.filter(({ key }) => task.covers.includes(key) && !coveredLater.has(key));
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
export function wordingOf(db: Database, task: Task, projectChecks: string[]): string {
	const covered =
		task.epic_id === null ? [] : criteriaOf(db, task.epic_id).filter(({ key }) => task.covers.includes(key));
	const criteria = covered.map(({ key, text, verify }) => [key, text, verify]);
	return JSON.stringify([task.title, task.description, task.verify, criteria, projectChecks]);
}
