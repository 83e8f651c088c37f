import { constants } from 'node:os';
import { loadConfig } from '../project/config/load.ts';
import type { Config } from '../project/config/schema.ts';
import { candidates, forecast, requireTasks, whyIdle } from '../run/choice.ts';
import { retryTasks } from '../run/claim.ts';
import type { RunOptions } from '../run/batch.ts';
import { type Context, landTask, runTasks } from '../run/work.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { RunView } from '../terminal/run-view.ts';
import { forecastLines } from '../terminal/runs.ts';
import { whyNotReady } from '../tracker/work/claim.ts';
import { findEpic, findTask } from '../tracker/work/ids.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { command, type Invocation } from './cli/command.ts';
import { printResults } from './results.ts';

const running = {
	agent: { value: 'NAME', help: 'Use this agent for every step' },
	review: { help: 'Hold verified work for `fuel land` instead of landing it' },
	'max-iterations': { value: 'N', range: { min: 1 }, help: 'Iterations for each task; the default is 3' },
	'max-minutes': {
		value: 'N',
		range: { min: 0.01, max: 10_080, fractional: true },
		help: 'Minutes for this whole command',
	},
	'max-usd': { value: 'N', range: { min: 0.01, fractional: true }, help: 'Dollars for this whole command' },
	'skip-baseline': { help: "Go on even if the project's checks already fail" },
	'dry-run': { help: 'Show what would run, and run nothing' },
} as const;

const rights =
	'The do step runs commands with your rights: a worktree is not a sandbox. With --json, each line is an event.';

export const group = 'Run';

export const commands = [
	command(
		{
			name: 'go',
			summary: 'Take one ready task through plan, do, check and act, and land it',
			details: `It takes the next ready task unless you name one. ${rights}`,
			args: { task: { optional: true, complete: 'task' } },
			options: running,
			examples: ['fuel go', 'fuel go f-3fa9c1 --review'],
			writes: true,
		},
		(invocation) => {
			const { args, options, json } = invocation;
			return withRunContext(invocation, async (context) => {
				const { db } = context;
				requireTasks(db);
				const named = args.task === undefined ? undefined : findTask(db, args.task);
				if (!options['dry-run'])
					return runTasks(context, { ...runOptions(options), jobs: 1, single: { taskId: named?.id } });
				const refusal = named && whyNotReady(db, named, { forAgent: true });
				if (refusal) throw refusal;
				const task = named ?? candidates(db, undefined)[0];
				showForecast(context, task ? [[task]] : [], { json });
				return true;
			});
		},
	),

	command(
		{
			name: 'consume',
			summary: 'Run tasks until none is ready',
			details: `The exit code is 1 if a task stopped. ${rights}`,
			options: {
				epic: { short: 'e', value: 'EPIC', complete: 'epic', help: 'Only the tasks of this epic' },
				jobs: {
					short: 'j',
					value: 'N',
					range: { min: 1, max: 64 },
					help: 'Run up to N tasks at once; the default is 1',
				},
				watch: { help: 'Keep waiting for more ready tasks' },
				...running,
			},
			examples: ['fuel consume --dry-run', 'fuel consume --epic e-3fa9c1 --jobs 4 --max-usd 20'],
			writes: true,
		},
		(invocation) => {
			const { options, project, json } = invocation;
			const watch = options.watch && !options['dry-run'];
			// The tasks that it waits for will need a database to arrive in.
			if (watch && project.gitRoot !== undefined) invocation.tracker.open({ create: true }).close();
			return withRunContext(invocation, async (context) => {
				const { db } = context;
				if (!watch) requireTasks(db);
				const epicId = options.epic === undefined ? undefined : findEpic(db, options.epic).id;
				if (!options['dry-run'])
					return runTasks(context, { ...runOptions(options), jobs: options.jobs ?? 1, epicId, watch });
				showForecast(context, forecast(db, epicId), { json, epicId });
				return true;
			});
		},
	),

	command(
		{
			name: 'land',
			summary: 'Land a task that waits in review',
			details: 'No model is called. The checks run again if its branch or yours has moved.',
			args: { task: { complete: 'task' } },
			examples: ['fuel land f-3fa9c1'],
			writes: true,
		},
		(invocation) => {
			return withRunContext(invocation, (context) => landTask(context, findTask(context.db, invocation.args.task).id));
		},
	),

	command(
		{
			name: 'retry',
			summary: 'Reopen a task that stopped, with a fresh budget',
			details: 'Its next run starts from the work on its branch. A task in review can be sent back in the same way.',
			args: { ids: { multiple: true, complete: 'task' } },
			options: { note: { value: 'TEXT', help: 'Advice for every step of its next runs' } },
			examples: ['fuel retry f-3fa9c1 --note "Use the clock in src/time.ts"'],
			writes: true,
		},
		(invocation) => {
			const { args, options, tracker, json } = invocation;
			const tasks = tracker.use((db) => {
				const ids = new Set(args.ids.map((reference) => findTask(db, reference).id));
				return retryTasks(db, [...ids], options.note?.trim());
			});
			printResults(
				tasks.map((task) => ({ kind: 'task', task })),
				{ verb: 'Reopened' },
				invocation,
			);
			const ready = tasks.filter((task) => task.ready);
			if (!json && ready[0]) note(`Next: ${ready.length === 1 ? `fuel go ${ready[0].id}` : 'fuel consume'}`);
		},
	),
];

type Options = Invocation<{ options: typeof running }>['options'];
type Caller = Invocation & { options: Partial<Options> };

const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Gives the exit code. The first signal ends the work in order, and a second ends it at once. */
async function withRunContext(
	{ tracker, project, json, options }: Caller,
	work: (context: Context) => Promise<boolean>,
): Promise<number> {
	const db = tracker.open();
	const view = json ? undefined : new RunView();
	const interruption = new AbortController();
	let signalCode: number | undefined;
	const onSignal = (name: NodeJS.Signals): void => {
		if (signalCode !== undefined && name === 'SIGINT') process.exit(signalCode);
		signalCode ??= 128 + constants.signals[name];
		view?.show({ type: 'warning', message: 'Stopping. The next run goes on from the last finished step.' });
		interruption.abort();
	};
	for (const name of signals) process.on(name, onSignal);
	try {
		const config = withLimits(loadConfig(project), options);
		const isWell = await work({
			db,
			config,
			signal: interruption.signal,
			emit: view ? (event) => view.show(event) : printJson,
		});
		return signalCode ?? (isWell ? 0 : 1);
	} finally {
		for (const name of signals) process.off(name, onSignal);
		view?.close();
		db.close();
	}
}

function runOptions(options: Options): RunOptions {
	return { agent: options.agent, review: options.review, skipBaseline: options['skip-baseline'] };
}

function showForecast(
	{ db, config }: Context,
	waves: Task[][],
	{ json, epicId }: { json: boolean; epicId?: string },
): void {
	if (json) return printJson(waves.flatMap((tasks, index) => tasks.map((task) => ({ ...task, wave: index + 1 }))));
	if (waves.length > 0) return print(forecastLines(waves, config.verify));
	const { message, hint } = whyIdle(db, epicId);
	return note(hint ? [message, hint] : message);
}

function withLimits(config: Config, options: Partial<Options>): Config {
	const { task, consume } = config.budget;
	const budget = {
		task: { ...task, iterations: options['max-iterations'] ?? task.iterations },
		consume: { ...consume, minutes: options['max-minutes'] ?? consume.minutes, usd: options['max-usd'] ?? consume.usd },
	};
	return { ...config, budget };
}
