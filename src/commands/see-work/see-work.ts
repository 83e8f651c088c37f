import { lanes, taskTypes } from '../../plan/model.ts';
import { usageError } from '../../system/errors.ts';
import { escapeJson, note, print, printJson } from '../../terminal/output.ts';
import { dim, red } from '../../terminal/style.ts';
import { cleanLine } from '../../terminal/text.ts';
import { mermaidLines, treeLines } from '../../terminal/tree.ts';
import { epicDetails, epicLines, heading, taskDetails, taskLines } from '../../terminal/work.ts';
import type { EpicDetails, TaskQuery } from '../../tracker/tracker.ts';
import { type BlockedTask, blockedTasks } from '../../tracker/views/blocked.ts';
import { taskTrees } from '../../tracker/views/tree.ts';
import { lookUpEpic } from '../../tracker/work/epics.ts';
import { findWork, readFilter } from '../../tracker/work/ids.ts';
import { epicStatuses, taskStatuses, unfinishedStatuses } from '../../tracker/work/statuses.ts';
import { blockersOf, dependentsOf, listTasksAsJson } from '../../tracker/work/tasks.ts';
import { command, type Invocation } from '../cli/command.ts';
import { epic, labels, priority, splitList } from '../options.ts';
import { explainEmpty, type ListName } from './empty.ts';

const limit = { value: 'N', range: { min: 1 }, help: 'At most N' } as const;

const taskFilters = {
	epic: { ...epic, help: 'Only those of this epic' },
	lane: { value: 'LANE', choices: lanes, help: 'Only this lane' },
	type: { value: 'TYPE', choices: taskTypes, help: 'Only this type' },
	priority: { ...priority, help: 'Only this priority' },
	labels: { ...labels, help: 'Only those with all these labels' },
	limit,
} as const;

export const group = 'See the work';

export const commands = [
	command({
		name: 'ready',
		summary: 'List the tasks that can start now, most urgent first',
		options: taskFilters,
		examples: ['fuel ready --limit 5'],
		writes: false,
		run(invocation) {
			return printList('ready', invocation.tracker.ready(queryOf(invocation.options)), taskLines, invocation);
		},
	}),

	command({
		name: 'tasks',
		summary: 'List the unfinished tasks',
		options: {
			all: { short: 'a', help: 'Include those that are done or cancelled' },
			status: { value: 'STATUS', choices: taskStatuses, multiple: true, help: 'Only this status' },
			...taskFilters,
		},
		examples: ['fuel tasks --epic 3fa9 --all', 'fuel tasks --status failed --json'],
		writes: false,
		run(invocation) {
			const { options, tracker, json } = invocation;
			const query = { ...queryOf(options), statuses: options.status ?? (options.all ? undefined : unfinishedStatuses) };
			if (!json) return printList('tasks', tracker.tasks(query), taskLines, invocation);
			return print(escapeJson(`[${tracker.use((db) => listTasksAsJson(db, readFilter(db, query))).join(',')}]`));
		},
	}),

	command({
		name: 'blocked',
		summary: 'List the tasks that wait for others, and why',
		options: taskFilters,
		examples: ['fuel blocked --lane frontend'],
		writes: false,
		run(invocation) {
			const found = invocation.tracker.use((db) => blockedTasks(db, readFilter(db, queryOf(invocation.options))));
			return printList('blocked', found, (all) => all.flatMap(reasonLines), invocation);
		},
	}),

	command({
		name: 'tree',
		summary: 'Show the tasks as a dependency tree',
		details: 'ID is an epic, or a task, which is shown with its blockers and the tasks that it blocks.',
		args: { id: { optional: true, complete: 'work' } },
		options: {
			epic: taskFilters.epic,
			all: { short: 'a', help: 'Include finished epics, and finished tasks that have no epic' },
			mermaid: { help: 'Print a Mermaid block, to paste into a pull request' },
		},
		examples: ['fuel tree', 'fuel tree e-3fa9c1 --mermaid'],
		writes: false,
		run(invocation) {
			const { args, options, tracker, json } = invocation;
			if (options.mermaid && json) throw usageError('Give --mermaid or --json, not both.', 'See `fuel tree --help`.');
			const reference = args.id ?? options.epic;
			const trees = tracker.use((db) =>
				taskTrees(db, reference === undefined ? undefined : findWork(db, reference), options),
			);
			return printList('tree', trees, options.mermaid ? mermaidLines : treeLines, invocation);
		},
	}),

	command({
		name: 'epics',
		summary: 'List the epics with their progress',
		options: { status: { value: 'STATUS', choices: epicStatuses, multiple: true, help: 'Only this status' }, limit },
		examples: ['fuel epics --status paused'],
		writes: false,
		run(invocation) {
			const { status, limit } = invocation.options;
			const found = invocation.tracker.epics().filter((epic) => status?.includes(epic.status) ?? true);
			return printList('epics', found.slice(0, limit), epicLines, invocation);
		},
	}),

	command({
		name: 'show',
		summary: 'Show a task or an epic',
		details: 'ID is a unique prefix of an id, with or without its f- or e-, or a key such as e-3fa9c1/T2.',
		args: { id: { complete: 'work' } },
		examples: ['fuel show f-81c2d0', 'fuel show 3fa9/T2'],
		writes: false,
		run({ args, tracker, json }) {
			const epicId = tracker.use((db) => {
				const work = findWork(db, args.id);
				if (work.kind === 'epic') return work.epic.id;
				const { task } = work;
				const dependents = dependentsOf(db, task.id);
				if (json) printJson({ ...task, blocks: dependents.map(({ id }) => id) });
				else print(taskDetails(task, lookUpEpic(db, task.epic_id ?? undefined), blockersOf(db, task.id), dependents));
				return undefined;
			});
			if (epicId) showEpic(tracker.epic(epicId), json);
		},
	}),

	command({
		name: 'epic:show',
		summary: 'Show an epic with its criteria and tasks',
		args: { epic: { complete: 'epic' } },
		examples: ['fuel epic:show 3fa9'],
		writes: false,
		run({ args, tracker, json }) {
			showEpic(tracker.epic(args.epic), json);
		},
	}),
];

function reasonLines(task: BlockedTask): string[] {
	const { waiting_for, stuck_behind, stop_reason } = task;
	const isFarBack = stuck_behind !== null && !waiting_for.some(({ id }) => id === stuck_behind);
	return [
		heading(task),
		...waiting_for.map(
			({ id, title, status }) =>
				`  waits for ${id} ${cleanLine(title)} ${(status === 'failed' ? red : dim)(`(${status})`)}`,
		),
		...(isFarBack ? [red(`  stuck behind ${stuck_behind}, which failed`)] : []),
		...(stop_reason ? [red(`  stopped by a run: ${cleanLine(stop_reason)}`)] : []),
	];
}

function queryOf({ labels, ...options }: Invocation<{ options: typeof taskFilters }>['options']): TaskQuery {
	return { ...options, labels: splitList(labels) };
}

/** An empty list says why, and what to do next. */
async function printList<Item>(
	name: ListName,
	items: Item[],
	toLines: (items: Item[]) => string[],
	{ tracker, json }: Invocation,
): Promise<void> {
	if (json) printJson(items);
	else if (items.length > 0) print(toLines(items));
	else note(await explainEmpty(tracker, name));
}

function showEpic(epic: EpicDetails, json: boolean): void {
	if (json) printJson(epic);
	else print(epicDetails(epic, epic.criteria, epic.tasks));
}
