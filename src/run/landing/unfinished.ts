import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';

/** Keeps the edits of a do step that was cut short as a patch, since the step starts again clean. Says where it is. */
export async function setAsideUnfinished(
	workspace: Workspace,
	tip: string,
	stepDir: string,
): Promise<string | undefined> {
	let kept = join(stepDir, 'artifacts', 'unfinished.patch');
	try {
		const tree = await workspace.snapshot();
		if (tree === undefined) return undefined;
		await workspace.git.run(['diff-tree', '-p', '--binary', `--output=${kept}`, tip, tree]);
	} catch {
		// Git cannot read the worktree, so its files are kept as they are.
		kept = join(stepDir, 'artifacts', 'unfinished');
		renameSync(workspace.git.cwd, kept);
		rmSync(join(kept, '.git'), { recursive: true, force: true });
	}
	return `The edits of the unfinished do step were set aside in ${kept}.`;
}
