import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';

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

export const go = command({
	name: 'go',
	group: 'Run',
	summary: 'Take one ready task through plan, do, check and act, and land it',
	details: `It takes the next ready task unless you name one. ${rights}`,
	args: { task: { optional: true, complete: 'task' } },
	options: running,
	examples: ['fuel go', 'fuel go f-3fa9c1 --review'],
	writes: true,
	load: (): Promise<CommandModule> => import('../go.ts'),
});

export const consume = command({
	name: 'consume',
	group: 'Run',
	summary: 'Run tasks until none is ready',
	details: `The exit code is 1 if a task stopped. ${rights}`,
	options: {
		epic: { short: 'e', value: 'EPIC', complete: 'epic', help: 'Only the tasks of this epic' },
		jobs: { short: 'j', value: 'N', range: { min: 1, max: 64 }, help: 'Run up to N tasks at once; the default is 1' },
		watch: { help: 'Keep waiting for more ready tasks' },
		...running,
	},
	examples: ['fuel consume --dry-run', 'fuel consume --epic e-3fa9c1 --jobs 4 --max-usd 20'],
	writes: true,
	load: (): Promise<CommandModule> => import('../consume.ts'),
});

export const land = command({
	name: 'land',
	group: 'Run',
	summary: 'Land a task that waits in review',
	details: 'No model is called. The checks run again if its branch or yours has moved.',
	args: { task: { complete: 'task' } },
	examples: ['fuel land f-3fa9c1'],
	writes: true,
	load: (): Promise<CommandModule> => import('../land.ts'),
});

export const retry = command({
	name: 'retry',
	group: 'Run',
	summary: 'Reopen a task that stopped, with a fresh budget',
	details: 'Its next run starts from the work on its branch. A task in review can be sent back in the same way.',
	args: { ids: { multiple: true, complete: 'task' } },
	options: { note: { value: 'TEXT', help: 'Advice for every step of its next runs' } },
	examples: ['fuel retry f-3fa9c1 --note "Use the clock in src/time.ts"'],
	writes: true,
	load: (): Promise<CommandModule> => import('../retry.ts'),
});

export const runs = command({
	name: 'runs',
	group: 'Run',
	summary: 'List runs, newest first',
	args: { task: { optional: true, complete: 'task' } },
	options: { limit: { value: 'N', range: { min: 1 }, help: 'At most N' } },
	examples: ['fuel runs', 'fuel runs f-3fa9c1'],
	writes: false,
	load: (): Promise<CommandModule> => import('../runs.ts'),
});

export const runsShow = command({
	name: 'runs show',
	group: 'Run',
	summary: "Show a run's steps, findings and cost",
	details: "A task's id stands for its latest run.",
	args: { run: { complete: 'run' } },
	examples: ['fuel runs show r-81c0de'],
	writes: false,
	load: (): Promise<CommandModule> => import('../runs-show.ts'),
});

export const runsPrune = command({
	name: 'runs prune',
	group: 'Run',
	summary: 'Remove the records of old runs',
	details: 'The latest run of an unfinished task stays, and so does every branch with unlanded work.',
	options: {
		keep: { value: 'N', range: { min: 0 }, help: 'Keep the newest N runs' },
		'older-than': { value: 'DAYS', range: { min: 0, fractional: true }, help: 'Only runs that ended this long ago' },
		'dry-run': { help: 'Show what would go, and remove nothing' },
	},
	examples: ['fuel runs prune --older-than 14'],
	writes: true,
	load: (): Promise<CommandModule> => import('../runs-prune.ts'),
});

export const runCommands: CommandSpec[] = [go, consume, land, retry, runs, runsShow, runsPrune];
