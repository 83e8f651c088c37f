import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apiOf } from '../../src/agents/native/openai.ts';
import { project } from '../support/project.js';
import { call, httpError, inOrder } from '../../harness/scripted-api.js';
import { agentOf, ask } from './support/ask.js';
import { key, serve } from '../../harness/vendors.js';

const answer = call('answer', { word: 'done' });

/** What the model hears back from each call. */
async function useTools(repo, calls, request) {
	const { api, settings } = await serve(repo, 'openai', inOrder(calls, answer));
	await ask(repo, agentOf(settings), { access: 'write', ...request });
	return api.requests[1].results.map(({ text }) => text.trim());
}

test('the tools read, search, list, write, edit and run', async () => {
	const repo = project({ 'src/a.js': 'one\r\ntwo\r\n', '.gitignore': 'out\n', 'out/b.js': 'two', '.env': 'two' });
	const results = await useTools(repo, [
		call('list', { path: 'src' }),
		call('search', { pattern: 't(w|x)o' }),
		call('read', { path: 'src/a.js', from_line: 2 }),
		call('edit', { path: 'src/a.js', old: 'one\ntwo', new: '$&\nthree' }),
		call('write', { path: 'new/b.txt', content: 'aa' }),
		call('edit', { path: 'new/b.txt', old: 'a', new: 'b' }),
		call('run', { command: 'cat <(cat new/b.txt); exit 3' }),
	]);
	const twice = expect.stringContaining('more than once');
	expect(results).toEqual(['a.js', 'src/a.js:2: two', 'two', 'Saved.', 'Saved.', twice, 'Exit code: 3\naa']);
	expect(repo.read('src/a.js')).toBe('$&\r\nthree\r\n');
});

test('file tools stay in the workspace, through links too, and only read the folders that Fuel linked', async () => {
	const repo = project({ '.env': 'A=hidden' });
	for (const name of ['modules', 'private']) {
		mkdirSync(join(repo.top, name));
		writeFileSync(join(repo.top, name, 'x.txt'), `text of ${name}`);
		symlinkSync(join(repo.top, name), repo.path(name));
	}
	symlinkSync(join(repo.top, 'absent'), repo.path('dangling'));
	symlinkSync('.env', repo.path('harmless.txt'));
	const refused = [
		...['private/x.txt', '../private/x.txt', join(repo.top, 'private/x.txt')].map((path) => call('read', { path })),
		call('list', { path: 'private' }),
		call('search', { pattern: 'text', path: 'private' }),
		call('edit', { path: 'private/x.txt', old: 'text', new: 'mine' }),
		...['modules/x.txt', 'private/new/y', 'dangling', '.git/config'].map((path) =>
			call('write', { path, content: '' }),
		),
	];
	const others = [
		call('read', { path: 'harmless.txt' }),
		call('search', { pattern: 'text|hidden' }),
		call('read', { path: 'modules/x.txt' }),
		call('search', { pattern: 'text', path: 'modules' }),
	];
	expect(await useTools(repo, [...refused, ...others], { links: ['modules'] })).toEqual([
		...refused.map(() => expect.stringContaining('is outside')),
		expect.stringContaining('may hold secrets'),
		'[Nothing.]',
		'text of modules',
		'modules/x.txt:1: text of modules',
	]);
	expect(readFileSync(join(repo.top, 'private/x.txt'), 'utf8')).toBe('text of private');
});

test('output and time are bounded, and commands do not get the key', async () => {
	const repo = project({ 'long.txt': 'line\n'.repeat(2000) });
	const [flood, slow, long, env] = await useTools(repo, [
		call('run', { command: 'seq 200000' }),
		call('run', { command: 'sleep 200', timeout_seconds: 0.1 }),
		call('read', { path: 'long.txt' }),
		call('run', { command: 'env' }),
	]);
	expect(flood.length).toBeLessThan(41_000);
	expect(flood).toMatch(/^Exit code: 0\n1\n2\n.*left out.*\n200000$/s);
	expect(slow).toContain('Stopped after 0.1 seconds');
	expect(long).toContain('from_line 501');
	expect(env).not.toContain(key);
});

test('a bad call is explained to the model', async () => {
	const calls = [
		call('read', '{"path": '),
		call('read', { file: 'a' }),
		call('fly'),
		call('search', { pattern: '(' }),
		answer,
	];
	const explanations = ['not a JSON object', 'at path', 'no tool fly', 'Unmatched', 'on its own'];
	expect(await useTools(project(), calls)).toEqual(explanations.map((text) => expect.stringContaining(text)));
});

describe.each(['openai', 'responses', 'anthropic'])('%s', (type) => {
	async function converse(script, more) {
		const repo = project();
		const { api, settings } = await serve(repo, type, script);
		return { repo, api, ...(await ask(repo, agentOf({ ...settings, ...more }), { access: 'write' })) };
	}
	const cutOff = { content: ['So', call('write', { path: 'half.txt', content: 'ha' })], stopReason: 'max_tokens' };

	test('the call of a truncated reply is not run, and the model goes on', async () => {
		const { repo, api, result } = await converse(inOrder(cutOff, answer));
		expect(api.requests[1].last).toContain('cut off');
		expect([result.output, repo.exists('half.txt')]).toEqual([{ word: 'done' }, false]);
	});

	test('endless truncation, a refusal and too many turns each end the step', async () => {
		expect((await converse(() => cutOff)).result.failure.kind).toBe('too_long');
		const refusal = await converse(() => ({ content: 'I will not.', stopReason: 'refusal' }));
		expect(refusal.result.failure.message).toBe('The model refused: I will not.');
		const { api, result } = await converse(() => call('list'), { max_turns: 3 });
		expect(result).toMatchObject({ failure: { kind: 'budget' }, usage: { inputTokens: 3000 } });
		expect(api.requests.at(-1).last).toContain('one reply left');
	});

	test('the SDK retries, and an answer given as text is taken', async () => {
		const busy = httpError(503, 'overloaded_error', 'Busy', { 'retry-after-ms': '1' });
		expect((await converse(inOrder(busy, 'So: {"word": "done"}'))).result.output).toEqual({ word: 'done' });
	});

	test('a limit that says when it lifts is waited for, whatever its words', async () => {
		const headers = { 'retry-after': '3600', 'x-should-retry': 'false' };
		const { failure } = (await converse(() => httpError(429, 'rate_limit_error', 'Spend limit hit', headers))).result;
		expect(failure.kind).toBe('usage_limit');
		expect(failure.resetsAt).toBeGreaterThan(Date.now());
	});

	test('an API that says nothing is given up at the idle limit', async () => {
		const { result } = await converse(() => new Promise(() => {}), { idle_minutes: 0.001 });
		expect(result.failure.kind).toBe('silent');
	});

	test('a reply may take longer than the idle limit while it streams', async () => {
		const content = ['a b c d e f ', ...Array.from({ length: 5 }, () => call('list'))];
		const { result } = await converse(inOrder({ content, chunkDelayMs: 400 }, answer), { idle_minutes: 2 / 60 });
		expect(result.output).toEqual({ word: 'done' });
	});

	test('a model that cannot see an image is told so, and goes on', async () => {
		const script = inOrder(
			[call('run', { command: "printf '\\x89PNG' > a.png" }), call('read', { path: 'a.png' })],
			httpError(400, 'invalid_request_error', 'No images'),
			answer,
		);
		const { api, result } = await converse(script);
		expect(api.requests.map(({ body }) => JSON.stringify(body).includes('iVBORw=='))).toEqual([false, true, false]);
		expect([api.requests[2].results.length, result.output]).toEqual([2, { word: 'done' }]);
	});

	test.skipIf(type === 'anthropic')('a stream that breaks off is an outage, not an answer', async () => {
		const { result } = await converse(() => ({ content: '{"word": "half"}', isDropped: true }));
		expect(result.failure.isOutage).toBe(true);
	});

	test('a server that is down is told before any step', async () => {
		const repo = project();
		const { api, settings } = await serve(repo, type, inOrder());
		await api.close();
		const { problem } = await agentOf(settings).inspect({ cwd: repo.root, env: repo.env });
		expect(problem).toMatchObject({ kind: 'unavailable', message: expect.stringContaining('could not be reached') });
	});
});

test('Anthropic caches the system prompt and the conversation up to its last block', async () => {
	const repo = project();
	const { api, settings } = await serve(repo, 'anthropic', inOrder(call('list'), call('list'), answer));
	await ask(repo, agentOf(settings));
	const { system, messages } = api.requests[2].body;
	const marked = [...system, ...messages.flatMap(({ content }) => content)].filter((block) => block.cache_control);
	expect(marked).toEqual([system[0], messages.at(-1).content[0]]);
});

test('a local server needs no key', async () => {
	const repo = project();
	const { settings } = await serve(repo, 'openai', inOrder(answer));
	expect((await ask(repo, agentOf({ ...settings, api_key_env: undefined }))).result.failure).toBeUndefined();
});

test.each([
	['https://api.openai.com/v1', undefined, 'responses'],
	['https://eu.api.openai.com/v1', undefined, 'responses'],
	['https://api.openai.com/v1', 'chat', 'chat'],
	['https://team.openai.azure.com/openai/v1', undefined, 'chat'],
	['http://localhost:11434/v1', undefined, 'chat'],
])('%s, with api set to %s, is asked through %s', (address, api, chosen) => {
	expect(apiOf({ api }, address)).toBe(chosen);
});

test('the Responses API stores nothing, and gets the reasoning of each reply back before its call', async () => {
	const repo = project();
	const { api, settings } = await serve(repo, 'responses', inOrder(call('list'), answer));
	await ask(repo, agentOf(settings));
	const { store, input, tools } = api.requests[1].body;
	expect([store, tools[0].strict]).toEqual([false, false]);
	expect(input).toMatchObject([
		{ role: 'user' },
		{ type: 'reasoning', encrypted_content: expect.stringContaining('sealed') },
		{ type: 'function_call' },
		{ type: 'function_call_output', call_id: input[2].call_id },
	]);
});
