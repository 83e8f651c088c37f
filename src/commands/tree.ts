import { usageError } from '../system/errors.ts';
import { mermaidLines, treeLines } from '../terminal/tree.ts';
import { findWork } from '../tracker/work/ids.ts';
import { taskTrees } from '../tracker/views/tree.ts';
import type { tree } from './catalog/see-work.ts';
import { printList } from './support/lists.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof tree>): Promise<void> {
	const { args, options, project, json } = invocation;
	if (options.mermaid && json) throw usageError('Give --mermaid or --json, not both.', 'See `fuel tree --help`.');
	const reference = args.id ?? options.epic;
	const trees = withWork(project, (tracker) =>
		taskTrees(tracker, reference === undefined ? undefined : findWork(tracker, reference), options),
	);
	return printList('tree', trees, options.mermaid ? mermaidLines : treeLines, invocation);
}
