// In a large repository, writing and deleting a worktree's files costs more than all the rest of a run.
// So a run leaves its tracked files and their index to the next one, inside .git, where no test runner looks.
import { mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../../system/files.ts';
import type { Git } from '../../system/git.ts';
import type { Repository } from './repository.ts';

const fewestFiles = 1000;
const mostSpares = 4;

function sparesDir({ commonDir }: Repository): string {
	return join(commonDir, 'fuel-spares');
}

/** Takes the files out of a worktree that is about to be removed, if they are worth keeping. */
export async function leaveSpare(repository: Repository, git: Git, gitDir: string): Promise<void> {
	const folder = sparesDir(repository);
	if (listFolder(folder).length >= mostSpares) return;
	const entries = await git.fields(['ls-files', '-z', '-v']);
	// Submodules, and entries that git was told not to look at, would carry one run's state into the next.
	const isPlain = entries.every((entry) => entry.startsWith('H ') && entry !== 'H .gitmodules');
	if (entries.length < fewestFiles || !isPlain) return;
	await git.run(['clean', '--quiet', '-ffdx']);
	mkdirSync(folder, { recursive: true });
	const spare = mkdtempSync(join(folder, 'spare-'));
	try {
		renameSync(join(gitDir, 'index'), join(spare, 'index'));
		renameSync(git.cwd, join(spare, 'files'));
	} catch {
		// The git folder is on another file system.
		rmSync(spare, { recursive: true, force: true });
	}
}

/** Fills a worktree that has no files yet from a spare, if there is one. A hard reset has to follow. */
export function takeSpare(repository: Repository, path: string, gitDir: string): void {
	for (const name of listFolder(sparesDir(repository))) {
		const spare = join(sparesDir(repository), name);
		rmSync(path, { recursive: true, force: true });
		try {
			renameSync(join(spare, 'files'), path);
		} catch {
			// Another run was first.
			mkdirSync(path);
			continue;
		}
		renameSync(join(spare, 'index'), join(gitDir, 'index'));
		rmSync(spare, { recursive: true, force: true });
		return;
	}
}

export function removeSpares(repository: Repository): Promise<void> {
	return rm(sparesDir(repository), { recursive: true, force: true });
}
