// The launch of the do step. It works as root, where --dangerously-skip-permissions is refused.
// Fuel approves the edits itself, so a narrowed Bash gets nothing through the mode acceptEdits.
import type { AgentSettings } from '../../project/config/agents.ts';
import { isolatedLaunch, type Launch, readTools } from './read-only.ts';

export const editTools = ['Edit', 'Write', 'NotebookEdit'];

export function workingLaunch({ tools, sandbox }: AgentSettings<'claude'>, env: NodeJS.ProcessEnv): Launch {
	const settings = {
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
	return isolatedLaunch([...new Set(tools.map((rule) => rule.replace(/\(.*/, '')))], settings, env);
}
