import { reopenWork } from '../tracker/work/finish.ts';
import type { reopen } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printResults, withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof reopen>): void {
	const { args, project } = invocation;
	const results = withWork(project, (tracker) => reopenWork(tracker, args.ids));
	printResults(results, { verb: 'Reopened', already: 'Already open:' }, invocation);
}
