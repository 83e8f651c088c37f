import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { isAlive } from '../../harness/test-project.js';
import { call, httpError, inOrder } from '../../harness/scripted-api.js';
import { apiFailure } from '../../src/agents/failures.ts';
import { project } from '../support/project.js';
import { agentOf, ask, open } from './support/ask.js';

const cap = 'You have reached your specified API usage limits. You will regain access on 2027-01-01.';
const meaningOf = ({ kind, isOutage, message }) => (isOutage ? 'outage' : `${kind}: ${message.split(':')[0]}`);

test.each([
	[529, 'Overloaded', 'outage'],
	[503, 'Try later', 'outage'],
	[undefined, 'stream disconnected before completion', 'outage'],
	[undefined, 'exception TypeError: fetch failed sending request', 'outage'],
	[400, 'The tool is unavailable', 'api: The request failed'],
	[400, cap, 'login: The account is out of credit or over its spending cap'],
	[429, 'Limit reached (project_spend_limit_exceeded)', 'login: The account is out of credit or over its spending cap'],
	[
		undefined,
		'Usage limit hit, and your spend cap too. Try again at 3:45 PM.',
		'usage_limit: A usage limit was reached',
	],
	[429, 'Slow down', 'usage_limit: A usage limit was reached'],
	[undefined, 'stream disconnected: Incomplete response returned, reason: content_filter', 'api: The model refused'],
	[
		undefined,
		'stream disconnected: reason: max_output_tokens',
		"api: The model's reply was cut off at its length limit",
	],
])('status %s with %j means %s', (status, text, meaning) => {
	expect(meaningOf(apiFailure('It', status, text, ''))).toBe(meaning);
});

test.each([
	[
		'login: The account is out of credit or over its spending cap',
		httpError(400, 'invalid_request_error', cap),
		undefined,
	],
	[
		'login: The account is out of credit or over its spending cap',
		httpError(400, 'invalid_request_error', cap),
		'opus',
	],
	['api: The model refused', { content: 'No.', stopReason: 'refusal' }, undefined],
	["api: The model's reply was cut off at its length limit", { content: 'So', stopReason: 'max_tokens' }, undefined],
])('Claude Code gives %s', async (meaning, reply, model) => {
	const repo = project();
	await repo.script(() => reply);
	expect(meaningOf((await ask(repo, agentOf({ type: 'claude', model }))).result.failure)).toBe(meaning);
});

test.each([undefined, 'opus'])(
	'a five-hour limit with capped extra usage lifts at its reset, on model %s',
	async (model) => {
		const repo = project();
		const reset = Math.round(Date.now() / 1000) + 3600;
		const limit = {
			status: 'rejected',
			reset,
			'representative-claim': 'five_hour',
			'overage-status': 'rejected',
			'overage-disabled-reason': 'org_level_disabled_until',
		};
		const headers = Object.entries(limit).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]);
		await repo.script(() => httpError(429, 'rate_limit_error', 'Limit', Object.fromEntries(headers)));
		const env = { ...repo.env, ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'scripted-login' };
		const { failure } = (await ask(repo, agentOf({ type: 'claude', model }), { env })).result;
		expect(failure).toMatchObject({
			kind: 'usage_limit',
			message: expect.stringContaining('spend limit'),
			resetsAt: reset * 1000,
		});
	},
);

test('an overload is an outage, after which Claude Code goes on where it was', async () => {
	const repo = project();
	const overloaded = httpError(529, 'overloaded_error', 'Overloaded');
	const api = await repo.script(inOrder(overloaded, call('StructuredOutput', { word: 'done' })));
	const context = open(repo, agentOf(), { env: { ...repo.env, CLAUDE_CODE_MAX_RETRIES: '0' } });
	expect((await context.ask({ prompt: 'The task.' })).result.failure.isOutage).toBe(true);
	expect((await context.ask({ prompt: 'Go on.' })).result.output).toEqual({ word: 'done' });
	expect(api.requests[1].all).toContain('The task.');
});

/** A shell script in a program's place. */
async function askScript(type, script, settings, request) {
	const repo = project({ program: `#!/bin/sh\n${script}\n` });
	chmodSync(repo.path('program'), 0o755);
	return ask(repo, agentOf({ type, program: repo.path('program'), ...settings }), request);
}

/** The command with which a script in Codex's place asks Fuel's server. */
function toolRequest(method, params) {
	const body = JSON.stringify(JSON.stringify({ id: 1, method, params }));
	const headers = '{ authorization: "Bearer " + process.env.FUEL_TOOLS_TOKEN }';
	return `node -e 'fetch(/http:[^"]*/.exec(process.argv.join())[0], { method: "POST", headers: ${headers}, body: ${body} }).then((reply) => reply.text())' -- "$@"`;
}

test.each(['claude', 'codex'])('%s is stopped at its idle limit', async (type) => {
	const { result, pids } = await askScript(type, 'exec sleep 200', { idle_minutes: 0.005 });
	expect(result.failure).toMatchObject({ kind: 'silent', message: expect.stringContaining('for 0.3 seconds') });
	expect(pids.map(isAlive)).toEqual([false]);
});

test('a program that lingers after its answer is stopped, and the answer counts if it had the tools', async () => {
	const lines = [
		{ type: 'item.completed', item: { type: 'agent_message', text: '{"word":"done"}' } },
		{ type: 'turn.completed' },
	];
	const say = lines.map((line) => `printf '%s\\n' '${JSON.stringify(line)}'`).join('\n');
	expect((await askScript('codex', say)).result.failure.message).toBe("Codex did not load Fuel's tools.");
	const { result, pids } = await askScript('codex', `${toolRequest('tools/list')}\n${say}\nexec sleep 200`);
	expect([result.output, pids.map(isAlive)]).toEqual([{ word: 'done' }, [false]]);
});

test("a quiet command of Fuel's tools is not the program's silence", async () => {
	const params = { name: 'run', arguments: { command: 'sleep 4; echo slept' } };
	const { events } = await askScript(
		'codex',
		toolRequest('tools/call', params),
		{ idle_minutes: 3 / 60 },
		{ access: 'run' },
	);
	expect(events.at(-1).text).toContain('slept');
});

test('a personal Google login that Gemini CLI refuses is a login failure, which says what works', async () => {
	const said = 'IneligibleTierError: This client is no longer supported for Gemini Code Assist for individuals.';
	const { failure } = (await askScript('gemini', `echo 'Error authenticating: ${said}' >&2; exit 1`)).result;
	expect(failure).toMatchObject({
		kind: 'login',
		hint: expect.stringMatching(/GEMINI_API_KEY.*ended personal logins/),
	});
});
