import { complexities, lanes, taskTypes } from '../plan/model.ts';
import { usageError } from '../system/errors.ts';
import { listSome } from '../system/words.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { heading } from '../terminal/work.ts';
import { addEpic } from '../tracker/work/add-epic.ts';
import { requireTitle } from '../tracker/work/add.ts';
import { claimTask } from '../tracker/work/readiness.ts';
import { addBlockers, removeBlockers } from '../tracker/work/dependencies.ts';
import { cancelWork, finishTasks, reopenWork } from '../tracker/work/finish.ts';
import { findTask } from '../tracker/work/ids.ts';
import { removeWork } from '../tracker/work/remove.ts';
import { taskStatuses } from '../tracker/work/statuses.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { command } from './cli/command.ts';
import { epic, labels, priority, splitList } from './options.ts';
import { printResults, printTask } from './results.ts';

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

export const group = 'Change the work';

export const commands = [
	command({
		name: 'add',
		summary: 'Add a task by hand',
		args: { title: {} },
		options: {
			...fields,
			'blocked-by': { value: 'IDS', multiple: true, complete: 'task', help: 'Tasks that must finish first' },
			paused: { help: 'Hold it until `fuel unpause`' },
		},
		examples: ['fuel add "Fix the typo"', 'fuel add "Cache the index" --blocked-by 81c2 --verify "npm test"'],
		writes: true,
		run({ args, options, tracker, json }) {
			const lists = { labels: splitList(options.labels), blockedBy: splitList(options['blocked-by']) };
			printTask(tracker.add({ ...options, ...lists, title: args.title }), 'Added', json);
		},
	}),

	command({
		name: 'epic:add',
		summary: 'Add a paused epic, with its plan file',
		args: { title: {} },
		options: {
			description: { short: 'd', value: 'TEXT', help: 'The text of its plan' },
			selfguided: { help: 'One task works through its criteria, once they are written and accepted' },
		},
		examples: ['fuel epic:add "Billing" -d "Charge by the seat."'],
		writes: true,
		run({ args, options, tracker, json }) {
			const request = {
				title: requireTitle(args.title),
				description: options.description,
				selfGuided: options.selfguided,
			};
			const epic = tracker.use((db) => addEpic(db, request), { create: true });
			if (json) return printJson(epic);
			print([`Added ${heading(epic)}, paused`, cleanLine(epic.plan_file)]);
			note([
				epic.self_guided
					? `Write its acceptance criteria in that file, and load them with \`fuel accept-plan ${epic.id}\`.`
					: `Add tasks with \`fuel add TITLE --epic ${epic.id}\`, or plan them with \`fuel plan ${epic.id}\`.`,
				`Release it with \`fuel unpause ${epic.id}\`.`,
			]);
		},
	}),

	command({
		name: 'update',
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
		run({ args, options, tracker, json }) {
			if (Object.values(options).every((value) => value === undefined))
				throw usageError(
					'`fuel update` needs something to change, such as --title or --priority.',
					'See `fuel update --help`.',
				);
			const [labels, addLabels, removeLabels] = [options.labels, options['add-labels'], options['remove-labels']].map(
				splitList,
			);
			printTask(tracker.update(args.id, { ...options, labels, addLabels, removeLabels }), 'Updated', json);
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

	command({
		name: 'done',
		summary: 'Close tasks by hand, and tick them in their plan',
		details: 'Fuel runs no checks here, so the tasks are recorded as unverified.',
		args: { ids: { multiple: true, complete: 'task' } },
		options: {
			reason: { value: 'TEXT', help: 'Why or how it was closed' },
			commit: { value: 'HASH', help: 'The commit that did it' },
		},
		examples: ['fuel done 81c2 9b07 --commit 4f2a1c9'],
		writes: true,
		run(invocation) {
			const { args, options, tracker } = invocation;
			const results = tracker.use((db) => finishTasks(db, args.ids, options));
			printResults(results, { verb: 'Done:', already: 'Already done:' }, invocation);
		},
	}),

	command({
		name: 'reopen',
		summary: 'Make tasks open again, or the cancelled tasks of an epic',
		args: workIds,
		examples: ['fuel reopen 81c2'],
		writes: true,
		run(invocation) {
			const { args, tracker } = invocation;
			const results = tracker.use((db) => reopenWork(db, args.ids));
			printResults(results, { verb: 'Reopened', already: 'Already open:' }, invocation);
		},
	}),

	command({
		name: 'pause',
		summary: 'Hold tasks or epics',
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
		name: 'cancel',
		summary: 'Give up tasks, or what is left of an epic',
		details: 'A cancelled task blocks nothing. `fuel reopen` brings it back.',
		args: workIds,
		options: { reason: { value: 'TEXT', help: 'Why it was given up' } },
		examples: ['fuel cancel 81c2 --reason "Not needed"'],
		writes: true,
		run(invocation) {
			const { args, options, tracker } = invocation;
			const results = tracker.use((db) => cancelWork(db, args.ids, options.reason));
			printResults(results, { verb: 'Cancelled', already: 'Already cancelled:' }, invocation);
		},
	}),

	command({
		name: 'remove',
		summary: 'Delete tasks or epics from the database',
		details: "A removed epic's plan file moves to .fuel/removed.",
		args: workIds,
		options: { force: { short: 'f', help: 'Also an epic that has tasks, or a task that is under way' } },
		examples: ['fuel remove 81c2', 'fuel remove e-3fa9c1 --force'],
		writes: true,
		run(invocation) {
			const { args, options, tracker, json } = invocation;
			const removed = tracker.use((db) => removeWork(db, args.ids, options));
			printResults(removed, { verb: 'Removed' }, invocation);
			const plans = removed.flatMap((work) => (work.kind === 'epic' ? [work.epic.plan_file] : []));
			const kept = plans.filter((path) => path.startsWith('.fuel/removed/'));
			if (!json) note(kept.map((path) => `Its plan is kept as ${cleanLine(path)}.`));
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
		summary: 'Stop a task waiting for others',
		args: edge,
		examples: ['fuel dep:remove 9b07 81c2'],
		writes: true,
		run({ args, tracker, json }) {
			const task = tracker.use((db) => removeBlockers(db, args.task, splitList(args.blockers) ?? []));
			printBlockers(task, json);
		},
	}),
];

function printBlockers(task: Task, json: boolean): void {
	if (json) printJson(task);
	else print(`${heading(task)} now comes after ${listSome(task.blocked_by) || 'no other task'}`);
}
