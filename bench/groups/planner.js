// The start of a conversation: the real Claude Code, in a real terminal, with a scripted model.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { claudeBin } from '../../harness/test-project.js';
import { keys, openTerminal } from '../../harness/terminal.js';
import { emptyNode, fuel, medians, timeOf } from '../measure.js';

const model = 'claude-opus-4-5-20251101';
const message = 'Rate limit the API';
const reply = 'Which endpoints?';
const answered = /Which endpoints/;
const typingMs = 2000;

export async function measure(bench) {
	const repo = bench.project();
	const api = await repo.script(() => reply);

	const emptyNodeInTerminal = async () => {
		const { terminal, ms } = await startUntil(repo, emptyNode, 'ended');
		assert.equal((await terminal.result).code, 0);
		return ms;
	};
	const converse = async (typeIn) => {
		const { terminal, ms } = await startUntil(repo, fuel('plan', '--model', model), 'What would you like to build?');
		await typeIn(terminal);
		const enteredAt = performance.now();
		terminal.press(keys.enter);
		await terminal.waitFor(reply);
		terminal.press(keys.ctrlD);
		assert.equal((await terminal.result).code, 0);
		const { at, last } = api.requests.at(-1);
		assert.ok(last.endsWith(message), 'Keys were lost');
		return { question: ms, wait: at - enteredAt };
	};
	const claude = async (name, ...options) => {
		const startedAt = performance.now();
		await timeOf(repo, [claudeBin, '--print', '--model', name, ...options, message], answered);
		const { at, bytes } = api.requests.at(-1);
		return { wait: at - startedAt, bytes };
	};

	const { node, atOnce, typed, cold } = await medians(
		{
			node: emptyNodeInTerminal,
			atOnce: () => converse((terminal) => terminal.press(message)),
			typed: () => converse(typeSlowly),
			cold: () => claude(model),
		},
		bench.rounds(11),
	);
	// Fuel at its largest, with the web tools. Plan mode at its smallest: with nobody to ask, it leaves out its interactive tools.
	await timeOf(repo, fuel('plan', '--web', '--message', message), answered);
	const { bytes, body } = api.requests.at(-1);
	const planMode = await claude(body.model, '--permission-mode', 'plan');
	return [
		{
			what: '`fuel plan` until its question shows',
			value: atOnce.question,
			against: ['`node -e 0`', node],
			atMost: 2.5,
		},
		{
			what: 'Enter until the request leaves',
			value: typed.wait,
			against: ['cold `claude --print`', cold.wait],
			atMost: 1 / 3,
		},
		{
			what: "the planner's first request",
			value: bytes / 1000,
			unit: 'KB',
			against: ['plan mode', planMode.bytes / 1000],
			atMost: 1 / 2,
		},
	];
}

/** A shell marks the start, so that the time of opening the terminal is in neither side of the ratio. */
async function startUntil(repo, command, text) {
	const terminal = openTerminal(repo, command, { program: ['sh', '-c', 'echo started; "$@" && echo ended', 'sh'] });
	const [startedAt, shownAt] = await Promise.all([terminal.nextOutput('started'), terminal.nextOutput(text)]);
	return { terminal, ms: shownAt - startedAt };
}

async function typeSlowly(terminal) {
	for (const key of message) {
		terminal.press(key);
		await sleep(typingMs / message.length);
	}
}
