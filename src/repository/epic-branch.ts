// An epic's own branch: choosing it, and making it without touching the user's checkout.
import { isBranchName } from '../plan/branch.ts';
import { branchFrom } from '../plan/store.ts';
import type { Config } from '../project/config/schema.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { type Git, gitCause } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { branchOf, epicsBelow, landedCommits, writeBranch } from '../tracker/work/epic-branch.ts';
import { getEpic } from '../tracker/work/epics.ts';
import { getTask, type Task } from '../tracker/work/tasks.ts';
import { hasCommit, renamedTo } from './history/contained.ts';
import type { Repository } from './repository.ts';
import { recordMerged, standingOf } from './standing.ts';

/** Undefined for work that lands on the branch that is checked out. */
export function branchNameOf(
	db: Database,
	config: Pick<Config, 'branch'>,
	epicId: string | null | undefined,
): string | undefined {
	if (!epicId) return undefined;
	const epic = getEpic(db, epicId);
	return epic.branch ?? (config.branch === undefined ? undefined : branchFrom(config.branch, epic));
}

/** For `--branch`. It means the epic that is named, or the only one that these tasks belong to. */
export function nameBranch(db: Database, name: string, epicId: string | undefined, tasks: readonly Task[]): void {
	if (!isBranchName(name))
		throw usageError(`"${name}" is not a valid branch name.`, 'Choose one such as feat/rate-limit.');
	const [only, ...others] = new Set(epicId ? [epicId] : tasks.map(({ epic_id }) => epic_id));
	if (only === null || others.length > 0) {
		const loose = tasks.find(({ epic_id }) => epic_id === null);
		throw usageError(
			loose
				? `${loose.id} has no epic, so it can't use --branch.`
				: 'These tasks belong to several epics, and --branch is for one.',
			'Choose an epic with `fuel consume --epic EPIC --branch NAME`. A task without one lands on the branch that you are on.',
		);
	}
	if (only) writeBranch(db, only, { name });
}

export interface BranchOptions {
	/** The configuration's. */
	pattern: string | undefined;
	/** Whether the user has only just given the name. It is then meant, whatever became of an earlier branch of that name. */
	isNamed: boolean;
	warn: (message: string) => void;
}

/** Makes the epic's branch unless it is there, and remembers it. One that was merged is followed by a new one. */
export async function openEpicBranch(
	db: Database,
	repository: Repository,
	epicId: string | null,
	{ pattern, isNamed, warn }: BranchOptions,
): Promise<string | undefined> {
	const { git } = repository;
	const named = branchNameOf(db, { branch: pattern }, epicId);
	if (epicId === null || named === undefined) return undefined;
	const { base, start } = branchOf(db, epicId);
	const found = await git.branch(named);
	const name = (!found && base !== null && !isNamed && (await renamedTo(repository, named))) || named;
	if (name !== named) writeBranch(db, epicId, { name, start });
	const isFresh = base === null || (isNamed && start === null && found !== undefined);
	const standing = isFresh ? undefined : await standingOf(db, repository, epicId);
	if (standing?.state === 'merged') {
		await recordMerged(db, repository, epicId);
		const next = await freeName(git, name);
		await makeBranch(git, epicId, next, standing.baseTip);
		writeBranch(db, epicId, { name: next, start: standing.baseTip, fork: null, merged: null, replaces: null });
		warn(`The earlier work of ${epicId} is merged, so ${next} starts anew from ${standing.base}.`);
		return next;
	}
	if (!isFresh && (found || name !== named)) return name;

	const here = await git.run(['branch', '--show-current']);
	const [below] = base === null ? await branchesBelow(db, repository, epicId) : [];
	const from = below?.tip ?? (await git.commitOf('HEAD')) ?? 'HEAD';
	const tip = found?.commit ?? (await makeBranch(git, epicId, name, await startOf(db, repository, epicId, name, from)));
	const isEmpty = await git.isAncestor(tip, from);
	writeBranch(db, epicId, {
		name,
		base: base ?? below?.branch ?? (here === name ? '' : here),
		start: isEmpty ? tip : start,
	});
	if (below && !found) warn(`${name} starts from ${below.branch}, which has work that ${epicId} waits for.`);
	return name;
}

/** For work whose epic's branch may have been deleted meanwhile. It must not land on the user's own instead. */
export async function restoreEpicBranch(
	db: Database,
	repository: Repository,
	taskId: string,
	options: BranchOptions,
): Promise<void> {
	const { epic_id } = getTask(db, taskId);
	if (epic_id !== null && getEpic(db, epic_id).branch === latestRun(db, taskId)?.target)
		await openEpicBranch(db, repository, epic_id, options);
}

/** Where the work is that this epic waits for, unless `head` has it. A branch that has another's work comes before that. */
export async function branchesBelow(
	db: Database,
	repository: Repository,
	epicId: string,
	head = 'HEAD',
): Promise<{ branch: string; tip: string; isMerged: boolean }[]> {
	const { git } = repository;
	const found: { branch: string; tip: string; isMerged: boolean }[] = [];
	for (const id of epicsBelow(db, epicId)) {
		const standing = await standingOf(db, repository, id);
		if (!standing || standing.branch === branchOf(db, epicId).name) continue;
		const isMerged = standing.state === 'merged';
		const [branch, tip] = isMerged ? [standing.base, standing.baseTip] : [standing.branch, standing.tip];
		if (await git.isAncestor(tip, head)) continue;
		const isFirst = !isMerged && found[0] && (found[0].isMerged || (await git.isAncestor(found[0].tip, tip)));
		found.splice(isFirst ? 0 : found.length, 0, { branch, tip, isMerged });
	}
	return found;
}

/** Gives its commit. */
async function makeBranch(git: Git, epicId: string, name: string, start: string): Promise<string> {
	const made = isBranchName(name) && (await git.attempt(['branch', '--no-track', name, start]));
	// Another process may have been first.
	const found = await git.branch(name);
	if (found) return found.commit;
	const cause = made ? gitCause(made.stderr) : 'git allows no such name.';
	throw new FuelError('bad_branch', `The branch ${name} of ${epicId} could not be made: ${cause}`, {
		hint: `Name another with \`fuel consume --epic ${epicId} --branch NAME\`.`,
	});
}

async function freeName(git: Git, name: string): Promise<string> {
	for (let number = 1; ; number++) {
		const candidate = number === 1 ? name : `${name}-${number}`;
		if (!(await git.run(['for-each-ref', `refs/heads/${candidate}`, `refs/remotes/*/${candidate}`]))) return candidate;
	}
}

/** At `head`, unless the epic has work that is not there: a teammate's, or its own from another branch. */
async function startOf(
	db: Database,
	repository: Repository,
	epicId: string,
	name: string,
	head: string,
): Promise<string> {
	const { git } = repository;
	const last = landedCommits(db, epicId).at(-1);
	const commit = last && (await git.commitOf(last.commit));
	if (commit && (await hasCommit(db, repository, head, { commit, mark: last.task_id }))) return head;
	const fetched = await git.run(['for-each-ref', '--count=1', '--format=%(objectname)', `refs/remotes/*/${name}`]);
	if (!commit) return fetched || head;
	const earlier = await git.branch(latestRun(db, last.task_id)?.target ?? name);
	for (const tip of [fetched, earlier?.commit]) if (tip && (await git.isAncestor(commit, tip))) return tip;
	return commit;
}
