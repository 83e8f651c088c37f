// The one way to define a tool that a model calls: for the planner, the API agents and the MCP server.
import * as z from 'zod';
import { errorMessage } from '../system/errors.ts';
import { prompt } from '../project/prompts.ts';

export interface ToolReply {
	text: string;
	isError?: boolean;
	/** `data` is base64. */
	image?: { mimeType: 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp'; data: string };
}

export interface ToolSpec {
	name: string;
	description: string;
	/** JSON Schema draft 7. */
	inputSchema: Record<string, unknown>;
}

export interface Tool extends ToolSpec {
	/** The input is the model's, and not yet validated. A failure is a reply: it never rejects. The signal fires when nobody waits for it. */
	call(input: unknown, signal?: AbortSignal): Promise<ToolReply>;
}

export type Answer = string | ToolReply;

/** `part` is the prompt that describes the tool, such as `tools#read`, and ends in its name. What `run` throws, the model reads. */
export function defineTool<Schema extends z.ZodType>(
	part: string,
	schema: Schema,
	run: (input: z.output<Schema>, signal?: AbortSignal) => Answer | Promise<Answer>,
): Tool {
	const { $schema: _, ...inputSchema } = z.toJSONSchema(schema, { target: 'draft-7', io: 'input' });
	return {
		name: part.slice(part.indexOf('#') + 1),
		description: prompt(part),
		inputSchema,
		async call(input, signal) {
			const parsed = schema.safeParse(input ?? {});
			if (!parsed.success) return refusal(z.prettifyError(parsed.error));
			try {
				const answer = await run(parsed.data, signal);
				return typeof answer === 'string' ? { text: answer } : answer;
			} catch (error) {
				return refusal(errorMessage(error));
			}
		},
	};
}

export async function callTool(
	tools: readonly Tool[],
	name: string,
	input: unknown,
	signal?: AbortSignal,
): Promise<ToolReply> {
	return (
		tools.find((tool) => tool.name === name)?.call(input, signal) ?? refusal(prompt('agents#no-such-tool', { name }))
	);
}

export function refusal(text: string): ToolReply {
	return { text, isError: true };
}

export const serverName = 'fuel';

export const mcpMessage = z.object({
	id: z.union([z.string(), z.number()]).optional().catch(undefined),
	method: z.string(),
	params: z
		.object({ name: z.string().optional(), protocolVersion: z.string().optional(), arguments: z.unknown().optional() })
		.optional()
		.catch(undefined),
});

/** As much of an MCP server as an agent program needs to call the tools. */
export async function answerMcp(
	tools: readonly Tool[],
	{ id = 0, method, params }: z.output<typeof mcpMessage>,
	signal: AbortSignal,
): Promise<object> {
	const reply = (result: object): object => ({ jsonrpc: '2.0', id, result });
	if (method === 'tools/call')
		return reply(toMcp(await callTool(tools, params?.name ?? '', params?.arguments, signal)));
	if (method === 'tools/list') {
		// Claude Code would otherwise hide the tools behind a search tool that the planner does not have.
		const _meta = { 'anthropic/alwaysLoad': true };
		return reply({
			tools: tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema, _meta })),
		});
	}
	if (method !== 'initialize') return reply({});
	const serverInfo = { name: serverName, version: '1' };
	return reply({ protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo });
}

export function dataUrl({ mimeType, data }: NonNullable<ToolReply['image']>): string {
	return `data:${mimeType};base64,${data}`;
}

export function toMcp({ text, image, isError = false }: ToolReply): {
	content: ({ type: 'text'; text: string } | { type: 'image'; mimeType: string; data: string })[];
	isError: boolean;
} {
	return { content: [{ type: 'text', text }, ...(image ? [{ type: 'image' as const, ...image }] : [])], isError };
}
