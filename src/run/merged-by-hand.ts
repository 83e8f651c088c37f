import { findWork, renamedTo } from '../repository/history/contained.ts';
import { type Repository, taskBranch } from '../repository/repository.ts';
import { shortHash } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { latestRun, type RunRow, runsWithStatus } from '../tracker/runs/rows.ts';
import { RunStore } from '../tracker/runs/store.ts';
import { mergedByHand } from '../tracker/work/statuses.ts';
import { getTask } from '../tracker/work/tasks.ts';
import { apply } from './core/apply.ts';
import { deliveryOf } from './core/delivery.ts';
import { nothingSpent, type Progress, readProgress } from './core/progress.ts';
import { tickWorkingPlan } from '../repository/plan-commit.ts';

/** Closes the tasks in review whose work the user has merged, rebased or squashed. Gives a sentence for each. */
export async function closeIfMerged(db: Database, repository: Repository): Promise<string[]> {
	const { git } = repository;
	const messages: string[] = [];
	for (const row of runsWithStatus(db, 'review')) {
		const { task_id } = row;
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
		const store = new RunStore(db, row);
		store.together(() => {
			const facts = isHeld() && store.facts();
			if (!facts) return;
			const prepared = deliveryOf(progress, { ...facts, today: new Date().toISOString().slice(0, 10) });
			// The checks ran on another commit.
			const delivery = { ...prepared, commit, isVerified: false, summary: mergedByHand };
			store.recordLanding(delivery);
			store.save(apply(progress, { type: 'landed', delivery }).progress, nothingSpent());
			store.release({ status: delivery.closesTask ? 'landed' : 'interrupted', message }, false);
			const mayCount = facts.task.epic_id !== null && delivery.proof?.level !== 'none';
			const advice = mayCount ? ' Run `fuel verify` to count it as verified.' : '';
			messages.push(`${task_id} no longer waits in review. ${message}${advice}`);
		});
		const unticked = await tickWorkingPlan(db, repository, getTask(db, task_id).epic_id);
		if (unticked) messages.push(unticked);
	}
	return messages;
}

/** Deletes the task's branch too, if all of that is in `head`. */
async function findMerged(
	repository: Repository,
	head: string,
	{ id, task_id }: RunRow,
	{ work }: Progress,
): Promise<string | undefined> {
	const { git } = repository;
	const find = async (tip: string | undefined, mark?: string): Promise<string | undefined> =>
		tip && tip !== work.base && (await git.commitOf(tip))
			? findWork(repository, head, { base: work.base, tip, mark })
			: undefined;
	const own = await find(work.tip, `Fuel-Run: ${id}`);
	const branch = (await git.branch(taskBranch(task_id)))?.commit;
	if (branch === undefined) return own;
	// A branch that was reset to the target is in it too, so alone that proves nothing.
	const isInside = branch === work.tip || (await git.isAncestor(branch, head));
	const whole = isInside ? own : await find(branch);
	if (whole) await git.attempt(['branch', '--quiet', '-D', taskBranch(task_id)]);
	return whole ?? own;
}
