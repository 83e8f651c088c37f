import { pauseWork } from '../tracker/work/pause.ts';
import type { pause } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printResults, withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof pause>): void {
	const { args, project } = invocation;
	const results = withWork(project, (tracker) => pauseWork(tracker, args.ids));
	printResults(results, { verb: 'Paused', already: 'Already paused:' }, invocation);
}
