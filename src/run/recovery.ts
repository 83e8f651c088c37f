// Clears up after a Fuel that was killed.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { shortHash } from '../system/git.ts';
import { isAlive, isCertain, pidOf } from '../system/liveness.ts';
import { signalGroup } from '../system/processes.ts';
import { orphans } from '../tracker/runs/locks.ts';
import { addHistoryEntry, type RunRow, runsWithStatus, takeRun } from '../tracker/runs/rows.ts';
import { stepsOf } from '../tracker/runs/runs.ts';
import { getTask } from '../tracker/work/tasks.ts';
import type { Database } from '../tracker/db/database.ts';
import { TaskBranch } from './landing/branch.ts';
import { releaseRun } from './claim.ts';
import { recordDelivery } from './landing/delivery.ts';
import type { Ending } from './ending.ts';
import type { RunEvent } from './events.ts';
import { readProgress } from './progress.ts';
import { stepDir } from './steps/records.ts';
import { openRepository, type Repository } from '../repository/repository.ts';
import { setAsideAbandoned } from '../workspace/unfinished.ts';
import { removeLeftovers } from '../workspace/leftovers.ts';

const graceMs = 3000;
const landingMs = 60_000;

export async function recoverRuns(
	db: Database,
	env: NodeJS.ProcessEnv,
	emit: (event: RunEvent) => void,
): Promise<void> {
	await endOrphans(db);
	const findDead = (): RunRow[] => runsWithStatus(db, 'running').filter(({ owner }) => !isAlive(owner));
	if (findDead().length === 0) return;
	const repository = await openRepository(db.project, env);
	// Owning them keeps a second Fuel from recovering the same runs.
	const dead = db.change(() => {
		const rows = findDead();
		for (const { id } of rows) takeRun(db, id);
		return rows;
	});
	for (const row of dead) {
		const ending = await recover(db, repository, row);
		db.change(() => releaseRun(db, row, ending));
		emit({ type: 'warning', message: `Recovered ${row.task_id} (${row.id}). ${ending.message}` });
	}
}

async function endOrphans(db: Database): Promise<void> {
	const ending = orphans(db)
		.filter(({ mark }) => isCertain(mark))
		.map(async ({ mark, mustFinish }) => {
			if (mustFinish) return untilEnded(mark, landingMs);
			for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
				if (isAlive(mark)) signalGroup(pidOf(mark), signal);
				await untilEnded(mark, graceMs);
			}
		});
	await Promise.all(ending);
}

async function untilEnded(mark: string, limitMs: number): Promise<void> {
	for (const start = Date.now(); isAlive(mark) && Date.now() - start < limitMs; ) await sleep(25);
}

async function recover(db: Database, repository: Repository, row: RunRow): Promise<Ending> {
	const { id, task_id, target } = row;
	const progress = readProgress(row);
	const runDir = join(db.project.runsDir, id);
	const finding = await saveEdits(db, repository, id, progress.work.tip);
	const entry = { run_id: id, iteration: progress.iteration, details: [] };
	if (finding) db.change(() => addHistoryEntry(db, task_id, { ...entry, author: 'fuel', summary: finding }));
	await removeLeftovers(repository, runDir);

	const { delivery } = progress;
	if (delivery && (await repository.git.isAncestor(delivery.commit, `refs/heads/${target}`))) {
		await new TaskBranch(repository, task_id).delete(progress.work.tip);
		recordDelivery(db, { runId: id, progress, task: getTask(db, task_id) }, delivery);
	}
	const { status, commit } = getTask(db, task_id);
	if (status === 'done' && commit !== null && commit === progress.work.tip)
		return { status: 'landed', message: `It had landed on ${target} as ${shortHash(commit)}.` };
	return { status: 'interrupted', message: `Fuel was killed during its run. ${finding ?? ''}`.trim() };
}

async function saveEdits(
	db: Database,
	repository: Repository,
	runId: string,
	tip: string,
): Promise<string | undefined> {
	const runDir = join(db.project.runsDir, runId);
	const step = stepsOf(db, runId).at(-1);
	if (step?.role !== 'do' || step.status !== 'running') return undefined;
	return setAsideAbandoned(repository, tip, stepDir(runDir, step));
}
