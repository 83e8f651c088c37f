// Other trackers with the same tasks, beside Fuel. Each is measured if its command is on PATH, and calls no model.
import { onPath } from '../../harness/test-project.js';
import { fuel, medians, timed, timeOf } from '../measure.js';
import { description, inShortChains, perPlan, projectWithTasks, range, titleOf } from '../plans.js';
import { figure } from '../report.js';

const newTitle = 'One more task';

const trackers = [
	{
		name: 'Task Master',
		command: 'task-master',
		env: { TASKMASTER_SKIP_AUTO_UPDATE: '1' },
		files: (tasks) => ({
			'.taskmaster/config.json': JSON.stringify({ global: { anonymousTelemetry: false } }),
			'.taskmaster/tasks/tasks.json': JSON.stringify({ master: { tasks: tasks.map(taskMasterTask), metadata: {} } }),
		}),
		ready: ['next'],
		add: ['add-task', '--title', newTitle, '--description', description],
	},
	{
		name: 'Backlog.md',
		command: 'backlog',
		files: (tasks) => ({
			'backlog/config.yml': 'project_name: Bench\nremote_operations: false\ncheck_active_branches: false\n',
			...Object.fromEntries(tasks.map(backlogFile)),
		}),
		ready: ['task', 'list', '--ready', '--limit', '20', '--plain'],
		add: ['task', 'create', newTitle, '--plain'],
	},
];

export async function measure(bench) {
	const size = bench.size(10_000, 200);
	const installed = trackers.filter(({ command }) => onPath(command));
	for (const { name, command } of trackers.filter((tracker) => !installed.includes(tracker)))
		console.error(`${name} is left out: \`${command}\` is not on PATH.`);
	if (installed.length === 0) return [];

	const own = await projectWithTasks(bench, size);
	const jobs = {
		ready: { what: 'names ready work', args: ['ready', '--limit', '20'], expected: /Handle case/ },
		add: { what: 'adds a task', args: ['add', newTitle], expected: new RegExp(newTitle) },
	};
	const rows = [];
	for (const tracker of installed) {
		const repo = bench.project();
		repo.write(tracker.files(range(size).map(taskAt)));
		Object.assign(repo.env, tracker.env);
		const program = onPath(tracker.command);
		const [version] = /\d+\.\d+\.\d+/.exec((await timed(repo, [program, '--version'])).stdout);
		for (const [job, { what, args, expected }] of Object.entries(jobs)) {
			const { theirs, ours } = await medians(
				{
					theirs: () => timeOf(repo, [program, ...tracker[job]], expected),
					ours: () => timeOf(own, fuel(...args), expected),
				},
				bench.rounds(3),
			);
			rows.push({
				what: `${tracker.name} ${version} ${what}, ${figure(size)} tasks`,
				value: theirs,
				against: ['Fuel', ours],
			});
		}
	}
	return rows;
}

/** The task that Fuel's plans have at that place, in one long list. */
function taskAt(id) {
	const number = ((id - 1) % perPlan.tasks) + 1;
	const blockers = inShortChains(number).map((blocker) => id - number + blocker);
	return { id, title: titleOf(number), isDone: number <= perPlan.done, blockers };
}

function taskMasterTask({ id, title, isDone, blockers }) {
	return {
		id,
		title,
		description,
		status: isDone ? 'done' : 'pending',
		priority: 'medium',
		dependencies: blockers,
		subtasks: [],
	};
}

function backlogFile({ id, title, isDone, blockers }) {
	const fields = [
		`id: TASK-${id}`,
		`title: ${title}`,
		`status: ${isDone ? 'Done' : 'To Do'}`,
		"created_date: '2026-01-01'",
		`dependencies: [${blockers.map((blocker) => `TASK-${blocker}`).join(', ')}]`,
	];
	const name = `backlog/tasks/task-${id} - ${title.replaceAll(' ', '-')}.md`;
	return [name, `---\n${fields.join('\n')}\n---\n\n## Description\n\n${description}\n`];
}
