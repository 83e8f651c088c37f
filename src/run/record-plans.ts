// When a plan's progress is committed: at the end of its epic, and of a consume. The database knows which are due, also after a kill.
import { commitPlan, tickWorkingPlan } from '../repository/plan-commit.ts';
import { standingNote, standingOf } from '../repository/standing.ts';
import type { LandCommit } from '../repository/upkeep.ts';
import { errorMessage, explainError } from '../system/errors.ts';
import { latestRun } from '../tracker/runs/rows.ts';
import { clearNews, epicsWithNews, landedCommits } from '../tracker/work/epic-branch.ts';
import { getEpic } from '../tracker/work/epics.ts';
import type { Batch } from './batch.ts';
import { landCommit } from './land-commit.ts';

/** `fuel go` commits the plan only of an epic that is done or self-guided, so that teammates who split one don't conflict. */
export async function recordPlans(
	batch: Batch,
	{ isConsume, only }: { isConsume: boolean; only?: string },
): Promise<void> {
	const { db, repository } = batch;
	for (const news of epicsWithNews(db).filter(({ id }) => id === (only ?? id))) {
		const { id, branch: own, status, self_guided } = getEpic(db, news.id);
		const last = landedCommits(db, id).at(-1);
		const branch = own ?? (last && latestRun(db, last.task_id)?.target);
		if (!isConsume && !self_guided && status !== 'done') {
			const message = await tickWorkingPlan(db, repository, id);
			if (message) batch.emit({ type: 'warning', message });
		} else if (!branch || (await recordPlan(batch, id, branch))) clearNews(db, news);
	}
}

/** False if it is worth another try. */
export async function recordPlan(batch: Batch, epicId: string, branch: string, joins = false): Promise<boolean> {
	const { db, repository, config, signal } = batch;
	const land: LandCommit = (order) => landCommit(batch, order);
	const work = (): Promise<string[]> =>
		commitPlan(db, repository, epicId, { branch, joins, trailers: config.commit.trailers, land });
	return (await warnOf(batch, `The plan of ${epicId} could not be committed.`, work)) && !signal.aborted;
}

export async function warnOfConflicts(batch: Batch, epicIds: Iterable<string>): Promise<void> {
	for (const id of epicIds) {
		await warnOf(batch, `Fuel could not compare the branch of ${id} with its base.`, async () => {
			const standing = await standingOf(batch.db, batch.repository, id);
			return standing?.state === 'conflicts' ? [standingNote(standing, id) ?? ''] : [];
		});
	}
}

// The work has landed, whatever becomes of this.
async function warnOf(
	{ emit, redact, signal }: Batch,
	failure: string,
	work: () => Promise<string[]>,
): Promise<boolean> {
	const warn = (message: string): void => emit({ type: 'warning', message: redact(message) });
	try {
		(await work()).forEach(warn);
		return true;
	} catch (error) {
		if (signal.aborted) return false;
		const explained = explainError(error);
		if (!explained) throw error;
		warn(`${failure} ${errorMessage(explained)}`);
		return false;
	}
}
