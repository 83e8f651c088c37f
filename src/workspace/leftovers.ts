// What a killed run leaves behind: links to a workspace or, from Fuel 0.1.0, a worktree of the user's repository.
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isInside } from '../project/project.ts';
import { listFolder, readIfPresent } from '../system/files.ts';
import type { Repository } from '../repository/repository.ts';
import { removeTree } from './trees.ts';

/** Not by `git worktree prune`, which would forget the user's own unmounted worktrees too. */
export async function removeLeftovers({ commonDir }: Repository, runDir: string): Promise<void> {
	for (const gitDir of listFolder(join(commonDir, 'worktrees')).map((name) => join(commonDir, 'worktrees', name))) {
		const link = readIfPresent(join(gitDir, 'gitdir'))?.toString().trim();
		// In one go: a kill halfway would leave a folder that no longer names its run.
		if (link !== undefined && isInside(runDir, resolve(gitDir, link))) rmSync(gitDir, { recursive: true, force: true });
	}
	const steps = listFolder(join(runDir, 'steps')).map((step) => join(runDir, 'steps', step, 'workspace'));
	for (const path of [...steps, join(runDir, 'between')]) await removeTree(path);
}

/** Where Fuel 0.1.0 kept the files of finished runs. */
export function sparesFolder({ commonDir }: Repository): string {
	return join(commonDir, 'fuel-spares');
}
