import { lanes, taskTypes } from '../../plan/model.ts';
import { usageError } from '../../system/errors.ts';
import { boardLines } from '../../terminal/board.ts';
import { escapeJson, isTerminal, note, print, printJson, terminalWidth } from '../../terminal/output.ts';
import { dim, red } from '../../terminal/style.ts';
import { cleanLine } from '../../terminal/text.ts';
import { mermaidLines, treeLines } from '../../terminal/tree.ts';
import { driftWords, epicDetails, epicLines, heading, tally, taskDetails, taskLines } from '../../terminal/work.ts';
import { listDrift, planStandings } from '../../tracker/plans/drift.ts';
import type { EpicDetails, TaskQuery } from '../../tracker/tracker.ts';
import { type BlockedTask, blockedTasks } from '../../tracker/views/blocked.ts';
import { askingLines } from '../../terminal/questions.ts';
import { openQuestions } from '../../tracker/work/readiness.ts';
import { taskTrees } from '../../tracker/views/tree.ts';
import { listEpics, lookUpEpic } from '../../tracker/work/epics.ts';
import { findWork, readFilter } from '../../tracker/work/ids.ts';
import { epicStatuses, taskStatuses, unfinishedStatuses } from '../../tracker/work/statuses.ts';
import { blockersOf, countTasks, dependentsOf, listTasksAsJson } from '../../tracker/work/tasks.ts';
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
		name: 'board',
		summary: 'Watch the epics and lanes live, and type slash commands',
		details: 'Any command runs from its prompt with a slash, as in /go. In a pipe the board prints once.',
		options: { once: { help: 'Print once, also in a terminal' } },
		examples: ['fuel board', 'fuel board --json'],
		writes: false,
		async run({ options, tracker, cwd, json }) {
			if (json) return printJson(tracker.state());
			if (options.once || !isTerminal() || !isTerminal('stdin') || process.env.TERM === 'dumb')
				return print(boardLines(tracker.state(), terminalWidth()));
			const { runLiveBoard } = await import('./live-board.ts');
			return runLiveBoard((columns, rows) => boardLines(tracker.state(), columns, rows), cwd);
		},
	}),

	command({
		name: 'status',
		summary: 'Count the tasks and epics, and name the plans that wait to be accepted',
		examples: ['fuel status --json'],
		writes: false,
		run({ tracker, json }) {
			const { tasks, epics, plans, questions } = tracker.use((db) =>
				db.snapshot(() => ({
					tasks: countTasks(db),
					epics: listEpics(db),
					questions: openQuestions(db),
					plans: listDrift(db.project, planStandings(db)),
				})),
			);
			const byStatus = Object.fromEntries(
				epicStatuses.map((name) => [name, epics.filter((epic) => epic.status === name).length]),
			);
			if (json) return printJson({ tasks, epics: { total: epics.length, ...byStatus }, plans, questions });
			const { total, ready, open, blocked: _, ...others } = tasks;
			const line = (name: string, amount: number, parts: string): string =>
				`${name}  ${amount}${parts && `: ${parts}`}`;
			print([
				line('Tasks', total, tally({ ready, blocked: open - ready, ...others })),
				line('Epics', epics.length, tally(byStatus)),
				...plans.map(({ plan_file, state }) => `Plan   ${cleanLine(plan_file)} (${driftWords[state]})`),
				...questions.flatMap(askingLines),
			]);
			if (total === 0) note(explainEmpty(tracker, 'tasks'));
		},
	}),

	command({
		name: 'ready',
		summary: 'List the tasks that can start now, most urgent first',
		options: taskFilters,
		examples: ['fuel ready --limit 5'],
		writes: false,
		run(invocation) {
			printList('ready', invocation.tracker.ready(queryOf(invocation.options)), taskLines, invocation);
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
			print(escapeJson(`[${tracker.use((db) => listTasksAsJson(db, readFilter(db, query))).join(',')}]`));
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
			printList('blocked', found, (all) => all.flatMap(reasonLines), invocation);
		},
	}),

	command({
		name: 'tree',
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
			printList('epics', found.slice(0, limit), epicLines, invocation);
		},
	}),

	command({
		name: 'show',
		summary: 'Show a task or an epic',
		details: 'ID is any unique start of an id, with or without its letter, or a key such as e-3fa9c1/T2.',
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
function printList<Item>(
	name: ListName,
	items: Item[],
	toLines: (items: Item[]) => string[],
	{ tracker, json }: Invocation,
): void {
	if (json) printJson(items);
	else if (items.length > 0) print(toLines(items));
	else note(explainEmpty(tracker, name));
}

function showEpic(epic: EpicDetails, json: boolean): void {
	if (json) printJson(epic);
	else print(epicDetails(epic, epic.criteria, epic.tasks));
}
