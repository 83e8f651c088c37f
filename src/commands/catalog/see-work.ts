import { lanes, taskTypes } from '../../plan/model.ts';
import { epicStatuses, taskStatuses } from '../../tracker/work/statuses.ts';
import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';
import { epic, labels, priority } from './task-options.ts';

const limit = { value: 'N', range: { min: 1 }, help: 'At most N' } as const;

const taskFilters = {
	epic: { ...epic, help: 'Only those of this epic' },
	lane: { value: 'LANE', choices: lanes, help: 'Only this lane' },
	type: { value: 'TYPE', choices: taskTypes, help: 'Only this type' },
	priority: { ...priority, help: 'Only this priority' },
	labels: { ...labels, help: 'Only those with all these labels' },
	limit,
} as const;

export const board = command({
	name: 'board',
	group: 'See the work',
	summary: 'Watch the epics and lanes live, and type slash commands',
	details: 'Any command runs from its prompt with a slash, as in /go. In a pipe the board prints once.',
	options: { once: { help: 'Print once, also in a terminal' } },
	examples: ['fuel board', 'fuel board --json'],
	writes: false,
	load: (): Promise<CommandModule> => import('../board.ts'),
});

export const status = command({
	name: 'status',
	group: 'See the work',
	summary: 'Count the tasks and epics, and name the plans that wait to be accepted',
	examples: ['fuel status --json'],
	writes: false,
	load: (): Promise<CommandModule> => import('../status.ts'),
});

export const ready = command({
	name: 'ready',
	group: 'See the work',
	summary: 'List the tasks that can start now, most urgent first',
	options: taskFilters,
	examples: ['fuel ready --limit 5'],
	writes: false,
	load: (): Promise<CommandModule> => import('../ready.ts'),
});

export const tasks = command({
	name: 'tasks',
	group: 'See the work',
	summary: 'List the unfinished tasks',
	options: {
		all: { short: 'a', help: 'Include those that are done or cancelled' },
		status: { value: 'STATUS', choices: taskStatuses, multiple: true, help: 'Only this status' },
		...taskFilters,
	},
	examples: ['fuel tasks --epic 3fa9 --all', 'fuel tasks --status failed --json'],
	writes: false,
	load: (): Promise<CommandModule> => import('../tasks.ts'),
});

export const blocked = command({
	name: 'blocked',
	group: 'See the work',
	summary: 'List the tasks that wait for others, and why',
	options: taskFilters,
	examples: ['fuel blocked --lane frontend'],
	writes: false,
	load: (): Promise<CommandModule> => import('../blocked.ts'),
});

export const tree = command({
	name: 'tree',
	group: 'See the work',
	summary: 'Draw the tasks under those that they wait for',
	details: 'ID is an epic, or a task with all that comes before and after it.',
	args: { id: { optional: true, complete: 'work' } },
	options: {
		epic: taskFilters.epic,
		all: { short: 'a', help: 'Include finished epics, and finished tasks that are in none' },
		mermaid: { help: 'Print a Mermaid block, to paste into a pull request' },
	},
	examples: ['fuel tree', 'fuel tree e-3fa9c1 --mermaid'],
	writes: false,
	load: (): Promise<CommandModule> => import('../tree.ts'),
});

export const epics = command({
	name: 'epics',
	group: 'See the work',
	summary: 'List the epics with their progress',
	options: { status: { value: 'STATUS', choices: epicStatuses, multiple: true, help: 'Only this status' }, limit },
	examples: ['fuel epics --status paused'],
	writes: false,
	load: (): Promise<CommandModule> => import('../epics.ts'),
});

export const show = command({
	name: 'show',
	group: 'See the work',
	summary: 'Show a task or an epic',
	details: 'ID is any unique start of an id, with or without its letter, or a key such as e-3fa9c1/T2.',
	args: { id: { complete: 'work' } },
	examples: ['fuel show f-81c2d0', 'fuel show 3fa9/T2'],
	writes: false,
	load: (): Promise<CommandModule> => import('../show.ts'),
});

export const epicShow = command({
	name: 'epic:show',
	group: 'See the work',
	summary: 'Show an epic with its criteria and tasks',
	args: { epic: { complete: 'epic' } },
	examples: ['fuel epic:show 3fa9'],
	writes: false,
	load: (): Promise<CommandModule> => import('../epic-show.ts'),
});

export const seeWorkCommands: CommandSpec[] = [board, status, ready, tasks, blocked, tree, epics, show, epicShow];
