import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import type { Agent, AgentRequest } from '../agent.ts';
import { brief } from '../failures.ts';
import { codexDenies, codexHome, readCodexConfig } from '../rules/codex.ts';
import { maxCommandSeconds } from '../workspace-tools.ts';
import { loggedOut } from './inspect.ts';
import { programAgent } from './program.ts';
import { serverKey } from './tool-server.ts';
import type { Program, Stage, Transcript } from './types.ts';

type Settings = AgentSettings<'codex'>;

const loginHint =
	"Run `codex login`, or set the agent's api_key_env to the name of the environment variable that holds your API key.";

const features =
	'shell_tool view_image apps plugins goals multi_agent image_generation tool_suggest sleep_tool browser_use computer_use';

const events = z.discriminatedUnion('type', [
	z.object({
		type: z.literal('item.completed'),
		item: z.object({ type: z.literal('agent_message'), text: z.string() }),
	}),
	z.object({
		type: z.literal('turn.completed'),
		usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional().catch(undefined),
	}),
	z.object({ type: z.literal('turn.failed'), error: z.object({ message: z.string() }) }),
	z.object({ type: z.literal('error'), message: z.string() }),
]);

export function codexAgent(settings: Settings): Agent {
	return programAgent({
		title: 'Codex',
		command: 'codex',
		tested: { name: '@openai/codex', version: '0.177.3' },
		help: { args: ['exec', '--help'], flags: ['--json', '--ephemeral', '--sandbox', '--output-schema', '--config'] },
		settings,
		loginHint,
		denies: codexDenies,
		launch: (request, stage) => launch(settings, request, stage),
		read,
		login: (context, ask) => login(settings, context, ask),
	});
}

function launch(
	settings: Settings,
	{ schema, env }: AgentRequest,
	{ folder, systemFile, server }: Stage,
): ReturnType<Program['launch']> {
	const { model, base_url, api_key_env } = settings;
	const schemaFile = join(folder, 'schema.json');
	writeFileSync(schemaFile, JSON.stringify(schema));
	const fuel = {
		url: server.url,
		bearer_token_env_var: 'FUEL_TOOLS_TOKEN',
		enabled: true,
		required: true,
		tool_timeout_sec: 2 * maxCommandSeconds,
		default_tools_approval_mode: 'approve',
		// Else a newer model has to search for them, and call them from a script.
		omit_tools_from: ['deferred', 'code_mode'],
	};
	const overrides = {
		...Object.fromEntries([
			...features.split(' ').map((name) => [`features.${name}`, false]),
			...Object.keys(ownConfig(env).mcp_servers).map((name) => [`mcp_servers.${name}.enabled`, false]),
			...Object.entries(fuel).map(([key, value]) => [`mcp_servers.${serverKey}.${key}`, value]),
		]),
		'agents.enabled': false,
		web_search: 'disabled',
		approval_policy: 'never',
		model_instructions_file: systemFile,
		// Both describe a folder and a sandbox that the model does not work in.
		include_permissions_instructions: false,
		include_environment_context: false,
		'skills.include_instructions': false,
		'features.unbounded_connection_retries': false,
		// With openai_base_url it first tries a WebSocket for seconds, which few servers speak.
		...(base_url && {
			model_provider: 'fuel',
			'model_providers.fuel.name': 'fuel',
			'model_providers.fuel.base_url': base_url,
			...((api_key_env ?? env.CODEX_API_KEY) && { 'model_providers.fuel.env_key': 'CODEX_API_KEY' }),
		}),
	};
	return {
		args: [
			['exec', '--json', '--ephemeral', '--skip-git-repo-check', '--output-schema', schemaFile],
			// For `apply_patch`, which no setting removes. The user's permission profile holds for Fuel's tools.
			['--sandbox', 'read-only'],
			model ? ['--model', model] : [],
			Object.entries(overrides).flatMap(([key, value]) => ['--config', `${key}=${JSON.stringify(value)}`]),
			settings.args,
			['-'],
		].flat(),
		env: {
			...env,
			// With no machine to work on, it offers no tool that uses one.
			CODEX_EXEC_SERVER_URL: 'none',
			FUEL_TOOLS_TOKEN: server.token,
			// `codex exec` ignores OPENAI_API_KEY.
			...(api_key_env && { CODEX_API_KEY: env[api_key_env] }),
		},
	};
}

function ownConfig(env: NodeJS.ProcessEnv): ReturnType<typeof readCodexConfig> {
	return readCodexConfig(codexHome(env, env.HOME ?? homedir()));
}

function read(line: unknown, transcript: Transcript, { onEvent }: AgentRequest): void {
	const event = events.safeParse(line).data;
	if (event?.type === 'item.completed') {
		transcript.text = event.item.text;
		onEvent({ type: 'said', text: event.item.text });
	} else if (event?.type === 'turn.completed') {
		const { input_tokens: inputTokens = 0, output_tokens: outputTokens = 0 } = event.usage ?? {};
		transcript.usage = { costUsd: null, inputTokens, outputTokens };
		transcript.isFinished = true;
	} else if (event?.type === 'error' || event?.type === 'turn.failed') {
		const { message } = event.type === 'error' ? event : event.error;
		const status = /\bstatus:? (\d{3})\b/.exec(message)?.[1];
		transcript.error = { message, status: status ? Number(status) : undefined };
		if (message.startsWith('Reconnecting')) onEvent({ type: 'retry', text: brief(message) });
	}
}

async function login(
	settings: Settings,
	...[{ env }, ask]: Parameters<Program['login']>
): ReturnType<Program['login']> {
	const variable = settings.api_key_env ?? (env.CODEX_API_KEY && 'CODEX_API_KEY');
	if (variable) return { payer: `an API key (${variable})` };
	if (settings.base_url) return { payer: `the server at ${new URL(settings.base_url).host}` };
	const hasProvider =
		(ownConfig(env).model_provider ?? 'openai') !== 'openai' ||
		settings.args.some((argument) => /^(--oss|--profile|-p$)|model_provider=/.test(argument));
	if (hasProvider) return { payer: "the provider in Codex's own settings" };
	const { isOk } = await ask(['login', 'status']);
	return isOk ? { payer: 'your Codex login' } : loggedOut('Codex is not logged in.', loginHint);
}
