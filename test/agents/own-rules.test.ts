// The deny rules in the settings of Codex, Gemini CLI and OpenCode.
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { codexDenies } from '../../src/agents/rules/codex.ts';
import { geminiDenies } from '../../src/agents/rules/gemini.ts';
import { opencodeDenies } from '../../src/agents/rules/opencode.ts';
import { layoutOf } from '../../src/agents/rules/settings.ts';
import { project } from '../support/project.js';

const sources = {
	codex: ['../home/.codex/config.toml', codexDenies],
	gemini: ['../home/.gemini/policies/a.toml', geminiDenies],
	opencode: ['opencode.jsonc', opencodeDenies],
};

function judge(type, text) {
	const [file, read] = sources[type];
	const repo = project({ [file]: text }, { git: false });
	const { deniesPath, deniesCommand } = read(layoutOf({ cwd: repo.root, env: repo.env }), repo.env, 'codex');
	return (action) => {
		const [, use, subject] = /^(\w+) (.*)/.exec(action);
		return use === 'run' ? deniesCommand(subject) : deniesPath(resolve(repo.root, subject), use);
	};
}

const profile = (table, more = '') => `default_permissions = "a"\n[permissions.a]\n${more}\nfilesystem = ${table}`;

test.each([
	[
		'codex',
		profile('{ ":workspace_roots" = { "." = "read", src = "write", "**/*.sql" = "deny" } }'),
		['write a', 'read src/a.sql'],
		['read a', 'write src/a'],
	],
	['codex', profile('{ "~/notes" = "deny", "/" = "read" }'), ['read ../home/notes/a'], ['write a']],
	[
		'codex',
		`\ufeff${profile('{}', 'extends = "b"')}\r\n[permissions.b.filesystem]\r\n"/srv" = "none"\r\n[permissions.c.filesystem]\r\n"/opt" = "deny"`,
		['read /srv/a'],
		['read /opt/a'],
	],
	[
		'gemini',
		`rule = [
			{ toolName = "run_shell_command", commandPrefix = ["git", "rm -rf"], decision = "ask_user", priority = 1 },
			{ toolName = "run_shell_command", commandRegex = "git (status|diff)", decision = "allow", priority = 2 },
			{ toolName = ["write_file"], argsPattern = '\\x00"file_path":"docs/', decision = "deny" },
			{ toolName = "*", decision = "deny", modes = ["plan"] },
			{ toolName = "*", mcpName = "other", decision = "deny" },
		]`,
		['run ls; git push', 'run rm -rf a', 'write docs/a'],
		['run git status', 'run gitk', 'read docs/a', 'write a'],
	],
	[
		'opencode',
		'// ours\n{"permission": {"bash": {"*": "deny", "npm *": "allow"}, "edit": "deny"}}',
		['run ls', 'run npm test && ls', 'write a'],
		['run npm test 2>&1', 'read a', 'write /srv/a'],
	],
	[
		'opencode',
		'{"permissions": [{"action": "read", "resource": "*.sql", "effect": "deny"}, {"action": "*", "resource": "~/notes/*", "effect": "deny"}]}',
		['read db/a.sql', 'write a.sql', 'read ../home/notes/a'],
		['read a', 'run ls'],
	],
	[
		'opencode',
		'{"permission": "allow", "policies": [{"action": "tool.use", "resource": "shell:sudo *", "effect": "deny"}, {"permissions": [{"action": "shell", "resource": "rm *", "effect": "deny"}]}, {"action": "provider.use", "resource": "*", "effect": "deny"}]}',
		['run sudo ls', 'run rm a'],
		['run ls', 'read a'],
	],
])('%s with %j denies %j and not %j', (type, text, denied, allowed) => {
	expect([...denied, ...allowed].filter(judge(type, text))).toEqual(denied);
});

test.each([
	['codex', 'a = 1\nb = ', 'line 2 is not valid TOML'],
	['gemini', '[[rule]]\ndecision = "deny"\nargsPattern = "("', 'rule.0.argsPattern: '],
	['opencode', '{"permission": {"bash": 3}}', 'permission.bash: '],
])('settings of %s that cannot be read are named', (type, text, cause) => {
	expect(() => judge(type, text)).toThrow(`cannot be read: ${cause}`);
});
