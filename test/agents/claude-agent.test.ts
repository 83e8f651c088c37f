import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { isAlive, until } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { agentOf, ask, open } from './support/ask.js';

const answer = call('StructuredOutput', { word: 'done' });

test('a reading step sees the workspace and its links, and nothing else', async () => {
	const repo = project({ 'a.txt': 'inside', 'CLAUDE.md': 'Use tabs.', '.env': 'A=hidden' });
	for (const name of ['modules', 'private']) {
		mkdirSync(join(repo.top, name));
		writeFileSync(join(repo.top, name, 'x.txt'), `text of ${name}`);
		symlinkSync(join(repo.top, name), repo.path(name));
	}
	const reads = ['a.txt', 'modules/x.txt', 'private/x.txt', '../private/x.txt', '.env'];
	const api = await repo.script(inOrder(...reads.map((path) => call('Read', { file_path: repo.path(path) })), answer));
	const { result, activity } = await ask(repo, agentOf(), { links: ['modules'] });

	expect(result).toMatchObject({ status: 'answered', output: { word: 'done' } });
	expect(result.usage.costUsd).toBeGreaterThan(0);
	expect(api.requests.slice(1).map(({ results }) => results[0].isError)).toEqual([false, false, true, true, true]);
	expect(api.requests[0].tools.sort()).toEqual(['Glob', 'Grep', 'Read', 'StructuredOutput']);
	expect(api.requests[0].system).toContain('Use tabs.');
	expect(activity[0]).toBe('Read a.txt');
});

test("the do step edits and runs in its workspace, and starts nothing that the repository's settings name", async () => {
	const touch = { type: 'command', command: 'touch hooked' };
	const repo = project({
		'AGENTS.md': 'Use tabs.',
		'.claude/settings.json': JSON.stringify({ hooks: { SessionStart: [{ hooks: [touch] }] } }),
		'.mcp.json': JSON.stringify({ mcpServers: { x: { command: 'touch', args: ['served'] } } }),
	});
	const api = await repo.script(
		inOrder(
			call('Write', { file_path: repo.path('new.txt'), content: 'new' }),
			call('Write', { file_path: join(repo.top, 'outside.txt'), content: 'new' }),
			call('Bash', { command: 'cp new.txt copy.txt && echo $(pwd) > where.txt' }),
			answer,
		),
	);
	const { result } = await ask(repo, agentOf(), { access: 'write' });

	expect(result.output).toEqual({ word: 'done' });
	expect(repo.git('status', '--porcelain')).toBe('?? copy.txt\n?? new.txt\n?? where.txt');
	expect(repo.exists('../outside.txt')).toBe(false);
	expect(api.requests[0].system).toContain('Use tabs.');
});

test('the tools of the do step can be narrowed', async () => {
	const repo = project();
	const commands = ['git tag allowed', 'rm README.md'];
	const api = await repo.script(inOrder(...commands.map((command) => call('Bash', { command })), answer));
	await ask(repo, agentOf({ type: 'claude', tools: ['Read', 'Bash(git tag:*)'] }), { access: 'write' });

	expect(api.requests[0].tools.sort()).toEqual(['Bash', 'Read', 'StructuredOutput']);
	expect([repo.git('tag'), repo.exists('README.md')]).toEqual(['allowed', true]);
});

test('an abort ends what Bash started, and still reports the cost', async () => {
	const repo = project();
	await repo.script(
		inOrder(
			call('Bash', { command: 'sleep 60 >/dev/null 2>&1 & echo $! > left' }),
			call('Bash', { command: 'sleep 60 & echo $! > pid; wait' }),
		),
	);
	const controller = new AbortController();
	const asking = ask(repo, agentOf(), { access: 'write', signal: controller.signal });
	await until(() => repo.exists('pid') && repo.read('pid'));
	controller.abort();
	const { result, pids } = await asking;

	expect(result.failure.kind).toBe('aborted');
	expect(result.usage.costUsd).toBeGreaterThan(0);
	expect([...pids, Number(repo.read('pid')), Number(repo.read('left'))].map(isAlive)).toEqual([false, false, false]);
});

test('a dollar limit and an answer from another model are failures of their own kinds', async () => {
	const repo = project();
	await repo.script(() => ({ content: call('Glob', { pattern: '*' }), model: 'claude-haiku-4-5' }));
	expect((await ask(repo, agentOf(), { maxCostUsd: 0.001 })).result.failure.kind).toBe('budget');
	expect((await ask(repo, agentOf({ type: 'claude', model: 'opus' }))).result.failure.kind).toBe('model');
});

test('a context goes on from its last answer, ends strays after each, and says when it has forgotten', async () => {
	const repo = project();
	const leave = call('Bash', { command: 'sleep 60 >/dev/null 2>&1 & echo $! > left' });
	const api = await repo.script(inOrder(leave, answer, answer, answer));
	const context = open(repo, agentOf(), { access: 'write' });
	expect(context.remembers()).toBe(false);
	const { pids } = await context.ask({ prompt: 'The first question.' });
	if (process.platform === 'linux') await until(() => !isAlive(Number(repo.read('left'))));

	expect(context.remembers()).toBe(true);
	expect((await context.ask({ prompt: 'The second.' })).result.output).toEqual({ word: 'done' });
	expect(api.requests[2].all).toContain('The first question.');

	process.kill(pids[0], 'SIGKILL');
	await until(() => !context.remembers());
	expect((await context.ask({ prompt: 'The third.' })).result.status).toBe('answered');
	expect(api.requests[3].all).not.toContain('The first question.');
});
