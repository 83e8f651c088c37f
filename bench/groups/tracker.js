// The commands that people and agents run all day, from process start to exit.
import assert from 'node:assert/strict';
import { emptyNode, fuel, medians, peakMemory, timed, timeOf } from '../measure.js';
import { projectWithTasks } from '../plans.js';
import { figure } from '../report.js';

export async function measure(bench) {
	const [large, huge] = bench.size([10_000, 100_000], [200, 400]);
	return [
		...(await rowsAt(bench, large, { ready: 2, show: 2, add: 2, done: 3, tasks: 5, board: 5, status: 6, memory: 80 })),
		...(await rowsAt(bench, huge, { ready: 2.5, show: 2.5, add: 2.5, done: 3, memory: 80 })),
	];
}

async function rowsAt(bench, size, { memory, ...targets }) {
	const repo = await projectWithTasks(bench, size);
	const ids = (await repo.json('ready', '--limit', '100')).map(({ id }) => id);
	const commands = {
		ready: { name: 'ready --limit 20', expected: /^(.*f-[0-9a-f]{6}.*\n){20}$/ },
		show: { name: 'show', more: () => [ids[0]], expected: /Handle case/ },
		add: { name: 'add', more: () => ['One more task'], expected: /Added f-/ },
		done: { name: 'done', more: () => [ids.pop()], expected: /^Done: f-/ },
		tasks: { name: 'tasks --all --json', expected: /^\[\{.*\}\]\n$/ },
		status: { name: 'status', expected: /^Tasks +\d/ },
		board: { name: 'board', expected: /Area \d/ },
	};
	const lineOf = (key) => fuel(...commands[key].name.split(' '), ...(commands[key].more?.() ?? []));
	const samples = Object.keys(targets).map((key) => [key, () => timeOf(repo, lineOf(key), commands[key].expected)]);
	const node = async () => (await timed(repo, emptyNode)).ms;
	const times = await medians({ node, ...Object.fromEntries(samples) }, bench.rounds(41, 2));

	const peaks = [];
	for (const key of ['ready', 'show', 'add', 'done']) peaks.push(await peakMemory(repo, lineOf(key)));
	assert.match(repo.git('diff'), /^\+- \[x\] T/m, '`done` ticked no plan');
	if (targets.tasks) assert.ok((await repo.json('tasks', '--all')).length > size, '`tasks` left some out');

	const scale = `${figure(size)} tasks`;
	return [
		...Object.entries(targets).map(([key, atMost]) => ({
			what: `\`${commands[key].name}\`, ${scale}`,
			value: times[key],
			against: ['`node -e 0`', times.node],
			atMost,
		})),
		{
			what: `peak memory of \`ready\`, \`show\`, \`add\`, \`done\`, ${scale}`,
			value: Math.max(...peaks),
			unit: 'MB',
			under: memory,
		},
	];
}
