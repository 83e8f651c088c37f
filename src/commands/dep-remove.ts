import { removeBlockers } from '../tracker/work/dependencies.ts';
import type { depRemove } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printBlockers, splitList, withWork } from './support/work.ts';

export function run({ args, project, json }: Invocation<typeof depRemove>): void {
	printBlockers(
		withWork(project, (tracker) => removeBlockers(tracker, args.task, splitList(args.blockers) ?? [])),
		json,
	);
}
