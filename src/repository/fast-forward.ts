// The only change that Fuel makes to the user's checkout: a fast-forward that touches none of their work.
import { existsSync, lstatSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type Git, gitCause, literalPath, plainFetch } from '../system/git.ts';
import { listSome } from '../system/words.ts';
import { recordChild } from '../tracker/runs/locks.ts';
import type { Database } from '../tracker/db/database.ts';
import { changedFiles, type FileChange } from './diff.ts';
import { asCheckedOut } from './worktree-status.ts';

// Past this, naming the paths costs more than looking at all of them, and may not fit a command line.
const maxPathspecs = 100;
// Git says these only once it has found that nothing of the user's is in the way, and has begun to write.
const failedWrite =
	/^(error|fatal): (unable to (write|unlink|create (file|symlink))|cannot create directory|update_ref failed|.*(write error|smudge filter))/m;

/** Moves the branch from `base` to `commit`, with the checkout that is on it. Gives the obstacle if it cannot. */
export async function advanceTarget(
	db: Database,
	own: Git,
	{ branch, base, commit }: { branch: string; base: string; commit: string },
): Promise<string | undefined> {
	const ref = `refs/heads/${branch}`;
	const target = await own.branch(branch);
	if (target?.commit !== base) return `${branch} moved.`;
	const { checkout } = target;
	if (checkout !== undefined && !existsSync(checkout))
		return `${branch} is checked out in ${checkout}, which is missing.`;
	const git = checkout === undefined ? own : own.at(checkout);
	const differing = checkout === undefined ? [] : await userFilesAmong(git, target.commit, commit);
	const unedited = await uneditedAmong(git, differing);
	const arrived = await arrivedAmong(git, differing, commit);
	const inTheWay = differing.filter((path) => !unedited.has(path) && !arrived.includes(path));
	if (inTheWay.length > 0) return `Your own changes are in the way: ${listSome(inTheWay)}.`;

	// A fetch moves a branch only forward, and refuses one that is being rebased.
	const fetch = [...plainFetch, '.', `${commit}:${ref}`];
	const merge = [
		'merge',
		'--quiet',
		'--ff-only',
		'--no-squash',
		'--no-autostash',
		'--no-overwrite-ignore',
		'--no-verify-signatures',
		commit,
	];
	// Git refuses to write over them too, but not to write a missing file.
	for (const path of unedited) rmSync(join(git.cwd, path));
	// Git keeps a file that the index has as it will be.
	if (arrived.length > 0) await git.run(['update-index', '--add', '--remove', '--', ...arrived]);
	const { ok, signal, stderr } = await git.attempt(checkout === undefined ? fetch : merge, {
		onSpawn: (pid) => recordChild(db, pid, { mustFinish: true }),
	});
	if (ok) return undefined;
	if (arrived.length > 0) await git.attempt(['reset', '--quiet', '--', ...arrived.map(literalPath)]);
	if (unedited.size > 0) await git.attempt(['checkout-index', '-z', '--stdin'], { input: [...unedited].join('\0') });
	const isHalfDone =
		checkout !== undefined &&
		(signal !== undefined || failedWrite.test(stderr)) &&
		(await git.run(['rev-parse', 'HEAD'])) === target.commit;
	const left = isHalfDone ? await takeBack(git, target.commit, commit, arrived) : [];
	const remark = left.length > 0 ? ` Git left these half written, so restore them first: ${listSome(left)}.` : '';
	const cause = signal ? `it was killed (${signal}). Delete .git/index.lock if it is still there.` : gitCause(stderr);
	return `Git could not move ${branch}: ${cause}${remark}`;
}

/** Undoes what a failed fast-forward wrote to files that held none of the user's work. Gives those that still differ. */
async function takeBack(git: Git, from: string, to: string, spared: readonly string[]): Promise<string[]> {
	const changes = await changesBetween(git, from, to);
	const differing = async (): Promise<string[]> =>
		(await userFilesAmong(git, from, to)).filter((path) => !spared.includes(path));
	const written = await differing();
	if (written.length === 0) return [];
	// First, which makes room for the rest.
	for (const path of written) if (changes.get(path) === 'added') removeAdded(git.cwd, path);
	const unstage = ['reset', '--quiet', '--pathspec-from-file=-', '--pathspec-file-nul', from];
	await git.attempt(unstage, { input: written.map(literalPath).join('\0') });
	const old = written.filter((path) => changes.get(path) !== 'added');
	await git.attempt(['checkout-index', '--force', '-z', '--stdin'], { input: old.join('\0') });
	return differing();
}

function removeAdded(checkout: string, path: string): void {
	try {
		rmSync(join(checkout, path));
		for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) rmdirSync(join(checkout, folder));
	} catch {
		// A folder holds more, or the file stays and is named.
	}
}

async function changesBetween(git: Git, base: string, tip: string): Promise<Map<string, FileChange['change']>> {
	return new Map((await changedFiles(git, { base, tip })).map(({ path, change }) => [path, change]));
}

// Git's own refusal is the last guard. It would bring back a file that the user has deleted.
async function userFilesAmong(git: Git, from: string, to: string): Promise<string[]> {
	const changes = await changesBetween(git, from, to);
	const paths = [...changes.keys()];
	if (paths.length === 0) return [];
	const modified = new Set((await statusOf(git, paths)).map((entry) => entry.slice(3)));
	return paths.filter((path) => modified.has(path) || (changes.get(path) === 'added' && isFile(join(git.cwd, path))));
}

/** The plans among them that are unstaged, and already as the commit has them. */
async function arrivedAmong(git: Git, paths: readonly string[], commit: string): Promise<string[]> {
	const arrived: string[] = [];
	for (const path of paths.filter((each) => /(^|\/)\.fuel\/plans\//.test(each))) {
		const [status = ' '] = await statusOf(git, [path]);
		const wanted = await git.attempt(['rev-parse', '-q', '--verify', `${commit}:${path}`]);
		const present = await git.attempt(['hash-object', '--', path]);
		if (status.startsWith(' ') && wanted.stdout === present.stdout) arrived.push(path);
	}
	return arrived;
}

/** Those that only their line endings make look modified, as when they were committed before a .gitattributes. */
async function uneditedAmong(git: Git, paths: readonly string[]): Promise<Set<string>> {
	if (paths.length === 0) return new Set();
	const status = new Set(await statusOf(git, paths));
	return asCheckedOut(
		git,
		paths.filter((path) => status.has(` M ${path}`)),
	);
}

function statusOf(git: Git, paths: readonly string[]): Promise<string[]> {
	const limit = paths.length > maxPathspecs ? [] : ['--', ...paths.map(literalPath)];
	return git.fields(['--no-optional-locks', 'status', '--porcelain', '-z', '--no-renames', '-uno', ...limit]);
}

function isFile(path: string): boolean {
	try {
		return !lstatSync(path).isDirectory();
	} catch {
		return false;
	}
}
