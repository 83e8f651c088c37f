// The only change that Fuel makes to the user's checkout: a fast-forward that touches none of their work.
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { Git, literalPath } from '../project/git.ts';
import { listSome, oneLine } from '../project/words.ts';
import { recordChild } from '../tracker/holdings.ts';
import type { Run } from './run.ts';

// Past this, naming the paths costs more than looking at all of them, and may not fit a command line.
const mostPathspecs = 100;

/** Moves the target branch to `commit`, with the checkout that is on it. Gives the obstacle if it cannot. */
export async function advanceTarget(run: Run, commit: string): Promise<string | undefined> {
	const { git: own } = run.session.repository;
	const ref = `refs/heads/${run.target}`;
	const target = await own.branch(run.target);
	if (target?.commit !== run.progress.work.base) return `${run.target} moved.`;
	const { checkout } = target;
	if (checkout !== undefined && !existsSync(checkout))
		return `${run.target} is checked out in ${checkout}, which is missing.`;
	const git = checkout === undefined ? own : new Git(checkout);
	const inTheWay = checkout === undefined ? [] : await userFilesAmong(git, target.commit, commit);
	if (inTheWay.length > 0) return `Your own changes are in the way: ${listSome(inTheWay)}.`;

	// A fetch moves a branch only forward, and refuses one that is being rebased.
	const fetch = [
		'fetch',
		'--quiet',
		'--no-tags',
		'--no-write-fetch-head',
		'--no-recurse-submodules',
		'.',
		`${commit}:${ref}`,
	];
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
	const { ok, stderr } = await git.attempt(checkout === undefined ? fetch : merge, {
		onSpawn: (pid) => recordChild(run.tracker, pid, { mustFinish: true }),
	});
	return ok ? undefined : `Git could not move ${run.target}: ${oneLine(stderr).slice(0, 500)}`;
}

// Git's own refusal is the last guard. It would bring back a file that the user has deleted.
async function userFilesAmong(git: Git, from: string, to: string): Promise<string[]> {
	const changes = await git.fields(['diff-tree', '-r', '-z', '--name-status', from, to]);
	const paths = changes.filter((_, index) => index % 2 === 1);
	if (paths.length === 0) return [];
	const limit = paths.length > mostPathspecs ? [] : ['--', ...paths.map(literalPath)];
	const status = await git.fields([
		'--no-optional-locks',
		'status',
		'--porcelain',
		'-z',
		'--no-renames',
		'-uno',
		...limit,
	]);
	const modified = new Set(status.map((entry) => entry.slice(3)));
	return paths.filter(
		(path, index) => modified.has(path) || (changes[index * 2] === 'A' && isFile(join(git.cwd, path))),
	);
}

function isFile(path: string): boolean {
	try {
		return !lstatSync(path).isDirectory();
	} catch {
		return false;
	}
}
