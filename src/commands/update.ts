import { usageError } from '../system/errors.ts';
import { type TaskEdit, updateTask } from '../tracker/work/update.ts';
import type { update } from './catalog/change-work.ts';
import type { Invocation } from './support/spec.ts';
import { printTask, splitList, withWork } from './support/work.ts';

export function run({ args, options, project, json }: Invocation<typeof update>): void {
	const { title, description, type, priority, complexity, lane, verify, epic, status } = options;
	const [labels, addLabels, removeLabels] = [options.labels, options['add-labels'], options['remove-labels']].map(
		splitList,
	);
	const edit: TaskEdit = {
		title,
		description,
		type,
		priority,
		complexity,
		lane,
		verify,
		epic,
		status,
		labels,
		addLabels,
		removeLabels,
	};
	if (Object.values(edit).every((value) => value === undefined))
		throw usageError(
			'`fuel update` needs something to change, such as --title or --priority.',
			'See `fuel update --help`.',
		);
	printTask(
		withWork(project, (tracker) => updateTask(tracker, args.id, edit)),
		'Updated',
		json,
	);
}
