import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Git } from '../system/git.ts';
import type { Repository } from './repository.ts';

/** Git with that commit in an index of its own, and an empty folder for the few files that `work` has it write. */
export async function inScratch<T>(
	{ git, gitDir }: Repository,
	commit: string,
	work: (git: Git) => Promise<T>,
): Promise<T> {
	const folder = mkdtempSync(join(tmpdir(), 'fuel-'));
	try {
		mkdirSync(join(folder, 'tree'));
		const scratch = git.at(join(folder, 'tree')).boundTo(gitDir, join(folder, 'index'));
		await scratch.run([...wholeIndex, 'read-tree', commit]);
		return await work(scratch);
	} finally {
		rmSync(folder, { recursive: true, force: true });
	}
}

export const wholeIndex = ['-c', 'core.sparseCheckout=false', '-c', 'core.splitIndex=false'];

/** A partial clone need not fetch the files that did not change. */
export function writeTree(git: Git): Promise<string> {
	return git.run(['write-tree', '--missing-ok']);
}
