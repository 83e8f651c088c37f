// What a task sends to the model: the real Claude Code, with one script for Fuel and for Claude Code alone.
import { spawnSync } from 'node:child_process';
import { outputFor, readStep } from '../../harness/loop-model.js';
import { claudeBin } from '../../harness/test-project.js';
import { call } from '../../harness/scripted-api.js';
import { files, plan, tasks } from '../epic.js';
import { fuel, timed, timeOf } from '../measure.js';

export async function measure(bench) {
	const rows = [];
	for (const fails of bench.size([false, true], [false])) {
		const what = fails ? 'a task that fails once' : 'a task';
		const size = bench.size(tasks.length, 1);
		const now = await throughFuel(bench, { fails, size });
		const plain = await alone(bench, { fails, size });
		const counts = (unit) => ({ what: `${what}, ${unit}`, value: now[unit], unit });
		rows.push(
			{ ...counts('contexts'), under: 2.1 },
			counts('requests'),
			{
				what: `${what}, bytes`,
				value: now.KB,
				unit: 'KB',
				against: [`\`claude --print\`, ${plain.requests} requests`, plain.KB],
				atMost: 0.6,
			},
			{ what: `${what}, requests that change the cached prefix`, value: now.breaks, unit: 'requests', under: 0.1 },
		);
	}
	return rows;
}

async function throughFuel(bench, { fails, size }) {
	const repo = bench.project({ ...files, '.fuel/plans/draft-limits.md': plan });
	// With the sandbox the check step has a shell, whose description adds to its request.
	if (spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', 'true']).status === 0) repo.env.FUEL_SANDBOX = 'on';
	const api = await repo.script((request) => {
		const step = readStep(request);
		const task = tasks.find(({ title }) => title === step.task.title);
		const answer = call('StructuredOutput', outputFor(step));
		if (step.role === 'check' || step.role === 'act') return answer;
		const isGiven = request.all.includes(`<file path="${task.source}">`);
		if (!isGiven && !hasRead(request)) return call('Read', { file_path: task.source });
		if (step.role === 'plan') return answer;
		if (request.last.includes('<step>\n') || lastTool(request) === 'Read')
			return edits(task, fails && step.iteration === 1, step.iteration === 1);
		return lastTool(request) === 'Write' ? call('Bash', { command: task.verify }) : answer;
	});
	await timed(repo, fuel('accept-plan'));
	repo.commit('Plan');
	for (let landed = 0; landed < size; landed++)
		await timeOf(repo, fuel('go', '--json'), /"type":"finished","landed":1,/);
	return tally(api.requests, size);
}

// It is told the task alone, and nobody reviews its work.
async function alone(bench, { fails, size }) {
	const repo = bench.project(files);
	const api = await repo.script((request) => {
		const task = tasks.find(({ title }) => request.all.includes(title));
		if (!hasRead(request)) return call('Read', { file_path: task.source });
		if (lastTool(request) === 'Read') return edits(task, fails, true);
		if (lastTool(request) === 'Write') return call('Bash', { command: task.verify });
		return request.results[0].isError ? edits(task, false, false) : 'Done.';
	});
	for (const { title, description, verify } of tasks.slice(0, size)) {
		await timeOf(
			repo,
			[claudeBin, '--print', `${title}. ${description}`, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
			/Done/,
		);
		await timed(repo, ['sh', '-c', verify]);
	}
	return tally(api.requests, size);
}

function edits({ source, test, right, wrong, testText }, isWrong, withTest) {
	const code = call('Write', { file_path: source, content: isWrong ? wrong : right });
	return withTest ? [code, call('Write', { file_path: test, content: testText })] : code;
}

const toolsOf = ({ body }) =>
	body.messages.flatMap(({ content }) => (Array.isArray(content) ? content.flatMap(({ name }) => name ?? []) : []));
const lastTool = (request) => toolsOf(request).at(-1);
const hasRead = (request) => toolsOf(request).includes('Read');

/** Whether it starts with the whole of the request that led to its last reply. Only the cache marks may have moved. */
function extendsOne({ body }, earlier) {
	const spell = ({ model, tools, system }, messages) =>
		JSON.stringify([model, tools, system, messages], (key, value) => {
			if (key === 'content' && typeof value === 'string') return [{ type: 'text', text: value }];
			return key === 'cache_control' ? undefined : value;
		});
	const start = spell(
		body,
		body.messages.slice(
			0,
			body.messages.findLastIndex(({ role }) => role === 'assistant'),
		),
	);
	return earlier.some((request) => spell(request.body, request.body.messages) === start);
}

function tally(requests, size) {
	return {
		contexts: requests.filter((request) => toolsOf(request).length === 0).length / size,
		requests: requests.length / size,
		breaks:
			requests.filter((request, at) => toolsOf(request).length > 0 && !extendsOne(request, requests.slice(0, at)))
				.length / size,
		KB: requests.reduce((sum, { bytes }) => sum + bytes, 0) / 1000 / size,
	};
}
