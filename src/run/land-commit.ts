// Lands a commit that is no task's, such as the plan's: through the hooks and the checks, and then by a fast-forward.
import { runChecks } from '../proof/checks.ts';
import { advanceTarget } from '../repository/fast-forward.ts';
import type { LandCommit } from '../repository/upkeep.ts';
import { withLandingLock } from '../tracker/runs/locks.ts';
import { describeFailure } from '../workspace/commands.ts';
import { openJob } from '../workspace/job.ts';
import type { Batch } from './batch.ts';
import { signIfWanted } from './landing/commit.ts';

export async function landCommit(
	{ db, repository, config, env, options, baselines, signal }: Batch,
	{ branch, tree, parents: [base = '', ...others], message, checks: named }: Parameters<LandCommit>[0],
): ReturnType<LandCommit> {
	const { git } = repository;
	const checks = named ?? config.verify;
	const parents = [base, ...others] as const;
	const files = await git.run(['commit-tree', '--no-gpg-sign', '-p', base, tree], { input: message });
	const job = await openJob({ repository, config, env });
	try {
		const made = await job.checking.commitThroughHooks({ files, parents, branch, message }, signal);
		if (made.refusal) return { refusal: describeFailure(made.refusal), by: 'hook' };
		const order = { commit: made.commit, commands: [...checks], steady: [...checks], waived: [], conflicts: [] };
		const failed = checks.length > 0 ? (await runChecks(job.checking, order, signal)).failed : [];
		// A plan is not to blame for what fails without it.
		const onBase = { ...order, commit: base, commands: failed.map(({ command }) => command), steady: [] };
		const known = !named && failed.length > 0 ? (await runChecks(job.checking, onBase, signal)).failed : [];
		const failure = failed.find(({ command }) => !known.some((other) => other.command === command));
		signal.throwIfAborted();
		if (failure) return { refusal: describeFailure(failure), by: 'check' };
		const { commit, problem } = await signIfWanted({ git, env, lendTerminal: options.lendTerminal }, made.commit);
		const obstacle =
			problem ?? (await withLandingLock(db, signal, () => advanceTarget(db, git, { branch, base, commit })));
		if (obstacle !== undefined) return { refusal: obstacle, by: 'branch' };
		if (failed.length === 0 && config.verify.every((command) => checks.includes(command)))
			baselines.notePassing(commit);
		return { commit };
	} finally {
		await job.close();
	}
}
