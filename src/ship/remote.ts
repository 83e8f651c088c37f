// The remote that an epic's branch goes to. `push` is the only place where Fuel pushes.
import { FuelError } from '../system/errors.ts';
import { type Git, gitProgram, withoutGitPlace } from '../system/git.ts';
import { runInTerminal } from '../system/processes.ts';

export interface Remote {
	name: string;
	/** For pushing. */
	url: string;
	branches: string[];
	defaultBranch: string | undefined;
}

/** The one that `git push` would take for the branch. Undefined if there is none, or no way to choose. */
export async function findRemote(git: Git, branch: string): Promise<Pick<Remote, 'name' | 'url'> | undefined> {
	const all = (await git.run(['remote'])).split('\n').filter(Boolean);
	const keys = [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`];
	const configured = await Promise.all(keys.map(async (key) => (await git.attempt(['config', '--get', key])).stdout));
	const name = [...configured, 'origin', ...(all.length === 1 ? all : [])].find((candidate) => all.includes(candidate));
	return name === undefined ? undefined : { name, url: await git.run(['remote', 'get-url', '--push', '--', name]) };
}

/** Asks the remote itself. One that will not answer without a passphrase is taken as it was last fetched. */
export async function surveyRemote(git: Git, remote: Pick<Remote, 'name' | 'url'>): Promise<Remote> {
	const asked = await git.attempt(['ls-remote', '--symref', '--', remote.url, 'HEAD', 'refs/heads/*']);
	const tracking = `refs/remotes/${remote.name}/`;
	const listing = asked.ok
		? asked.stdout
		: (await git.run(['for-each-ref', '--format=ref: %(symref)\t%(refname)', tracking])).replaceAll(
				tracking,
				'refs/heads/',
			);
	const branches = [...listing.matchAll(/\trefs\/heads\/(.+)/g)].flatMap(([, name]) => name ?? []);
	const named = /^ref: refs\/heads\/(.+)\t(refs\/heads\/)?HEAD$/m.exec(listing)?.[1];
	// A bare repository's HEAD may name a branch that was never pushed.
	const usual = asked.ok ? ['main', 'master'].find((name) => branches.includes(name)) : undefined;
	return { ...remote, branches, defaultBranch: named ?? usual };
}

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
