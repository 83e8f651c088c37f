import { join } from 'node:path';
import { FuelError } from '../system/errors.ts';
import { projectPath } from '../project/project.ts';
import { print, printJson } from '../terminal/output.ts';
import { runDetails } from '../terminal/runs.ts';
import { findTask } from '../tracker/work/ids.ts';
import { findRun, listRuns, loopStateOf, type RunRecord, stepsOf } from '../tracker/runs/runs.ts';
import type { Tracker } from '../tracker/db/database.ts';
import type { runsShow } from './catalog/run.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ args, project, json }: Invocation<typeof runsShow>): void {
	withWork(project, (tracker) => {
		const found = /^f-|\//i.test(args.run) ? latestOf(tracker, args.run) : findRun(tracker, args.run);
		const details = {
			...found,
			folder: projectPath(project, join(project.runsDir, found.id)),
			steps: stepsOf(tracker, found.id),
			journal: loopStateOf(tracker, found.task_id)?.journal.filter(({ run_id }) => run_id === found.id) ?? [],
		};
		if (json) printJson(details);
		else print(runDetails(details));
	});
}

function latestOf(tracker: Tracker, reference: string): RunRecord {
	const { id } = findTask(tracker, reference);
	const [latest] = listRuns(tracker, { taskId: id, limit: 1 });
	if (latest) return latest;
	throw new FuelError('not_found', `No runs of ${id} are on record.`, { hint: 'See `fuel runs`.' });
}
