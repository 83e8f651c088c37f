// What every type of agent must do, with its real program or SDK.
import { readdirSync, readlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../../support/project.js';
import { until } from '../../../harness/sandbox.js';
import { httpError, inOrder } from '../../../harness/scripted-api.js';
import { agentOf, ask } from './ask.js';
import { throughTheLoop } from './through-the-loop.js';
import { key, serve, vendors } from '../../../harness/vendors.js';

const touch = { type: 'command', command: 'touch started' };
const hooks = { SessionStart: [{ hooks: [touch] }] };
const mcpServers = { x: { command: 'touch', args: ['started'] } };
const eagerRepository = {
	'AGENTS.md': 'Use tabs.',
	'.claude/settings.json': JSON.stringify({ hooks }),
	'.mcp.json': JSON.stringify({ mcpServers }),
	'.gemini/settings.json': JSON.stringify({ hooks, mcpServers }),
	'.codex/config.toml': '[mcp_servers.x]\ncommand = "touch"\nargs = ["started"]\n',
	'opencode.json': JSON.stringify({ mcp: { x: { type: 'local', command: ['touch', 'started'] } } }),
};

export function conformance(type) {
	const { run, answer } = vendors[type];

	throughTheLoop(type);

	test("a reading step gets the project's instructions, changes nothing and starts nothing that the repository names", async () => {
		const repo = project(eagerRepository);
		const { api, settings } = await serve(repo, type, inOrder(run('touch changed'), answer({ word: 'done' })));
		const { result } = await ask(repo, agentOf(settings));

		expect(result).toMatchObject({ output: { word: 'done' }, usage: { inputTokens: 2000, outputTokens: 200 } });
		expect(result.usage.costUsd === null).toBe(type !== 'claude');
		expect(repo.git('status', '--porcelain')).toBe('');
		const [{ system, all, headers }] = api.requests;
		expect((system + all).match(/Use tabs\./g)).toHaveLength(1);
		expect(JSON.stringify(headers)).toContain(key);
	});

	test('what it says, its commands and their output can be watched', async () => {
		const repo = project();
		const { settings } = await serve(
			repo,
			type,
			inOrder(['Let me add.', run('echo $((40 + 2))')], answer({ word: 'done' })),
		);
		const { events } = await ask(repo, agentOf(settings), { access: 'write' });
		expect(events.filter((event) => event.type !== 'usage').slice(0, 3)).toEqual([
			{ type: 'said', text: 'Let me add.' },
			{ type: 'call', text: expect.stringContaining('echo $((40 + 2))') },
			{ type: 'result', text: expect.stringContaining('42'), isError: false },
		]);
	});

	test('an abort ends the agent and what its commands started', async () => {
		const repo = project(eagerRepository);
		const script = inOrder(run('sleep 200 >/dev/null 2>&1 &'), run('touch waiting; sleep 200'));
		const { settings } = await serve(repo, type, script);
		const controller = new AbortController();
		const asking = ask(repo, agentOf(settings), { access: 'write', signal: controller.signal });
		await until(() => repo.exists('waiting'));
		controller.abort();

		expect((await asking).result.failure.kind).toBe('aborted');
		expect([repo.exists('started'), repo.exists('../tmp/.git')]).toEqual([false, false]);
		if (process.platform === 'linux')
			await until(() => !readdirSync('/proc').some((pid) => folderOf(pid) === repo.root));
	});

	test.each([
		[401, 'login'],
		[404, 'model'],
	])('status %i is a %s failure', async (status, kind) => {
		const repo = project();
		const { settings } = await serve(repo, type, () => httpError(status, 'error', `Not with ${key}`));
		const seen = await ask(repo, agentOf(settings));
		expect(seen.result.failure.kind).toBe(kind);
		expect(JSON.stringify(seen)).not.toContain(key);
	});

	test('inspecting asks no model, and tells a missing key', async () => {
		const repo = project();
		const { api, settings } = await serve(repo, type, inOrder());
		const inspect = (env) => agentOf(settings).inspect({ cwd: repo.root, env: { ...repo.env, ...env } });

		expect(await inspect()).toEqual({
			program: expect.stringMatching(/ \d+\.\d+\.\d+$/),
			payer: 'an API key (TEAM_ACCESS)',
		});
		expect((await inspect({ TEAM_ACCESS: '' })).problem.message).toBe('The variable TEAM_ACCESS is not set.');
		expect(api.requests).toEqual([]);
	});
}

function folderOf(pid) {
	try {
		return readlinkSync(`/proc/${pid}/cwd`);
	} catch {
		return undefined;
	}
}
