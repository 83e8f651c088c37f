// Clears up after a Fuel that was killed.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { openRepository, type Repository } from '../repository/repository.ts';
import { shortHash } from '../system/git.ts';
import { isAlive, pidOf } from '../system/liveness.ts';
import { signalGroup } from '../system/processes.ts';
import type { Database } from '../tracker/db/database.ts';
import { claimDeadRuns, deadRuns } from '../tracker/runs/claims.ts';
import { orphans } from '../tracker/runs/locks.ts';
import type { RunRow } from '../tracker/runs/rows.ts';
import { RunStore } from '../tracker/runs/store.ts';
import { getTask } from '../tracker/work/tasks.ts';
import { forgetLinks, saveAbandoned } from '../workspace/job.ts';
import { apply } from './core/apply.ts';
import { type Ending, interrupted } from './core/ending.ts';
import { nothingSpent, readProgress } from './core/progress.ts';
import type { RunEvent } from './events/events.ts';
import { TaskBranch } from './landing/branch.ts';
import { setAside } from './steps/do.ts';
import { stepDir } from './steps/records.ts';
import { tickWorkingPlan } from '../repository/plan-commit.ts';

const graceMs = 3000;
const landingMs = 60_000;

export async function recoverRuns(
	db: Database,
	env: NodeJS.ProcessEnv,
	emit: (event: RunEvent) => void,
): Promise<void> {
	await endOrphans(db);
	if (deadRuns(db).length === 0) return;
	const repository = await openRepository(db.project, env);
	for (const row of claimDeadRuns(db)) {
		const { message } = await recover(db, repository, row);
		emit({ type: 'warning', message: `Recovered ${row.task_id} (${row.id}). ${message}` });
	}
}

async function endOrphans(db: Database): Promise<void> {
	const ending = orphans(db).map(async ({ mark, mustFinish }) => {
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
	const store = new RunStore(db, row);
	let progress = readProgress(row);
	const { work, delivery, target, iteration } = progress;
	const step = store.steps().at(-1);
	const dir = step?.role === 'do' && step.status === 'running' ? stepDir(store.dir, step) : undefined;
	const [finding] = dir
		? await setAside(dir, (folder) => saveAbandoned(repository, join(dir, 'workspace'), work.tip, folder))
		: [];
	if (finding) store.note({ iteration, author: 'fuel', summary: finding.summary, details: [] });
	forgetLinks(store.dir);

	if (delivery && (await repository.git.isAncestor(delivery.commit, `refs/heads/${target}`))) {
		await new TaskBranch(repository, row.task_id).delete(work.tip);
		({ progress } = apply(progress, { type: 'landed', delivery }));
		store.together(() => {
			store.recordLanding(delivery);
			store.save(progress, nothingSpent());
		});
	}
	const { status, commit, epic_id } = getTask(db, row.task_id);
	await tickWorkingPlan(db, repository, epic_id);
	const ending: Ending =
		status === 'done' && commit !== null && commit === progress.work.tip
			? { status: 'landed', message: `It had landed on ${target} as ${shortHash(commit)}.` }
			: interrupted(`Fuel was killed during its run. ${finding?.summary ?? ''}`.trim());
	store.release(ending, progress.next === 'land');
	return ending;
}
