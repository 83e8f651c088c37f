// What is true of an epic on one commit: which of its work is there, and which of its checks pass.
import { runVariable } from '../project/project.ts';
import { type TrialOptions, tryItems } from '../proof/trial.ts';
import { type Commit, commitsOf, log } from '../repository/epic-diff.ts';
import { hasCommit } from '../repository/history/contained.ts';
import type { Repository } from '../repository/repository.ts';
import { literalPath } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { hasPassed, notePassed } from '../tracker/work/checks.ts';
import { landedCommits, upkeepCommits } from '../tracker/work/epic-branch.ts';
import { type Criterion, criteriaOf, type Epic } from '../tracker/work/epics.ts';
import { listTasks, type Task } from '../tracker/work/tasks.ts';

export type ItemState = 'holds' | 'broken' | 'gone' | 'unfinished';

export interface CheckResult {
	command: string;
	passed: boolean;
	result: string;
	/** Empty for one that passed. */
	output: string;
}

export interface BranchCommit {
	commit: string;
	subject: string;
	/** Whether Fuel made it for this epic, and nobody has changed it. */
	of_epic: boolean;
}

export interface Audit {
	commit: string;
	/** All that it has beyond its base, oldest first. */
	commits: BranchCommit[];
	criteria: (Criterion & { state: ItemState })[];
	tasks: (Task & { state: ItemState })[];
	projectChecks: readonly string[];
	/** Of the project's checks and those of delivered work. */
	results: CheckResult[];
}

export async function audit(
	db: Database,
	epic: Epic,
	{ commit, commits }: Pick<Audit, 'commit' | 'commits'>,
	options: TrialOptions,
): Promise<Audit> {
	const tasks = listTasks(db, { epicId: epic.id }).filter(({ status }) => status !== 'cancelled');
	const criteria = criteriaOf(db, epic.id);
	const delivered = [...tasks.filter(({ status }) => status === 'done'), ...criteria.filter(({ met }) => met)];
	const projectChecks = options.config.verify;
	const commands = [...new Set([...projectChecks, ...delivered.flatMap(({ verify }) => verify)])];
	const results = await resultsOn(db, commit, commands, options);
	const gone: Task[] = [];
	for (const task of tasks) if (await isGone(db, options.repository, commit, task, epic.self_guided)) gone.push(task);
	const stateOf = (item: Task | Criterion, isLost: boolean): ItemState => {
		if (!delivered.includes(item)) return 'unfinished';
		if (isLost) return 'gone';
		return results.some(({ command, passed }) => !passed && item.verify.includes(command)) ? 'broken' : 'holds';
	};
	// A fix is held to every criterion, and delivers none.
	const hasLost = ({ key }: Criterion): boolean =>
		gone.some(({ type, covers }) => type !== 'fix' && (epic.self_guided || covers.includes(key)));
	return {
		commit,
		commits,
		criteria: criteria.map((criterion) => ({ ...criterion, state: stateOf(criterion, hasLost(criterion)) })),
		tasks: tasks.map((task) => ({ ...task, state: stateOf(task, gone.includes(task)) })),
		projectChecks,
		results,
	};
}

/** Why its pull request is a draft, a line each. */
export function faultsOf({ criteria, tasks, projectChecks, results }: Audit): string[] {
	const words = { broken: 'fails its check', gone: 'was reverted or dropped', unfinished: 'is not delivered' };
	const items = [
		...tasks.map(({ plan_key, id, state }) => ({ name: plan_key ?? id, state })),
		...criteria.map(({ key, state }) => ({ name: key, state })),
	];
	const isProjectBroken = results.some(({ command, passed }) => !passed && projectChecks.includes(command));
	return [
		...items.flatMap(({ name, state }) => (state === 'holds' ? [] : `${name} ${words[state]}`)),
		...(isProjectBroken ? ["the project's checks fail"] : []),
	];
}

/** The commits of a range, oldest first, and which are the epic's own. */
export async function branchCommits(
	db: Database,
	{ git, prefix }: Repository,
	epicId: string,
	range: string[],
): Promise<BranchCommit[]> {
	const landed = await commitsOf(db, git, epicId);
	const known = new Set([...landed.map(({ commit }) => commit), ...upkeepCommits(db, epicId)]);
	const hashes = async (...args: string[]): Promise<string[]> => (await git.run(['rev-list', ...args])).split('\n');
	const marked = await hashes('--fixed-strings', `--grep=Fuel-Epic: ${epicId}`, ...range, '--');
	const withCode = await hashes('--full-history', ...range, '--', '.', `:(exclude,literal)${prefix}.fuel/plans`);
	const withPlans = await hashes('--full-history', ...range, '--', literalPath(`${prefix}.fuel/plans`));
	const patchId = async ({ commit }: Commit): Promise<string | undefined> => {
		const input = `${await git.run(['diff-tree', '-p', '--unified=0', commit])}\n`;
		return (await git.run(['patch-id', '--stable'], { input })).split(' ')[0];
	};
	const isOwn = async (one: Commit): Promise<boolean> => {
		if (known.has(one.commit)) return true;
		// A rebase keeps the subject and the patch. An amended commit keeps only the subject.
		const original = landed.findLast(({ subject }) => subject === one.subject);
		if (original) return (await patchId(original)) === (await patchId(one));
		return marked.includes(one.commit) || (withPlans.includes(one.commit) && !withCode.includes(one.commit));
	};
	const commits: BranchCommit[] = [];
	for (const one of await log(git, ['--reverse', ...range]))
		commits.push({ commit: one.commit, subject: one.subject, of_epic: await isOwn(one) });
	return commits;
}

// All or none are run, as one may build for the next.
async function resultsOn(
	db: Database,
	commit: string,
	verify: string[],
	options: TrialOptions,
): Promise<CheckResult[]> {
	const tree = await options.repository.git.run(['rev-parse', `${commit}^{tree}`]);
	const key = JSON.stringify([options.config.workspace, verify]);
	if (verify.length === 0 || hasPassed(db, tree, key))
		return verify.map((command) => ({ command, passed: true, result: 'exit 0', output: '' }));
	const tried = await tryItems([{ name: 'epic', verify, isDelivered: true, files: [] }], commit, options);
	const results = tried.map(({ command, outcome, result, output }) => {
		const passed = outcome === 'holds';
		return { command, passed, result, output: passed ? '' : output };
	});
	// Inside a run, Fuel writes nothing.
	if (results.every(({ passed }) => passed) && !options.env[runVariable]) notePassed(db, tree, key);
	return results;
}

async function isGone(
	db: Database,
	repository: Repository,
	tip: string,
	task: Task,
	hasSeveral: boolean,
): Promise<boolean> {
	const landed = hasSeveral ? landedCommits(db, task.id).map(({ commit }) => commit) : (task.commit ?? []);
	for (const name of [landed].flat()) {
		// Of a commit that this clone lacks, only the checks can tell.
		const commit = await repository.git.commitOf(name);
		if (commit && !(await hasCommit(db, repository, tip, { commit, mark: task.id }))) return true;
	}
	return false;
}
