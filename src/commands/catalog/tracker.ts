import { complexities, lanes, taskTypes } from '../../plan/model.ts';
import { epicStatuses, taskStatuses } from '../../tracker/statuses.ts';
import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';

const priority = { value: '0-4', range: { min: 0, max: 4 } } as const;
const epic = { short: 'e', value: 'EPIC', complete: 'epic' } as const;
const limit = { value: 'N', range: { min: 1 }, help: 'At most N' } as const;
const labels = { value: 'A,B', multiple: true } as const;
const workIds = { ids: { multiple: true, complete: 'work' } } as const;
const edge = { task: { complete: 'task' }, blockers: { multiple: true, complete: 'task' } } as const;

const taskFilters = {
	epic: { ...epic, help: 'Only those of this epic' },
	lane: { value: 'LANE', choices: lanes, help: 'Only this lane' },
	type: { value: 'TYPE', choices: taskTypes, help: 'Only this type' },
	priority: { ...priority, help: 'Only this priority' },
	labels: { ...labels, help: 'Only those with all these labels' },
	limit,
} as const;

const fields = {
	description: { short: 'd', value: 'TEXT', help: 'What to do, for someone who starts cold' },
	type: { value: 'TYPE', choices: taskTypes, help: 'The kind of work' },
	priority: { ...priority, help: '0 goes first; the default is 2' },
	complexity: { value: 'LEVEL', choices: complexities, help: 'Decides which agent takes it' },
	lane: { value: 'LANE', choices: lanes, help: 'Its row on the board' },
	labels: { ...labels, help: 'Its labels; needs-human keeps it from agents' },
	verify: { value: 'COMMAND', multiple: true, help: 'A command that proves it done; may be repeated' },
	epic: { ...epic, help: 'The epic that it belongs to' },
} as const;

export const draftPlan = command({
	name: 'draft-plan',
	group: 'Plan',
	summary: 'Write a draft plan from a template, to fill in yourself',
	details: 'The template is .fuel/plan-template.md if the project has one. No file is ever overwritten.',
	args: { title: { optional: true, multiple: true } },
	examples: ['fuel draft-plan "Rate limit the API"', '$EDITOR "$(fuel draft-plan)"'],
	writes: true,
	load: (): Promise<CommandModule> => import('../draft-plan.ts'),
});

export const acceptPlan = command({
	name: 'accept-plan',
	group: 'Plan',
	summary: 'Load a draft or a changed plan as tasks',
	details:
		'PLAN is a file, a title, an epic id or a number of `fuel plan list`; without it, the only draft or\n' +
		'changed plan is taken. A file from elsewhere is copied in. A paused epic stays paused.',
	args: { plan: { optional: true, complete: 'plan' } },
	options: {
		paused: { help: 'Hold the epic until `fuel unpause`' },
		'dry-run': { help: 'Only show the change' },
		all: { help: 'Restore every epic whose plan file is here but that this database lacks' },
	},
	examples: ['fuel accept-plan', 'fuel accept-plan notes/plan.md --dry-run', 'fuel accept-plan --all --paused'],
	writes: true,
	load: (): Promise<CommandModule> => import('../accept-plan.ts'),
});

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

export const add = command({
	name: 'add',
	group: 'Change the work',
	summary: 'Add a task by hand',
	args: { title: {} },
	options: {
		...fields,
		'blocked-by': { value: 'IDS', multiple: true, complete: 'task', help: 'Tasks that must finish first' },
		paused: { help: 'Hold it until `fuel unpause`' },
	},
	examples: ['fuel add "Fix the typo"', 'fuel add "Cache the index" --blocked-by 81c2 --verify "npm test"'],
	writes: true,
	load: (): Promise<CommandModule> => import('../add.ts'),
});

export const epicAdd = command({
	name: 'epic:add',
	group: 'Change the work',
	summary: 'Add a paused epic, with its plan file',
	args: { title: {} },
	options: {
		description: { short: 'd', value: 'TEXT', help: 'The text of its plan' },
		selfguided: { help: 'One task works through its criteria, once they are written and accepted' },
	},
	examples: ['fuel epic:add "Billing" -d "Charge by the seat."'],
	writes: true,
	load: (): Promise<CommandModule> => import('../epic-add.ts'),
});

export const update = command({
	name: 'update',
	group: 'Change the work',
	summary: 'Change a task',
	details: '--labels and --verify replace what is there, and "" clears them. The plan file is not rewritten.',
	args: { id: { complete: 'task' } },
	options: {
		title: { value: 'TEXT', help: 'Its title' },
		...fields,
		'add-labels': { ...labels, help: 'Add these labels' },
		'remove-labels': { ...labels, help: 'Take these labels off' },
		status: { value: 'STATUS', choices: taskStatuses, help: 'Its status' },
	},
	examples: ['fuel update 81c2 --priority 0 --add-labels needs-human'],
	writes: true,
	load: (): Promise<CommandModule> => import('../update.ts'),
});

export const start = command({
	name: 'start',
	group: 'Change the work',
	summary: 'Claim a ready task, to do it yourself',
	args: { id: { complete: 'task' } },
	examples: ['fuel start 81c2'],
	writes: true,
	load: (): Promise<CommandModule> => import('../start.ts'),
});

export const done = command({
	name: 'done',
	group: 'Change the work',
	summary: 'Close tasks by hand, and tick them in their plan',
	details: 'Fuel runs no checks here, so the tasks are recorded as unverified.',
	args: { ids: { multiple: true, complete: 'task' } },
	options: {
		reason: { value: 'TEXT', help: 'Why or how it was closed' },
		commit: { value: 'HASH', help: 'The commit that did it' },
	},
	examples: ['fuel done 81c2 9b07 --commit 4f2a1c9'],
	writes: true,
	load: (): Promise<CommandModule> => import('../done.ts'),
});

export const reopen = command({
	name: 'reopen',
	group: 'Change the work',
	summary: 'Make tasks open again, or the cancelled tasks of an epic',
	args: workIds,
	examples: ['fuel reopen 81c2'],
	writes: true,
	load: (): Promise<CommandModule> => import('../reopen.ts'),
});

export const pause = command({
	name: 'pause',
	group: 'Change the work',
	summary: 'Hold tasks or epics',
	args: workIds,
	examples: ['fuel pause e-3fa9c1'],
	writes: true,
	load: (): Promise<CommandModule> => import('../pause.ts'),
});

export const unpause = command({
	name: 'unpause',
	group: 'Change the work',
	summary: 'Release tasks or epics',
	details: 'Releasing an epic does not release a task that was paused on its own.',
	args: workIds,
	examples: ['fuel unpause e-3fa9c1'],
	writes: true,
	load: (): Promise<CommandModule> => import('../unpause.ts'),
});

export const cancel = command({
	name: 'cancel',
	group: 'Change the work',
	summary: 'Give up tasks, or what is left of an epic',
	details: 'A cancelled task blocks nothing. `fuel reopen` brings it back.',
	args: workIds,
	options: { reason: { value: 'TEXT', help: 'Why it was given up' } },
	examples: ['fuel cancel 81c2 --reason "Not needed"'],
	writes: true,
	load: (): Promise<CommandModule> => import('../cancel.ts'),
});

export const remove = command({
	name: 'remove',
	group: 'Change the work',
	summary: 'Delete tasks or epics from the database',
	details: "A removed epic's plan file moves to .fuel/removed.",
	args: workIds,
	options: { force: { short: 'f', help: 'Also an epic that has tasks, or a task that is under way' } },
	examples: ['fuel remove 81c2', 'fuel remove e-3fa9c1 --force'],
	writes: true,
	load: (): Promise<CommandModule> => import('../remove.ts'),
});

export const depAdd = command({
	name: 'dep:add',
	group: 'Change the work',
	summary: 'Make a task wait for others',
	args: edge,
	examples: ['fuel dep:add 9b07 81c2    # 9b07 comes after 81c2'],
	writes: true,
	load: (): Promise<CommandModule> => import('../dep-add.ts'),
});

export const depRemove = command({
	name: 'dep:remove',
	group: 'Change the work',
	summary: 'Stop a task waiting for others',
	args: edge,
	examples: ['fuel dep:remove 9b07 81c2'],
	writes: true,
	load: (): Promise<CommandModule> => import('../dep-remove.ts'),
});

export const trackerCommands: CommandSpec[] = [
	draftPlan,
	acceptPlan,
	board,
	status,
	ready,
	tasks,
	blocked,
	tree,
	epics,
	show,
	epicShow,
	add,
	epicAdd,
	update,
	start,
	done,
	reopen,
	pause,
	unpause,
	cancel,
	remove,
	depAdd,
	depRemove,
];
