import { claimTask } from '../tracker/work/claim.ts';
import { findTask } from '../tracker/work/ids.ts';
import type { start } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printTask, withWork } from './support/work.ts';

export function run({ args, project, json }: Invocation<typeof start>): void {
	printTask(
		withWork(project, (tracker) => claimTask(tracker, findTask(tracker, args.id).id)),
		'Started',
		json,
	);
}
