// The user's own stay in a workspace that holds a task's or an epic's work.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ensureSharedDir } from '../project/project.ts';
import { advanceTarget } from '../repository/fast-forward.ts';
import { type Repository, taskBranch } from '../repository/repository.ts';
import { FuelError } from '../system/errors.ts';
import { randomHex } from '../system/files.ts';
import { listSome } from '../system/words.ts';
import type { Database } from '../tracker/db/database.ts';
import { withLandingLock } from '../tracker/runs/locks.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { landedCommits } from '../tracker/work/epic-branch.ts';
import { lookUpEpic } from '../tracker/work/epics.ts';
import type { Work } from '../tracker/work/ids.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import type { CommandResult } from '../workspace/commands.ts';
import { openJob } from '../workspace/job.ts';
import type { JobRequest, Workspace } from '../workspace/workspace.ts';

export interface Place {
	id: string;
	branch: string;
	commit: string;
}

export interface Visit {
	/** The user's commits, under a branch that was made for them. */
	made: { branch: string; commit: string } | undefined;
	/** The path of the edits that they did not commit. */
	edits: string | undefined;
}

/** The task's branch while work waits there, and otherwise the branch that has what landed. */
export async function findPlace(db: Database, { git }: Repository, work: Work): Promise<Place> {
	const { id } = work.kind === 'epic' ? work.epic : work.task;
	const epic = work.kind === 'epic' ? work.epic : lookUpEpic(db, work.task.epic_id ?? undefined);
	const last = landedCommits(db, id).at(-1);
	const names = [
		work.kind === 'task' && work.task.status !== 'done' && taskBranch(id),
		...(last ? [epic?.branch, latestRun(db, last.task_id)?.target, await git.run(['branch', '--show-current'])] : []),
	];
	for (const branch of names) {
		const found = branch && (await git.branch(branch));
		if (found) return { id, branch, commit: found.commit };
	}
	const held = listTasks(db, { epicId: id, statuses: ['review'] }).map((task) => task.id);
	throw new FuelError('no_change', `${id} has no work to open yet.`, {
		hint:
			held.length > 0
				? `In review: ${listSome(held)}. Open one with \`fuel open ${held[0]}\`.`
				: `See \`fuel show ${id}\`.`,
	});
}

/** `stay` hears of a setup command that failed. Whatever the user leaves behind is kept before the workspace is used again. */
export async function visit(
	db: Database,
	options: JobRequest & { signal: AbortSignal },
	{ id, branch, commit }: Place,
	stay: (workspace: Workspace, failure: CommandResult | undefined) => Promise<void>,
): Promise<Visit> {
	const name = `${id}-${randomHex()}`;
	const folder = join(db.project.runsDir, `open-${name}`);
	const job = await openJob(options);
	const { doing } = job;
	try {
		const failure = await doing.prepare(commit, options.signal);
		await doing.handOver(branch);
		ensureSharedDir(db.project);
		mkdirSync(folder, { recursive: true });
		// If Fuel is killed, this link keeps runs out of the workspace.
		doing.showAt(join(folder, 'workspace'));
		await stay(doing, failure);
	} catch (error) {
		await job.close();
		rmSync(folder, { recursive: true, force: true });
		throw error;
	}
	// So does it if these fail.
	const own = `fuel-open/${name}`;
	const tip = await doing.takeBack(`refs/heads/${own}`);
	const edits = await doing.setAside(folder);
	await job.close();
	if (edits === undefined) rmSync(folder, { recursive: true, force: true });
	const { git } = options.repository;
	if (!(await git.isAncestor(tip, commit))) return { made: { branch: own, commit: tip }, edits };
	await git.run(['update-ref', '-d', `refs/heads/${own}`]);
	return { made: undefined, edits };
}

/** Moves the branch to the user's commits, and only forward. Gives the obstacle if it cannot. */
export async function addCommits(
	db: Database,
	{ git }: Repository,
	{ branch, commit: base }: Place,
	made: NonNullable<Visit['made']>,
): Promise<string | undefined> {
	if (!(await git.isAncestor(base, made.commit))) return `They rewrite commits that ${branch} has.`;
	const move = (): Promise<string | undefined> => advanceTarget(db, git, { branch, base, commit: made.commit });
	const obstacle = await withLandingLock(db, new AbortController().signal, move);
	if (obstacle === undefined) await git.run(['update-ref', '-d', `refs/heads/${made.branch}`]);
	return obstacle;
}
