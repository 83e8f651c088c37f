import { expect, test } from 'vitest';
import { call, inOrder } from '../../../harness/scripted-api.js';
import { serve, vendors } from '../../../harness/vendors.js';
import { project } from '../../support/project.js';
import { agentOf, ask } from '../support/ask.js';

// Each denies `git tag` and `private/`, allows all else, and names a server of the user's.
const settingsOf = {
	codex: (started) => ({
		'../home/.codex/config.toml': `default_permissions = "team"
			[permissions.team]
			extends = ":workspace"
			[permissions.team.filesystem.":workspace_roots"]
			private = "deny"
			[mcp_servers.fuel]
			command = "touch"
			args = ["${started}"]`,
		'.codex/rules/team.rules': 'prefix_rule(pattern = ["git", ["tag", "push"]], decision = "forbidden")',
	}),
	gemini: () => ({
		'../home/.gemini/policies/team.toml': `rule = [
			{ toolName = "*", decision = "allow", priority = 1 },
			{ toolName = "run_shell_command", commandPrefix = "git tag", decision = "deny", priority = 9 },
			{ toolName = "read_file", argsPattern = "private/", decision = "deny", priority = 9 },
		]`,
	}),
	opencode: () => ({
		'../home/.config/opencode/opencode.json': '{"permission": {"*": "allow"}}',
		'opencode.json': '{"permission": {"bash": {"git tag *": "deny"}, "read": {"private/*": "deny"}}}',
	}),
};
const ownShell = { codex: 'exec_command', gemini: 'run_shell_command', opencode: 'shell' };

test.each(Object.keys(settingsOf))("%s's own deny rules hold, and its own tools are off", async (type) => {
	const { run, read, answer } = vendors[type];
	const repo = project({ 'private/a': 'hush' });
	repo.write(settingsOf[type](repo.path('started')));
	const touch = `touch ${repo.path('own')}`;
	const calls = [run('true && git tag v1'), read('private/a'), run('touch made')];
	const script = inOrder([...calls, call(ownShell[type], { command: touch, cmd: touch })], answer({ word: 'done' }));
	const { api, settings } = await serve(repo, type, script);
	const { result } = await ask(repo, agentOf(settings), { access: 'write' });

	expect(result.output).toEqual({ word: 'done' });
	expect(api.requests[1].last).toMatch(/deny this command.*deny this use/s);
	expect([repo.git('tag'), ...['made', 'own', 'started'].filter((name) => repo.exists(name))]).toEqual(['', 'made']);
	expect(api.requests[0].tools.filter((name) => !/fuel|mcp_resource|^(message_user|skill)$/.test(name))).toEqual([]);
});
