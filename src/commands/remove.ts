import { note } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { removeWork } from '../tracker/work/remove.ts';
import type { remove } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printResults, withWork } from './support/work.ts';

export function run(invocation: Invocation<typeof remove>): void {
	const { args, options, project, json } = invocation;
	const removed = withWork(project, (tracker) => removeWork(tracker, args.ids, options));
	printResults(removed, { verb: 'Removed' }, invocation);
	const plans = removed.flatMap((work) => (work.kind === 'epic' ? [work.epic.plan_file] : []));
	const kept = plans.filter((path) => path.startsWith('.fuel/removed/'));
	if (!json) note(kept.map((path) => `Its plan is kept as ${cleanLine(path)}.`));
}
