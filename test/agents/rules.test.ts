import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { claudeBin } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { serve } from '../../harness/vendors.js';
import { readRules } from '../../src/agents/rules/rules.ts';
import { draft, input, writePlan } from '../session/planning.js';
import { project, userSettings, writeIn } from '../support/project.js';
import { agentOf, ask } from './support/ask.js';

const denying = (...deny) => JSON.stringify({ permissions: { deny } });
const rulesOf = (repo, site) => readRules({ cwd: repo.root, env: repo.env, ...site });
const everything = (api) => JSON.stringify(api.requests.map(({ body }) => body));
const answer = call('StructuredOutput', { word: 'done' });

/** Claude Code under an organisation that allows only its own rules and hooks. */
function manage(repo) {
	const policy = '{"allowManagedPermissionRulesOnly":true,"allowManagedHooksOnly":true}';
	writeIn(repo.top, { managed: `#!/bin/sh\nexec ${claudeBin} --managed-settings '${policy}' "$@"\n` }, 0o755);
	repo.env.FUEL_CLAUDE_BIN = join(repo.top, 'managed');
}

describe('deny rules', () => {
	test.each([
		['Read(./private/**)', ['private/a', 'private/b/c', 'src/private/a'], ['privateer', 'src/a']],
		['Read(/private/**)', ['private/a'], ['src/private/a']],
		['Read(src/gen)', ['src/gen/a'], ['lib/src/gen/a']],
		['Read(*.sql)', ['a.sql', 'db/.old/A.SQL'], ['a.sqlite']],
		['Read(./app/(admin)/**)', ['app/(admin)/page.ts'], ['app/admin/page.ts']],
		['Read(~/notes/**)', ['../home/notes/a'], ['notes/a']],
		['Read(../other/**)', ['../other/a'], ['other/a']],
		['Read(//**/vault)', ['vault', '/srv/vault/a'], ['vaults']],
		['Read', ['a'], []],
		['Read(!a)', [], ['a', 'b']],
		['Edit(./a)', [], ['a']],
	])('%s denies reading %j and not %j', (rule, denied, allowed) => {
		const repo = project({ '.claude/settings.json': denying(rule) }, { git: false });
		const { deniesPath } = rulesOf(repo).denied;
		const place = (path) => (path.startsWith('/') ? path : repo.path(path));
		expect([...denied, ...allowed].filter((path) => deniesPath(place(path), 'read'))).toEqual(denied);
	});

	test.each([
		['Bash(touch:*)', ['touch', 'touch a', 'ls && A=1 touch  a', 'echo $(touch a)'], ['touchy', 'echo touch']],
		['Bash(git * main)', ['git push origin main'], ['git push']],
		['Bash(make)', ['make'], ['make test']],
	])('%s denies %j and not %j', (rule, denied, allowed) => {
		const { deniesCommand } = rulesOf(project({ '.claude/settings.json': denying(rule) }, { git: false })).denied;
		expect([...denied, ...allowed].filter(deniesCommand)).toEqual(denied);
	});

	test.each([
		['with a BOM and CRLF', `\ufeff${denying('Bash')}\r\n`],
		['as UTF-16', Buffer.from(`\ufeff${denying('Bash')}`, 'utf16le')],
		['with a comment and a last comma', '// ours\n{"permissions": {"deny": ["Bash",]}}'],
	])('settings saved %s hold', (_, content) => {
		expect(rulesOf(project({ '.claude/settings.local.json': content }, { git: false })).denied.rules).toEqual(['Bash']);
	});

	test.each([
		['{\n"permissions": {"deny": ["Bash"', 'line 2 is not valid JSON'],
		['{"permissions": {"deny": "Bash"}}', 'permissions.deny: '],
	])('no model starts on the settings %j', async (content, cause) => {
		const repo = project({ '.claude/settings.json': content });
		const api = await repo.script(inOrder());
		await repo.json('add', 'One');
		for (const command of ['plan', 'go']) {
			const { code, stderr } = await repo.fuel(command, input('Hi'));
			expect([code, stderr]).toEqual([1, expect.stringContaining(`.claude/settings.json cannot be read: ${cause}`)]);
		}
		expect([api.requests, await repo.json('ready')]).toEqual([[], [expect.objectContaining({ title: 'One' })]]);
	});

	test.each([
		['by themselves', () => undefined],
		['under managed settings', manage],
	])('they and the secrets hold for the planner and the critic, %s', async (_, prepare) => {
		const repo = project({
			'.claude/settings.json': denying(
				'Read(./private/**)',
				'Read(!.env)',
				'Read(./a (b), c/**)',
				'mcp__*',
				'--tools=Bash',
			),
			'CLAUDE.md': '@private/plans.md',
			'private/plans.md': 'hush1',
			'src/private/x': 'hush2',
			'a (b), c/x': 'hush3',
			'.env': 'hush4',
			'mine.txt': 'hush5',
			'open.txt': 'hush, but open',
		});
		writeIn(repo.top, { 'far.txt': 'hush6' });
		symlinkSync('private/plans.md', repo.path('link.md'));
		userSettings(repo, { permissions: { deny: ['Read(mine.txt)'], allow: ['Read'] } });
		prepare(repo);
		const paths = ['private/plans.md', 'link.md', 'a (b), c/x', '.env', 'mine.txt'];
		const reads = [
			...paths.map((file_path) => call('Read', { file_path })),
			...paths.map((path) => call('mcp__fuel__git', { action: 'show', path })),
			call('mcp__fuel__git', { action: 'show' }),
			...['.', 'src', 'private'].map((path) => call('Grep', { pattern: 'hush', output_mode: 'content', path })),
			call('Read', { file_path: '../far.txt' }),
		];
		const api = await repo.script(
			inOrder([...reads, writePlan()], 'Done.', reads, call('StructuredOutput', { findings: [] }), 'Done.'),
		);
		const { code, stdout } = await repo.fuel('plan', input('See @private/plans.md', 'no', '/critique'));
		expect([code, repo.read(draft)]).toEqual([0, expect.stringContaining('T1 Add a token bucket')]);
		expect(everything(api)).not.toMatch(/hush\d/);
		for (const at of [1, 3]) expect(api.requests[at].last).toContain('open.txt:1:hush, but open');
		expect(stdout.match(/Denied: Read private\/plans.md/g)).toHaveLength(2);
		expect(stdout).toContain('Not attached: private/plans.md is denied');
	});

	/** A workspace whose own settings have been emptied, of a checkout that has rules and an ignored file of instructions. */
	function workspace() {
		const repo = project({ 'private/a': 'hush1', 'src/CLAUDE.md': 'Nested words.', 'src/a': '', 'docs/a': '' });
		const cwd = join(repo.top, 'workspace');
		repo.git('worktree', 'add', '-q', cwd);
		repo.write({
			'.claude/settings.json': denying('Read(./private/**)', 'Bash(touch:*)'),
			'.claude/settings.local.json': denying(`Edit(/${repo.root}/docs/**)`),
			'.claude/skills/own/SKILL.md': '---\ndescription: Untracked\n---\nSkilful words.',
			'CLAUDE.local.md': 'Local words.',
		});
		return {
			repo,
			setup: { access: 'write', cwd, checkout: repo.root },
			skill: repo.path('.claude/skills/own/SKILL.md'),
		};
	}

	test('under managed settings a do step edits, and runs no command that they do not allow', async () => {
		const { repo, setup } = workspace();
		manage(repo);
		const calls = ['touch made', "node -e \"fs.writeFileSync('ran', '')\""].map((command) => call('Bash', { command }));
		await repo.script(inOrder([...calls, call('Write', { file_path: 'src/new', content: 'x' })], answer, 'Done.'));
		await ask(repo, agentOf(), setup);
		expect(repo.git('-C', setup.cwd, 'status', '--porcelain')).toBe('?? src/new');
	});

	test.each([
		['claude', ['Read', 'Write', 'Bash', 'Grep'], 'file_path'],
		['openai', ['read', 'write', 'run', 'search'], 'path'],
	])(
		"the checkout's rules and instructions hold for a do step on %s",
		async (type, [read, write, run, search], key) => {
			const { repo, setup, skill } = workspace();
			const script = inOrder(
				[
					call(run, { command: 'true && touch made' }),
					call(read, { [key]: 'private/a' }),
					call(write, { [key]: 'docs/new', content: 'x' }),
					call(search, { pattern: 'hush', output_mode: 'content' }),
					call(read, { [key]: skill }),
					call(write, { [key]: 'src/new', content: 'x' }),
				],
				type === 'claude' ? answer : call('answer', { word: 'done' }),
				'Done.',
			);
			const { api, settings } =
				type === 'claude' ? { api: await repo.script(script) } : await serve(repo, type, script);
			await ask(repo, agentOf(settings), setup);
			expect(repo.git('-C', setup.cwd, 'status', '--porcelain')).toBe('?? src/new');
			expect(everything(api)).not.toContain('hush1');
			expect(JSON.stringify(api.requests[0].body)).toMatch(new RegExp(`Local words.*${skill}: Untracked`));
			expect(JSON.stringify(api.requests[1].body)).toMatch(/Skilful words.*Nested words/);
		},
	);
});

describe('instructions', () => {
	const long = Array.from({ length: 600 }, (_, line) => `Rule number ${line} is a long one.`).join('\n');
	const files = {
		'CLAUDE.md':
			'K_root @docs/a.txt @package.json `@docs/no.md`\n```\n@docs/no.md\n```\n<!-- K_comment -->\n@docs/my\\ file.md#part @Makefile @../far.md',
		'docs/a.txt': 'K_a @b.md',
		'docs/b.md': 'K_b @c.md',
		'docs/c.md': 'K_c @d.md',
		'docs/d.md': 'K_d @no.md',
		'docs/no.md': 'K_no',
		'docs/my file.md': 'K_space',
		'package.json': '"K_json"',
		Makefile: 'K_make',
		'CLAUDE.local.md': 'K_local',
		'.claude/CLAUDE.md': 'K_dot',
		'.claude/settings.json': '{"claudeMdExcludes": ["**/vendor/CLAUDE.md"]}',
		'.claude/rules/deep/all.md': '---\r\ndescription: K_head\r\n---\r\nK_rule',
		'.claude/rules/ts.md': '---\npaths:\n  - "src/**/*.{ts,tsx}"\n---\nK_ts',
		'.claude/rules/py.md': '---\npaths: *.py, lib/**\n---\nK_py',
		'.claude/skills/deploy/SKILL.md': '---\nname: deploy\ndescription: Use when: K_skill\n---\nK_body',
		'.claude/skills/manual/SKILL.md': '---\ndescription: K_manual\ndisable-model-invocation: true\n---\nx',
		'.claude/commands/ship.md': '---\ndescription: K_command\n---\nx',
		'src/CLAUDE.md': `K_src\n${long}\nK_end`,
		'src/CLAUDE.local.md': 'K_srclocal',
		'src/.claude/rules/x.md': '---\npaths: ["x/*.ts"]\n---\nK_srcrule',
		'src/.claude/skills/nested/SKILL.md': '---\ndescription: K_nestedskill\n---\nx',
		'src/x/CLAUDE.md': 'K_x',
		'vendor/CLAUDE.md': 'K_vendor',
		...Object.fromEntries(['src/x/a.ts', 'src/x/b.ts', 'tools/a.py', 'vendor/a'].map((name) => [name, 'needle'])),
	};
	const above = {
		'CLAUDE.md': 'K_parent',
		'far.md': 'K_far',
		'.claude/rules/p.md': 'K_parentrule',
		'home/.claude/CLAUDE.md': 'K_user',
		'home/.claude/rules/py.md': '---\npaths: ["**/*.py"]\n---\nK_userpy',
	};

	test('the planner gets what plain Claude Code gets, at the same request', async () => {
		const repo = project(files);
		writeIn(repo.top, above);
		const arrivals = async (run) => {
			const reads = ['src/x/a.ts', 'src/x/b.ts', 'tools/a.py', 'vendor/a'].map((name) =>
				call('Read', { file_path: repo.path(name) }),
			);
			const api = await repo.script(inOrder(call('Grep', { pattern: 'needle' }), ...reads, 'Done.'));
			await run();
			const texts = api.requests.map(({ system, last }, at) => (at === 0 ? system : '') + last);
			return {
				texts,
				marks: texts.map(
					(text) =>
						text
							.match(/K_(?!nestedskill)[a-z]+/g)
							?.toSorted()
							.join(' ') ?? '',
				),
			};
		};
		const plain = await arrivals(() => {
			const running = promisify(execFile)(claudeBin, ['--print', '--allowedTools=Grep', 'Hi'], {
				cwd: repo.root,
				env: repo.env,
			});
			running.child.stdin.end();
			return running;
		});
		const planner = await arrivals(() => repo.fuel('plan', input('Hi')));
		expect(plain.marks.slice(1)).toEqual(['', 'K_end K_src K_srclocal K_srcrule K_ts K_x', '', 'K_py K_userpy', '']);
		expect(planner.marks).toEqual(plain.marks);
		// Claude Code looks for nested skills in the background, so on a busy machine it lists them a request late.
		const [skillAt, plainAt] = [planner, plain].map(({ texts }) =>
			texts.findIndex((text) => text.includes('K_nestedskill')),
		);
		expect([skillAt, plainAt >= 2]).toEqual([2, true]);
		expect(planner.texts[2].match(/^Rule number .*|(?<=: )Rule number .*/gm).join('\n')).toBe(long);
		expect(planner.texts[0]).toContain(`${join(repo.top, 'far.md')} is among the instructions too`);
	});

	test('those of the folder that the user started in hold from the start, and the rest come again after compaction', () => {
		const repo = project(files);
		const rules = rulesOf(repo, { startedIn: repo.path('src') });
		const marks = () => rules.arrivingWithCommand('cat "src/x/a.ts" | wc').match(/K_[a-z]+/g);
		expect(rules.instruct('')).toContain('K_srclocal');
		expect([marks(), marks()]).toEqual([['K_ts', 'K_srcrule', 'K_x'], null]);
		rules.forget();
		expect(marks()).toEqual(['K_ts', 'K_srcrule', 'K_x']);
	});

	test('nested instructions come again after Claude Code has compacted', async () => {
		const repo = project(files);
		const read = (name) => call('Read', { file_path: `src/x/${name}` });
		const api = await repo.script(inOrder(read('a.ts'), 'Seen.', 'A summary.', read('b.ts'), 'Seen again.'));
		await repo.fuel('plan', input('Hi', '/compact', 'More'));
		expect([1, 4].map((at) => api.requests[at].last.includes('K_srclocal'))).toEqual([true, true]);
	});

	test('no import or link brings a secret, or a file from outside the project', () => {
		const repo = project({
			'CLAUDE.md': 'Hello @.env @~/notes.md @loop.md @CLAUDE.md',
			'.env': 'hush1',
			'.claude/rules/a.md': 'A',
		});
		writeIn(repo.top, { 'home/notes.md': 'hush2', 'skill/SKILL.md': 'hush3', 'CLAUDE.md': '@home/notes.md' });
		const links = {
			'AGENTS.md': '../home/notes.md',
			'loop.md': 'loop.md',
			'.claude/rules/again': '.',
			'.claude/skills': repo.top,
		};
		for (const [name, target] of Object.entries(links)) symlinkSync(target, repo.path(name));
		const rules = rulesOf(repo);
		expect(rules.instruct('').match(/Hello|hush\d/g)).toEqual(['Hello']);
		expect(rules.links.filter((link) => !link.startsWith(repo.root))).toEqual([]);
	});
});

test.each(['read', 'write'])(
	'a step that may %s reads the long output that Claude Code saved for it',
	async (access) => {
		const repo = project({ 'big.txt': `needle ${'x'.repeat(300)}\n`.repeat(200) + 'needle last\n' });
		const api = await repo.script(
			inOrder(
				access === 'read'
					? call('Grep', { pattern: 'needle', output_mode: 'content' })
					: call('Bash', { command: 'cat big.txt' }),
				({ last }) => call('Read', { file_path: /saved to: (\S+)/.exec(last)[1], offset: 200 }),
				answer,
				'Done.',
			),
		);
		await ask(repo, agentOf(), { access });
		expect(api.requests.slice(1, 3).map(({ last }) => last.includes('needle last'))).toEqual([false, true]);
	},
);
