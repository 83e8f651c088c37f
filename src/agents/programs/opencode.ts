import { join } from 'node:path';
import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import { prompt } from '../../project/prompts.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { parseJson } from '../../system/values.ts';
import { closest } from '../../system/words.ts';
import type { Agent, AgentRequest } from '../agent.ts';
import { brief, cutOff, refused } from '../failures.ts';
import { opencodeDenies } from '../rules/opencode.ts';
import { loggedOut } from './inspect.ts';
import { pluginSource } from './opencode-plugin.ts';
import { programAgent } from './program.ts';
import type { Program, Stage, Transcript } from './types.ts';

type Settings = AgentSettings<'opencode'>;

const loginHint =
	"Run `opencode auth login`, or set the agent's api_key_env to the name of the environment variable that holds your API key.";

// At the base_url of any other provider, Chat Completions is spoken.
const ownApis = /^(anthropic|openai|azure|amazon-bedrock|google(-vertex)?)$/;
const fields = z.record(z.string(), z.unknown()).catch({});
const amount = z.number().catch(0);
const events = z.discriminatedUnion('type', [
	z.object({ type: z.literal('step_start') }),
	z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
	z.object({
		type: z.literal('step_finish'),
		part: z.object({
			reason: z.string(),
			cost: amount,
			tokens: z.object({
				input: amount,
				output: amount,
				reasoning: amount,
				cache: z.object({ read: amount, write: amount }),
			}),
		}),
	}),
	z.object({
		type: z.literal('error'),
		error: z.object({ type: z.string(), message: z.string().optional(), status: z.number().optional() }),
	}),
]);

export function opencodeAgent(settings: Settings): Agent {
	return programAgent({
		title: 'OpenCode',
		command: 'opencode',
		tested: { name: '@opencode/cli', version: '2.2.5' },
		help: { args: ['run', '--help'], flags: ['--format', '--standalone', '--agent', '--title'] },
		settings,
		loginHint,
		denies: opencodeDenies,
		launch: (request, stage) => launch(settings, request, stage),
		read,
		login: (context, ask) => login(settings, context, ask),
	});
}

function launch(settings: Settings, { env }: AgentRequest, { folder, server }: Stage): ReturnType<Program['launch']> {
	const plugin = join(folder, 'plugin');
	writeFileAtomic(join(plugin, 'index.js'), pluginSource(server));
	const permissions = [
		{ action: '*', resource: '*', effect: 'deny' },
		...server.names.map((name) => ({ action: `fuel_${name}`, resource: '*', effect: 'allow' })),
	];
	const fuel = { mode: 'primary', system: prompt('agents#program-system'), permissions };
	return {
		args: [
			// The background service would outlive the step. Without a title it spends a request on writing one.
			['run', '--standalone', '--format', 'json', '--title', 'Fuel', '--agent', 'fuel'],
			settings.model ? ['--model', settings.model] : [],
			settings.args,
		].flat(),
		env: environment(settings, env, { plugins: [plugin], agents: { fuel } }),
	};
}

function environment(settings: Settings, env: NodeJS.ProcessEnv, more: object = {}): NodeJS.ProcessEnv {
	const { model = '', base_url: baseURL, api_key_env } = settings;
	const [provider = '', ...name] = model.split('/');
	const npm = baseURL && !ownApis.test(provider) ? '@ai-sdk/openai-compatible' : undefined;
	const options = { baseURL, apiKey: api_key_env && `{env:${api_key_env}}` };
	return {
		...env,
		// A repository's opencode.json and .opencode start servers and plugins. Fuel reads their permissions itself.
		OPENCODE_DISABLE_PROJECT_CONFIG: '1',
		OPENCODE_CONFIG_CONTENT: JSON.stringify({
			...fields.parse(parseJson(env.OPENCODE_CONFIG_CONTENT ?? '')),
			snapshots: false,
			share: 'disabled',
			update: 'disable',
			...((baseURL ?? api_key_env) && { provider: { [provider]: { npm, options, models: { [name.join('/')]: {} } } } }),
			...more,
		}),
	};
}

function read(line: unknown, transcript: Transcript, { onEvent }: AgentRequest): void {
	const event = events.safeParse(line).data;
	if (event?.type === 'step_start') Object.assign(transcript, { text: '', isFinished: false, failure: undefined });
	else if (event?.type === 'text') {
		transcript.text += event.part.text;
		onEvent({ type: 'said', text: event.part.text });
	} else if (event?.type === 'step_finish') {
		const { reason, cost, tokens } = event.part;
		const { usage } = transcript;
		// It gives 0 for a model whose price it does not know.
		if (cost > 0) usage.costUsd = (usage.costUsd ?? 0) + cost;
		usage.inputTokens += tokens.input + tokens.cache.read + tokens.cache.write;
		usage.outputTokens += tokens.output + tokens.reasoning;
		onEvent({ type: 'usage', usage: { ...usage } });
		transcript.failure = { length: cutOff(''), 'content-filter': refused(brief(transcript.text)) }[reason];
		transcript.isFinished = reason !== 'tool-calls' && reason !== 'error' && !transcript.failure;
	} else if (event?.type === 'error') {
		const { type, message = type, status = type === 'provider.auth' ? 401 : undefined } = event.error;
		transcript.isFinished = false;
		transcript.error = { message, status };
	}
}

// It lists only the models of providers that it can reach.
async function login(
	settings: Settings,
	...[{ env }, ask]: Parameters<Program['login']>
): ReturnType<Program['login']> {
	const { model, base_url, api_key_env } = settings;
	if (api_key_env) return { payer: `an API key (${api_key_env})` };
	if (base_url) return { payer: `the server at ${new URL(base_url).host}` };
	const list = (): ReturnType<typeof ask> => ask(['models', '--standalone'], environment(settings, env));
	// On a busy machine it gives up waiting for its own server.
	let { isOk, text } = await list();
	for (let tries = 1; !isOk && tries < 4; tries++) ({ isOk, text } = await list());
	if (!isOk)
		return loggedOut(`OpenCode could not list its models: ${brief(text)}`, 'Check that `opencode models` works.');
	const offered: string[] = text.match(/^\S+\/\S+/gm) ?? [];
	if (!model) {
		// Logged out, it would send the code to a free hosted model without a word.
		if (offered.some((name) => !name.startsWith('opencode/')))
			return { payer: "the provider of OpenCode's default model" };
		return loggedOut(
			'OpenCode is not logged in, and would send your code to one of its free hosted models.',
			"Run `opencode auth login`, or set the agent's model to the free model that you want.",
		);
	}
	const [provider] = model.split('/');
	const payer = `your ${provider} login in OpenCode`;
	if (offered.includes(model)) return { payer };
	if (!offered.some((name) => name.startsWith(`${provider}/`)))
		return loggedOut(`OpenCode is not logged in to ${provider}.`, loginHint);
	const guess = closest(model, offered);
	const hint = guess ? `Did you mean ${guess}?` : 'Choose one from `opencode models`.';
	return { payer, problem: { kind: 'model', message: `OpenCode has no model ${model}.`, hint } };
}
