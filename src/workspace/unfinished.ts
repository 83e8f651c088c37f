import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { realPath } from '../system/files.ts';
import type { Repository } from '../repository/repository.ts';
import { kindOf } from './dependencies/supplies.ts';
import { Worktree } from './worktree.ts';

/** Keeps the edits of a do step that was cut short as a patch, since the step starts again clean. Says where it is. */
export async function setAsideUnfinished(
	workspace: Worktree,
	tip: string,
	stepDir: string,
): Promise<string | undefined> {
	const patch = join(stepDir, 'artifacts', 'unfinished.patch');
	mkdirSync(dirname(patch), { recursive: true });
	try {
		const tree = await workspace.snapshot();
		if (tree === undefined) return undefined;
		await workspace.git.run(['diff-tree', '-p', '--binary', `--output=${patch}`, tip, tree]);
		return setAsideIn(patch);
	} catch {
		return setAsideFiles(workspace, stepDir);
	}
}

/** For a workspace that git cannot read: its files are kept as they are. */
export function setAsideFiles({ git }: Worktree, stepDir: string): string {
	const folder = join(stepDir, 'artifacts', 'unfinished');
	const filter = (path: string): boolean => basename(path) !== '.git' && kindOf(path) === undefined;
	if (existsSync(git.cwd)) cpSync(git.cwd, folder, { recursive: true, verbatimSymlinks: true, filter });
	return setAsideIn(folder);
}

/** The same after Fuel was killed. The step's folder has a link to the files or, from Fuel 0.1.0, the files themselves. */
export async function setAsideAbandoned(
	repository: Repository,
	tip: string,
	stepDir: string,
): Promise<string | undefined> {
	const files = join(stepDir, 'workspace');
	if (!existsSync(files)) return undefined;
	const scratch = mkdtempSync(join(tmpdir(), 'fuel-'));
	try {
		const workspace = new Worktree(repository, scratch, realPath(files));
		await workspace.open(tip);
		return await setAsideUnfinished(workspace, tip, stepDir);
	} finally {
		rmSync(scratch, { recursive: true, force: true });
	}
}

function setAsideIn(path: string): string {
	return `The edits of the unfinished do step were set aside in ${path}.`;
}
