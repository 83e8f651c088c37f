// The only place where Fuel pushes.
import { FuelError } from '../system/errors.ts';
import { type Git, gitProgram, withoutGitPlace } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';

/** With the user's hooks and credentials, and never by force: the refspec overrides any that is configured. */
export async function push(git: Git, remote: string, branch: string, env: NodeJS.ProcessEnv): Promise<void> {
	const ref = `refs/heads/${branch}`;
	const args = ['push', '--quiet', '--set-upstream', '--no-follow-tags', '--', remote, `${ref}:${ref}`];
	const options = { cwd: git.cwd, env: withoutGitPlace(env), stdio: ['inherit', 2, 'inherit'] } as const;
	if ((await runInTerminal(gitProgram(env), args, options)).exitCode === 0) return;
	throw new FuelError('push_refused', `Git did not push ${branch} to ${remote}, for the reason above.`, {
		hint: `Fuel never forces. If ${remote} has commits that yours lacks, pull them into ${branch} and try again.`,
	});
}
