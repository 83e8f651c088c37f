import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { claudeBin, descendantsOf, isAlive, until } from '../../harness/test-project.js';
import { httpError } from '../../harness/scripted-api.js';
import { converse, draft, input, scripted, writePlan } from './planning.js';

const once = { 'x-should-retry': 'false' };
const tooLong = httpError(400, 'invalid_request_error', 'prompt is too long: 300000 tokens > 200000 maximum');

function program(repo, script) {
	const path = join(repo.top, 'claude');
	writeFileSync(path, `#!/bin/sh\n${script}\n`);
	chmodSync(path, 0o755);
	return { FUEL_CLAUDE_BIN: path };
}

test.each([
	[
		'a refused key',
		httpError(401, 'authentication_error', 'invalid x-api-key'),
		/not logged in, or its key was refused[^]*Run `claude` and log in/,
	],
	[
		'a model that is no longer offered',
		httpError(404, 'not_found_error', 'model: claude-opus-4-5-20251101'),
		/not offered[^]*`--model opus`/,
	],
	['a usage limit', httpError(429, 'rate_limit_error', 'Slow down', once), /usage limit[^]*Try again later/],
	[
		'an empty account',
		httpError(400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'),
		/out of credit[^]*Add credit/,
	],
	['a server error', httpError(500, 'api_error', 'Broken', once), /request failed[^]*try again/],
	['a message that is too long', tooLong, /too long[^]*Send less at once/],
])('%s ends in a plain message and exit 1, and the draft stays', async (_, error, message) => {
	const repo = project();
	const replies = [writePlan(), 'Drafted.'];
	await repo.script(() => replies.shift() ?? error);
	const { code, stdout, stderr } = await repo.fuel('plan', input('Go', 'More', 'never sent'));
	expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
	expect(stderr).not.toMatch(/^\s+at /m);
	expect(stdout).toContain(`fuel plan ${draft}`);
	expect(repo.read('.fuel/conversations/draft-rate-limit-the-api.json')).toContain('More');
});

test('being logged out shows in the header, and ends the first turn', async () => {
	const { repo, api } = await scripted([]);
	delete repo.env.ANTHROPIC_API_KEY;
	const { code, stdout, stderr } = await repo.fuel('plan', input('Go'));
	expect(stdout).toContain('not logged in');
	expect([code, stderr, api.requests]).toEqual([1, expect.stringContaining('Run `claude` and log in'), []]);
});

test('retries are shown as they happen', async () => {
	const { repo } = await scripted([httpError(529, 'overloaded_error', 'Overloaded'), 'Through at last.']);
	const { code, stdout, stderr } = await repo.fuel('plan', input('Go'));
	expect([code, stderr]).toEqual([
		0,
		expect.stringMatching(/The API is overloaded \(529\)\. Retrying in \d+s \(1 of \d+\)/),
	]);
	expect(stdout).toContain('Through at last.');
});

test('a refused connection is shown at its first retry', async () => {
	const running = project().start('plan', '-m', 'Go');
	await running.waitFor('Could not reach the API. Retrying in');
	running.child.kill('SIGINT');
	expect((await running.result).code).toBe(130);
});

test.each([
	['is missing', undefined, /not found at[^]*npm install -g @anthropic-ai\/claude-code/],
	[
		'is too old for the options',
		`echo "error: unknown option '--tools'" >&2; exit 1`,
		/does not support the options that Fuel needs[^]*claude update/,
	],
	[
		'says it is too old',
		`echo '{"type":"control_response","response":{"request_id":"initialize","response":{"claude_code_version":"2.1.9"}}}'; cat >/dev/null`,
		/2\.1\.9 is too old[^]*claude update/,
	],
	['dies at once', 'echo "no memory" >&2; exit 3', /exited with code 3: no memory/],
	['never speaks', 'exec sleep 600', /said nothing for 0.5 seconds/],
])('a claude that %s gets a plain message', async (name, script, message) => {
	const repo = project(
		name === 'never speaks' ? { '.fuel/config.yaml': 'planner:\n  silence_seconds: 0.5' } : undefined,
	);
	const env = script ? program(repo, script) : { FUEL_CLAUDE_BIN: join(repo.top, 'nothing') };
	const { code, stderr } = await repo.fuel('plan', { ...input('Go'), env });
	expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
});

test('a reply that goes silent is given up on', async () => {
	const { repo } = await scripted([{ content: 'Let me', hang: true }], {
		'.fuel/config.yaml': 'planner:\n  silence_seconds: 8',
	});
	const { code, stderr } = await repo.fuel('plan', input('Go'));
	expect([code, stderr]).toEqual([1, expect.stringContaining('said nothing for 8 seconds')]);
});

test.each(['between turns', 'during a reply'])(
	'a child that dies %s is restarted with the conversation',
	async (when) => {
		const isIdle = when === 'between turns';
		const { repo, api } = await scripted([
			writePlan(),
			'Drafted.',
			...(isIdle ? [] : [{ content: 'Let me', hang: true }]),
			'Still here.',
		]);
		const chat = converse(repo, '-m', 'Limit by API key');
		await chat.next();
		const [child] = descendantsOf(chat.child.pid);
		if (!isIdle) chat.type('And then?');
		if (!isIdle) await chat.waitFor('Let me');
		process.kill(child, 'SIGKILL');
		await until(() => !isAlive(child));
		expect(await (isIdle ? chat.send('And then?') : chat.next())).toBe('waiting');
		expect(chat.stdout).toContain('Still here.');
		expect(api.requests.at(-1).last).toMatch(/Limit by API key[^]*Drafted\.[^]*T2 Apply it[^]*And then\?$/);
	},
);

test('a message of 500 KB arrives whole, and is bounded when a full conversation starts again', async () => {
	const long = `start ${'é'.repeat(250_000)} end`;
	const repo = project();
	const api = await repo.script(({ all }) =>
		api.requests.length > 1 && !all.includes('<earlier>') ? tooLong : 'Read it.',
	);
	const { code, stdout } = await repo.fuel('plan', input(long, 'Next'));
	expect([code, api.requests[0].last.endsWith(long)]).toEqual([0, true]);
	expect(stdout).toContain('Starting again from the plan and the latest messages.');
	expect(api.requests.at(-1).last).toMatch(/<user>start é+\n\[…\]\né+ end<\/user>[^]*Next$/);
});

test('a line of 20 MB, and lines that are not understood, do no harm', async () => {
	const { repo } = await scripted(['Hello \x1b]0;title\x07\x1b[2Jthere.']);
	const noise = `node -e 'console.log(JSON.stringify({type:"new_kind",text:"x".repeat(2e7)}))'; echo not json; echo '{"type":"assistant"}'`;
	const { code, stdout } = await repo.fuel('plan', {
		...input('Hi'),
		env: program(repo, `${noise}\nexec ${claudeBin} "$@"`),
	});
	expect([code, stdout]).toEqual([0, expect.stringContaining('there.')]);
	expect(stdout).not.toMatch(/[\x1b\x07]/);
});

test.each([
	[['--selfguided', '--preplanned'], 2, 'Choose one of'],
	[['add rate limits'], 1, 'use `fuel plan -m TEXT`'],
	[['README.md'], 1, 'fuel plan --from README.md'],
	[['--from', 'missing.md'], 1, 'No such file'],
])('fuel plan %j is refused with the cause', async (args, exitCode, message) => {
	const { code, stderr } = await project().fuel('plan', ...args);
	expect([code, stderr]).toEqual([exitCode, expect.stringContaining(message)]);
});
