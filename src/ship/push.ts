// The only place where Fuel pushes.
import type { TrialOptions } from '../proof/trial.ts';
import type { Remote } from '../repository/remotes.ts';
import { FuelError } from '../system/errors.ts';
import { type GitResult, gitCause, gitProgram, withoutGitPlace } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';
import type { Database } from '../tracker/db/database.ts';
import { branchOf, writeBranch } from '../tracker/work/epic-branch.ts';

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
	const lease = replaces ? [`--force-with-lease=${ref}:${replaces}`] : [];
	const args = ['push', '--quiet', '--no-follow-tags', ...lease, '--', remote.name, `${commit}:${ref}`];
	const { ok, stderr } = await send(args, options);
	if (!ok) {
		const cause = stderr ? `: ${gitCause(stderr)}` : ', for the reason above.';
		throw new FuelError('push_refused', `Git did not push ${branch} to ${remote.name}${cause}`, {
			hint: `Fuel never forces. If ${remote.name} has commits that yours lacks, bring them in with \`fuel sync ${epicId}\`.`,
		});
	}
	if (replaces) writeBranch(db, epicId, { replaces: null });
	await git.attempt(['branch', `--set-upstream-to=${tracking}`, branch]);
}

async function send(args: string[], { repository, env, hasTerminal }: PushOptions): Promise<Pick<GitResult, 'ok' | 'stderr'>> {
	if (!hasTerminal) return repository.git.attempt(args);
	const place = { cwd: repository.git.cwd, env: withoutGitPlace(env), stdio: ['inherit', 2, 'inherit'] } as const;
	return { ok: (await runInTerminal(gitProgram(env), args, place)).exitCode === 0, stderr: '' };
}
