import { count, listSome } from '../system/words.ts';
import { pruneRuns } from '../run/workspace/prune.ts';
import { print, printJson } from '../terminal/output.ts';
import { readTracker } from '../tracker/db/open.ts';
import type { runsPrune } from './catalog/run.ts';
import type { Invocation } from './support/spec.ts';

export async function run({ options, project, json }: Invocation<typeof runsPrune>): Promise<void> {
	const dryRun = options['dry-run'];
	const tracker = readTracker(project);
	const pruning = { keep: options.keep ?? 0, olderThanDays: options['older-than'] ?? 0, dryRun };
	const ids = await pruneRuns(tracker, pruning).finally(() => tracker.close());
	if (json) printJson(ids.map((id) => ({ id })));
	else if (ids.length === 0) print('No run to remove. The latest run of an unfinished task always stays.');
	else print(`${dryRun ? 'Would remove' : 'Removed'} ${count(ids.length, 'run')}: ${listSome(ids)}.`);
}
