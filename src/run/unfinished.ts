import { join } from 'node:path';
import type { Workspace } from './workspace.ts';

/** Keeps the edits of a do step that was cut short as a patch, since the step starts again clean. Says where it is. */
export async function setAsideUnfinished(
	workspace: Workspace,
	tip: string,
	stepDir: string,
): Promise<string | undefined> {
	const tree = await workspace.snapshot();
	if (tree === undefined) return undefined;
	const patch = join(stepDir, 'artifacts', 'unfinished.patch');
	await workspace.git.run(['diff-tree', '-p', '--binary', `--output=${patch}`, tip, tree]);
	return `The edits of the unfinished do step were set aside in ${patch}.`;
}
