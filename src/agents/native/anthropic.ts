import type Anthropic from '@anthropic-ai/sdk';
import type { AgentSettings } from '../../project/config/agents.ts';
import type { Agent, AgentRequest } from '../agent.ts';
import { normalizeModel } from '../claude/model.ts';
import { apiAgent } from './api.ts';
import type { ToolSpec } from '../tool.ts';
import type { Conversation } from './types.ts';

type Settings = AgentSettings<'anthropic'>;

const cache_control = { type: 'ephemeral' } as const;

export function anthropicAgent(settings: Settings): Agent {
	return apiAgent({
		title: 'The Anthropic API',
		settings,
		variables: { key: 'ANTHROPIC_API_KEY', address: 'ANTHROPIC_BASE_URL' },
		async connect(apiKey, baseURL) {
			const [sdk, { VERSION }] = await Promise.all([import('@anthropic-ai/sdk'), import('@anthropic-ai/sdk/version')]);
			const client = new sdk.Anthropic({ apiKey, authToken: null, baseURL: baseURL ?? null, maxRetries: 4 });
			return {
				program: `@anthropic-ai/sdk ${VERSION}`,
				probe: (options) => client.models.list({ limit: 1 }, options).asResponse(),
				open: (system, tools) => open(client, settings, system, tools),
				isUnreachable: (error) => error instanceof sdk.APIConnectionError,
			};
		},
	});
}

function open(client: Anthropic, settings: Settings, system: string, tools: ToolSpec[]): Conversation {
	const history: Anthropic.MessageParam[] = [];
	return async ({ results, text }, { signal, log, onProgress }) => {
		const blocks: (Anthropic.ToolResultBlockParam | Anthropic.TextBlockParam)[] = results.map(
			({ id, text: said, image, isError }) => ({
				type: 'tool_result',
				tool_use_id: id,
				content: image
					? [
							{ type: 'text', text: said },
							{ type: 'image', source: { type: 'base64', media_type: image.mimeType, data: image.data } },
						]
					: said,
				is_error: isError,
			}),
		);
		if (text) blocks.push({ type: 'text', text });
		// One mark caches the tools and the system prompt. The other moves with the end of the conversation.
		const marked = blocks.map((block) => (block === blocks.at(-1) ? { ...block, cache_control } : block));
		const request = {
			model: normalizeModel(settings.model),
			max_tokens: settings.max_output_tokens ?? 32_000,
			system: [{ type: 'text', text: system, cache_control }],
			tools: tools.map(({ name, description, inputSchema }) => ({
				name,
				description,
				input_schema: { ...inputSchema, type: 'object' },
			})),
			messages: [...history, { role: 'user', content: marked }],
		} satisfies Anthropic.MessageStreamParams;
		const stream = warningsTo(log, () => client.messages.stream(request, { signal }));
		const { content, stop_reason: reason, usage } = await stream.on('streamEvent', onProgress).finalMessage();

		const isTruncated = reason === 'max_tokens' || reason === 'model_context_window_exceeded';
		const kept = content.filter((block) => (block.type === 'text' ? block.text.trim() : !isTruncated));
		history.push({ role: 'user', content: blocks });
		if (kept.length > 0) history.push({ role: 'assistant', content: kept });
		return {
			text: kept.map((block) => (block.type === 'text' ? block.text : '')).join(''),
			calls: kept.filter((block) => block.type === 'tool_use').map(({ id, name, input }) => ({ id, name, input })),
			end: reason === 'refusal' ? 'refused' : isTruncated ? 'truncated' : 'complete',
			inputTokens: usage.input_tokens + (usage.cache_creation_input_tokens ?? 0) + (usage.cache_read_input_tokens ?? 0),
			outputTokens: usage.output_tokens,
		};
	};
}

// For a model that is being retired, the SDK writes to the console at every request, over whatever Fuel is showing.
function warningsTo<T>(log: AgentRequest['log'], start: () => T): T {
	const { warn } = console;
	Object.assign(console, { warn: (message: string) => log('stderr', `${message}\n`) });
	try {
		return start();
	} finally {
		Object.assign(console, { warn });
	}
}
