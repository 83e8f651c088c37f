// Takes a landed task out again, with a new commit that is checked as any other.
import { writeLogEntry } from '../plan/progress.ts';
import { type Commit, commitsOf, log } from '../repository/epic-diff.ts';
import { findWork } from '../repository/history/contained.ts';
import { mergeCommits } from '../repository/merge.ts';
import { currentBranch } from '../repository/repository.ts';
import { fetchBranches } from '../repository/standing.ts';
import { landAs } from '../repository/upkeep.ts';
import type { Runner, Upkeep } from '../run/runner.ts';
import { FuelError } from '../system/errors.ts';
import { shortHash } from '../system/git.ts';
import { inert } from '../system/mentions.ts';
import { clip, listSome } from '../system/words.ts';
import { reopenTasks } from '../tracker/changes/close.ts';
import { pauseWork } from '../tracker/changes/pause.ts';
import type { Database } from '../tracker/db/database.ts';
import { retireCriterion } from '../tracker/plans/retire.ts';
import { addDiscoveries } from '../tracker/runs/rows.ts';
import { releaseChecks } from '../tracker/work/checks.ts';
import { addUpkeepCommit } from '../tracker/work/epic-branch.ts';
import { criteriaOf, getEpic } from '../tracker/work/epics.ts';
import { overruleHistory } from '../tracker/work/found.ts';
import { findTask } from '../tracker/work/ids.ts';
import { writeStatus } from '../tracker/work/task-rows.ts';
import { dependentsOf, listTasks, type Task } from '../tracker/work/tasks.ts';

/** What undoing a task would do. */
export interface UndoPreview {
	task: Task;
	/** Those that come after it, however far. The open ones are paused. */
	dependents: Task[];
	/** The criteria that only this task covers, by key. */
	retired: string[];
	/** The epic's checks that go on holding, and that have to pass without it. */
	checks: string[];
}

export function previewUndo(db: Database, reference: string): UndoPreview {
	const task = findTask(db, reference);
	const { id, status, epic_id, commit } = task;
	if (status !== 'done' || commit === null) {
		throw new FuelError(
			'not_landed',
			`${id} ${status === 'done' ? 'has no commit' : `is ${status}`}, so there is nothing to undo.`,
			{
				hint: `See \`fuel show ${id}\`.`,
			},
		);
	}
	const later = new Map([[id, task]]);
	for (const each of later.keys()) for (const dependent of dependentsOf(db, each)) later.set(dependent.id, dependent);
	const dependents = [...later.values()].slice(1).filter((other) => other.status !== 'cancelled');
	if (epic_id === null)
		return {
			task,
			dependents,
			retired: [],
			checks: dependents.flatMap((other) => (other.status === 'done' ? other.verify : [])),
		};

	// A fix only repeats the checks and the criteria of the work before it.
	const others = listTasks(db, { epicId: epic_id }).filter((other) => other.id !== id && other.status !== 'cancelled');
	const planned = others.filter(({ type }) => type !== 'fix');
	const criteria = criteriaOf(db, epic_id);
	const isRepeat = task.type === 'fix' && planned.length > 0;
	const retired = criteria.filter(
		({ key }) => !isRepeat && task.covers.includes(key) && !planned.some(({ covers }) => covers.includes(key)),
	);
	const held = [
		...planned.filter((other) => other.status === 'done'),
		...criteria.filter((one) => one.met && !retired.includes(one)),
	];
	const released = [task, ...retired].flatMap(({ verify }) => verify);
	const ofFixes = others.flatMap((other) => (other.type === 'fix' && other.status === 'done' ? other.verify : []));
	const checks = [...held.flatMap(({ verify }) => verify), ...ofFixes.filter((command) => !released.includes(command))];
	return { task, dependents, retired: retired.map(({ key }) => key), checks: [...new Set(checks)] };
}

export function undoTask(runner: Runner, reference: string): Promise<{ branch: string; commit: string }> {
	return runner.upkeep('undo', async (upkeep) => {
		const { db, repository, config, land } = upkeep;
		const { git } = repository;
		const { task, checks } = previewUndo(db, reference);
		const { id, title, epic_id } = task;
		const commits = await ownCommits(upkeep, task);
		if (epic_id !== null) await fetchBranches(db, repository, epic_id);
		const branch = (await upkeep.openBranch(epic_id)) ?? (await currentBranch(repository));
		const tip = await git.run(['rev-parse', '--verify', `refs/heads/${branch}`]);
		const refusal = (cause: string): FuelError =>
			new FuelError('not_undone', `${id} was not undone, and nothing was changed. ${cause}`, {
				hint: `Undo the work that builds on it first${epic_id ? `, or have it taken out: \`fuel fix ${epic_id} "TEXT"\`` : ''}.`,
			});

		let reverted = tip;
		const hashes = new Set<string>();
		for (const {
			commit,
			subject,
			parents: [parent = ''],
		} of commits.toReversed()) {
			const { tree, conflicts } = await mergeCommits(repository, { ours: reverted, theirs: parent, base: commit });
			if (conflicts.length > 0)
				throw refusal(`Later commits on ${branch} changed the same lines of ${listSome(conflicts)}.`);
			reverted = await git.run(['commit-tree', '--no-gpg-sign', '-m', 'Undo', `${tree}`]);
			hashes.add(commit);
			// A rebase has given it another hash. A squash has other work too, and is not named.
			const found = await findWork(repository, tip, { base: parent, tip: commit, mark: id });
			if (found && (await log(git, ['-1', found]))[0]?.subject === subject) hashes.add(found);
		}
		const [tree = '', present] = (await git.run(['rev-parse', `${reverted}^{tree}`, `${tip}^{tree}`])).split('\n');
		const body = [[...hashes].map((hash) => `This reverts commit ${hash}.`).join('\n')];
		// After a kill, or a revert by hand, only the record is missing.
		let commit =
			tree === present
				? (
						await log(git, [
							'-1',
							'--fixed-strings',
							...[...hashes].map((hash) => `--grep=This reverts commit ${hash}`),
							tip,
						])
					)[0]?.commit
				: undefined;
		if (tree === present && !commit)
			throw new FuelError('not_landed', `${branch} does not have the work of ${id}.`, {
				hint: 'Switch to the branch that has it.',
			});
		if (!commit) {
			upkeep.say(`Checking ${branch} without ${id}.`);
			const subject = `Undo "${inert(clip(title, 50))}"`;
			const message = { subject, type: 'revert', body, epicId: config.commit.trailers ? epic_id : null };
			const order = { branch, tree, parents: [tip], checks: [...new Set([...checks, ...config.verify])] };
			const landed = await landAs(git, land, order, message);
			if ('refusal' in landed)
				throw landed.by === 'check'
					? refusal(landed.refusal)
					: new FuelError('not_undone', `${id} was not undone. ${landed.refusal}`, {
							hint: 'Fix the cause, and run the command again.',
						});
			({ commit } = landed);
		}
		recordUndo(db, previewUndo(db, id), commit);
		if (epic_id !== null) await upkeep.commitPlan(epic_id, branch);
		return { branch, commit };
	});
}

async function ownCommits({ db, repository }: Upkeep, { id, commit, epic_id }: Task): Promise<Commit[]> {
	const commits = await commitsOf(db, repository.git, id);
	const sharing = listTasks(db, { statuses: ['done'] }).filter((other) => other.id !== id && other.commit === commit);
	const cause =
		(commits.length === 0 && 'is not in this repository') ||
		(commits.some(({ parents }) => parents.length !== 1) && 'is a merge, or the first of all') ||
		(sharing.length > 0 && `also has the work of ${listSome(sharing.map((other) => other.id))}`);
	if (!cause) return commits;
	throw new FuelError(
		'not_undone',
		`${id} can't be undone by itself: its commit ${shortHash(commit ?? '')} ${cause}.`,
		{
			hint: `Have it taken out with ${epic_id ? `\`fuel fix ${epic_id} "TEXT"\`` : '`fuel add`'}.`,
		},
	);
}

function recordUndo(db: Database, { task, dependents, retired }: UndoPreview, commit: string): void {
	const { id, title, epic_id, plan_key, verify } = task;
	db.change(() => {
		const stillMet =
			epic_id === null ? [] : criteriaOf(db, epic_id).filter(({ key, met }) => met && !retired.includes(key));
		overruleHistory(db, id);
		reopenTasks(db, [id], { keepsMet: stillMet.map(({ key }) => key) });
		writeStatus(db, id, 'cancelled', { reason: `undone by ${shortHash(commit)}` });
		pauseWork(
			db,
			dependents.flatMap((other) => (other.status === 'open' ? other.id : [])),
		);
		if (epic_id === null) return;
		addUpkeepCommit(db, epic_id, commit);
		const entry = writeLogEntry({ date: new Date().toISOString(), key: plan_key ?? id, event: 'undone', text: title });
		addDiscoveries(db, id, [{ section: 'Progress Log', text: entry }]);
		for (const key of retired) retireCriterion(db, getEpic(db, epic_id), key, `${plan_key ?? id} was undone.`);
		releaseChecks(db, epic_id, verify);
	});
}
