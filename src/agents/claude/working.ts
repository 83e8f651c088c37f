// The launch of the do step. It works as root, where --dangerously-skip-permissions is refused.
import type { AgentSettings } from '../../project/config/agents.ts';
import { readTools } from './read-only.ts';

export const editTools = ['Edit', 'Write', 'NotebookEdit'];

export function workingLaunch(
	{ tools, sandbox }: AgentSettings<'claude'>,
	env: NodeJS.ProcessEnv,
): { args: string[]; env: NodeJS.ProcessEnv } {
	const settings = {
		disableAllHooks: true,
		// Allowing a file tool by name would let it out of the workspace.
		permissions: { allow: tools.filter((rule) => !readTools.includes(rule) && !editTools.includes(rule)) },
		...(sandbox && {
			sandbox: {
				enabled: true,
				failIfUnavailable: true,
				allowUnsandboxedCommands: false,
				autoAllowBashIfSandboxed: false,
			},
		}),
	};
	return {
		args: [
			['--tools', [...new Set(tools.map((rule) => rule.replace(/\(.*/, '')))].join(',')],
			// acceptEdits would also let commands such as rm and mv past a narrowed Bash.
			['--permission-mode', 'default'],
			['--setting-sources', 'user'],
			['--settings', JSON.stringify(settings)],
			['--strict-mcp-config', '--disable-slash-commands'],
		].flat(),
		env: {
			...env,
			CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
			CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
			// Fuel makes the commits.
			CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
		},
	};
}
