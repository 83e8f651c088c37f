// Evidence belongs to one tree. After a rebase, a hook or the user's commit, it is gathered again.
import { runChecks } from '../../proof/checks.ts';
import { changedFiles } from '../../repository/diff.ts';
import type { Git } from '../../system/git.ts';
import type { Proof } from '../../tracker/work/proofs.ts';
import { describeFailure } from '../../workspace/commands.ts';
import type { CheckWorkspace } from '../../workspace/workspace.ts';
import type { Result } from '../core/apply.ts';
import { latestOutput } from '../core/contracts.ts';
import { criteriaFor } from '../core/criteria.ts';
import type { Facts } from '../core/facts.ts';
import type { Checked, Progress, Work } from '../core/progress.ts';
import { prove, weigh } from '../steps/evidence.ts';

interface Means {
	git: Git;
	workspace: CheckWorkspace;
	/** Whether a task landed as that commit. */
	isLanding: (commit: string) => boolean;
	onProof: (proof: Proof) => void;
	signal: AbortSignal;
}

export async function recheck(progress: Progress, facts: Facts, earlier: Checked, means: Means): Promise<Result> {
	const { git, workspace, signal } = means;
	const { work, conflicts, target, committed } = progress;
	const criteria = criteriaFor(progress, facts);
	const { failed, stillFailing, findings } = await runChecks(
		workspace,
		{ ...criteria, commit: work.tip, conflicts },
		signal,
	);
	if (failed.length > 0) {
		const when =
			committed === work.tip ? 'after a commit hook changed the files' : `on the work combined with ${target}`;
		const details = failed.map((failure) => describeFailure(failure));
		return { type: 'refused', findings: [{ summary: `The checks fail ${when}.`, details }] };
	}
	const checked = { ...earlier, tip: work.tip, commands: criteria.commands, stillFailing };
	const { evidence } = earlier;
	if (evidence && evidence.proof.level !== 'none' && (await isUnaffected(earlier.tip, work, means)))
		return { type: 'rechecked', checked, findings };

	const proved = await prove(workspace, progress, facts, signal);
	const fresh = await weigh(git, proved, {
		task: facts.task,
		work,
		judged: latestOutput(facts, 'check')?.check_output,
	});
	means.onProof(fresh.proof);
	return { type: 'rechecked', checked: { ...checked, evidence: fresh }, findings: [...findings, ...proved.findings] };
}

/** Other tasks' landings have had their changes to tests examined, so they matter only in the same files. */
async function isUnaffected(proved: string, work: Work, { git, isLanding }: Means): Promise<boolean> {
	if (proved === work.tip) return true;
	const added = await git.attempt(['rev-list', work.base, `^${proved}`]);
	if (!added.ok || !added.stdout.split('\n').filter(Boolean).every(isLanding)) return false;
	const [own, since] = await Promise.all([changedFiles(git, work), changedFiles(git, { base: proved, tip: work.tip })]);
	const paths = new Set(own.map(({ path }) => path));
	return !since.some(({ path }) => paths.has(path));
}
