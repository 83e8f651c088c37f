import { addBlockers } from '../tracker/work/dependencies.ts';
import type { depAdd } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printBlockers, splitList, withWork } from './support/work.ts';

export function run({ args, project, json }: Invocation<typeof depAdd>): void {
	printBlockers(
		withWork(project, (tracker) => addBlockers(tracker, args.task, splitList(args.blockers) ?? [])),
		json,
	);
}
