import { complexities, lanes, taskTypes } from '../../plan/model.ts';
import { taskStatuses } from '../../tracker/work/statuses.ts';
import { type CommandModule, type CommandSpec, command } from '../support/spec.ts';
import { epic, labels, priority } from './task-options.ts';

const workIds = { ids: { multiple: true, complete: 'work' } } as const;
const edge = { task: { complete: 'task' }, blockers: { multiple: true, complete: 'task' } } as const;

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

export const changeWorkCommands: CommandSpec[] = [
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
