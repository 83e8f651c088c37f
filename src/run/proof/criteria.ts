// What a task must meet. The user's criteria come from the database at each use; a model can only add to them.
import { goalKey } from '../../plan/model.ts';
import { type Criterion, criteriaOf } from '../../tracker/work/epics.ts';
import { unfinishedStatuses } from '../../tracker/work/statuses.ts';
import { listTasks, type Task } from '../../tracker/work/tasks.ts';
import type { Tracker } from '../../tracker/db/database.ts';
import type { EffectiveCriterion } from '../steps/contracts.ts';
import type { Run } from '../run.ts';

export function isSelfGuided(task: Task): boolean {
	return task.plan_key === goalKey;
}

export function unmetCriteria(tracker: Tracker, { epic_id }: Task): Criterion[] {
	return epic_id === null ? [] : criteriaOf(tracker, epic_id).filter(({ met }) => !met);
}

/** The epic's criteria that this task has to prove now. */
export function dueCriteria({ tracker, task, progress }: Run): Criterion[] {
	if (task.epic_id === null) return [];
	const all = criteriaOf(tracker, task.epic_id);
	if (isSelfGuided(task)) return all.filter(({ key, met }) => met || key === progress.criterion);
	const others = listTasks(tracker, { epicId: task.epic_id, statuses: unfinishedStatuses }).filter(
		({ id }) => id !== task.id,
	);
	if (others.length === 0) return all;
	const coveredLater = new Set(others.flatMap(({ covers }) => covers));
	return all.filter(({ key }) => task.covers.includes(key) && !coveredLater.has(key));
}

export function approvedCriteria(run: Run): EffectiveCriterion[] {
	const { task, session } = run;
	const ofEpic = dueCriteria(run).map(({ key, text, description, verify }) => ({
		id: key,
		text: [text, description].filter(Boolean).join('\n'),
		checks: verify,
	}));
	const hasOwn = !isSelfGuided(task) || task.verify.length > 0;
	const { verify } = session.config;
	return [
		...(hasOwn ? [{ id: 'TASK', text: task.title, checks: task.verify }] : []),
		...ofEpic,
		...(verify.length > 0 ? [{ id: 'PROJECT', text: "The project's own checks pass", checks: verify }] : []),
	];
}

/** The approved criteria as they were written, with whatever the plan step added. */
export function effectiveCriteria(
	run: Run,
	proposed = run.latest('plan')?.plan_output?.acceptance_criteria.effective,
): EffectiveCriterion[] {
	const byId = new Map<string, EffectiveCriterion>();
	for (const { id, text, checks } of [...approvedCriteria(run), ...(proposed ?? [])]) {
		const first = byId.get(foldId(id)) ?? { id: id.trim(), text, checks: [] };
		const commands = [...first.checks, ...checks].map((command) => command.trim()).filter(Boolean);
		byId.set(foldId(id), { ...first, checks: [...new Set(commands)] });
	}
	return [...byId.values()];
}

/** The user's come first, as a command that the plan step added could change the files that they judge. */
export function commandsToRun(run: Run): string[] {
	return commandsOf([...approvedCriteria(run), ...effectiveCriteria(run)]);
}

export function commandsOf(criteria: readonly EffectiveCriterion[]): string[] {
	return [...new Set(criteria.flatMap(({ checks }) => checks.map((command) => command.trim())))];
}

export function foldId(id: string): string {
	return id.trim().toUpperCase();
}

/** Changes when the user rewrites what the plan step was given. */
export function wordingOf({ tracker, task, session }: Run): string {
	const covered =
		task.epic_id === null ? [] : criteriaOf(tracker, task.epic_id).filter(({ key }) => task.covers.includes(key));
	const criteria = covered.map(({ key, text, verify }) => [key, text, verify]);
	return JSON.stringify([task.title, task.description, task.verify, criteria, session.config.verify]);
}
