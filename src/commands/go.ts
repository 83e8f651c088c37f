import { candidates, requireTasks } from '../run/choice.ts';
import { runTasks } from '../run/work.ts';
import { whyNotReady } from '../tracker/work/claim.ts';
import { findTask } from '../tracker/work/ids.ts';
import type { go } from './catalog/run.ts';
import { runOptions, showForecast, withRunContext } from './support/running.ts';
import type { Invocation } from './support/spec.ts';

export function run(invocation: Invocation<typeof go>): Promise<number> {
	const { args, options, json } = invocation;
	return withRunContext(invocation, async (context) => {
		const { tracker } = context;
		requireTasks(tracker);
		const named = args.task === undefined ? undefined : findTask(tracker, args.task);
		if (!options['dry-run'])
			return runTasks(context, { ...runOptions(options), jobs: 1, single: { taskId: named?.id } });
		const refusal = named && whyNotReady(tracker, named, { forAgent: true });
		if (refusal) throw refusal;
		const task = named ?? candidates(tracker, undefined)[0];
		showForecast(context, task ? [[task]] : [], { json });
		return true;
	});
}
