// The only place where Fuel pushes.
import type { TrialOptions } from '../proof/trial.ts';
import type { Remote } from '../repository/remotes.ts';
import { FuelError } from '../system/errors.ts';
import { gitProgram, withoutGitPlace } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';

export interface Push {
	remote: Remote;
	branch: string;
	commit: string;
}

/** With the user's credentials, and never by force: the refspec overrides any that is configured. */
export async function push({ remote, branch, commit }: Push, { repository, env }: TrialOptions): Promise<void> {
	const { git } = repository;
	const args = ['push', '--quiet', '--no-follow-tags', '--', remote.name, `${commit}:refs/heads/${branch}`];
	const options = { cwd: git.cwd, env: withoutGitPlace(env), stdio: ['inherit', 2, 'inherit'] } as const;
	if ((await runInTerminal(gitProgram(env), args, options)).exitCode !== 0) {
		throw new FuelError('push_refused', `Git did not push ${branch} to ${remote.name}, for the reason above.`, {
			hint: `Fuel never forces. If ${remote.name} has commits that yours lacks, pull them into ${branch} and try again.`,
		});
	}
	await git.attempt(['branch', `--set-upstream-to=refs/remotes/${remote.name}/${branch}`, branch]);
}
