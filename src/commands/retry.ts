import { retryTasks } from '../run/claim.ts';
import { note } from '../terminal/output.ts';
import { findTask } from '../tracker/work/ids.ts';
import type { retry } from './catalog/run.ts';
import type { Invocation } from './support/spec.ts';
import { printResults, withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof retry>): void {
	const { args, options, project, json } = invocation;
	const tasks = withWork(project, (tracker) => {
		const ids = new Set(args.ids.map((reference) => findTask(tracker, reference).id));
		return retryTasks(tracker, [...ids], options.note?.trim());
	});
	printResults(
		tasks.map((task) => ({ kind: 'task', task })),
		{ verb: 'Reopened' },
		invocation,
	);
	const ready = tasks.filter((task) => task.ready);
	if (!json && ready[0]) note(`Next: ${ready.length === 1 ? `fuel go ${ready[0].id}` : 'fuel consume'}`);
}
