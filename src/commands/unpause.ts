import { note } from '../terminal/output.ts';
import { unpauseWork } from '../tracker/work/pause.ts';
import type { unpause } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printResults, withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof unpause>): void {
	const results = withWork(invocation.project, (tracker) => unpauseWork(tracker, invocation.args.ids));
	printResults(results, { verb: 'Released', already: 'Not paused:' }, invocation);
	const held = results.flatMap((result) =>
		result.kind === 'task' && result.task.paused_by === 'epic' ? [result.task] : [],
	);
	note(held.map(({ id, epic_id }) => `${id} still waits for its paused epic: \`fuel unpause ${epic_id}\`.`));
}
