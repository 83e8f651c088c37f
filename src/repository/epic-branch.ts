// An epic's own branch: choosing it, and making it without touching the user's checkout.
import { isBranchName } from '../plan/branch.ts';
import { branchFrom } from '../plan/store.ts';
import type { Config } from '../project/config/schema.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { gitCause } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { branchOf, landedCommits, writeBranch } from '../tracker/work/epic-branch.ts';
import { getEpic } from '../tracker/work/epics.ts';
import { getTask, type Task } from '../tracker/work/tasks.ts';
import type { Batch } from '../run/batch.ts';
import { hasCommit, renamedTo } from './history/contained.ts';
import { tendPlan } from './plan-file.ts';

/** Undefined for work that lands on the branch that is checked out. */
export function branchNameOf(db: Database, config: Config, epicId: string | null | undefined): string | undefined {
	if (!epicId) return undefined;
	const epic = getEpic(db, epicId);
	return epic.branch ?? (config.branch === undefined ? undefined : branchFrom(config.branch, epic));
}

/** For `--branch`. It means the epic that is named, or the only one that these tasks belong to. */
export function nameBranch(db: Database, name: string, epicId: string | undefined, tasks: readonly Task[]): void {
	if (!isBranchName(name))
		throw usageError(`"${name}" is no name for a branch.`, 'Choose one such as feat/rate-limit.');
	const [only, ...others] = new Set(epicId ? [epicId] : tasks.map(({ epic_id }) => epic_id));
	if (only === null || others.length > 0) {
		throw usageError(
			'--branch names the branch of one epic, and not all of this work belongs to one.',
			'Name it with `fuel consume --epic EPIC --branch NAME`. A task without an epic lands where you are.',
		);
	}
	if (only) writeBranch(db, only, { name });
}

/** Makes the epic's branch unless it is there, and remembers it. */
export async function openEpicBranch(batch: Batch, epicId: string | null): Promise<string | undefined> {
	const { db, config, repository } = batch;
	const { git } = repository;
	const named = branchNameOf(db, config, epicId);
	if (epicId === null || named === undefined) return undefined;
	const { base } = branchOf(db, epicId);
	// A name that the user has only just given is meant, whatever became of an earlier branch of that name.
	const isGone = base !== null && batch.options.branch === undefined && !(await git.branch(named));
	const name = (isGone && (await renamedTo(repository, named))) || named;
	if (!(await git.branch(name))) {
		const made =
			isBranchName(name) && (await git.attempt(['branch', '--no-track', name, await startOf(batch, epicId, name)]));
		// Another process may have been first.
		if (!(await git.branch(name))) {
			const cause = made ? gitCause(made.stderr) : 'git allows no such name.';
			throw new FuelError('bad_branch', `The branch ${name} of ${epicId} could not be made: ${cause}`, {
				hint: `Name another with \`fuel consume --epic ${epicId} --branch NAME\`.`,
			});
		}
	}
	const here = await git.run(['branch', '--show-current']);
	writeBranch(db, epicId, { name, base: base ?? (here === name ? '' : here) });
	const message = await tendPlan(db, repository, epicId);
	if (message) batch.emit({ type: 'warning', message });
	return name;
}

/** For work whose epic's branch may have been deleted meanwhile. It must not land on the user's own instead. */
export async function restoreEpicBranch(batch: Batch, taskId: string): Promise<void> {
	const { db } = batch;
	const { epic_id } = getTask(db, taskId);
	if (epic_id !== null && getEpic(db, epic_id).branch === latestRun(db, taskId)?.target)
		await openEpicBranch(batch, epic_id);
}

/** Where the user stands, unless the epic has work that is not there: a teammate's, or its own from another branch. */
async function startOf({ db, repository }: Batch, epicId: string, name: string): Promise<string> {
	const { git } = repository;
	const head = (await git.commitOf('HEAD')) ?? 'HEAD';
	const last = landedCommits(db, epicId).at(-1);
	const commit = last && (await git.commitOf(last.commit));
	if (commit && (await hasCommit(db, repository, head, { commit, mark: last.task_id }))) return head;
	const fetched = await git.run(['for-each-ref', '--count=1', '--format=%(objectname)', `refs/remotes/*/${name}`]);
	if (!commit) return fetched || head;
	const earlier = await git.branch(latestRun(db, last.task_id)?.target ?? name);
	for (const tip of [fetched, earlier?.commit]) if (tip && (await git.isAncestor(commit, tip))) return tip;
	return commit;
}
