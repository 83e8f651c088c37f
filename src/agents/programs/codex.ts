import { writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import { readIfPresent } from '../../system/files.ts';
import { callEvent } from '../activity.ts';
import type { Agent, AgentRequest } from '../agent.ts';
import { brief } from '../failures.ts';
import { loggedOut } from './inspect.ts';
import { programAgent } from './program.ts';
import type { Program, Transcript } from './types.ts';

type Settings = AgentSettings<'codex'>;

const loginHint = "Run `codex login`, or name the variable that holds a valid key in the agent's api_key_env.";

const item = z.object({
	type: z.string(),
	text: z.string().optional(),
	command: z.string().optional(),
	aggregated_output: z.string().optional(),
	exit_code: z.number().nullish(),
	changes: z.array(z.object({ path: z.string() })).optional(),
});
const events = z.discriminatedUnion('type', [
	z.object({ type: z.literal(['item.started', 'item.completed']), item }),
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
		launch: (request, scratch) => launch(settings, request, scratch),
		read,
		login: (context, ask) => login(settings, context, ask),
	});
}

function launch(
	settings: Settings,
	{ access, schema, env }: AgentRequest,
	scratch: string,
): ReturnType<Program['launch']> {
	const { model, base_url, api_key_env } = settings;
	const schemaFile = join(scratch, 'schema.json');
	writeFileSync(schemaFile, JSON.stringify(schema));
	const overrides = {
		approval_policy: 'never',
		// The prompt has the project's instructions already.
		project_doc_max_bytes: 0,
		// When stopped, its sandbox leaves an empty .git in each folder that it may write to. TMPDIR serves instead.
		'sandbox_workspace_write.exclude_slash_tmp': true,
		'features.unbounded_connection_retries': false,
		// With openai_base_url it first tries a WebSocket for seconds, which few servers speak.
		...(base_url && {
			model_provider: 'fuel',
			'model_providers.fuel.name': 'fuel',
			'model_providers.fuel.base_url': base_url,
			...((api_key_env ?? env.CODEX_API_KEY) && { 'model_providers.fuel.env_key': 'CODEX_API_KEY' }),
		}),
	};
	const sandbox = access === 'read' ? 'read-only' : 'workspace-write';
	return {
		args: [
			['exec', '--json', '--ephemeral', '--output-schema', schemaFile],
			['--sandbox', settings.sandbox ? sandbox : 'danger-full-access'],
			model ? ['--model', model] : [],
			Object.entries(overrides).flatMap(([key, value]) => ['--config', `${key}=${JSON.stringify(value)}`]),
			settings.args,
			['-'],
		].flat(),
		// `codex exec` ignores OPENAI_API_KEY.
		env: { ...env, TMPDIR: scratch, ...(api_key_env && { CODEX_API_KEY: env[api_key_env] }) },
	};
}

function read(line: unknown, transcript: Transcript, { onEvent, cwd }: AgentRequest): void {
	const event = events.safeParse(line).data;
	if (event?.type === 'item.started' && event.item.command) {
		onEvent(callEvent('Run', { command: event.item.command.replace(/^\S+ -l?c (['"]?)(.*)\1$/s, '$2') }, cwd));
	} else if (event?.type === 'item.completed') {
		const { type, text = '', aggregated_output: output, exit_code } = event.item;
		if (type === 'agent_message') {
			transcript.text = text;
			onEvent({ type: 'said', text });
		}
		if (output !== undefined) onEvent({ type: 'result', text: output, isError: exit_code !== 0 });
		for (const change of event.item.changes ?? []) onEvent(callEvent('Edit', change, cwd));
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
	const own = readIfPresent(join(env.CODEX_HOME ?? join(env.HOME ?? homedir(), '.codex'), 'config.toml')) ?? '';
	const hasProvider =
		/^\s*model_provider\s*=\s*(?!\s|.openai.\s)/m.test(`${own.toString()}\n`) ||
		settings.args.some((argument) => /^(--oss|--profile|-p$)|model_provider=/.test(argument));
	if (hasProvider) return { payer: "the provider in Codex's own settings" };
	const { isOk } = await ask(['login', 'status']);
	return isOk ? { payer: 'your Codex login' } : loggedOut('Codex is not logged in.', loginHint);
}
