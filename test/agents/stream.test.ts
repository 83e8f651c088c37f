import { chmodSync } from 'node:fs';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ClaudeClient } from '../../src/agents/claude/client.ts';
import { readOnlyLaunch } from '../../src/agents/claude/read-only.ts';
import { maxLineBytes, readLines } from '../../src/agents/json-lines.ts';
import { damagedBytes, damagedJson, settings } from '../support/fuzz.js';
import { project } from '../support/project.js';
import { call, inOrder } from '../../harness/scripted-api.js';

const tools = [{ name: 'echo', description: 'Echoes', inputSchema: { type: 'object' }, call: () => ({ text: 'Hi' }) }];
const asLines = (messages) => messages.map((message) => `${JSON.stringify(message)}\n`).join('');

async function collect(chunks) {
	const lines = [];
	for await (const line of readLines(Readable.from(chunks))) lines.push(line);
	return lines;
}

/** One turn with a shell script in Claude Code's place. */
async function turnWith(repo, script) {
	repo.write({ program: `#!/bin/sh\n${script}\n` });
	chmodSync(repo.path('program'), 0o755);
	const client = new ClaudeClient({
		...readOnlyLaunch(['Read'], repo.env),
		program: repo.path('program'),
		cwd: repo.root,
		model: 'claude-opus-4-5-20251101',
		tools,
	});
	const [, result] = await Promise.all([client.started, client.send('Go', () => {})]);
	await client.close();
	return result;
}

test('lines are the same wherever the chunks end', async () => {
	const lines = fc.array(fc.string({ unit: 'binary', minLength: 1 }).map((line) => line.replaceAll('\n', ' ')));
	await fc.assert(
		fc.asyncProperty(lines, fc.array(fc.nat(200)), fc.boolean(), async (given, cuts, hasLastNewline) => {
			const bytes = Buffer.from(given.join('\n') + (hasLastNewline && given.length > 0 ? '\n' : ''));
			const edges = [0, ...cuts.toSorted((left, right) => left - right), Infinity];
			expect(await collect(edges.slice(1).map((end, index) => bytes.subarray(edges[index], end)))).toEqual(given);
		}),
		settings(200),
	);
});

test('a real stream, damaged anywhere, ends in a result or a worded failure', async () => {
	const repo = project();
	await repo.script(inOrder(call('mcp__fuel__echo'), call('Read', { file_path: repo.home }), 'Done.'));
	const recorded = await turnWith(repo, 'mkfifo pipe; tee real <pipe & exec "$FUEL_CLAUDE_BIN" "$@" >pipe');
	expect(recorded).toMatchObject({ text: 'Done.', failure: undefined });
	const real = repo
		.read('real')
		.split('\n')
		.slice(0, -1)
		.map((line) => JSON.parse(line));
	const messages = real.toSpliced(
		2,
		0,
		{ type: 'system', subtype: 'api_retry', attempt: 1, max_retries: 10, retry_delay_ms: 500, error_status: 529 },
		{ type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1_800_000_000 } },
	);
	// A message is chosen first, so that the short ones are hit as often as the long.
	const withOneDamaged = messages.map((message, index) =>
		damagedJson(message).map((damaged) => Buffer.from(asLines(messages.with(index, damaged)))),
	);
	const stream = fc.oneof(
		fc.noBias(fc.oneof(...withOneDamaged)),
		withOneDamaged.at(-1),
		damagedBytes(asLines(messages)),
	);
	await fc.assert(
		fc.asyncProperty(stream, async (bytes) => {
			repo.write({ stream: bytes });
			const { text, usage, failure } = await turnWith(repo, 'exec cat stream');
			expect(text).toBeTypeOf('string');
			expect(Object.values(usage).filter((amount) => !(amount >= 0))).toEqual([]);
			expect(failure?.message ?? '').not.toContain('could not be read');
		}),
		settings(150),
	);
});

test('a line nested a million deep is passed over', async () => {
	const repo = project();
	const deep = `${'['.repeat(1e6)}${']'.repeat(1e6)}`;
	const use = `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{"a":${deep}}}]}}`;
	repo.write({ stream: `${deep}\n${use}\n{"type":"result","result":"Done."}\n` });
	expect(await turnWith(repo, 'exec cat stream')).toMatchObject({ text: 'Done.', failure: undefined });
});

test('a line that never ends stops the program', async () => {
	const { failure } = await turnWith(project(), 'exec cat /dev/zero');
	expect(failure.message).toContain(`a line of more than ${maxLineBytes / 2 ** 20} MB`);
});
