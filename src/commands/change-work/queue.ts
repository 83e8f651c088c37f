// Changes to the database alone, which start without the plan parser.
import { listSome } from '../../system/words.ts';
import { note, print, printJson } from '../../terminal/output.ts';
import { heading } from '../../terminal/work.ts';
import { claimTask } from '../../tracker/work/readiness.ts';
import { addBlockers, removeBlockers } from '../../tracker/changes/dependencies.ts';
import { findTask } from '../../tracker/work/ids.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import { command } from '../cli/command.ts';
import { splitList } from '../options.ts';
import { printResults, printTask } from '../results.ts';
import { fields, workIds } from './options.ts';

const edge = { task: { complete: 'task' }, blockers: { multiple: true, complete: 'task' } } as const;

export const group = 'Change the work';

export const commands = [
	command({
		name: 'add',
		summary: 'Add a task by hand',
		args: { title: {} },
		options: {
			...fields,
			'blocked-by': { value: 'IDS', multiple: true, complete: 'task', help: 'Tasks that must finish first' },
			paused: { help: 'Add it paused, until `fuel unpause`' },
		},
		examples: ['fuel add "Fix the typo"', 'fuel add "Cache the index" --blocked-by 81c2 --verify "npm test"'],
		writes: true,
		run({ args, options, tracker, json }) {
			const lists = { labels: splitList(options.labels), blockedBy: splitList(options['blocked-by']) };
			printTask(tracker.add({ ...options, ...lists, title: args.title }), 'Added', json);
		},
	}),

	command({
		name: 'dep:add',
		summary: 'Make a task wait for others',
		args: edge,
		examples: ['fuel dep:add 9b07 81c2    # 9b07 comes after 81c2'],
		writes: true,
		run({ args, tracker, json }) {
			const task = tracker.use((db) => addBlockers(db, args.task, splitList(args.blockers) ?? []));
			printBlockers(task, json);
		},
	}),

	command({
		name: 'dep:remove',
		summary: 'Remove a dependency between tasks',
		args: edge,
		examples: ['fuel dep:remove 9b07 81c2'],
		writes: true,
		run({ args, tracker, json }) {
			const task = tracker.use((db) => removeBlockers(db, args.task, splitList(args.blockers) ?? []));
			printBlockers(task, json);
		},
	}),

	command({
		name: 'pause',
		summary: 'Pause tasks or epics',
		args: workIds,
		examples: ['fuel pause e-3fa9c1'],
		writes: true,
		run(invocation) {
			printResults(
				invocation.tracker.pause(invocation.args.ids),
				{ verb: 'Paused', already: 'Already paused:' },
				invocation,
			);
		},
	}),

	command({
		name: 'unpause',
		summary: 'Release tasks or epics',
		details: 'Releasing an epic does not release a task that was paused on its own.',
		args: workIds,
		examples: ['fuel unpause e-3fa9c1'],
		writes: true,
		run(invocation) {
			const results = invocation.tracker.unpause(invocation.args.ids);
			printResults(results, { verb: 'Released', already: 'Not paused:' }, invocation);
			const held = results.flatMap((result) =>
				result.kind === 'task' && result.task.paused_by === 'epic' ? [result.task] : [],
			);
			note(held.map(({ id, epic_id }) => `${id} still waits for its paused epic: \`fuel unpause ${epic_id}\`.`));
		},
	}),

	command({
		name: 'start',
		summary: 'Claim a ready task, to do it yourself',
		args: { id: { complete: 'task' } },
		examples: ['fuel start 81c2'],
		writes: true,
		run({ args, tracker, json }) {
			const task = tracker.use((db) => claimTask(db, findTask(db, args.id).id));
			printTask(task, 'Started', json);
		},
	}),
];

function printBlockers(task: Task, json: boolean): void {
	if (json) printJson(task);
	else print(`${heading(task)} now comes after ${listSome(task.blocked_by) || 'no other task'}`);
}
