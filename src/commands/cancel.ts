import { cancelWork } from '../tracker/work/finish.ts';
import type { cancel } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printResults, withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof cancel>): void {
	const { args, options, project } = invocation;
	const results = withWork(project, (tracker) => cancelWork(tracker, args.ids, options.reason));
	printResults(results, { verb: 'Cancelled', already: 'Already cancelled:' }, invocation);
}
