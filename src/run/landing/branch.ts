// The task's branch. Its history only grows, so a rollback or a conflict loses nothing.
import { FuelError } from '../../system/errors.ts';
import { gitFailure, literalPath, shortHash } from '../../system/git.ts';
import { prompt } from '../../project/prompts.ts';
import { listSome } from '../../system/words.ts';
import { currentBranch, type Repository, taskBranch } from '../workspace/repository.ts';
import type { Run } from '../run.ts';

/** Where the target branch stands. If it is gone, the run lands on the branch that the user is on. */
export async function targetOf(run: Run): Promise<{ commit: string; checkout: string | undefined }> {
	const { repository } = run.session;
	const target = await repository.git.branch(run.target);
	if (target) return target;
	const gone = run.target;
	run.target = await currentBranch(repository);
	run.report(`The branch ${gone} is gone, so the work will land on ${run.target}.`);
	return targetOf(run);
}

/** Takes up what is on the task's branch, which the user may have added to, rebased or deleted. */
export async function adoptBranch(run: Run, head: string): Promise<void> {
	const { progress, branch } = run;
	const { git } = run.session.repository;
	const { base, tip } = progress.work;
	const found = await git.branch(branch);
	if (found?.checkout !== undefined) {
		throw new FuelError('branch_in_use', `${branch} is checked out in ${found.checkout}, and Fuel has to move it.`, {
			hint: `Switch back there with \`git switch ${run.target}\`, and try again.`,
		});
	}
	if (!found && tip === base) progress.work = { ...progress.work, base: head, tip: head };
	else if (!found) {
		progress.work = { base: head, tip: head, discoveries: [] };
		progress.next = 'plan';
		run.report(`${branch} was deleted, so the task starts afresh.`);
	} else if (found.commit !== tip && !(await isUnpublished(run, found.commit))) {
		const fork = (await git.attempt(['merge-base', head, found.commit])).stdout || head;
		const isBaseNewer = base !== '' && (await git.isAncestor(fork, base)) && (await git.isAncestor(base, found.commit));
		progress.work = { ...progress.work, base: isBaseNewer ? base : fork, tip: found.commit };
	}
	if (progress.before && progress.work.tip !== tip) progress.before = progress.work;
	await publish(run);
}

// The database is written first, so a kill can leave the branch one commit behind it.
async function isUnpublished({ session, progress, branch }: Run, commit: string): Promise<boolean> {
	const { git } = session.repository;
	const log = await git.attempt(['reflog', 'show', '--format=%H', `refs/heads/${branch}`]);
	return (
		progress.work.tip !== '' && !log.stdout.includes(progress.work.tip) && git.isAncestor(commit, progress.work.tip)
	);
}

/** Stores the progress, then moves the branch to match. */
export async function publish(run: Run): Promise<void> {
	const { tip } = run.progress.work;
	run.save();
	if (tip === run.published) return;
	run.published = tip;
	await run.session.repository.git.run(['update-ref', '--create-reflog', `refs/heads/${run.branch}`, tip]);
}

function commitTree({ session, task }: Run, tree: string, parents: string[], what: string): Promise<string> {
	const options = ['--no-gpg-sign', ...[...new Set(parents)].flatMap((parent) => ['-p', parent])];
	return session.repository.git.run(['commit-tree', ...options, tree], { input: `${task.id}: ${what}\n` });
}

/** Commits what the do step left in the workspace. */
export async function commitWork(run: Run): Promise<void> {
	const { progress, workspace } = run;
	const undone = await workspace.cleanSubmodules(progress.work.tip, { mayMove: true });
	for (const path of undone)
		run.report(`The changes inside the submodule ${path} were undone, as they cannot land.`, [
			prompt('run/notices#submodule'),
		]);
	const tree = await workspace.snapshot();
	if (tree === undefined) return;
	const tip = await commitTree(run, tree, [progress.work.tip], `iteration ${progress.iteration}`);
	await workspace.pointHeadAt(tip);
	progress.work = { ...progress.work, tip };
}

export async function rollBack(run: Run): Promise<void> {
	const { work, before, iteration } = run.progress;
	if (!before || before.tip === work.tip) return;
	const tip = await commitTree(run, `${before.tip}^{tree}`, [work.tip], `roll back iteration ${iteration}`);
	run.progress.work = { ...before, tip };
}

/** Rebases the work on `head`. A conflict is committed with its markers, for the loop to resolve, and gives false. */
export async function catchUp(run: Run, head: string): Promise<boolean> {
	const { progress, workspace } = run;
	const { base, tip } = progress.work;
	if (base === head) return true;
	let conflicts: string[] = [];
	let combined = head;
	if (tip !== base) {
		const squashed = await commitTree(run, `${tip}^{tree}`, [base], 'the work of this task');
		await workspace.reset(head);
		workspace.enter();
		const { git } = workspace;
		const picked = await git.attempt(['cherry-pick', '--no-commit', squashed]);
		if (!picked.ok) {
			conflicts = await git.fields(['diff-files', '-z', '--name-only', '--diff-filter=U']);
			if (conflicts.length === 0) throw gitFailure('cherry-pick', picked);
			await git.run(['add', '--all', '--force', '--', ...conflicts.map(literalPath)]);
		}
		combined = await commitTree(run, await git.run(['write-tree']), [head, tip], `combine with ${run.target}`);
		await workspace.pointHeadAt(combined);
	}
	progress.work = { ...progress.work, base: head, tip: combined };
	if (conflicts.length > 0) {
		progress.conflicts = [...new Set([...progress.conflicts, ...conflicts])];
		sendBack(run, `The work conflicts with ${run.target} in ${listSome(conflicts)}.`, [
			prompt('run/notices#conflict', { files: conflicts.join(', '), branch: run.target, earlier: shortHash(tip) }),
		]);
	}
	await publish(run);
	return conflicts.length === 0;
}

/** Makes a finding of Fuel's the start of a new iteration. */
export function sendBack(run: Run, summary: string, details: string[]): void {
	const { progress } = run;
	progress.next = 'plan';
	progress.before = null;
	progress.checked = null;
	run.report(summary, details);
}

export async function deleteBranch({ git }: Repository, taskId: string): Promise<void> {
	// It refuses a branch that the user has checked out, which then stays.
	await git.attempt(['branch', '--quiet', '-D', taskBranch(taskId)]);
}
