// Answers to what Claude Code asks of Fuel: permissions, and calls of the tools that run in Fuel's own process.
import { prompt } from '../../project/prompts.ts';
import { answerMcp, serverName, type Tool } from '../tool.ts';
import type { Hooks } from './hooks.ts';
import type { ControlRequest } from './messages.ts';

export const toolPrefix = `mcp__${serverName}__`;

export type Permission =
	{ behavior: 'allow'; updatedInput: Record<string, unknown> } | { behavior: 'deny'; message: string };

export interface Handlers {
	tools?: readonly Tool[];
	/** Without it, whatever needs permission is denied. The signal fires when Claude Code no longer waits. */
	permit?(
		tool: string,
		input: Record<string, unknown>,
		signal: AbortSignal,
		/** Claude Code asks because the call touches a file that it guards, such as `.npmrc`, and sees no graver danger. */
		isGuardedFile?: boolean,
	): Permission | Promise<Permission>;
}

export async function answerControl(
	request: ControlRequest,
	handlers: Handlers,
	hooks: Hooks,
	signal: AbortSignal,
): Promise<object> {
	if (request.subtype === 'hook_callback') return hooks.answer(request.callback_id, request.input);
	if (request.subtype === 'can_use_tool') {
		if (hooks.readsSavedOutput(request.tool_name, request.input))
			return { behavior: 'allow', updatedInput: request.input };
		return (
			handlers.permit?.(request.tool_name, request.input, signal, request.classifier_approvable === true) ?? {
				behavior: 'deny',
				message: prompt('agents#not-allowed', { tool: request.tool_name }),
			}
		);
	}
	return { mcp_response: await answerMcp(handlers.tools ?? [], request.message, signal) };
}
