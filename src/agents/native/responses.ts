// A conversation over OpenAI's Responses API.
import type OpenAI from 'openai';
import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import { parseJson } from '../../system/values.ts';
import { unfinished } from '../failures.ts';
import { dataUrl, type ToolSpec } from '../tool.ts';
import type { Conversation } from './types.ts';

const call = z.object({
	type: z.literal('function_call'),
	call_id: z.string(),
	name: z.string(),
	arguments: z.string(),
});
const part = z.object({ text: z.string().optional(), refusal: z.string().optional() });
const message = z.object({ type: z.literal('message'), content: z.array(part) });
const response = z.object({
	output: z.array(z.custom<OpenAI.Responses.ResponseInputItem>()),
	error: z.object({ code: z.string(), message: z.string() }).nullish(),
	incomplete_details: z.object({ reason: z.string() }).nullish(),
	usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional().catch(undefined),
});

export function openResponses(
	client: OpenAI,
	settings: AgentSettings<'openai'>,
	instructions: string,
	specs: ToolSpec[],
): Conversation {
	const input: OpenAI.Responses.ResponseInputItem[] = [];
	const fixed = {
		model: settings.model,
		instructions,
		// Strict mode, the default, allows no optional field.
		tools: specs.map(({ name, description, inputSchema }) => ({
			type: 'function' as const,
			name,
			description,
			parameters: inputSchema,
			strict: false,
		})),
		max_output_tokens: settings.max_output_tokens,
		// OpenAI keeps no copy, so the model's reasoning comes back sealed and is sent again.
		store: false,
	};
	return async ({ results, text }, { signal, onProgress }) => {
		const added: OpenAI.Responses.ResponseInputItem[] = results.map(({ id, text: said, image }) => ({
			type: 'function_call_output',
			call_id: id,
			output: image
				? [
						{ type: 'input_text', text: said },
						{ type: 'input_image', image_url: dataUrl(image) },
					]
				: said,
		}));
		if (text) added.push({ role: 'user', content: text });
		const stream = await client.responses.create({ ...fixed, input: [...input, ...added], stream: true }, { signal });
		const output: unknown[] = [];
		let last: object | undefined;
		for await (const event of stream) {
			onProgress();
			if (event.type === 'error') throw Object.assign(new Error(event.message), { code: event.code });
			if (event.type === 'response.output_item.done') output.push(event.item);
			if ('response' in event && /completed|incomplete|failed/.test(event.type)) last = event.response;
		}
		if (!last) throw new Error(unfinished);
		const { data } = response.safeParse({ ...last, output });
		if (!data) throw new Error(`The server's reply is not a response: ${JSON.stringify(last)}`);
		if (data.error) throw Object.assign(new Error(data.error.message), { code: data.error.code });

		const reason = data.incomplete_details?.reason;
		// The API refuses a call without its result, and reasoning without what followed it.
		const kept = reason ? [] : data.output;
		input.push(...added, ...kept);
		const parts = data.output.flatMap((item) => message.safeParse(item).data?.content ?? []);
		const isRefused = reason === 'content_filter' || parts.some(({ refusal }) => refusal);
		return {
			text: parts.map((each) => each.refusal ?? each.text).join(''),
			calls: kept
				.flatMap((item) => call.safeParse(item).data ?? [])
				.map(({ call_id: id, name, arguments: json }) => ({ id, name, input: parseJson(json || '{}') })),
			end: isRefused ? 'refused' : reason ? 'truncated' : 'complete',
			inputTokens: data.usage?.input_tokens ?? 0,
			outputTokens: data.usage?.output_tokens ?? 0,
		};
	};
}
