// The launch of a step that has a shell. It works as root, where --dangerously-skip-permissions is refused.
// Fuel approves the edits itself, so a narrowed Bash gets nothing through the mode acceptEdits.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSettings } from '../../project/config/agents.ts';
import type { Setup } from '../agent.ts';
import { isolatedLaunch, type Launch, readTools } from './read-only.ts';

export const editTools = ['Edit', 'Write', 'NotebookEdit'];

/** `fixed` are variables that the user's own Claude Code settings must not change. */
export function workingLaunch(
	{ tools, mcp_servers }: AgentSettings<'claude'>,
	{ cwd, checkout = cwd, env, sandbox }: Setup,
	fixed: Record<string, string>,
): Launch {
	const settings = {
		permissions: {
			allow: [
				// Allowing a file tool by name would let it out of the workspace.
				...tools.filter((rule) => ![...readTools, ...editTools, 'Agent'].includes(rule)),
				...mcp_servers.map((name) => `mcp__${name.replace(/[^\w-]/g, '_')}`),
			],
			ask: ['Agent'],
		},
		disableBundledSkills: true,
		env: {
			...fixed,
			// A command that Claude Code moved to the background would still be writing when the step ends.
			CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
			// The list of skills is an attachment.
			...(tools.includes('Skill') && { CLAUDE_CODE_DISABLE_ATTACHMENTS: '' }),
		},
		// Its own sandbox would cut the shell off from Fuel's.
		...(sandbox.isOn && { sandbox: { enabled: false } }),
	};
	const names = [...new Set(tools.map((rule) => rule.replace(/\(.*/, '')))];
	// Without the background, a command is ended at this limit, for which two minutes is short.
	const launch = isolatedLaunch(names, settings, { BASH_DEFAULT_TIMEOUT_MS: '600000', ...env });
	// As a plugin, the project's folder gives its subagents without its settings.
	const folder = join(checkout, '.claude');
	const hasSubagents = tools.includes('Agent') && existsSync(join(folder, 'agents'));
	return { ...launch, args: [...launch.args, ...(hasSubagents ? ['--plugin-dir', folder] : [])] };
}
