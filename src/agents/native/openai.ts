// Chat Completions, as that is the API which compatible servers have.
import type OpenAI from 'openai';
import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import type { Agent } from '../agent.ts';
import { parseJson } from '../json-lines.ts';
import { apiAgent } from './api.ts';
import { openResponses } from './responses.ts';
import type { ToolSpec } from '../tool.ts';
import type { Conversation } from './types.ts';

type Settings = AgentSettings<'openai'>;

// Loose objects, as some servers add fields, such as their reasoning, and want them back.
const call = z.looseObject({
	id: z
		.string()
		.min(1)
		.catch(() => `call_${crypto.randomUUID().slice(0, 8)}`),
	type: z.literal('function').catch('function'),
	function: z.object({
		name: z.string(),
		arguments: z.union([z.string(), z.looseObject({}).transform((value) => JSON.stringify(value))]).catch('{}'),
	}),
});
const choice = z.object({
	finish_reason: z.string().nullish(),
	message: z.looseObject({
		content: z.string().nullish(),
		refusal: z.string().nullish(),
		tool_calls: z.array(call).nullish(),
	}),
});
const completion = z.object({
	choices: z.tuple([choice], z.unknown()),
	usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).optional().catch(undefined),
});

export function openaiAgent(settings: Settings): Agent {
	return apiAgent({
		title: 'The OpenAI API',
		settings,
		variables: { key: 'OPENAI_API_KEY', address: 'OPENAI_BASE_URL' },
		async connect(apiKey, baseURL) {
			const [sdk, { VERSION }] = await Promise.all([import('openai'), import('openai/version')]);
			const client = new sdk.OpenAI({ apiKey, baseURL: baseURL ?? null, maxRetries: 4 });
			return {
				program: `openai ${VERSION}`,
				probe: (options) => client.models.list(options).asResponse(),
				open: (system, tools) =>
					(apiOf(settings, client.baseURL) === 'chat' ? openChat : openResponses)(client, settings, system, tools),
				isUnreachable: (error) => error instanceof sdk.APIConnectionError,
			};
		},
	});
}

/** OpenAI's reasoning models take no tools on Chat Completions, and few other servers offer anything else. */
export function apiOf({ api }: Pick<Settings, 'api'>, address: string): 'responses' | 'chat' {
	return api ?? (new URL(address).hostname.endsWith('.openai.com') ? 'responses' : 'chat');
}

function openChat(client: OpenAI, settings: Settings, system: string, specs: ToolSpec[]): Conversation {
	const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: 'system', content: system }];
	const tools = specs.map(({ name, description, inputSchema }) => ({
		type: 'function' as const,
		function: { name, description, parameters: inputSchema },
	}));
	// OpenAI's own newer models refuse the old name, and many other servers know no other.
	const isOwn = /\.(openai|azure)\.com$/.test(new URL(client.baseURL).hostname);
	const limit = { [isOwn ? 'max_completion_tokens' : 'max_tokens']: settings.max_output_tokens };
	return async ({ results, text }, { signal }) => {
		for (const result of results) messages.push({ role: 'tool', tool_call_id: result.id, content: result.text });
		if (text) messages.push({ role: 'user', content: text });
		const raw = await client.chat.completions.create({ model: settings.model, messages, tools, ...limit }, { signal });
		const { data } = completion.safeParse(raw);
		if (!data) throw new Error(`The server's reply is not a chat completion: ${JSON.stringify(raw)}`);

		const [{ message, finish_reason: reason }] = data.choices;
		const calls = (reason === 'length' ? [] : message.tool_calls) ?? [];
		const content = message.content ?? '';
		messages.push({ ...message, role: 'assistant', content, tool_calls: calls.length > 0 ? calls : undefined });
		return {
			text: message.refusal || content,
			calls: calls.map(({ id, function: { name, arguments: json } }) => ({ id, name, input: parseJson(json || '{}') })),
			end: message.refusal || reason === 'content_filter' ? 'refused' : reason === 'length' ? 'truncated' : 'complete',
			inputTokens: data.usage?.prompt_tokens ?? 0,
			outputTokens: data.usage?.completion_tokens ?? 0,
		};
	};
}
