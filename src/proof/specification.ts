// What `fuel verify` runs: the accepted text where the database has it, and the plan files for the rest.
import { withKeys } from '../plan/keys.ts';
import { errorsIn, type Plan } from '../plan/model.ts';
import { parsePlan } from '../plan/parse.ts';
import { epicIdOf, findEpicPlan, findPlan, listPlans, lookUpPlan, type PlanFile } from '../plan/store.ts';
import { projectPath } from '../project/project.ts';
import { FuelError } from '../system/errors.ts';
import type { Git } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { plansOnBranches } from '../tracker/plans/files.ts';
import { acceptedPlan, criteriaOf, type Epic, listEpics, lookUpEpic } from '../tracker/work/epics.ts';
import { findEpic, matchIds } from '../tracker/work/ids.ts';
import { markVerified } from '../tracker/work/task-rows.ts';
import { listTasks, type Task } from '../tracker/work/tasks.ts';
import { hasCommit } from '../repository/history/contained.ts';
import { mergedByHand } from '../tracker/work/statuses.ts';
import type { Repository } from '../repository/repository.ts';
import { commandsIn, type Item, itemsOf, type Tried } from './trial.ts';

export interface Specification {
	commit: string;
	items: Item[];
	/** Those of the items that were never accepted here. */
	unaccepted: Item[];
	/** Tasks that landed without this Fuel, with the commands that would make them verified. */
	unverified: { id: string; commands: string[] }[];
	notes: string[];
}

interface Request {
	/** A plan or an epic. Without it, every delivered criterion. */
	reference: string | undefined;
	cwd: string;
	head: string;
	projectChecks: readonly string[];
}

export async function specificationOf(db: Database, repository: Repository, request: Request): Promise<Specification> {
	const { reference, head, projectChecks } = request;
	const { git } = repository;
	const isNamed = reference !== undefined;
	const spec: Specification = { commit: head, items: [], unaccepted: [], unverified: [], notes: [] };
	const { epics, files } = sourcesOf(db, request);
	for (const file of files) {
		const name = epicIdOf(file) ?? projectPath(db.project, file.path);
		const { tasks, ...plan } = withKeys(readable(db, file, isNamed));
		const items = itemsOf({ ...plan, tasks: isNamed ? tasks : [] }).filter(({ isDelivered }) => isNamed || isDelivered);
		spec.unaccepted.push(...items.map((item) => ({ ...item, name: `${name}/${item.name}` })));
	}
	for (const epic of epics) {
		const elsewhere = epic.branch === null ? undefined : await git.commitOf(`refs/heads/${epic.branch}`);
		if (elsewhere !== undefined && !(await hasCommit(db, repository, head, { commit: elsewhere, mark: epic.id }))) {
			const what = isNamed ? 'its commands run there' : `it is left out: see \`fuel verify ${epic.id}\``;
			spec.notes.push(`The work of ${epic.id} is on ${epic.branch}, so ${what}.`);
			if (!isNamed) continue;
			spec.commit = elsewhere;
		}
		const tasks = listTasks(db, { epicId: epic.id }).filter(({ status }) => status !== 'cancelled');
		const criteria = criteriaOf(db, epic.id);
		const shared = { files: tasks.flatMap((task) => task.files) };
		for (const task of tasks) {
			const covered = criteria
				.filter(({ key, met }) => met && task.covers.includes(key))
				.flatMap(({ verify }) => verify);
			const commands = [...task.verify, ...covered];
			const isCandidate = commands.length > 0 && (await landedUnchecked(git, task, spec.commit));
			if (isCandidate) spec.unverified.push({ id: task.id, commands: [...commands, ...projectChecks] });
			const name = task.plan_key === null ? task.id : `${epic.id}/${task.plan_key}`;
			if (isNamed || isCandidate)
				spec.items.push({ ...shared, name, verify: task.verify, isDelivered: task.status === 'done' });
		}
		for (const { key, verify, met } of criteria)
			if (isNamed || met) spec.items.push({ ...shared, name: `${epic.id}/${key}`, verify, isDelivered: met });
		const file = isNamed ? findEpicPlan(db.project, { id: epic.id, planFile: epic.plan_file }) : undefined;
		const commandsOf = (plan: Plan): string => commandsIn(itemsOf(withKeys(plan))).join('\0');
		if (file && commandsOf(file.plan) !== commandsOf(parsePlan(acceptedPlan(db, epic.id))))
			spec.notes.push("The plan file's commands have changed. These are the ones that were accepted.");
	}
	const project =
		spec.unverified.length > 0 ? [{ name: 'project', verify: projectChecks, isDelivered: true, files: [] }] : [];
	return { ...spec, items: [...spec.items, ...spec.unaccepted, ...project] };
}

/** Gives the ids of the tasks that count as verified from now on. */
export function recordVerified(db: Database, { unverified }: Specification, results: readonly Tried[]): string[] {
	const holds = (command: string): boolean =>
		results.some((tried) => tried.command === command && tried.outcome === 'holds');
	const ids = unverified.filter(({ commands }) => commands.every(holds)).map(({ id }) => id);
	if (ids.length > 0) db.change(() => markVerified(db, ids));
	return ids;
}

function sourcesOf(db: Database, { reference, cwd }: Request): { epics: Epic[]; files: PlanFile[] } {
	const { project } = db;
	if (reference === undefined) {
		// An epic whose plan is not in this checkout is another branch's.
		const epics = listEpics(db).filter(({ id, plan_file }) => findEpicPlan(project, { id, planFile: plan_file }));
		return { epics, files: listPlans(project).filter((file) => !lookUpEpic(db, epicIdOf(file))) };
	}
	const found = lookUpPlan(project, reference, cwd, plansOnBranches(db));
	if (!found && matchIds(db, reference, ['epic']).length > 0) return { epics: [findEpic(db, reference)], files: [] };
	const file = found ?? findPlan(project, reference, cwd);
	const epic = lookUpEpic(db, epicIdOf(file));
	return epic ? { epics: [epic], files: [] } : { epics: [], files: [file] };
}

// A plan that cannot be read must not pass for one that holds. A draft promises nothing yet.
function readable(db: Database, file: PlanFile, isNamed: boolean): Plan {
	const [error] = errorsIn(file.plan.findings);
	if (!error || (!isNamed && epicIdOf(file) === undefined)) return file.plan;
	throw new FuelError('bad_plan', `${projectPath(db.project, file.path)}:${error.line}: ${error.message}`, {
		hint: 'Fix the plan file and try again.',
	});
}

async function landedUnchecked(git: Git, task: Task, tip: string): Promise<boolean> {
	const { status, verified, proof, commit, close_reason } = task;
	const isUnchecked = proof === null || (proof !== 'none' && close_reason === mergedByHand);
	const landed = status === 'done' && !verified && isUnchecked && commit !== null && (await git.commitOf(commit));
	return landed ? git.isAncestor(landed, tip) : false;
}
