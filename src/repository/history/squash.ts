import { literalPath } from '../../system/git.ts';
import { plansFolder, type Repository } from '../repository.ts';
import { type ChangedLine, changedLines, patchOptions, readLog } from './log.ts';

const maxCommits = 100;

/** The latest commit of a branch whose work the base has taken in under other hashes: squashed, or rebased one by one. */
export async function squashedUpTo(
	repository: Repository,
	{ fork, tip, baseTip }: { fork: string; tip: string; baseTip: string },
): Promise<string | undefined> {
	const { git } = repository;
	const plans = plansFolder(repository);
	const signatureOf = (lines: readonly ChangedLine[]): string =>
		lines
			.flatMap(({ file, line }) => (file.includes(plans) ? [] : file + line))
			.sort()
			.join('\n');
	const own = (
		await readLog(git, [...patchOptions, '--first-parent', '--no-merges', `-${maxCommits}`, `${fork}..${tip}`])
	).reverse();
	const touched = await git.fields(['log', '-z', '--format=', '--name-only', '--no-renames', `${fork}..${tip}`, '--']);
	const paths = [...new Set(touched)].filter((path) => !path.startsWith(plans) && !path.includes('\n'));
	if (paths.length === 0) return undefined;
	const theirs = await readLog(
		git,
		[...patchOptions, '--no-merges', '--full-history', `${fork}..${baseTip}`],
		paths.map(literalPath),
	);
	const known = new Set(theirs.map(({ lines }) => signatureOf(lines)).filter(Boolean));
	if (known.size === 0) return undefined;

	// Given a commit and another, git shows the difference between them.
	const commits = (await git.run(['rev-list', '--first-parent', `-${maxCommits}`, `${fork}..${tip}`])).split('\n');
	const sums = await git.run(['diff-tree', '--stdin', '--always', '--format=%x00', ...patchOptions], {
		input: commits.map((commit) => `${commit} ${fork}\n`).join(''),
	});
	const squashed =
		commits[
			sums
				.split(/^\0$/m)
				.slice(1)
				.findIndex((patch) => known.has(signatureOf(changedLines(patch))))
		];
	const signatures = own.map(({ lines }) => signatureOf(lines));
	const firstNew = signatures.findIndex((signature) => signature !== '' && !known.has(signature));
	const rebased = firstNew < 0 ? tip : signatures.slice(0, firstNew).some(Boolean) && own[firstNew - 1]?.hash;
	if (own.length === maxCommits || !rebased) return squashed;
	return squashed && commits.indexOf(squashed) < commits.indexOf(rebased) ? squashed : rebased;
}
