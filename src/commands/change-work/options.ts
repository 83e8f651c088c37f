import { complexities, lanes, taskTypes } from '../../plan/model.ts';
import { epic, labels, priority } from '../options.ts';

export const workIds = { ids: { multiple: true, complete: 'work' } } as const;

export const fields = {
	description: { short: 'd', value: 'TEXT', help: 'What to do, with the context that an agent needs' },
	type: { value: 'TYPE', choices: taskTypes, help: 'The kind of work' },
	priority: { ...priority, help: '0 goes first; the default is 2' },
	complexity: { value: 'LEVEL', choices: complexities, help: 'Decides which agent runs it' },
	lane: { value: 'LANE', choices: lanes, help: 'Its row on the board' },
	labels: { ...labels, help: 'Its labels; agents skip a task labelled needs-human' },
	verify: { value: 'COMMAND', multiple: true, help: 'A command that must pass for it to be done; may be repeated' },
	epic: { ...epic, help: 'The epic that it belongs to' },
} as const;
