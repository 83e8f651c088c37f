import { posix } from 'node:path';
import { blockersAmong, describeCycle, findCycle, shapeOf } from './graph.ts';
import { type Finding, isCrossEpic, itemName, type Plan, type PlanTask } from './model.ts';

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
	if (plan.mode === 'pre-planned') for (const finding of checkFiles(plan.tasks, facts)) findings.push(finding);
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

function* checkDependencies({ tasks, id }: Plan, facts: PlanFacts): Generator<Finding> {
	const keys = new Set(tasks.map(({ key }) => key));
	for (const task of tasks) {
		for (const reference of task.after) {
			const key = reference.replace(`${id}/`, '');
			if (key === task.key) yield error('self_dependency', task.line, `${key} depends on itself`);
			else if (!(isCrossEpic(key) ? facts.taskExists(key) : keys.has(key))) {
				yield error('unknown_dependency', task.line, `${itemName(task)} comes after unknown task ${reference}`);
			}
		}
	}
	const cycle = findCycle(tasks, blockersAmong(tasks));
	if (cycle?.[0]) yield error('cycle', cycle[0].line, `dependency cycle: ${describeCycle(cycle.map(itemName))}`);
}

function* checkProof({ mode, tasks, criteria }: Plan): Generator<Finding> {
	if (mode === 'self-guided') {
		for (const criterion of criteria.filter(({ done, verify }) => !done && verify.length === 0)) {
			yield warning('no_verify', criterion.line, `${itemName(criterion)} has no verify command`);
		}
		return;
	}
	const byKey = new Map(criteria.map((criterion) => [criterion.key, criterion]));
	const covered = new Set<string | undefined>(tasks.flatMap(({ covers }) => covers));
	for (const criterion of criteria.filter(({ key, done }) => !done && !covered.has(key))) {
		yield warning('uncovered_criterion', criterion.line, `no task covers ${itemName(criterion)}`);
	}
	for (const task of tasks) {
		for (const key of task.covers.filter((key) => !byKey.has(key))) {
			yield warning('unknown_criterion', task.line, `${itemName(task)} covers unknown criterion ${key}`);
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

function* checkFiles(tasks: PlanTask[], facts: PlanFacts): Generator<Finding> {
	const created = new Set(
		tasks.flatMap(({ files }) => files.filter(({ isNew }) => isNew).map(({ path }) => posix.normalize(path))),
	);
	const blockersOf = blockersAmong(tasks);
	const { waves } = shapeOf(tasks, blockersOf);
	const depths = new Map(waves.flatMap((wave, depth) => wave.map((task) => [task, depth] as const)));
	const comesAfter = (task: PlanTask, earlier: PlanTask): boolean => {
		const reached = new Set([task]);
		for (const current of reached) {
			for (const blocker of blockersOf(current)) {
				if (blocker === earlier) return true;
				if ((depths.get(blocker) ?? 0) > (depths.get(earlier) ?? 0)) reached.add(blocker);
			}
		}
		return false;
	};
	// In wave order, a file's tasks are all ordered exactly when each comes after the one before it.
	const lastToTouch = new Map<string, PlanTask>();
	for (const task of waves.flat().filter(({ done }) => !done)) {
		for (const path of new Set(task.files.map((file) => posix.normalize(file.path)))) {
			if (!created.has(path) && !path.includes('*') && !facts.fileExists(path)) {
				yield warning(
					'missing_file',
					task.line,
					`${itemName(task)} names ${path}, which does not exist and is not marked (new)`,
				);
			}
			const earlier = lastToTouch.get(path);
			if (earlier && !comesAfter(task, earlier)) {
				yield warning(
					'unordered_file',
					task.line,
					`${itemName(earlier)} and ${itemName(task)} both change ${path}, and neither comes after the other`,
				);
			}
			lastToTouch.set(path, task);
		}
	}
}
