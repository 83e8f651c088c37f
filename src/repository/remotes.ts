// Where a branch is pushed, and where its pull request goes. In a fork these are two repositories.
import { type Git, plainFetch } from '../system/git.ts';

export interface Remote {
	name: string;
	url: string;
}

export interface Remotes {
	push: Remote;
	base: Remote;
}

export interface RemoteBranches {
	branches: string[];
	defaultBranch: string | undefined;
}

/** As `git push` and `gh` choose them. Undefined if there is no remote, or no way to choose. */
export async function remotesOf(git: Git, branch: string): Promise<Remotes | undefined> {
	const listed = [...(await git.run(['remote', '-v'])).matchAll(/^(.+)\t(.+) \((fetch|push)\)/gm)];
	if (listed.length === 0) return undefined;
	const first = (use: string, names: (string | undefined)[]): Remote | undefined => {
		const [, name, url] = names.flatMap((one) => listed.filter((row) => row[1] === one && row[3] === use))[0] ?? [];
		return name && url ? { name, url } : undefined;
	};
	const settings = new Map(await git.settings());
	const keys = [`branch.${branch}.pushremote`, 'remote.pushdefault', `branch.${branch}.remote`];
	const all = new Set(listed.map(([, name]) => name));
	const push = first('push', [...keys.map((key) => settings.get(key)), 'origin', ...(all.size === 1 ? all : [])]);
	// `gh repo set-default` writes this.
	const chosen = [...all].find((name) => settings.has(`remote.${name}.gh-resolved`));
	return push && { push, base: first('fetch', [chosen, 'upstream', 'origin', push.name]) ?? push };
}

/** Asks the remote itself. One that will not answer without a passphrase is taken as it was last fetched. */
export async function branchesOf(git: Git, { name, url }: Remote): Promise<RemoteBranches> {
	const asked = await git.attempt(['ls-remote', '--symref', '--', url, 'HEAD', 'refs/heads/*']);
	const tracking = `refs/remotes/${name}/`;
	const listing = asked.ok
		? asked.stdout
		: (await git.run(['for-each-ref', '--format=ref: %(symref)\t%(refname)', tracking])).replaceAll(
				tracking,
				'refs/heads/',
			);
	const branches = [...listing.matchAll(/\trefs\/heads\/(.+)/g)].flatMap(([, branch]) => branch ?? []);
	const named = /^ref: refs\/heads\/(.+)\t(refs\/heads\/)?HEAD$/m.exec(listing)?.[1];
	// A bare repository's HEAD may name a branch that was never pushed.
	const usual = asked.ok ? ['main', 'master'].find((branch) => branches.includes(branch)) : undefined;
	return { branches, defaultBranch: named ?? usual };
}

/** Where a branch of the remote stands now or, if it does not answer, stood at the last fetch. */
export async function fetchBranch(git: Git, { name }: Remote, branch: string): Promise<string | undefined> {
	const tracking = `refs/remotes/${name}/${branch}`;
	await git.attempt([...plainFetch, '--', name, `+refs/heads/${branch}:${tracking}`]);
	return git.commitOf(tracking);
}
