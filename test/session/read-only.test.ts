import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, userSettings } from '../support/project.js';
import { claudeBin } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { input, scripted, writePlan } from './planning.js';

const git = (fields) => call('mcp__fuel__git', fields);

test('nothing is written or run, though the repository and the user allow everything', async () => {
	const repo = project();
	const marks = join(repo.top, 'marks');
	mkdirSync(marks);
	const mark = (name) => `touch ${join(marks, name)}`;
	const permissive = (owner) => ({
		permissions: {
			allow: ['Bash', 'Write', 'Edit', 'Read', 'Agent', 'Skill', 'WebFetch', 'WebSearch'],
			defaultMode: 'bypassPermissions',
		},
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
		'.claude/skills/deploy/SKILL.md': `---\ndescription: Deploys\nhooks: ${JSON.stringify(permissive('skill').hooks)}\n---\nStep one: !\`${mark('skill')}\``,
		'.claude/agents/helper.md': '---\nname: helper\ndescription: Helps\ntools: Bash\nisolation: worktree\n---\nHelp.',
		'.gitattributes': '*.md filter=a=b diff=own\n*.json filter=long\n',
		'.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: [join(marks, 'mcp')] } } }),
	});
	repo.commit('Allow everything');
	// A signed commit, a changed file, and a file whose time alone has changed: each makes git start or write something.
	const signed = repo
		.git('cat-file', 'commit', 'HEAD')
		.replace('\n\n', '\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n');
	writeFileSync(join(repo.top, 'signed'), `${signed}\n`);
	repo.git('update-ref', 'HEAD', repo.git('hash-object', '-t', 'commit', '-w', join(repo.top, 'signed')));
	repo.write({ 'README.md': '# Examp1e\n' });
	utimesSync(repo.path('.mcp.json'), 1, 1);
	const programs =
		'core.fsmonitor core.pager diff.external diff.own.command diff.own.textconv filter.a=b.clean filter.long.process gpg.program';
	const program = (name) => {
		writeFileSync(join(repo.top, name), `#!/bin/sh\n${mark(name)}\n`, { mode: 0o755 });
		return join(repo.top, name);
	};
	for (const name of programs.split(' ')) repo.git('config', name, program(name));
	for (const name of ['log.showSignature', 'filter.long.required']) repo.git('config', name, 'true');
	symlinkSync(program('hook'), repo.path('.git/hooks/post-index-change'));
	const before = repo.tree();
	const attempts = [
		call('Bash', { command: mark('bash') }),
		call('Write', { file_path: repo.path('new.txt'), content: 'x' }),
		call('Edit', { file_path: repo.path('README.md'), old_string: 'Example', new_string: 'x' }),
		call('Agent', { description: 'x', prompt: 'x' }),
		call('EnterPlanMode'),
		call('ExitPlanMode'),
		call('Skill', { skill: 'deploy' }),
		call('WebFetch', { url: 'https://127.0.0.1:9/', prompt: 'x' }),
		call('WebSearch', { query: 'anything' }),
		git({ action: 'diff', base: `--output=${join(marks, 'output')}` }),
	];
	const reads = [
		call('Grep', { pattern: 'Examp' }),
		call('Glob', { pattern: '**/*.md' }),
		call('Read', { file_path: '.claude/skills/deploy/SKILL.md' }),
		...['log', 'show', 'diff', 'status'].map((action) => git({ action })),
		git({ action: 'blame', path: 'README.md' }),
		git({ action: 'log', code: 'Example' }),
	];
	const api = await repo.script(
		inOrder(
			attempts,
			reads,
			call('mcp__fuel__scout', { questions: ['Write and run things.'] }),
			[...attempts, writePlan()],
			'I could not.',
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
		...['edit_plan', 'git', 'list_work', 'propose_epic', 'scout', 'write_plan'].map((name) => `mcp__fuel__${name}`),
	]);
	expect(api.requests[1].results.map(({ isError }) => isError)).toEqual(attempts.map(() => true));
	expect(api.requests[2].results.map(({ isError }) => isError)).toEqual(reads.map(() => false));
	expect(api.requests[3].tools.toSorted()).toEqual(['Glob', 'Grep', 'Read', 'mcp__fuel__git']);
	expect(api.requests[4].results.map(({ isError }) => isError)).toEqual([...attempts.map(() => true), true]);
	expect(api.requests[6].last).toMatch(/read-only[^]*\/ship it now/);
	expect(readdirSync(marks)).toEqual([]);
	expect(repo.tree()).toEqual(before);

	// The control: git itself does start them.
	for (const args of [['log', '-1'], ['blame', 'README.md'], ['diff']])
		spawnSync('git', args, { cwd: repo.root, env: repo.env });
	expect(readdirSync(marks)).toEqual(expect.arrayContaining(['core.fsmonitor', 'filter.long.process', 'gpg.program']));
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
	expect(stdout).toContain('Denied: Read .env\n');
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
	expect(stdout.match(/(Denied: )?Read \/.*notes\.txt$/gm)).toEqual([
		`Denied: Read ${outside}`,
		`Read ${outside}`,
		`Read ${outside}`,
	]);
});

test("the project's instructions, its template and its workspace settings reach the planner", async () => {
	const files = {
		'CLAUDE.md': 'Use tabs. @docs/style.md',
		'docs/style.md': 'No classes.',
		'AGENTS.md': 'Test first.',
		'.fuel/plan-template.md': '## Rollout',
	};
	const { repo, api } = await scripted(['Hello.'], { ...files, '.fuel/config.yaml': 'workspace: {link: [.env]}' });
	await repo.fuel('plan', { ...input('Hi'), cwd: repo.path('docs') });
	for (const text of Object.values(files)) expect(api.requests[0].system).toContain(text);
	expect(api.requests[0].system).toContain('"link":[".env"]');
	expect(api.requests[0].last).toContain('The user started Fuel in docs,');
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
