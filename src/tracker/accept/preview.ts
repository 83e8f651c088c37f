import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { checkPlan, firstError } from '../../plan/check.ts';
import { describeCycle, findCycle } from '../../plan/graph.ts';
import { forChecking, type KeyedPlan, withKeys } from '../../plan/keys.ts';
import { type Finding, isCrossEpic, type Mode } from '../../plan/model.ts';
import { parsePlan } from '../../plan/parse.ts';
import { specsOf, type TaskSpec } from '../../plan/specs.ts';
import { epicIdOf, findEpicPlan, type PlanFile, planFileOf, readPlanFiles } from '../../plan/store.ts';
import { isUntouchedTemplate } from '../../plan/template.ts';
import { realPath } from '../../system/files.ts';
import { isInside, projectPath } from '../../project/project.ts';
import { acceptedPlan, allCriteriaOf, type Epic, lookUpEpic } from '../work/epics.ts';
import { branchOf } from '../work/epic-branch.ts';
import { blockerIds } from '../work/task-rows.ts';
import { listTasks, type Task, taskIdByKey } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';
import { type CriteriaChanges, compareCriteria, compareTasks, dependencyChanges, type TaskChanges } from './changes.ts';
import { stampedText } from './plan-file.ts';
import { type Renumbered, renumber } from './renumber.ts';

export interface AcceptOptions {
	/** In place of the plan's own. */
	mode?: Mode;
	/** For a plan that is only being checked, or an epic that starts empty. */
	mayBeEmpty?: boolean;
	/** For a change of Fuel's own to the accepted text, which is not the file's. */
	keepsFile?: boolean;
	/** Plans accepted in the same transaction, whose tasks this one may come after. */
	together?: readonly PlanFile[];
	/** Given by a caller that shows where the work will land. Without it, the `Branch:` line has no effect. */
	landing?: { pattern: string | undefined; projectChecks?: readonly string[] };
}

/** What accepting a file would do. It is what the user is shown, and what `applyAcceptance` applies. */
export interface Acceptance extends TaskChanges, Renumbered {
	file: PlanFile;
	options: AcceptOptions;
	/** `adopt` is for a plan with an id that this database does not know. */
	kind: 'create' | 'adopt' | 'update';
	epicId: string | undefined;
	epic: Epic | undefined;
	plan: KeyedPlan;
	/** With an error among them, the plan cannot be accepted and the changes are empty. */
	findings: Finding[];
	/** Every task that the plan asks for. */
	specs: TaskSpec[];
	criteria: CriteriaChanges;
	/** Whether the `Branch:` line is new, changed or gone, and so replaces the epic's branch. */
	changesBranch: boolean;
	/** Whether the title, the mode or any text outside the notes differs from what was accepted. */
	isReworded: boolean;
}

/** Reads only. */
export function previewAcceptance(db: Database, file: PlanFile, options: AcceptOptions = {}): Acceptance {
	return db.snapshot(() => {
		const epicId = epicIdOf(file) ?? epicFromSameFile(db, file);
		const epic = lookUpEpic(db, epicId);
		const storedTasks = epic ? listTasks(db, { epicId }) : [];
		const stored = epic ? allCriteriaOf(db, epic.id) : [];
		const known = new Map([...usedKeys(db, epic?.id), ...stored.map(({ key, text }) => [key, text] as const)]);
		const accepted = epic && planFileOf(file.path, Buffer.from(acceptedPlan(db, epic.id)));
		const isCopied = !isInside(db.project.plansDir, file.path);
		const created = file.plan.created ?? (isCopied ? (accepted?.plan.created ?? new Date().toISOString()) : undefined);
		const read = { ...file.plan, id: epicId, created, mode: options.mode ?? file.plan.mode };
		const plan = withKeys(read, known);
		const needsWork = !options.mayBeEmpty && storedTasks.length === 0;
		const findings = checkPlan(forChecking(read, plan), {
			needsWork,
			fileExists: (path) => existsSync(resolve(db.project.root, path)),
			taskExists: (reference) =>
				resolveReference(db, epicId, reference) !== undefined || isAmong(options.together, reference),
		});
		findings.unshift(...checkFile(db, file, epic, needsWork));

		const specs = specsOf(plan);
		const renumbered = renumber(specs, plannedSpecs(db, epic?.id), storedTasks);
		const { bases, tasks } = renumbered;
		const criteria = compareCriteria(stored, plan);
		let changes = compareTasks(specs, bases, tasks, criteria);
		if (epic && !firstError(findings)) findings.unshift(...checkCycle(db, plan, tasks, changes));
		if (firstError(findings)) changes = { added: [], updated: [], closed: [], cancelled: [], kept: [] };
		const kind = epic ? 'update' : epicId ? 'adopt' : 'create';
		const result = {
			...changes,
			...renumbered,
			file,
			options,
			kind,
			epicId,
			epic,
			plan,
			findings,
			specs,
			criteria,
			changesBranch: options.landing !== undefined && (plan.branch ?? null) !== branchOf(db, epicId).line,
		} as const;
		return { ...result, isReworded: epic && accepted ? differsInWords(accepted, stampedText(result, epic.id)) : false };
	});
}

/** For looking at a plan. It may have nothing to do yet, and in a fresh clone may come after plans that are not loaded. */
export function previewAlone(db: Database, file: PlanFile, options: AcceptOptions = {}): Acceptance {
	const others = file.plan.tasks.some(({ after }) => after.some(isCrossEpic)) ? readPlanFiles(db.project) : [];
	const together = others.filter((other) => !lookUpEpic(db, epicIdOf(other)));
	return previewAcceptance(db, file, { ...options, mayBeEmpty: true, together });
}

/** The findings of `fuel plan check`. */
export function checkPlanFile(db: Database, file: PlanFile): Finding[] {
	return previewAlone(db, file).findings;
}

export function stateOf(acceptance: Acceptance): 'draft' | 'unknown' | 'changed' | 'accepted' {
	if (acceptance.kind === 'update') return hasChanges(acceptance) ? 'changed' : 'accepted';
	// Accepting renames a draft, so one that has an id and still a draft's name was never accepted.
	return acceptance.kind === 'create' || basename(acceptance.file.path).startsWith('draft-') ? 'draft' : 'unknown';
}

export function hasChanges({ kind, added, updated, closed, cancelled, criteria, ...rest }: Acceptance): boolean {
	const lists = [added, updated, closed, cancelled, criteria.added, criteria.rewritten, criteria.removed, criteria.met];
	return kind !== 'update' || rest.isReworded || rest.changesBranch || lists.some(({ length }) => length > 0);
}

/** The id of the task that `T2` or `e-3fa9c1/T2` names, seen from an epic. */
export function resolveReference(db: Database, epicId: string | undefined, reference: string): string | undefined {
	const [owner, key = ''] = isCrossEpic(reference) ? reference.split('/') : [epicId, reference];
	return owner === undefined ? undefined : taskIdByKey(db, owner, key === 'goal' ? 'GOAL' : key);
}

/** The titles of the task keys that an epic has had, as its plan last gave them. */
export function usedKeys(db: Database, epicId: string | undefined): Map<string, string> {
	const rows = db.all<{ key: string; title: string }>(
		`SELECT plan_key AS key, title FROM tasks WHERE epic_id = @id AND plan_key IS NOT NULL
		UNION ALL SELECT key, spec ->> 'title' FROM planned WHERE epic_id = @id`,
		{ id: epicId ?? null },
	);
	return new Map(rows.map(({ key, title }) => [key, title]));
}

function plannedSpecs(db: Database, epicId: string | undefined): TaskSpec[] {
	const rows = db.column<string>('SELECT spec FROM planned WHERE epic_id = ? ORDER BY rowid', epicId ?? null);
	return rows.map((row): TaskSpec => JSON.parse(row));
}

// A file from elsewhere never gets an id, so it is known again by its path and title.
function epicFromSameFile(db: Database, { path, plan }: PlanFile): string | undefined {
	if (isInside(db.project.plansDir, path)) return undefined;
	return db.column<string>(
		'SELECT id FROM epics WHERE source = ? AND title = ?',
		projectPath(db.project, realPath(path)),
		plan.title,
	)[0];
}

function isAmong(files: readonly PlanFile[] | undefined, reference: string): boolean {
	const [owner, key] = reference.split('/');
	const file = files?.find((candidate) => epicIdOf(candidate) === owner);
	return file?.plan.mode === 'self-guided'
		? key === 'goal'
		: (file?.plan.tasks.some((task) => task.key === key) ?? false);
}

function differsInWords(accepted: PlanFile, text: string): boolean {
	return accepted.text !== text && accepted.plan.wording !== parsePlan(text).wording;
}

function* checkFile(db: Database, file: PlanFile, epic: Epic | undefined, needsWork: boolean): Generator<Finding> {
	const { project } = db;
	const error = (code: string, message: string): Finding => ({
		severity: 'error',
		code,
		line: file.plan.titleAt?.line ?? 1,
		message,
	});
	if (needsWork && isUntouchedTemplate(project, file.plan))
		yield error('nothing_to_do', 'nothing to do: the plan still has only the items of the template');
	const home = epic && findEpicPlan(project, { id: epic.id, planFile: epic.plan_file });
	if (!epic || !home || home.path === file.path) return;
	const homePath = projectPath(project, home.path);
	if (isInside(project.plansDir, file.path)) {
		yield error('duplicate_id', `${homePath} is the plan of ${epic.id}; take the id out of this copy's title and name`);
	} else if (home.plan.wording !== parsePlan(acceptedPlan(db, epic.id)).wording) {
		yield error('edited_copy', `its copy ${homePath} has changes that are not accepted; accept or undo those first`);
	}
}

// The plan's own edges are checked already. This adds those made by hand, and those of other epics.
function* checkCycle(
	db: Database,
	plan: KeyedPlan,
	tasks: Task[],
	{ added, updated }: TaskChanges,
): Generator<Finding> {
	const nodes = new Map([
		...tasks.map(({ plan_key, id }) => [plan_key, id] as const),
		...added.map(({ key }) => [key, key] as const),
	]);
	const nodeOf = (reference: string): string[] =>
		[(isCrossEpic(reference) ? resolveReference(db, plan.id, reference) : nodes.get(reference)) ?? []].flat();
	const edges = new Map(added.map(({ key, after }) => [key, after.flatMap(nodeOf)]));
	for (const update of updated) {
		const { add, remove } = dependencyChanges(update);
		const removed = new Set(remove.flatMap(nodeOf));
		edges.set(update.task.id, [
			...(update.base ? update.task.blocked_by : []).filter((id) => !removed.has(id)),
			...add.flatMap(nodeOf),
		]);
	}
	const cycle = findCycle(edges.keys(), (node) => edges.get(node) ?? blockerIds(db, node));
	if (!cycle) return;
	const keys = new Map(tasks.map(({ id, plan_key }) => [id, plan_key]));
	const names = cycle.map((node) => keys.get(node) ?? node);
	const line = plan.tasks.find(({ key }) => names.includes(key))?.line ?? 1;
	yield {
		severity: 'error',
		code: 'cycle',
		line,
		message: `dependency cycle, with dependencies from outside this plan: ${describeCycle(names)}`,
	};
}
