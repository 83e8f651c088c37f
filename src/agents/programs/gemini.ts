import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import { readIfPresent, writeFileAtomic } from '../../system/files.ts';
import type { Agent, AgentReport, AgentRequest } from '../agent.ts';
import { lastWords } from '../failures.ts';
import { geminiDenies } from '../rules/gemini.ts';
import { maxCommandSeconds } from '../workspace-tools.ts';
import { loggedOut } from './inspect.ts';
import { programAgent } from './program.ts';
import { serverKey } from './tool-server.ts';
import type { Program, Stage, Transcript } from './types.ts';

type Settings = AgentSettings<'gemini'>;

const loginHint =
	'Set a valid GEMINI_API_KEY, or use Vertex AI. A Google login works only with a Code Assist Standard or Enterprise licence: Google ended personal logins in June 2026.';
// Settings of an administrator could replace the list of allowed tools, but only add to this one.
const ownTools =
	'run_shell_command write_file replace read_file read_many_files web_fetch enter_plan_mode invoke_agent';

const events = z.discriminatedUnion('type', [
	z.object({ type: z.literal('message'), role: z.literal('assistant'), content: z.string() }),
	z.object({ type: z.literal('tool_use') }),
	z.object({ type: z.literal('error'), message: z.string() }),
	z.object({
		type: z.literal('result'),
		status: z.string(),
		error: z.object({ message: z.string() }).optional().catch(undefined),
		stats: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional().catch(undefined),
	}),
]);

export function geminiAgent(settings: Settings): Agent {
	return programAgent({
		title: 'Gemini CLI',
		command: 'gemini',
		tested: { name: '@google/gemini-cli', version: '0.72.0' },
		help: { args: ['--help'], flags: ['stream-json', '--approval-mode', '--allowed-mcp-server-names', '--extensions'] },
		settings,
		loginHint,
		loginRefusal: ({ exitCode, stderr }) =>
			/IneligibleTierError: (.*)/.exec(stderr)?.[1] ?? (exitCode === 41 ? lastWords(stderr) : undefined),
		denies: geminiDenies,
		launch: (request, stage) => launch(settings, request, stage),
		read,
		statusIn: (stderr) => Number([...stderr.matchAll(/^\s+(?:status|code): (\d{3})\b/gm)].at(-1)?.[1]) || undefined,
		login: async ({ env }) => login(settings, env),
	});
}

function launch(
	settings: Settings,
	{ env }: AgentRequest,
	{ folder, systemFile, server }: Stage,
): ReturnType<Program['launch']> {
	const connection = {
		httpUrl: server.url,
		headers: { Authorization: `Bearer ${server.token}` },
		timeout: 2000 * maxCommandSeconds,
		trust: true,
	};
	const folderSettings = {
		mcpServers: { [serverKey]: connection },
		tools: { core: server.names.map((name) => `mcp_${serverKey}_${name}`), exclude: ownTools.split(' ') },
		experimental: { enableAgents: false },
		context: { includeDirectoryTree: false },
	};
	writeFileAtomic(join(folder, '.gemini', 'settings.json'), JSON.stringify(folderSettings));
	return {
		args: [
			['--output-format', 'stream-json', '--approval-mode', 'default'],
			[`--allowed-mcp-server-names=${serverKey}`, '--extensions=none'],
			settings.model ? ['--model', settings.model] : [],
			settings.args,
		].flat(),
		env: {
			...env,
			...keyEnvironment(settings, env, join(folder, 'home')),
			GEMINI_SYSTEM_MD: systemFile,
			GEMINI_CLI_TRUST_WORKSPACE: 'true',
			GEMINI_CLI_NO_RELAUNCH: 'true',
			// From a container it could not reach Fuel's tools.
			GEMINI_SANDBOX: 'false',
			// An expired login then fails, where it would wait for a browser.
			NO_BROWSER: 'true',
		},
	};
}

// Only its settings file can choose a key over a login, or allow another address, so it gets a home of its own.
function keyEnvironment(settings: Settings, env: NodeJS.ProcessEnv, home: string): NodeJS.ProcessEnv {
	const { base_url, api_key_env } = settings;
	if (!base_url && !api_key_env) return {};
	const own = { security: { auth: { selectedType: 'gemini-api-key' } }, privacy: { usageStatisticsEnabled: false } };
	writeFileAtomic(join(home, '.gemini', 'settings.json'), JSON.stringify(own));
	return {
		GEMINI_CLI_HOME: home,
		GEMINI_API_KEY: env[api_key_env ?? 'GEMINI_API_KEY'] || 'none',
		...(base_url && { GOOGLE_GEMINI_BASE_URL: base_url }),
	};
}

function read(line: unknown, transcript: Transcript, { onEvent }: AgentRequest): void {
	const event = events.safeParse(line).data;
	if (event?.type === 'message') transcript.text += event.content;
	else if (event?.type === 'error') transcript.error = event;
	else if (event?.type === 'tool_use') {
		if (transcript.text) onEvent({ type: 'said', text: transcript.text });
		transcript.text = '';
	} else if (event?.type === 'result') {
		const { input_tokens: inputTokens = 0, output_tokens: outputTokens = 0 } = event.stats ?? {};
		transcript.usage = { costUsd: null, inputTokens, outputTokens };
		transcript.isFinished = event.status === 'success';
		transcript.error = event.error ?? transcript.error;
	}
}

// It has no command that tells, so this looks where it would. A login that has expired shows at the first step.
function login({ base_url, api_key_env }: Settings, env: NodeJS.ProcessEnv): Omit<AgentReport, 'program'> {
	if (api_key_env) return { payer: `an API key (${api_key_env})` };
	if (base_url) return { payer: `the server at ${new URL(base_url).host}` };
	const folder = join(env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), '.gemini');
	const chosen = /"selectedType"\s*:\s*"([\w-]+)"/.exec(String(readIfPresent(join(folder, 'settings.json'))))?.[1];
	if (chosen ? chosen === 'oauth-personal' : env.GOOGLE_GENAI_USE_GCA === 'true')
		return { payer: 'your Code Assist licence (Google no longer serves a personal login)' };
	if (chosen ? chosen !== 'gemini-api-key' : env.GOOGLE_GENAI_USE_VERTEXAI === 'true')
		return { payer: 'your Google Cloud project' };
	if (env.GEMINI_API_KEY) return { payer: 'an API key (GEMINI_API_KEY)' };
	if (chosen || existsSync(join(folder, '.env'))) return { payer: 'the key that Gemini CLI keeps' };
	return loggedOut('Gemini CLI is not logged in.', loginHint);
}
