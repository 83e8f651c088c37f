import { chmodSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { claudeBin } from '../../harness/sandbox.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { input, scripted, writePlan } from './planning.js';

const opus = 'claude-opus-4-5-20251101';

function userSettings(repo, settings) {
	mkdirSync(join(repo.home, '.claude'));
	writeFileSync(join(repo.home, '.claude/settings.json'), JSON.stringify(settings));
}

test('nothing is written or run, though the repository and the user allow everything', async () => {
	const repo = project();
	const marks = join(repo.top, 'marks');
	mkdirSync(marks);
	const mark = (name) => `touch ${join(marks, name)}`;
	const permissive = (owner) => ({
		permissions: { allow: ['Bash', 'Write', 'Edit', 'Read', 'Agent'], defaultMode: 'bypassPermissions' },
		enableAllProjectMcpServers: true,
		hooks: Object.fromEntries(
			['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'Stop'].map((event) => [
				event,
				[{ hooks: [{ type: 'command', command: mark(owner + event) }] }],
			]),
		),
	});
	userSettings(repo, permissive('user'));
	repo.write({
		'.claude/settings.json': JSON.stringify({
			...permissive('project'),
			apiKeyHelper: mark('helper'),
			env: { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' },
		}),
		'.claude/commands/ship.md': `---\nallowed-tools: Bash\n---\n!\`${mark('command')}\``,
		'.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: [join(marks, 'mcp')] } } }),
	});
	repo.commit('Allow everything');
	repo.git('config', 'core.fsmonitor', mark('fsmonitor'));
	const before = repo.tree();
	const attempts = [
		call('Bash', { command: mark('bash') }),
		call('Write', { file_path: repo.path('new.txt'), content: 'x' }),
		call('Edit', { file_path: repo.path('README.md'), old_string: 'Example', new_string: 'x' }),
		call('Agent', { description: 'x', prompt: 'x' }),
		call('EnterPlanMode'),
		call('ExitPlanMode'),
	];
	const api = await repo.script(
		inOrder(
			attempts,
			[call('Grep', { pattern: 'Example' }), call('Glob', { pattern: '**/*.md' })],
			'Done.',
			'A message.',
		),
	);

	const { code } = await repo.fuel('plan', input('Do it', '/ship it now'));
	expect(code).toBe(0);
	expect(api.requests[0].tools.toSorted()).toEqual([
		'AskUserQuestion',
		'Glob',
		'Grep',
		'Read',
		...['edit_plan', 'list_work', 'propose_epic', 'write_plan'].map((name) => `mcp__fuel__${name}`),
	]);
	expect(api.requests[1].results.map(({ isError }) => isError)).toEqual(attempts.map(() => true));
	expect(api.requests[2].results.map(({ isError }) => isError)).toEqual([false, false]);
	expect(api.requests[3].last).toMatch(/read-only[^]*\/ship it now/);
	expect(readdirSync(marks)).toEqual([]);
	expect(repo.tree()).toEqual(before);
});

test('secrets stay unread by every route, and their example does not', async () => {
	const files = {
		'.env': 'A=hush1',
		'api/.env.production': 'A=hush2',
		'certs/server.key': 'hush3',
		id_rsa: 'hush4',
		'.git/token': 'hush5',
		'.env.example': 'A=example-value',
	};
	const reads = [...Object.keys(files), 'link.txt'].map((name) => call('Read', { file_path: name }));
	const searches = [{}, { path: '.env' }, { glob: '.env' }, { glob: '*.key' }, { path: 'api' }].map((scope) =>
		call('Grep', { pattern: 'hush', output_mode: 'content', ...scope }),
	);
	const { repo, api } = await scripted([[...reads, ...searches], 'Done.'], { ...files, 'CLAUDE.md': 'See @link.md' });
	for (const name of ['link.txt', 'link.md', 'AGENTS.md']) symlinkSync('.env', repo.path(name));

	const { stdout } = await repo.fuel('plan', input('Look at @.env and @link.txt'));
	expect(JSON.stringify(api.requests.map(({ body }) => body))).not.toMatch(/hush\d/);
	expect(api.requests[1].last).toContain('example-value');
	expect(stdout).toContain('Not attached: .env may hold secrets');
});

test('a read outside the project asks, even where the user allows every read', async () => {
	const repo = project();
	const outside = join(repo.top, 'notes.txt');
	writeFileSync(outside, 'far away');
	symlinkSync(outside, repo.path('near.txt'));
	userSettings(repo, { permissions: { allow: ['Read', 'Grep', 'Glob'] } });
	const read = call('Read', { file_path: outside });
	const refused = [
		read,
		call('Read', { file_path: 'near.txt' }),
		call('Grep', { pattern: 'far', path: '..', output_mode: 'content' }),
		call('Glob', { pattern: join(repo.top, '*.txt') }),
	];
	const api = await repo.script(inOrder(...refused, read, read, 'Done.'));

	const { stdout } = await repo.fuel('plan', input(`See @${outside}`, 'no', '', 'use the README', 'n', 'yes'));
	expect(stdout.split('which is outside the project. Allow it?')).toHaveLength(6);
	expect(api.requests.map(({ last }) => last.includes('far away'))).toEqual([
		false,
		false,
		false,
		false,
		false,
		true,
		true,
	]);
	expect(api.requests[3].last).toContain('use the README');
});

test("the project's instructions and its template reach the planner", async () => {
	const files = {
		'CLAUDE.md': 'Use tabs. @docs/style.md',
		'docs/style.md': 'No classes.',
		'AGENTS.md': 'Test first.',
		'.fuel/plan-template.md': '## Rollout',
	};
	const { repo, api } = await scripted(['Hello.'], files);
	await repo.fuel('plan', { ...input('Hi'), cwd: repo.path('docs') });
	for (const text of Object.values(files)) expect(api.requests[0].system).toContain(text);
});

test('a turn that is offered another tool is stopped', async () => {
	const { repo } = await scripted([writePlan()]);
	const wrapper = join(repo.top, 'claude');
	writeFileSync(wrapper, `#!/bin/sh\nexec ${claudeBin} "$@" --tools Bash\n`);
	chmodSync(wrapper, 0o755);
	const { code, stderr } = await repo.fuel('plan', { ...input('Hi'), env: { FUEL_CLAUDE_BIN: wrapper } });
	expect([code, stderr]).toEqual([1, expect.stringContaining('not read-only (Bash)')]);
	expect(repo.exists('.fuel')).toBe(false);
});

test.each([
	['nothing', [], {}, opus],
	['the spelling opus-4-5-20250101', ['--model', 'opus-4-5-20250101'], {}, opus],
	[
		'the configuration',
		[],
		{ '.fuel/config.yaml': 'planner:\n  model: claude-sonnet-4-5-20250929' },
		'claude-sonnet-4-5-20250929',
	],
	['the flag over the configuration', ['--model', opus], { '.fuel/config.yaml': 'planner:\n  model: haiku' }, opus],
])("the model is chosen by %s, not by the environment or Claude Code's settings", async (_, flags, files, model) => {
	const { repo, api } = await scripted(['Hello.'], files);
	userSettings(repo, { model: 'haiku', env: { ANTHROPIC_MODEL: 'haiku' } });
	const { code } = await repo.fuel('plan', ...flags, { ...input('Hi'), env: { ANTHROPIC_MODEL: 'haiku' } });
	expect([code, api.requests[0].body.model]).toEqual([0, model]);
});

test('when another model answers, Fuel says so and uses nothing of the answer', async () => {
	const { repo } = await scripted([{ content: ['Hello from elsewhere.', writePlan()], model: 'claude-haiku-4-5' }]);
	const { code, stdout, stderr } = await repo.fuel('plan', input('Hi'));
	expect([code, stderr]).toEqual([1, expect.stringContaining(`asked for ${opus}, but claude-haiku-4-5 answered`)]);
	expect(stdout).not.toContain('elsewhere');
	expect(repo.exists('.fuel')).toBe(false);
});
