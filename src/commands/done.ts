import { finishTasks } from '../tracker/work/finish.ts';
import type { done } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printResults, withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof done>): void {
	const { args, options, project } = invocation;
	const results = withWork(project, (tracker) => finishTasks(tracker, args.ids, options));
	printResults(results, { verb: 'Done:', already: 'Already done:' }, invocation);
}
