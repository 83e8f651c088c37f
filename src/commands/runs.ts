import { join } from 'node:path';
import { projectPath } from '../project/project.ts';
import { FuelError } from '../system/errors.ts';
import { count, listSome } from '../system/words.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { describeMoment, runDetails, runLines, totalLine } from '../terminal/runs.ts';
import type { Database } from '../tracker/db/database.ts';
import { findRun, listRuns, loopStateOf, type RunRecord, type StepRecord, stepsOf } from '../tracker/runs/runs.ts';
import { findTask } from '../tracker/work/ids.ts';
import { command } from './cli/command.ts';
import { readSince, sinceExamples } from './since.ts';
import { stop } from './stop.ts';

export const group = 'Run';

export const commands = [
	stop,

	command({
		name: 'watch',
		summary: 'Follow what a task is doing, or replay a finished run',
		details:
			"It shows what the agent says, its edits, its commands and their results. Without TASK it takes a running task, or else the latest run. A run's id works too. With --json, each line is an event.",
		args: { task: { optional: true, complete: 'task' } },
		examples: ['fuel watch', 'fuel watch f-3fa9c1'],
		writes: false,
		async run({ args: { task }, project, tracker, json }) {
			const { watchRun } = await import('../terminal/run/watch.ts');
			const first = tracker.use((db) => {
				if (task === undefined) return currentRun(db);
				return /^r-/i.test(task) ? findRun(db, task) : latestOf(db, task);
			});
			const read = (): RunRecord & { steps: StepRecord[] } =>
				tracker.use((db) => {
					// A run that ends before its first step is not kept.
					const run = listRuns(db, { taskId: first.task_id }).find(({ id }) => id === first.id);
					return { ...(run ?? { ...first, status: 'interrupted' }), steps: stepsOf(db, first.id) };
				});
			await watchRun(join(project.runsDir, first.id), read, json);
		},
	}),

	command({
		name: 'runs',
		summary: 'List runs, newest first, with their total cost',
		args: { task: { optional: true, complete: 'task' } },
		options: {
			since: { value: 'WHEN', help: `Leave out those that had ended by then, ${sinceExamples}` },
			limit: { value: 'N', range: { min: 1 }, help: 'At most N' },
		},
		examples: ['fuel runs --since 7d', 'fuel runs f-3fa9c1'],
		writes: false,
		async run({ args, options, tracker, json }) {
			const since = readSince(options.since);
			const found = tracker.use((db) =>
				listRuns(db, {
					taskId: args.task === undefined ? undefined : findTask(db, args.task).id,
					since,
					limit: options.limit,
				}),
			);
			if (json) printJson(found);
			else if (found.length > 0) print([...runLines(found), totalLine(found)]);
			else if (since) note(`No runs since ${describeMoment(since)}.`);
			else {
				const none = `No runs${args.task === undefined ? '' : ' of this task'} are on record. Start one with \`fuel go\`.`;
				const { hintToRestore } = await import('../tracker/plans/drift.ts');
				note([none, tracker.use(hintToRestore) ?? []].flat());
			}
		},
	}),

	command({
		name: 'runs show',
		summary: "Show a run's steps, findings and cost",
		details: "A task's id stands for its latest run.",
		args: { run: { complete: 'run' } },
		examples: ['fuel runs show r-81c0de'],
		writes: false,
		run({ args, project, tracker, json }) {
			tracker.use((db) => {
				const found = /^f-|\//i.test(args.run) ? latestOf(db, args.run) : findRun(db, args.run);
				const details = {
					...found,
					folder: projectPath(project, join(project.runsDir, found.id)),
					steps: stepsOf(db, found.id),
					journal: loopStateOf(db, found.task_id)?.journal.filter(({ run_id }) => run_id === found.id) ?? [],
				};
				if (json) printJson(details);
				else print(runDetails(details));
			});
		},
	}),

	command({
		name: 'runs prune',
		summary: 'Remove the records of old runs, and idle workspaces',
		details: 'The latest run of an unfinished task stays, and so does every branch with unlanded work.',
		options: {
			keep: { value: 'N', range: { min: 0 }, help: 'Keep the newest N runs' },
			'older-than': {
				value: 'DAYS',
				range: { min: 0, fractional: true },
				help: 'Only runs that ended this long ago',
			},
			'dry-run': { help: 'Show what would go, and remove nothing' },
		},
		examples: ['fuel runs prune --older-than 14'],
		writes: true,
		async run({ options, project, tracker, json }) {
			const { pruneRuns, pruneWorkspaces } = await import('../workspace/prune.ts');
			const dryRun = options['dry-run'];
			const db = tracker.open();
			const pruning = { keep: options.keep ?? 0, olderThanDays: options['older-than'] ?? 0, dryRun };
			const ids = await pruneRuns(db, pruning).finally(() => db.close());
			const freed = await pruneWorkspaces(project.root, process.env, pruning);
			const verb = dryRun ? 'Would remove' : 'Removed';
			const size = `${Math.ceil(freed.bytes / 1e6).toLocaleString('en')} MB`;
			if (json) printJson(ids.map((id) => ({ id })));
			else if (ids.length === 0) print('No run to remove. The latest run of an unfinished task always stays.');
			else print(`${verb} ${count(ids.length, 'run')}: ${listSome(ids)}.`);
			if (freed.count > 0) (json ? note : print)(`${verb} ${count(freed.count, 'idle workspace')}: ${size}.`);
		},
	}),
];

function latestOf(db: Database, reference: string): RunRecord {
	const { id } = findTask(db, reference);
	const [latest] = listRuns(db, { taskId: id, limit: 1 });
	if (latest) return latest;
	throw new FuelError('not_found', `No runs of ${id} are on record.`, { hint: 'See `fuel runs`.' });
}

function currentRun(db: Database): RunRecord {
	const runs = listRuns(db);
	const [run = runs[0], ...others] = runs.filter(({ status }) => status === 'running');
	if (!run) throw new FuelError('not_found', 'No runs are on record.', { hint: 'Start one with `fuel go`.' });
	if (others.length > 0) note(`Also running: ${listSome(others.map(({ task_id }) => task_id))}.`);
	return run;
}
