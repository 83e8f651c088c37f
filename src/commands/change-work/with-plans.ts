// Changes that may reach a plan file too.
import { usageError } from '../../system/errors.ts';
import { note } from '../../terminal/output.ts';
import { cleanLine } from '../../terminal/text.ts';
import { cancelWork, finishTasks, reopenWork } from '../../tracker/changes/finish.ts';
import { removeWork } from '../../tracker/changes/remove.ts';
import { updateTask } from '../../tracker/changes/update.ts';
import { taskStatuses } from '../../tracker/work/statuses.ts';
import { command } from '../cli/command.ts';
import { labels, splitList } from '../options.ts';
import { printResults, printTask } from '../results.ts';
import { fields, workIds } from './options.ts';

export const group = 'Change the work';

export const commands = [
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
		summary: 'Reopen tasks, or the cancelled tasks of an epic',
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
		name: 'update',
		summary: 'Change a task',
		details: '--labels and --verify replace what is there, and "" clears them. The plan file is not rewritten.',
		args: { id: { complete: 'task' } },
		options: {
			title: { value: 'TEXT', help: 'Its title' },
			...fields,
			'add-labels': { ...labels, help: 'Add these labels' },
			'remove-labels': { ...labels, help: 'Remove these labels' },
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
			const task = tracker.use((db) => updateTask(db, args.id, { ...options, labels, addLabels, removeLabels }));
			printTask(task, 'Updated', json);
		},
	}),

	command({
		name: 'cancel',
		summary: 'Cancel tasks, or the unfinished tasks of an epic',
		details: 'A cancelled task blocks nothing. `fuel reopen` brings it back.',
		args: workIds,
		options: { reason: { value: 'TEXT', help: 'Why it was cancelled' } },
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
		options: {
			force: { short: 'f', help: 'Remove an epic even if it has tasks, or a task even if it is in progress' },
		},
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
];
