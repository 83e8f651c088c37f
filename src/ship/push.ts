// The only place where Fuel pushes.
import { devNull } from 'node:os';
import type { TrialOptions } from '../proof/trial.ts';
import { branchesOf, fetchBranch, type Remote } from '../repository/remotes.ts';
import { withoutLogins } from '../sandbox/policy/variables.ts';
import { FuelError } from '../system/errors.ts';
import { gitCause, gitProgram, hooksFrom, withoutGitPlace } from '../system/git.ts';
import { findProgram, runInTerminal } from '../system/processes.ts';
import type { Database } from '../tracker/db/database.ts';
import { branchOf, writeBranch } from '../tracker/work/epic-branch.ts';
import { describeFailure } from '../workspace/commands.ts';
import { hooksAmong } from '../workspace/git/hooks.ts';
import { openJob } from '../workspace/job.ts';

export interface Push {
	remote: Remote;
	branch: string;
	commit: string;
}

export interface PushOptions extends TrialOptions {
	/** Whether git may use the terminal, as for a passphrase. */
	hasTerminal: boolean;
}

/** Pushes one commit. It overwrites only what `fuel sync --rebase` has replaced: the refspec overrides a configured one. */
export async function push(db: Database, epicId: string, target: Push, options: PushOptions): Promise<void> {
	const { remote, branch, commit } = target;
	const { git } = options.repository;
	const [ref, tracking] = [`refs/heads/${branch}`, `refs/remotes/${remote.name}/${branch}`];
	const { replaces } = branchOf(db, epicId);
	// The last fetch may have a branch that was deleted since.
	const isThere = (await branchesOf(git, remote)).branches.includes(branch);
	const theirs = isThere ? await fetchBranch(git, remote, branch) : undefined;
	if (theirs && theirs !== replaces && !(await git.isAncestor(theirs, commit))) {
		throw new FuelError(
			'push_refused',
			`${remote.name}/${branch} has commits that ${branch} lacks, and Fuel never forces.`,
			{
				hint: `Bring them in with \`fuel sync ${epicId}\`.`,
			},
		);
	}
	if (theirs !== commit) await runHook(target, theirs, options);
	const lease = replaces && theirs === replaces ? [`--force-with-lease=${ref}:${replaces}`] : [];
	// That is the job of LFS's own hook, which has no credentials in a workspace.
	const usesLfs =
		findProgram('git-lfs', options.env) &&
		(await git.attempt(['grep', '-q', 'filter=lfs', commit, '--', '*.gitattributes'])).ok;
	if (usesLfs) await send(['lfs', 'push', remote.name, commit], target, options);
	await send(['push', '--quiet', '--no-follow-tags', ...lease, '--', remote.name, `${commit}:${ref}`], target, options);
	if (replaces) writeBranch(db, epicId, { replaces: null });
	await git.attempt(['branch', `--set-upstream-to=${tracking}`, branch]);
}

// In the user's checkout the hook would judge other files. And it runs a task's code, so it belongs in the sandbox.
async function runHook(
	{ remote, branch, commit }: Push,
	theirs: string | undefined,
	options: PushOptions,
): Promise<void> {
	const { repository, config, env, signal, onActivity } = options;
	const name = 'pre-push';
	if (hooksAmong(repository, [name]).length === 0) return;
	onActivity(`Running your ${name} hook on ${branch}`);
	const args = [remote.name, withoutLogins(remote.url)];
	const input = `refs/heads/${branch} ${commit} refs/heads/${branch} ${theirs ?? '0'.repeat(commit.length)}\n`;
	const job = await openJob({ repository, config, env });
	const order = { name, commit, branch, args, input, env: { GIT_LFS_SKIP_PUSH: '1' } };
	const result = await job.checking.runHook(order, signal).finally(() => job.close());
	if (!result || result.passed) return;
	throw new FuelError('push_refused', `${branch} was not pushed, because ${describeFailure(result)}`, {
		hint: `Mend that with \`fuel fix\`. If the hook can't work in a workspace, run \`git push ${remote.name} ${branch}\` first.`,
	});
}

async function send(
	args: string[],
	{ remote, branch }: Push,
	{ repository, env, hasTerminal }: PushOptions,
): Promise<void> {
	const place = {
		cwd: repository.git.cwd,
		env: withoutGitPlace(env),
		stdio: ['inherit' as const, 2, 'inherit' as const],
	};
	const { ok, stderr } = hasTerminal
		? { ok: (await runInTerminal(gitProgram(env), [...hooksFrom(devNull), ...args], place)).exitCode === 0, stderr: '' }
		: await repository.git.attempt(args);
	if (ok) return;
	const cause = stderr ? `: ${gitCause(stderr)}` : ', for the reason above.';
	throw new FuelError('push_refused', `Git did not push ${branch} to ${remote.name}${cause}`, {
		hint: 'No work was lost. Fix the cause, and run the command again.',
	});
}
