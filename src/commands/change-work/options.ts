import { complexities, lanes, taskTypes } from '../../plan/model.ts';
import { epic, labels, priority } from '../options.ts';

export const workIds = { ids: { multiple: true, complete: 'work' } } as const;

export const fields = {
	description: { short: 'd', value: 'TEXT', help: 'What to do, for someone who starts cold' },
	type: { value: 'TYPE', choices: taskTypes, help: 'The kind of work' },
	priority: { ...priority, help: '0 goes first; the default is 2' },
	complexity: { value: 'LEVEL', choices: complexities, help: 'Decides which agent takes it' },
	lane: { value: 'LANE', choices: lanes, help: 'Its row on the board' },
	labels: { ...labels, help: 'Its labels; needs-human keeps it from agents' },
	verify: { value: 'COMMAND', multiple: true, help: 'A command that proves it done; may be repeated' },
	epic: { ...epic, help: 'The epic that it belongs to' },
} as const;
