import * as z from 'zod';
import type { AgentSettings } from '../../project/config/agents.ts';
import { closest } from '../../system/words.ts';
import { callEvent, resultEvent } from '../activity.ts';
import type { Agent, AgentRequest } from '../agent.ts';
import { brief, cutOff, refused } from '../failures.ts';
import { parseJson } from '../json-lines.ts';
import { loggedOut } from './inspect.ts';
import { programAgent } from './program.ts';
import type { Program, Transcript } from './types.ts';

type Settings = AgentSettings<'opencode'>;

const loginHint = "Run `opencode auth login`, or name the variable that holds a valid key in the agent's api_key_env.";

const fields = z.record(z.string(), z.unknown()).catch({});
const amount = z.number().catch(0);
const events = z.discriminatedUnion('type', [
	z.object({ type: z.literal('step_start') }),
	z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }),
	z.object({
		type: z.literal('tool_use'),
		part: z.object({
			tool: z.string(),
			state: z.object({ input: fields, output: z.string().optional(), error: z.string().optional() }),
		}),
	}),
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
		error: z.object({
			name: z.string(),
			data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).catch({}),
		}),
	}),
]);

export function opencodeAgent(settings: Settings): Agent {
	return programAgent({
		title: 'OpenCode',
		command: 'opencode',
		tested: { name: 'opencode-ai', version: '1.19.5' },
		help: { args: ['run', '--help'], flags: ['--format', '--auto', '--dir', '--title'] },
		settings,
		loginHint,
		launch: ({ access, cwd, env }) => ({
			args: [
				// Without a title it spends a request on writing one.
				['run', '--format', 'json', '--auto', '--title', 'Fuel', '--dir', cwd],
				settings.model ? ['--model', settings.model] : [],
				settings.args,
			].flat(),
			env: environment(settings, env, access),
		}),
		read,
		login: (context, ask) => login(settings, context, ask),
	});
}

function environment(settings: Settings, env: NodeJS.ProcessEnv, access: AgentRequest['access']): NodeJS.ProcessEnv {
	const { model = '', base_url: baseURL, api_key_env } = settings;
	const [provider = '', ...name] = model.split('/');
	const options = { baseURL, apiKey: api_key_env && `{env:${api_key_env}}` };
	const reading = {
		'*': 'deny',
		read: { '*': 'allow', '*.env': 'deny', '*.env.*': 'deny' },
		grep: 'allow',
		glob: 'allow',
	};
	return {
		...env,
		// A repository's opencode.json and .opencode start servers and plugins.
		OPENCODE_DISABLE_PROJECT_CONFIG: '1',
		OPENCODE_DISABLE_AUTOUPDATE: '1',
		OPENCODE_CONFIG_CONTENT: JSON.stringify({
			...fields.parse(parseJson(env.OPENCODE_CONFIG_CONTENT ?? '')),
			snapshot: false,
			share: 'disabled',
			...(access === 'read' && { permission: reading }),
			...((baseURL ?? api_key_env) && { provider: { [provider]: { options, models: { [name.join('/')]: {} } } } }),
		}),
	};
}

function read(line: unknown, transcript: Transcript, { onEvent, cwd }: AgentRequest): void {
	const event = events.safeParse(line).data;
	if (event?.type === 'step_start') Object.assign(transcript, { text: '', isFinished: false, failure: undefined });
	else if (event?.type === 'text') {
		transcript.text += event.part.text;
		onEvent({ type: 'said', text: event.part.text });
	} else if (event?.type === 'tool_use') {
		const { tool, state } = event.part;
		onEvent(callEvent(tool, state.input, cwd));
		const result = resultEvent(tool, state.error ?? state.output ?? '', state.error !== undefined);
		if (result) onEvent(result);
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
		const { name, data } = event.error;
		transcript.isFinished = false;
		transcript.error = { message: data.message ?? name, status: name === 'ProviderAuthError' ? 401 : data.statusCode };
	}
}

// It lists only the models of providers that it can reach. With any other, a run says "Unexpected server error".
async function login(
	settings: Settings,
	...[{ env }, ask]: Parameters<Program['login']>
): ReturnType<Program['login']> {
	const { model, base_url, api_key_env } = settings;
	if (api_key_env) return { payer: `an API key (${api_key_env})` };
	if (base_url) return { payer: `the server at ${new URL(base_url).host}` };
	const { isOk, text } = await ask(['models'], environment(settings, env, 'read'));
	if (!isOk)
		return loggedOut(`OpenCode could not list its models: ${brief(text)}`, 'Check that `opencode models` works.');
	const offered: string[] = text.match(/^\S+\/\S+/gm) ?? [];
	if (!model) {
		// Logged out, it would send the code to a free hosted model without a word.
		if (offered.some((name) => !name.startsWith('opencode/')))
			return { payer: "the provider of OpenCode's default model" };
		return loggedOut(
			'OpenCode has no provider but its own hosted models.',
			"Run `opencode auth login`, or name one of those in the agent's model.",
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
