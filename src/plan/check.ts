import { posix } from 'node:path';
import { blockersAmong, describeCycle, findCycle, shapeOf, unorderedPairs } from './graph.ts';
import { withLocalKeys } from './keys.ts';
import { type Finding, isCrossEpic, isRetired, itemName, mentionOf, type Plan, type PlanTask } from './model.ts';

/** What the check needs to know from outside the document. */
export interface PlanFacts {
	fileExists(path: string): boolean;
	/** For a reference such as `e-3fa9c1/T2`. */
	taskExists(reference: string): boolean;
	/** Set when the plan is proposed or accepted and its epic has no tasks yet. */
	needsWork: boolean;
}

/** Errors first, then warnings, each by line. */
export function checkPlan(plan: Plan, facts: PlanFacts): Finding[] {
	if (plan.findings[0]?.code === 'unreadable' || plan.findings[0]?.code === 'conflict_markers')
		return plan.findings.slice(0, 1);
	const findings = [
		...plan.findings,
		...checkSubstance(plan, facts),
		...checkKeys(plan),
		...checkDependencies(plan, facts),
		...checkProof(plan),
	];
	if (plan.mode === 'pre-planned') for (const finding of checkFiles(plan, facts)) findings.push(finding);
	return findings.sort((left, right) => left.severity.localeCompare(right.severity) || left.line - right.line);
}

export function firstError(findings: readonly Finding[]): Finding | undefined {
	return findings.find(({ severity }) => severity === 'error');
}

function error(code: string, line: number, message: string): Finding {
	return { severity: 'error', code, line, message };
}

function warning(code: string, line: number, message: string): Finding {
	return { severity: 'warning', code, line, message };
}

function* checkSubstance(plan: Plan, { needsWork }: PlanFacts): Generator<Finding> {
	if (plan.title === '')
		yield error('no_title', plan.titleAt?.line ?? 1, 'the plan has no title; start it with "# Epic: <title>"');
	const isSelfGuided = plan.mode === 'self-guided';
	if (needsWork && (isSelfGuided ? plan.criteria : plan.tasks).length === 0) {
		const section = isSelfGuided ? 'Acceptance Criteria' : 'Tasks';
		const line = plan.sections.find(({ name }) => name === section)?.line ?? plan.titleAt?.line ?? 1;
		const missing = isSelfGuided ? 'criterion' : 'task';
		yield error(
			'nothing_to_do',
			line,
			`nothing to do: a ${plan.mode} plan needs a "- [ ] ${missing}" under "## ${section}"`,
		);
	}
	if (isSelfGuided && plan.tasks[0]) {
		yield warning(
			'unused_tasks',
			plan.tasks[0].line,
			'a self-guided plan works through its criteria, so these tasks will not be created',
		);
	}
}

function* checkKeys(plan: Plan): Generator<Finding> {
	const seen = new Map<string, number>();
	for (const { key, line } of [...plan.criteria, ...plan.tasks]) {
		if (key === undefined) continue;
		if (seen.has(key)) yield error('duplicate_key', line, `duplicate key ${key}, first used on line ${seen.get(key)}`);
		else seen.set(key, line);
	}
}

/** The line of the field that names a key or a file. */
function lineOf({ mentions, id }: Plan, task: PlanTask, field: 'after' | 'covers' | 'files', value: string): number {
	return (
		mentions.get(mentionOf(task, field, value)) ?? mentions.get(mentionOf(task, field, `${id}/${value}`)) ?? task.line
	);
}

const statedDependency = /\b(?:depends on|dependencies|dependency|requires|blocked by)[*_: ]{1,6}(T\d+(?:\.\d+)*)\b/i;

function* checkDependencies(plan: Plan, facts: PlanFacts): Generator<Finding> {
	const tasks = plan.tasks.map((task) => withLocalKeys(task, plan));
	const keys = new Set(tasks.map(({ key }) => key));
	for (const task of tasks) {
		const stated = statedDependency.exec(`${task.title}\n${task.description}`)?.[1]?.toUpperCase();
		if (stated && stated !== task.key && keys.has(stated) && task.after.length === 0 && !task.done) {
			const message = `${itemName(task)} says that it depends on ${stated}, but only "- after: ${stated}" makes it wait`;
			yield warning('dependency_in_text', task.line, message);
		}
		for (const key of task.after) {
			if (key === task.key)
				yield error('self_dependency', lineOf(plan, task, 'after', key), `${key} depends on itself`);
			else if (!(isCrossEpic(key) ? facts.taskExists(key) : keys.has(key))) {
				const message = `${itemName(task)} comes after unknown task ${key}`;
				yield error('unknown_dependency', lineOf(plan, task, 'after', key), message);
			}
		}
	}
	const cycle = findCycle(tasks, blockersAmong(tasks));
	if (!cycle?.[0]) return;
	const line = lineOf(plan, cycle[0], 'after', cycle[1]?.key ?? '');
	yield error('cycle', line, `dependency cycle: ${describeCycle(cycle.map(itemName))}`);
}

function* checkProof(plan: Plan): Generator<Finding> {
	const { mode, tasks, criteria } = plan;
	const open = criteria.filter((criterion) => !criterion.done && !isRetired(criterion));
	if (mode === 'self-guided') {
		for (const criterion of open.filter(({ verify }) => verify.length === 0)) {
			yield warning('no_verify', criterion.line, `${itemName(criterion)} has no verify command`);
		}
		return;
	}
	const byKey = new Map(criteria.map((criterion) => [criterion.key, criterion]));
	const covered = new Set<string | undefined>(tasks.flatMap(({ covers }) => covers));
	for (const criterion of open.filter(({ key }) => !covered.has(key))) {
		yield warning('uncovered_criterion', criterion.line, `no task covers ${itemName(criterion)}`);
	}
	for (const task of tasks) {
		for (const key of task.covers.filter((key) => !byKey.has(key))) {
			yield warning(
				'unknown_criterion',
				lineOf(plan, task, 'covers', key),
				`${itemName(task)} covers unknown criterion ${key}`,
			);
		}
		if (!task.done && task.verify.length === 0 && !task.covers.some((key) => byKey.get(key)?.verify.length)) {
			yield warning(
				'no_verify',
				task.line,
				`${itemName(task)} has no verify command, and covers no criterion that has one`,
			);
		}
	}
}

function* checkFiles(plan: Plan, facts: PlanFacts): Generator<Finding> {
	const tasks = plan.tasks.map((task) => withLocalKeys(task, plan));
	const created = new Set(
		tasks.flatMap(({ files }) => files.filter(({ isNew }) => isNew).map(({ path }) => posix.normalize(path))),
	);
	const blockersOf = blockersAmong(tasks);
	const order = shapeOf(tasks, blockersOf).waves.flat();
	const isOrdered = new Set(order);
	// In wave order, a file's tasks are all ordered exactly when each comes after the one before it.
	const lastToTouch = new Map<string, PlanTask>();
	const shared: { pair: readonly [PlanTask, PlanTask]; path: string; line: number }[] = [];
	for (const task of [...new Set([...order, ...tasks])].filter(({ done }) => !done)) {
		for (const [path, written] of new Map(task.files.map((file) => [posix.normalize(file.path), file.path]))) {
			const line = lineOf(plan, task, 'files', written);
			if (!created.has(path) && !path.includes('*') && !facts.fileExists(path))
				yield warning(
					'missing_file',
					line,
					`${itemName(task)} names ${path}, which does not exist and is not marked (new)`,
				);
			const earlier = lastToTouch.get(path);
			if (earlier && isOrdered.has(task)) shared.push({ pair: [earlier, task], path, line });
			lastToTouch.set(path, task);
		}
	}
	const unordered = unorderedPairs(
		order,
		blockersOf,
		shared.map(({ pair }) => pair),
	);
	for (const { pair, path, line } of shared.filter((entry) => unordered.has(entry.pair))) {
		const names = pair.map(itemName).join(' and ');
		yield warning('unordered_file', line, `${names} both change ${path}, and neither comes after the other`);
	}
}
