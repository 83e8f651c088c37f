import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { configSchema } from '../../src/project/config/schema.ts';
import { project } from '../support/project.js';
import { inOrder } from '../../harness/scripted-api.js';

async function doctor(repo, options = {}) {
	const { code, stdout } = await repo.fuel('doctor', '--json', options);
	const lines = JSON.parse(stdout).map(({ name, status, message, hint }) => [name, `${status}: ${message} ${hint}`]);
	return { code, ...Object.fromEntries(lines) };
}

test('a healthy project passes, without a request to a model or a change to a file', async () => {
	const repo = project();
	const api = await repo.script(inOrder());
	const before = repo.tree();
	const { code, stdout } = await repo.fuel('doctor');
	expect(code).toBe(0);
	expect(stdout.match(/^ok /gm)).toHaveLength(7);
	expect(stdout).toContain('Claude Code 2.1.358, paid by an API key (ANTHROPIC_API_KEY)');
	expect([api.requests, repo.tree()]).toEqual([[], before]);
});

test('every fault is told with its fix, and none hides another', async () => {
	const repo = project(
		{ '.fuel/config.yaml': 'routing:\n  plna: codex', '.fuel/fuel.db': 'not a database' },
		{ git: false },
	);
	const found = await doctor(repo, { env: { ANTHROPIC_API_KEY: '' } });
	expect(found).toMatchObject({
		code: 1,
		git: expect.stringMatching(/^warning: .*git init/),
		database: expect.stringMatching(/^error: The database is damaged.*accept-plan --all/),
		configuration: expect.stringMatching(/^error: .fuel\/config.yaml:2: .*did you mean plan/),
		'agent claude': expect.stringMatching(/^error: .*not logged in/),
	});
	expect(repo.read('.fuel/fuel.db')).toBe('not a database');
});

test('a broken plan and an agent that no route uses are only warnings', async () => {
	const repo = project({
		'.fuel/plans/draft-a.md': '# A\n\n- [ ] T1 One\n  - after: T9\n',
		'.fuel/config.yaml': 'agents:\n  spare: {type: openai, model: m}',
	});
	expect(await doctor(repo)).toMatchObject({
		code: 0,
		plans: expect.stringMatching(/^warning: .fuel\/plans\/draft-a.md:\d: .*T9/),
		'agent spare': expect.stringMatching(/^warning: The environment variable OPENAI_API_KEY is not set/),
	});
});

test.each([
	['missing', undefined, 'OpenCode was not found'],
	['too new', 'echo 3.0.1', 'OpenCode 3.0.1 is newer than this Fuel supports'],
	['too old', 'echo 1.19.5 --format --agent --title', 'OpenCode 1.19.5 lacks --standalone'],
])('a program that is %s is told once by doctor and by go, and uses no attempt', async (_, script, message) => {
	const config = 'agents:\n  opencode: {type: opencode, program: tools/opencode}\nrouting: {check: opencode}';
	const repo = project({ '.fuel/config.yaml': config, 'tools/opencode': `#!/bin/sh\n${script}\n` });
	if (script) chmodSync(repo.path('tools/opencode'), 0o755);
	expect((await doctor(repo))['agent opencode']).toMatch(
		new RegExp(`^error: ${message}.*npm install -g @opencode/cli@`),
	);

	const { id } = await repo.json('add', 'One');
	const { code, stderr } = await repo.fuel('go');
	expect([code, stderr.split(message).length - 1]).toEqual([1, 1]);
	expect([(await repo.json('show', id)).status, await repo.json('runs', id)]).toEqual(['open', []]);
});

test('the manual names every key of the configuration, and the versions that the tests pin', () => {
	const read = (path) => readFileSync(new URL(path, import.meta.url), 'utf8');
	const keysOf = (node, path) => [
		...[...(node.anyOf ?? []), ...(node.oneOf ?? [])].flatMap((branch) => keysOf(branch, path)),
		...(node.additionalProperties ? keysOf(node.additionalProperties, []) : []),
		...Object.entries(node.properties ?? {}).flatMap(([key, child]) =>
			child.properties ? keysOf(child, [...path, key]) : [[...path, key].join('.'), ...keysOf(child, [...path, key])],
		),
	];
	const keys = keysOf(z.toJSONSchema(configSchema, { io: 'input' }), []).map((key) => `\`${key}\``);
	const pins = Object.entries(JSON.parse(read('programs/package.json')).dependencies);
	const expected = [...keys, ...pins.map(([name, version]) => `\`${name}\` ${String(version)}`)];
	expect(keys).toContain('`max_turns`');
	expect(expected.filter((text) => !read('../../docs/configuration.md').includes(text))).toEqual([]);
});
