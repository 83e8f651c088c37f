// What Claude Code writes, as far as Fuel reads it. New types and fields appear in most releases, and are ignored.
import * as z from 'zod';
import { parseJson } from '../../system/values.ts';
import { mcpMessage } from '../tool.ts';

const optional = <Schema extends z.ZodType>(schema: Schema): z.ZodCatch<z.ZodOptional<Schema>> =>
	schema.optional().catch(undefined);
const text = optional(z.string());
const number = optional(z.number());
const fields = z.record(z.string(), z.unknown());

const usage = optional(
	z.object({
		input_tokens: number,
		output_tokens: number,
		cache_creation_input_tokens: number,
		cache_read_input_tokens: number,
	}),
);

const hookInput = z.object({
	hook_event_name: text,
	agent_id: text,
	tool_name: text,
	tool_use_id: text,
	tool_input: optional(fields),
});

const controlRequest = z.discriminatedUnion('subtype', [
	z.object({ subtype: z.literal('hook_callback'), callback_id: z.string(), input: hookInput }),
	z.object({
		subtype: z.literal('can_use_tool'),
		tool_name: z.string(),
		input: fields,
		classifier_approvable: optional(z.boolean()),
	}),
	z.object({ subtype: z.literal('mcp_message'), message: mcpMessage }),
]);

const system = z.discriminatedUnion('subtype', [
	// A list of tools that cannot be read must not pass for an empty one.
	z.object({
		type: z.literal('system'),
		subtype: z.literal('init'),
		tools: z.array(z.string()).catch(['(unreadable)']),
		model: text,
		claude_code_version: text,
		mcp_servers: optional(z.array(z.object({ name: z.string(), status: z.string() }))),
	}),
	z.object({
		type: z.literal('system'),
		subtype: z.literal('api_retry'),
		attempt: number,
		max_retries: number,
		retry_delay_ms: number,
		error_status: number,
	}),
	z.object({ type: z.literal('system'), subtype: z.literal('model_fallback'), fallback_model: text, content: text }),
]);

const result = z.object({
	type: z.literal('result'),
	subtype: text,
	is_error: optional(z.boolean()),
	result: text,
	errors: optional(z.array(z.string())),
	terminal_reason: text,
	stop_reason: text,
	permission_denials: optional(z.array(z.object({ tool_name: z.string(), tool_input: fields }))),
	api_error_status: number,
	structured_output: z.unknown().optional(),
	total_cost_usd: number,
	usage,
	modelUsage: optional(z.record(z.string(), z.object({ contextWindow: number }))),
});

const toolResult = z.object({
	tool_use_id: text,
	is_error: optional(z.boolean()),
	content: optional(
		z.union([
			z.string(),
			z.array(z.object({ text })).transform((blocks) => blocks.map((block) => block.text).join('\n')),
		]),
	),
});

const message = z.discriminatedUnion('type', [
	system,
	result,
	z.object({
		type: z.literal('stream_event'),
		parent_tool_use_id: text,
		event: z.object({
			type: z.string(),
			message: optional(z.object({ model: text })),
			content_block: optional(z.object({ type: text, name: text })),
			delta: optional(z.object({ text })),
		}),
	}),
	z.object({
		type: z.literal('assistant'),
		parent_tool_use_id: text,
		error: text,
		message: z.object({
			model: text,
			usage,
			content: z
				.array(z.object({ type: z.string(), id: text, text, thinking: text, name: text, input: optional(fields) }))
				.catch([]),
		}),
	}),
	z.object({
		type: z.literal('user'),
		message: z.object({ content: z.array(toolResult) }),
		tool_use_result: optional(z.object({ persistedOutputPath: text })),
	}),
	z.object({ type: z.literal('command_lifecycle'), command_uuid: z.string(), state: z.string() }),
	z.object({ type: z.literal('rate_limit_event'), rate_limit_info: z.object({ status: text, resetsAt: number }) }),
	z.object({ type: z.literal('control_request'), request_id: z.string(), request: optional(controlRequest) }),
	z.object({ type: z.literal('control_cancel_request'), request_id: z.string() }),
	z.object({
		type: z.literal('control_response'),
		response: z.object({
			request_id: z.string(),
			error: text,
			response: optional(
				z.object({
					claude_code_version: text,
					models: optional(z.array(z.object({ value: z.string() }))),
					text,
					account: optional(z.object({ tokenSource: text, apiKeySource: text, apiProvider: text })),
				}),
			),
		}),
	}),
]);

export type Message = z.output<typeof message>;
export type ResultMessage = z.output<typeof result>;
export type HookInput = z.output<typeof hookInput>;
export type ControlRequest = z.output<typeof controlRequest>;

export function parseMessage(line: string): Message | undefined {
	return message.safeParse(parseJson(line)).data;
}
