// Answers to what Claude Code asks of Fuel: permissions, and calls of the tools that run in Fuel's own process.
import { errorMessage } from '../../system/errors.ts';
import { prompt } from '../../project/prompts.ts';
import type { ControlRequest } from './messages.ts';

export const serverName = 'fuel';
export const toolPrefix = `mcp__${serverName}__`;

export interface ToolReply {
	text: string;
	isError?: boolean;
}

export interface ClaudeTool {
	name: string;
	description: string;
	inputSchema: object;
	/** The input is the model's, and not yet validated. */
	call(input: unknown): ToolReply | Promise<ToolReply>;
}

export type Permission =
	{ behavior: 'allow'; updatedInput: Record<string, unknown> } | { behavior: 'deny'; message: string };

export interface Handlers {
	tools?: readonly ClaudeTool[];
	/** Without it, whatever needs permission is denied. The signal fires when Claude Code no longer waits. */
	permit?(tool: string, input: Record<string, unknown>, signal: AbortSignal): Permission | Promise<Permission>;
}

export async function answerControl(request: ControlRequest, handlers: Handlers, signal: AbortSignal): Promise<object> {
	if (request.subtype === 'can_use_tool') {
		return (
			handlers.permit?.(request.tool_name, request.input, signal) ?? {
				behavior: 'deny',
				message: prompt('agents#not-allowed', { tool: request.tool_name }),
			}
		);
	}
	const { id = 0, method, params } = request.message;
	const { tools = [] } = handlers;
	let result: object = {};
	if (method === 'initialize') {
		result = {
			protocolVersion: params?.protocolVersion,
			capabilities: { tools: {} },
			serverInfo: { name: serverName, version: '1' },
		};
	} else if (method === 'tools/list') {
		// Claude Code would otherwise hide the tools behind a search tool that the planner does not have.
		const _meta = { 'anthropic/alwaysLoad': true };
		result = { tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema, _meta })) };
	} else if (method === 'tools/call') {
		const { text, isError = false } = await callTool(
			tools.find(({ name }) => name === params?.name),
			params?.arguments,
		);
		result = { content: [{ type: 'text', text }], isError };
	}
	return { mcp_response: { jsonrpc: '2.0', id, result } };
}

async function callTool(tool: ClaudeTool | undefined, input: unknown): Promise<ToolReply> {
	try {
		return (await tool?.call(input ?? {})) ?? { text: prompt('agents#no-such-tool'), isError: true };
	} catch (error) {
		return { text: errorMessage(error), isError: true };
	}
}
