import { addTask, requireTitle } from '../tracker/work/add.ts';
import { openTracker, readTracker, withTracker } from '../tracker/db/open.ts';
import type { add } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printTask, splitList } from './support/work.ts';

export function run({ args, options, project, json }: Invocation<typeof add>): void {
	const { description, type, priority, complexity, lane, verify, epic, paused } = options;
	const [title, labels, blockedBy] = [
		requireTitle(args.title),
		splitList(options.labels),
		splitList(options['blocked-by']),
	];
	// An id cannot be found in a database that is yet to be made.
	const open = epic !== undefined || blockedBy?.length ? readTracker : openTracker;
	const request = { title, description, type, priority, complexity, lane, labels, verify, epic, blockedBy, paused };
	printTask(
		withTracker(open(project), (tracker) => addTask(tracker, request)),
		'Added',
		json,
	);
}
