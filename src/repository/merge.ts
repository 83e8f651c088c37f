// Merges two commits without touching any checkout.
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasSameWording, withProgressOf } from '../plan/progress.ts';
import { decodeText } from '../system/encoding.ts';
import { type Git, gitFailure } from '../system/git.ts';
import { plansFolder, type Repository } from './repository.ts';
import { inScratch, wholeIndex, writeTree } from './scratch.ts';

export interface Merge {
	ours: string;
	theirs: string;
	/** In place of the one that git would find. */
	base?: string;
	/** Settles conflicting lines for `theirs`. */
	prefersTheirs?: boolean;
}

export interface Merged {
	/** With conflict markers in the files that have a conflict. */
	tree: string;
	conflicts: string[];
}

// `git merge-tree` can do this only from 2.40 on.
export function mergeCommits(repository: Repository, { ours, theirs, base, prefersTheirs }: Merge): Promise<Merged> {
	return inScratch(repository, ours, async (git) => {
		const bases = base ? [base] : (await git.run(['merge-base', '--all', ours, theirs])).split('\n');
		const options = prefersTheirs ? ['--theirs'] : [];
		const merged = await git.attempt([...wholeIndex, 'merge-recursive', ...options, ...bases, '--', ours, theirs]);
		const entries = merged.ok ? [] : await git.fields(['ls-files', '-z', '--unmerged']);
		if (!merged.ok && entries.length === 0) throw gitFailure('merge', merged);
		const conflicts: string[] = [];
		for (const path of new Set(entries.map(pathOf))) {
			const versions = entries.filter((entry) => pathOf(entry) === path);
			const isPlan = path.startsWith(plansFolder(repository));
			if (!(isPlan && (await mergePlan(git, path, versions)))) conflicts.push(path);
			// Git writes no file where it keeps one side's, as for a submodule or against a deletion.
			const kept = versions.find((entry) => stageOf(entry) > 1)?.replace(/ \d\t/, ' 0\t');
			const isWritten = lstatSync(join(git.cwd, path), { throwIfNoEntry: false })?.isDirectory() === false;
			if (isWritten || !kept) await git.run(['update-index', '--add', '--remove', '--replace', '--', path]);
			else await git.run(['update-index', '--replace', '-z', '--index-info'], { input: `${kept}\0` });
		}
		return { tree: await writeTree(git), conflicts };
	});
}

/** Git takes ticks on neighbouring lines, and two new lines in one log, for conflicts. False if both sides reworded it. */
async function mergePlan(git: Git, path: string, versions: readonly string[]): Promise<boolean> {
	const file = join(git.cwd, path);
	const read = async (stage: number): Promise<string | undefined> => {
		if (!versions.some((entry) => stageOf(entry) === stage && entry.startsWith('100'))) return undefined;
		const [copy = ''] = (await git.run(['checkout-index', '--temp', `--stage=${stage}`, '--', path])).split('\t');
		return decodeText(readFileSync(join(git.cwd, copy)));
	};
	const [base = '', ours, theirs] = [await read(1), await read(2), await read(3)];
	if (ours === undefined || theirs === undefined) return false;
	if (hasSameWording(theirs, ours) || hasSameWording(theirs, base)) writeFileSync(file, withProgressOf(ours, theirs));
	else if (hasSameWording(ours, base)) writeFileSync(file, withProgressOf(theirs, ours));
	else return false;
	return true;
}

// An entry is `MODE HASH STAGE\tPATH`.
function pathOf(entry: string): string {
	return entry.slice(entry.indexOf('\t') + 1);
}

function stageOf(entry: string): number {
	return Number(entry[entry.indexOf('\t') - 1]);
}
