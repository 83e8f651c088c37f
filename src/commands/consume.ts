import { forecast, requireTasks } from '../run/choice.ts';
import { runTasks } from '../run/work.ts';
import { findEpic } from '../tracker/work/ids.ts';
import { openTracker } from '../tracker/db/open.ts';
import type { consume } from './catalog/run.ts';
import { runOptions, showForecast, withRunContext } from './support/running.ts';
import type { Invocation } from './support/spec.ts';

export function run(invocation: Invocation<typeof consume>): Promise<number> {
	const { options, project, json } = invocation;
	const watch = options.watch && !options['dry-run'];
	// The tasks that it waits for will need a database to arrive in.
	if (watch && project.gitRoot !== undefined) openTracker(project).close();
	return withRunContext(invocation, async (context) => {
		const { tracker } = context;
		if (!watch) requireTasks(tracker);
		const epicId = options.epic === undefined ? undefined : findEpic(tracker, options.epic).id;
		if (!options['dry-run'])
			return runTasks(context, { ...runOptions(options), jobs: options.jobs ?? 1, epicId, watch });
		showForecast(context, forecast(tracker, epicId), { json, epicId });
		return true;
	});
}
