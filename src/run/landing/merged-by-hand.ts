import { shortHash } from '../../system/git.ts';
import type { Database } from '../../tracker/db/database.ts';
import { latestRun, type RunRow, runsWithStatus } from '../../tracker/runs/rows.ts';
import { getTask } from '../../tracker/work/tasks.ts';
import { releaseRun } from '../claim.ts';
import { contentsOf, recordDelivery } from './delivery.ts';
import { type Progress, readProgress } from '../progress.ts';
import { type Repository, taskBranch } from '../../repository/repository.ts';
import { findWork, renamedTo } from '../../repository/history/contained.ts';

/** The reason with which such a task is closed. */
export const mergedByHand = 'merged by hand';

/** Closes the tasks in review whose work the user has merged, rebased or squashed. Gives a sentence for each. */
export async function closeIfMerged(db: Database, repository: Repository): Promise<string[]> {
	const { git } = repository;
	const messages: string[] = [];
	for (const row of runsWithStatus(db, 'review')) {
		const { id: runId, task_id } = row;
		const isHeld = (): boolean =>
			getTask(db, task_id).status === 'review' && latestRun(db, task_id)?.status === 'review';
		const progress = readProgress(row);
		if (progress.next !== 'land' || !isHeld()) continue;
		// A branch that is gone has usually been merged into the one that the user is on.
		const name = (await git.branch(progress.target)) ? progress.target : await renamedTo(repository, progress.target);
		const target = await git.commitOf(name ? `refs/heads/${name}` : 'HEAD');
		const commit = target && (await findMerged(repository, target, row, progress));
		if (!commit) continue;
		const message = `It was merged by hand, as ${shortHash(commit)}.`;
		db.change(() => {
			if (!isHeld()) return;
			const task = getTask(db, task_id);
			// The checks ran on another commit.
			const facts = {
				commit,
				isPlanInCommit: false,
				// Whatever a landing had prepared, the held commit has no ticks.
				editsCheckout: true,
				isVerified: false,
				proof: progress.checked?.ruling,
				summary: mergedByHand,
			};
			const delivery = { ...(progress.delivery ?? contentsOf(db, task, progress)), ...facts };
			recordDelivery(db, { runId, task, progress }, delivery);
			releaseRun(db, row, { status: delivery.closesTask ? 'landed' : 'interrupted', message });
			const mayCount = task.epic_id !== null && facts.proof?.level !== 'none';
			const advice = mayCount ? ' Run `fuel verify` to count it as verified.' : '';
			messages.push(`${task_id} no longer waits in review. ${message}${advice}`);
		});
	}
	return messages;
}

/** Deletes the task's branch too, if all of that is in `head`. */
async function findMerged(
	repository: Repository,
	head: string,
	{ id, task_id }: RunRow,
	{ work, delivery }: Progress,
): Promise<string | undefined> {
	const { git } = repository;
	const find = async (tip: string | undefined, mark?: string): Promise<string | undefined> =>
		tip && tip !== work.base && (await git.commitOf(tip))
			? findWork(repository, head, { base: work.base, tip, mark })
			: undefined;
	const own = (await find(delivery?.commit, `Fuel-Run: ${id}`)) ?? (await find(work.tip));
	const branch = (await git.branch(taskBranch(task_id)))?.commit;
	if (branch === undefined) return own;
	// A branch that was reset to the target is in it too, so alone that proves nothing.
	const isInside = branch === delivery?.commit || branch === work.tip || (await git.isAncestor(branch, head));
	const whole = isInside ? own : await find(branch);
	if (whole) await git.attempt(['branch', '--quiet', '-D', taskBranch(task_id)]);
	return whole ?? own;
}
