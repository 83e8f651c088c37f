// Whether a branch has some work, under whatever hash a rebase or a squash gave it.
import { literalPath } from '../../system/git.ts';
import type { Database } from '../../tracker/db/database.ts';
import { commitsOfRuns } from '../../tracker/runs/rows.ts';
import { plansFolder, type Repository } from '../repository.ts';
import { changedLines, patchOptions, readLog, revertedBy, revertsOnly } from './log.ts';

export interface WorkToFind {
	/** The work is the difference from `base` to `tip`. */
	base: string;
	tip: string;
	/** Words that only the message of its commit has. */
	mark?: string;
}

const maxLaterCommits = 50;

/** The commit of `head` that brought the work: by its hash, its mark, or all its lines. */
export async function findWork(
	repository: Repository,
	head: string,
	{ base, tip, mark }: WorkToFind,
): Promise<string | undefined> {
	const { git } = repository;
	const since = `${tip}..${head}`;
	const reverted = revertedBy(await readLog(git, [...revertsOnly, since]));
	if (await git.isAncestor(tip, head)) return reverted.has(tip) ? undefined : tip;
	const stands = ({ hash, message }: { hash: string; message: string }): boolean =>
		!reverted.has(hash) && !message.includes('This reverts commit ');
	const marked = mark ? (await readLog(git, ['--fixed-strings', `--grep=${mark}`, since])).find(stands) : undefined;
	if (marked) return marked.hash;

	const paths = await git.fields(['diff', '-z', '--name-only', '--no-renames', base, tip, '--']);
	if (paths.length === 0) return undefined;
	const changes = changedLines(await git.run(['diff', ...patchOptions, base, tip, '--']));
	const pathspecs = paths.filter((path) => !path.includes('\n')).map(literalPath);
	const commits = (await readLog(git, [...patchOptions, '--full-history', since], pathspecs)).filter(stands).reverse();
	const missing = new Set(
		changes.flatMap(({ file, line }) => (file.includes(plansFolder(repository)) ? [] : file + line)),
	);
	return commits.find(({ lines }) => lines.some(({ file, line }) => missing.delete(file + line) && missing.size === 0))
		?.hash;
}

/**
 * Whether `head` has what a commit did. A squash shows only the sum of a branch, in which later commits may have
 * rewritten this one's lines, so the sums up to each of those count too.
 */
export async function hasCommit(
	db: Database,
	repository: Repository,
	head: string,
	{ commit, mark }: { commit: string; mark: string },
): Promise<boolean> {
	const { git } = repository;
	const reverted = revertedBy(await readLog(git, [...revertsOnly, `${commit}..${head}`]));
	if (reverted.has(commit)) return false;
	if (await git.isAncestor(commit, head)) return true;
	const [parent, fork] = [await git.commitOf(`${commit}^`), (await git.attempt(['merge-base', commit, head])).stdout];
	if (!parent || !fork) return false;
	if (await findWork(repository, head, { base: parent, tip: commit, mark })) return true;
	// It was rebased, and then reverted.
	const marked = await readLog(git, ['--fixed-strings', `--grep=${mark}`, `${commit}..${head}`]);
	if (marked.some(({ hash }) => reverted.has(hash))) return false;
	// The branch may have been deleted since.
	const known = commitsOfRuns(db);
	const descendants = [
		'rev-list',
		'--reverse',
		'--ancestry-path',
		'--ignore-missing',
		`^${commit}`,
		'--branches',
		'--stdin',
	];
	const later = (await git.run(descendants, { input: known.map((hash) => `${hash}\n`).join('') })).split('\n');
	for (const tip of [commit, ...later.filter(Boolean)].slice(0, maxLaterCommits))
		if (await findWork(repository, head, { base: fork, tip })) return true;
	return false;
}

/** The name that a branch has now, if it was renamed. Git notes that in the branch's reflog. */
export async function renamedTo({ git }: Repository, name: string): Promise<string | undefined> {
	const renaming = `Branch: renamed refs/heads/${name} to `;
	const options = ['--walk-reflogs', '--branches', '--no-show-signature', '--fixed-strings', '--format=%gD'];
	const { stdout } = await git.attempt(['log', '-1', ...options, `--grep-reflog=${renaming}`]);
	return /^(?:refs\/heads\/)?(.+)@\{[^{]*\}$/.exec(stdout)?.[1];
}
