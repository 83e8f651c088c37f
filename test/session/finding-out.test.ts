import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { descendantsOf, isAlive, until } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { openTerminal } from '../../harness/terminal.js';
import { PlanSession } from '../../src/session/plan-session.ts';
import { project, userSettings } from '../support/project.js';
import { converse, eventsOf, input, scripted } from './planning.js';

const scout = (...questions) => call('mcp__fuel__scout', { questions });
const isScout = ({ system }) => system.includes('You are a scout');
const activityOf = (events) => events.filter(({ type }) => type === 'activity').map(({ text }) => text);

/** One message to an attended session. Gives the session and the questions that it put. */
async function attend(repo, answers = []) {
	const session = new PlanSession({ cwd: repo.root, env: repo.env });
	const asked = [];
	session.subscribe((event) => {
		if (event.type === 'waiting') setImmediate(() => session.end({}));
		if (event.type !== 'question') return;
		asked.push(event.question.text);
		setImmediate(() => session.answer(event.question.id, answers.shift()));
	});
	session.say('Find out');
	await session.run();
	return { ...session.state(), asked };
}

test('scouts search side by side, give only their conclusions, and are shown, locked and paid for', async () => {
	const repo = project({ 'CLAUDE.md': 'Team words.', 'a.txt': 'long and dull', '.env': 'hush' });
	const planner = inOrder(scout('Where is A?', 'Where is B?', 'Where is C?'), 'Done.');
	const api = await repo.script(async (request) => {
		if (!isScout(request)) return planner(request);
		const letter = /Where is (\w)/.exec(request.all)[1];
		if (request.results.length > 0) return `${letter} is in a.txt.`;
		await until(() => api.requests.filter(isScout).length >= 3);
		if (letter === 'C') return { content: 'C is elsewhere.', model: 'claude-haiku-4-5' };
		return ['a.txt', '.env', '../home/.gitconfig'].map((file_path) => call('Read', { file_path }));
	});
	const { log, usage, asked } = await attend(repo);

	const { last } = api.requests.at(-1);
	expect(last).toMatch(/A is in a.txt[^]*B is in a.txt[^]*no answer: .*claude-haiku-4-5 answered/);
	expect(last).not.toMatch(/long and dull|elsewhere/);
	expect(JSON.stringify(api.requests.map(({ body }) => body))).not.toMatch(/hush|test@example/);
	expect(api.requests.filter(({ system }) => !system.includes('Team words.'))).toEqual([]);
	expect(activityOf(log).filter((text) => text.startsWith('Scout 2'))).toEqual([
		'Scout 2: Where is B?',
		'Scout 2: Read a.txt',
		'Scout 2: Denied: Read .env',
		`Scout 2: Denied: Read ${join(repo.home, '.gitconfig')}`,
	]);
	expect(asked).toEqual([]);
	// Two requests of the planner's and two of each scout that finished, at $5 and $25 a million tokens.
	expect(usage).toEqual({ inputTokens: 6000, outputTokens: 600, costUsd: expect.closeTo(0.045) });
});

test('no scout outlives the conversation', async () => {
	const { repo, api } = await scripted([scout('Where?'), { content: 'Looking', hang: true }]);
	const running = converse(repo, '-m', 'Find out');
	await until(() => api.requests.length === 2);
	const processes = descendantsOf(running.child.pid);
	running.child.kill('SIGINT');
	expect([(await running.result).code, processes.length > 1]).toEqual([130, true]);
	await until(() => !processes.some(isAlive));
});

/** Two sites on loopback, and a model that repeats what Claude Code's side requests hold. */
async function web(...replies) {
	const repo = project();
	const [key, cert] = ['key', 'cert'].map((name) => join(repo.top, name));
	const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=IP:127.0.0.1';
	execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
	repo.env.NODE_EXTRA_CA_CERTS = cert;
	userSettings(repo, { skipWebFetchPreflight: true, permissions: { allow: ['WebFetch', 'WebSearch'] } });
	const visits = [];
	const hosts = [];
	for (const name of ['one', 'two']) {
		const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url }, response) => {
			visits.push(name + url);
			if (url === '/away') response.writeHead(302, { location: `https://${hosts[1]}/moved` });
			response.end(`The specification of ${name}.`);
		});
		await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
		repo.defer(() => server.close().closeAllConnections());
		hosts.push(`127.0.0.1:${server.address().port}`);
	}
	const fetch = (site, path) => call('WebFetch', { url: `https://${hosts[site]}/${path}`, prompt: 'What is it?' });
	const planner = inOrder(...replies.map((reply) => reply(fetch)), 'Done.');
	const api = await repo.script((each) => (each.tools.includes('Read') ? planner(each) : each.last));
	return { repo, api, visits, hosts };
}

test('a site, and searching, are each allowed once for the conversation, and a refusal contacts nothing', async () => {
	const search = (query) => () => call('WebSearch', { query });
	const { repo, api, visits, hosts } = await web(
		(fetch) => [fetch(0, 'a'), fetch(0, 'b')],
		(fetch) => fetch(0, 'away'),
		(fetch) => fetch(1, 'c'),
		search('refused words'),
		search('first words'),
		search('second words'),
	);
	const { asked, log } = await attend(repo, [{ yes: true }, { text: 'Use the README' }, { yes: false }, { yes: true }]);
	expect(asked).toEqual([
		`Claude wants to read https://${hosts[0]}/a. Allow ${hosts[0]} in this conversation?`,
		`Claude wants to read https://${hosts[1]}/c. Allow ${hosts[1]} in this conversation?`,
		'Claude wants to search the web for "refused words". Allow searches in this conversation?',
		'Claude wants to search the web for "first words". Allow searches in this conversation?',
	]);
	expect(visits.toSorted((a, b) => a.localeCompare(b))).toEqual(['one/a', 'one/away', 'one/b']);
	expect(api.requests.at(-1).all).toMatch(/The specification of one[^]*Use the README/);
	const searches = api.requests.filter(({ tools }) => tools.includes('web_search'));
	expect(searches.map(({ last }) => /\w+ words/.exec(last)[0])).toEqual(['first words', 'second words']);
	expect(activityOf(log)).toEqual(
		expect.arrayContaining([`Fetch https://${hosts[0]}/b`, `Denied: Fetch https://${hosts[1]}/c`]),
	);
});

test.each([
	['is off', [], [], []],
	['is on with --web', ['--web'], [], ['one/a']],
	['stays within the deny rules', ['--web'], ['WebFetch(domain:127.0.0.1)'], []],
])('with nobody to ask, the web %s', async (_, flags, deny, visited) => {
	const { repo, visits } = await web((fetch) => fetch(0, 'a'));
	repo.write({ '.claude/settings.json': JSON.stringify({ permissions: { deny } }) });
	const before = repo.tree();
	const { code, stdout } = await repo.fuel('plan', ...flags, input('Find out'));
	expect([code, visits, stdout.includes('Allow'), repo.tree()]).toEqual([0, visited, false, before]);
});

test.each([
	['itself', (calls) => calls],
	[
		'through scouts',
		(calls, request) =>
			isScout(request) && request.results.length > 0 ? 'Nothing.' : isScout(request) ? calls : scout('Where?'),
	],
])('an unattended planner that never stops calling tools, %s, is stopped', async (_, reply) => {
	const repo = project();
	const calls = Array.from({ length: 60 }, () => call('Read', { file_path: '.env' }));
	await repo.script((request) => reply(calls, request));
	const { code, stderr } = await repo.fuel('plan', input('Find out'));
	expect([code, stderr]).toEqual([1, expect.stringContaining('more than 100 tool calls for one message')]);
});

test('with --json the planner is stopped in a terminal too', async () => {
	const repo = project();
	await repo.script(() => Array.from({ length: 60 }, () => call('Read', { file_path: '.env' })));
	const terminal = openTerminal(repo, ['plan', '--json', '-m', 'Find out']);
	expect((await terminal.result).code).toBe(1);
	expect(terminal.raw).toContain('more than 100 tool calls for one message');
});

test("a newer model's notes between its calls are shown, and saved output is read without a question", async () => {
	const { repo, api } = await scripted(
		[
			[
				{ type: 'thinking', thinking: 'The needles are in one file.' },
				call('Grep', { pattern: 'needle', output_mode: 'content' }),
			],
			({ last }) => call('Read', { file_path: /saved to: (\S+)/.exec(last)[1], offset: 200 }),
			'Done.',
		],
		{ 'big.txt': `${`needle ${'x'.repeat(300)}\n`.repeat(200)}needle last\n` },
	);
	const events = eventsOf((await repo.fuel('--json', 'plan', '--model', 'opus', input('Find out'))).stdout);
	expect(activityOf(events)).toEqual(['The needles are in one file.', 'Search needle']);
	expect(events.filter(({ type }) => type === 'question')).toEqual([]);
	expect(api.requests[2].last).toContain('needle last');
});
