import type { AgentSettings } from '../../project/config/agents.ts';
import type { Agent } from '../agent.ts';
import { apiAgent } from './api.ts';
import { openChat } from './chat.ts';
import { openResponses } from './responses.ts';

type Settings = AgentSettings<'openai'>;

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
