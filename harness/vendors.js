// For each type of agent: its scripted API, its settings, and how its model says the same few things.
import { fileURLToPath } from 'node:url';
import { call, startScriptedApi } from './scripted-api.js';
import { chatApi, geminiApi, responsesApi } from './dialects.js';

const installed = (name) =>
	fileURLToPath(new URL(`../test/agents/programs/node_modules/.bin/${name}`, import.meta.url));
const asText = (output) => `Here it is:\n\`\`\`json\n${JSON.stringify(output)}\n\`\`\``;
// Fuel's own tools, which each program names in its own way.
const fuelTools = (prefix = '') => ({
	run: (command) => call(`${prefix}run`, { command }),
	read: (path) => call(`${prefix}read`, { path }),
	write: (path, content) => call(`${prefix}write`, { path, content }),
});
const native = { ...fuelTools(), answer: (output) => call('answer', output) };

export const key = 'scripted-key-0123456789';

export const vendors = {
	claude: {
		settings: (url) => ({ base_url: url }),
		run: (command) => call('Bash', { command }),
		read: (file_path) => call('Read', { file_path }),
		write: (file_path, content) => call('Write', { file_path, content }),
		answer: (output) => call('StructuredOutput', output),
	},
	anthropic: { settings: (url) => ({ base_url: url, model: 'claude-opus-4-5' }), ...native },
	openai: { dialect: chatApi, settings: (url) => ({ base_url: `${url}/v1`, model: 'local-model' }), ...native },
	responses: {
		dialect: responsesApi,
		settings: (url) => ({ type: 'openai', api: 'responses', base_url: `${url}/v1`, model: 'gpt-5.6' }),
		...native,
	},
	codex: {
		dialect: responsesApi,
		settings: (url) => ({ base_url: `${url}/v1`, model: 'local-model', program: installed('codex') }),
		...fuelTools('mcp__fuelstep.'),
		answer: (output) => JSON.stringify(output),
	},
	gemini: {
		dialect: geminiApi,
		startSeconds: 6,
		settings: (url) => ({ base_url: url, model: 'gemini-2.5-pro', program: installed('gemini') }),
		...fuelTools('mcp_fuelstep_'),
		answer: asText,
	},
	opencode: {
		startSeconds: 8,
		dialect: chatApi,
		settings: (url) => ({ base_url: `${url}/v1`, model: 'local/model', program: installed('opencode') }),
		...fuelTools('fuel_'),
		answer: asText,
	},
};

/** Starts the type's API, and gives the settings of an agent that uses it. */
export async function serve(repo, type, script) {
	const api = await startScriptedApi(script, vendors[type].dialect);
	repo.defer(() => api.close());
	// The proxy takes no connection, so nothing that a program tries on the side leaves this machine.
	Object.assign(repo.env, {
		TEAM_ACCESS: key,
		HTTPS_PROXY: api.url,
		NO_PROXY: '127.0.0.1',
		OPENCODE_DISABLE_MODELS_FETCH: '1',
	});
	return { api, settings: { type, api_key_env: 'TEAM_ACCESS', ...vendors[type].settings(api.url) } };
}
