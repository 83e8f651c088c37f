// A conversation over Chat Completions, which is the API that compatible servers have.
import type OpenAI from 'openai';
import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import { parseJson } from '../../system/values.ts';
import { unfinished } from '../failures.ts';
import { dataUrl, type ToolSpec } from '../tool.ts';
import type { Conversation, Turn } from './types.ts';

// Loose objects, as some servers add fields, such as their reasoning, and want them back.
const callPiece = z.looseObject({
	index: z.number().nullish(),
	id: z.string().nullish(),
	function: z
		.object({
			name: z.string().nullish(),
			arguments: z.union([z.string(), z.looseObject({}).transform((value) => JSON.stringify(value))]).nullish(),
		})
		.nullish(),
});
const delta = z.looseObject({ tool_calls: z.array(callPiece).nullish() });
const chunk = z.object({
	choices: z.array(z.object({ delta: delta.nullish(), finish_reason: z.string().nullish() })).nullish(),
	usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).optional().catch(undefined),
});
const words = z.string().catch('');

export function openChat(
	client: OpenAI,
	{ model, max_output_tokens }: AgentSettings<'openai'>,
	system: string,
	specs: ToolSpec[],
): Conversation {
	const history: OpenAI.ChatCompletionMessageParam[] = [{ role: 'system', content: system }];
	// OpenAI's own newer models refuse the old name, and many other servers know no other.
	const isOwn = /\.(openai|azure)\.com$/.test(new URL(client.baseURL).hostname);
	const fixed = {
		model,
		tools: specs.map(({ name, description, inputSchema }) => ({
			type: 'function' as const,
			function: { name, description, parameters: inputSchema },
		})),
		[isOwn ? 'max_completion_tokens' : 'max_tokens']: max_output_tokens,
		stream_options: { include_usage: true },
	};
	return async (turn, { signal, onProgress }) => {
		const added = messagesOf(turn);
		const messages = [...history, ...added];
		const chunks: z.output<typeof chunk>[] = [];
		for await (const raw of await client.chat.completions.create({ ...fixed, messages, stream: true }, { signal })) {
			onProgress();
			const { data } = chunk.safeParse(raw);
			if (!data) throw new Error(`The server's reply is not a chat completion: ${JSON.stringify(raw)}`);
			chunks.push(data);
		}
		const choices = chunks.flatMap((each) => each.choices?.[0] ?? []);
		const reason = choices.findLast((choice) => choice.finish_reason)?.finish_reason;
		if (!reason) throw new Error(unfinished);

		const deltas = choices.flatMap((choice) => (choice.delta ? [choice.delta] : []));
		const message = joinFields(deltas);
		const calls = reason === 'length' ? [] : joinCalls(deltas.flatMap((each) => each.tool_calls ?? []));
		const [content, refusal] = [words.parse(message.content), words.parse(message.refusal)];
		history.push(...added, {
			...message,
			role: 'assistant',
			content,
			tool_calls: calls.length > 0 ? calls : undefined,
		});
		const usage = chunks.findLast((each) => each.usage)?.usage;
		return {
			text: refusal || content,
			calls: calls.map(({ id, function: { name, arguments: json } }) => ({ id, name, input: parseJson(json) })),
			end: refusal || reason === 'content_filter' ? 'refused' : reason === 'length' ? 'truncated' : 'complete',
			inputTokens: usage?.prompt_tokens ?? 0,
			outputTokens: usage?.completion_tokens ?? 0,
		};
	};
}

// A tool's message cannot hold an image, so the images follow as the user's.
function messagesOf({ results, text }: Turn): OpenAI.ChatCompletionMessageParam[] {
	const images = results.flatMap(({ image }) =>
		image ? { type: 'image_url' as const, image_url: { url: dataUrl(image) } } : [],
	);
	return [
		...results.map(({ id, text: content }) => ({ role: 'tool' as const, tool_call_id: id, content })),
		...(images.length > 0 ? [{ role: 'user' as const, content: images }] : []),
		...(text ? [{ role: 'user' as const, content: text }] : []),
	];
}

// The SDK's own helper keeps only the last piece of a field that it does not know, and refuses a call without an id.
function joinFields(pieces: Record<string, unknown>[]): Record<string, unknown> {
	const whole: Record<string, unknown> = {};
	for (const [name, value] of pieces.flatMap((piece) => Object.entries(piece))) {
		const before = whole[name];
		if (typeof before === 'string' && typeof value === 'string') whole[name] = before + value;
		else if (Array.isArray(before) && Array.isArray(value)) whole[name] = [before, value].flat();
		else if (value !== null) whole[name] = value;
	}
	return whole;
}

function joinCalls(pieces: z.output<typeof callPiece>[]): OpenAI.ChatCompletionMessageFunctionToolCall[] {
	const calls: OpenAI.ChatCompletionMessageFunctionToolCall[] = [];
	const byIndex = new Map<unknown, (typeof calls)[number]>();
	for (const { index, id, function: piece, ...rest } of pieces) {
		const open = byIndex.get(index);
		// Some servers give every call the same index, or none.
		if (open && (!piece?.name || id === open.id)) open.function.arguments += piece?.arguments ?? '';
		else {
			const started = { name: piece?.name ?? '', arguments: piece?.arguments ?? '' };
			const call = {
				...rest,
				id: id || `call_${crypto.randomUUID().slice(0, 8)}`,
				type: 'function' as const,
				function: started,
			};
			calls.push(call);
			byIndex.set(index, call);
		}
	}
	for (const call of calls) call.function.arguments ||= '{}';
	return calls;
}
