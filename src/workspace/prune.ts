// Removes idle workspaces and the records of old runs. Branches with unlanded work, and what a task needs to go on, stay.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../system/files.ts';
import { deleteRun, latestRun } from '../tracker/runs/rows.ts';
import { listRuns, type RunRecord } from '../tracker/runs/runs.ts';
import { isFinished } from '../tracker/work/statuses.ts';
import { getTask } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';
import { abandonedPools, daysSinceUse, emptySlot, idleSlots, poolOf, removePool } from './pool.ts';
import { sizeOf } from './trees.ts';

export interface Pruning {
	/** How many of the newest runs stay in any case. */
	keep: number;
	olderThanDays: number;
	dryRun: boolean;
}

/** Gives the ids of the runs that go. */
export async function pruneRuns(db: Database, { keep, olderThanDays, dryRun }: Pruning): Promise<string[]> {
	const { project } = db;
	// Folders first: a run has its row before its folder, so one that starts now is not taken for a leftover.
	const folders = listFolder(project.runsDir).filter((name) => /^r-[0-9a-f]{6}$/.test(name));
	const limit = Date.now() - olderThanDays * 86_400_000;
	const choose = (): string[] => {
		const runs = listRuns(db);
		const known = new Set(runs.map(({ id }) => id));
		const old = runs
			.slice(keep)
			.filter((run) => Date.parse(run.ended_at ?? run.started_at) <= limit && !isNeeded(db, run));
		if (!dryRun) for (const { id } of old) deleteRun(db, id);
		return [...old.map(({ id }) => id), ...folders.filter((name) => !known.has(name))];
	};
	if (dryRun) return db.snapshot(choose);
	const ids = db.change(choose);
	for (const id of ids) await rm(join(project.runsDir, id), { recursive: true, force: true });
	return ids;
}

/** The project's idle workspaces, and all of projects that are gone. Gives how many, and their size. */
export async function pruneWorkspaces(
	root: string,
	env: NodeJS.ProcessEnv,
	{ olderThanDays, dryRun }: Pruning,
): Promise<{ count: number; bytes: number }> {
	const [own, abandoned] = [poolOf(root, env), abandonedPools(env)];
	const slots = [...new Set([...abandoned, ...(daysSinceUse(own) >= olderThanDays ? [own] : [])])].flatMap(idleSlots);
	const bytes = slots.reduce((total, slot) => total + sizeOf(slot), 0);
	if (!dryRun) {
		for (const slot of slots) await emptySlot(slot);
		for (const pool of abandoned) await removePool(pool);
	}
	return { count: slots.length, bytes };
}

function isNeeded(db: Database, { id, task_id, status }: RunRecord): boolean {
	return status === 'running' || (!isFinished(getTask(db, task_id).status) && latestRun(db, task_id)?.id === id);
}
