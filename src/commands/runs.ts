import { note, print, printJson } from '../terminal/output.ts';
import { runLines } from '../terminal/runs.ts';
import { findTask } from '../tracker/work/ids.ts';
import { listRuns } from '../tracker/runs/runs.ts';
import type { runs } from './catalog/run.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ args, options, project, json }: Invocation<typeof runs>): void {
	const found = withWork(project, (tracker) =>
		listRuns(tracker, {
			taskId: args.task === undefined ? undefined : findTask(tracker, args.task).id,
			limit: options.limit,
		}),
	);
	if (json) printJson(found);
	else if (found.length > 0) print(runLines(found));
	else note(`No runs${args.task === undefined ? '' : ' of this task'} are on record. Start one with \`fuel go\`.`);
}
