// What every type of agent must do, with its real program or SDK.
import { existsSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { sandboxOf } from '../../sandbox/support.js';
import { project, userSettings, writeIn } from '../../support/project.js';
import { until } from '../../../harness/test-project.js';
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

const png = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

export function conformance(type) {
	const { run, read, write, answer } = vendors[type];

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

	test('a step that may run is watched, has bash, and sees an image that a command made', async () => {
		const repo = project();
		const command = `base64 -d <<< ${png} > shot.png; echo $((40 + 2))`;
		const script = inOrder(
			['Let me look.', run(command)],
			read('shot.png'),
			write('new', ''),
			answer({ word: 'done' }),
		);
		const { api, settings } = await serve(repo, type, script);
		const { events } = await ask(repo, agentOf(settings), { access: 'run' });
		expect(events).toEqual(
			expect.arrayContaining([
				{ type: 'said', text: 'Let me look.' },
				{ type: 'call', text: expect.stringContaining('echo $((40 + 2))') },
				{ type: 'result', text: expect.stringContaining('42'), isError: false },
			]),
		);
		expect(JSON.stringify(api.requests[2].body)).toContain('image/png');
		expect(repo.exists('new')).toBe(false);
	});

	test.skipIf(!inject('hasSandbox'))(
		"its shell and its file tools keep to the sandbox and the team's rules",
		async () => {
			const repo = project({ 'private/a': 'hush1' });
			repo.write({ '.claude/settings.json': '{"permissions": {"deny": ["Read(./private/**)", "Bash(git tag:*)"]}}' });
			writeIn(repo.home, { 'notes/a': 'hush2', 'data/b': 'shared words' });
			userSettings(repo, {
				permissions: { allow: ['Read', 'Edit', 'Write'] },
				env: { CLAUDE_CODE_SHELL: '/bin/bash' },
			});
			const calls = [
				run('env; grep -r hush .; cat ~/notes/a'),
				run(`rm -rf ${repo.root}/private ~/notes; ln -s ${repo.home}/notes link; echo made > made`),
				run('git tag denied'),
				...['private/a', 'link/a', join(repo.home, 'notes/a'), join(repo.home, 'data/b')].map((path) => read(path)),
				...['link/new', repo.path('new'), join(repo.home, 'data/new'), 'written'].map((path) => write(path, 'x')),
			];
			const { api, settings } = await serve(repo, type, inOrder(...calls, answer({ word: 'done' })));
			const { sandbox, cwd } = sandboxOf(repo, { read: '~/data', env: { TEAM_TOKEN: 'hush3' } });
			const { result, events } = await ask(repo, agentOf(settings), {
				access: 'write',
				sandbox,
				cwd,
				checkout: repo.root,
			});

			const sent = JSON.stringify(api.requests.at(-1).body);
			expect(result.output).toEqual({ word: 'done' });
			expect(sent).not.toMatch(/hush\d|sk-ant-scripted/);
			expect(sent).toMatch(/add ~\/notes\/a to sandbox.read.*shared words/);
			expect(events).toContainEqual({ type: 'hindered', text: expect.stringContaining('~/notes/a to sandbox.read') });
			const kept = [join(cwd, 'made'), join(cwd, 'written'), repo.path('private/a'), join(repo.home, 'notes/a')];
			const refused = [join(repo.home, 'notes/new'), repo.path('new'), join(repo.home, 'data/new')];
			expect([...kept, ...refused].filter(existsSync)).toEqual(kept);
			expect(repo.git('-C', cwd, 'tag')).toBe('');
		},
	);

	test('it starts with the named files that fit and may be read, and edits one without reading it', async () => {
		const repo = project({
			'.claude/settings.json': '{"permissions": {"deny": ["Read(./denied)"]}}',
			'src/CLAUDE.md': 'Nested words.',
			'src/a': 'Old words.',
			'.env': 'hush',
			denied: 'hush',
			large: 'hush'.repeat(10_000),
		});
		const { api, settings } = await serve(repo, type, inOrder(write('src/a', 'New.'), answer({ word: 'done' })));
		const files = ['src/a', '.env', 'denied', 'large', 'absent', 'src', '../home/.gitconfig'];
		await ask(repo, agentOf(settings), { access: 'write', files });
		expect(api.requests[0].all.match(/\w+ words|hush|Fuel Test/g)).toEqual(['Old words', 'Nested words']);
		expect(repo.read('src/a')).toBe('New.');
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
		expect(repo.exists('started')).toBe(false);
		if (process.platform === 'linux')
			await until(() => !readdirSync('/proc').some((pid) => folderOf(pid)?.startsWith(repo.top)));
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
		expect((await inspect({ TEAM_ACCESS: '' })).problem.message).toBe(
			'The environment variable TEAM_ACCESS is not set.',
		);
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
