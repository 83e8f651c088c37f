import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentSettings } from '../../project/config/agents.ts';
import { prompt } from '../../project/prompts.ts';
import { describeCall } from '../activity.ts';
import type { Agent, Surroundings, AgentContext, AgentReport, AgentResult, Question, Setup } from '../agent.ts';
import { missingKey, noUsage, stopped } from '../failures.ts';
import { pathRefusal, reachOfCall } from '../paths.ts';
import { readRules, type Rules } from '../rules/rules.ts';
import { ClaudeClient } from './client.ts';
import type { Permission } from './control.ts';
import { notLoggedIn } from './failures.ts';
import { normalizeModel } from './model.ts';
import { readOnlyLaunch, readTools } from './read-only.ts';
import { editTools, workingLaunch } from './working.ts';

type Settings = AgentSettings<'claude'>;

const outputTool = 'StructuredOutput';
const interruptMs = 2000;

export function claudeAgent(settings: Settings): Agent {
	return {
		reportsCost: true,
		// The user's own arguments could add tools or hooks.
		enforcesReadOnly: settings.args.length === 0,
		open: (setup) => open(settings, setup),
		inspect: (context) => inspect(settings, context),
	};
}

// The context is the process, which is started again when it has gone.
function open(settings: Settings, setup: Setup): AgentContext {
	let client: ClaudeClient | undefined;
	let asked: Question | undefined;
	return {
		async ask(question) {
			const refusal = question.signal.aborted ? stopped : missingKey(settings.api_key_env, setup.env);
			if (refusal) return { status: 'failed', failure: refusal, usage: noUsage };
			asked = question;
			if (!client?.isAlive) client = start(settings, setup, { ...question, log: (...line) => asked?.log(...line) });
			return answer(client, setup, question).finally(() => (asked = undefined));
		},
		remembers: () => client?.isAlive ?? false,
		tell: () => false,
		close: async () => client?.close(),
	};
}

function start(settings: Settings, setup: Setup, { maxCostUsd, log, onSpawn }: Question): ClaudeClient {
	const { access, cwd } = setup;
	const rules = readRules(setup);
	const env = environment(settings, setup.env);
	const launch = access === 'read' ? readOnlyLaunch(readTools, env) : workingLaunch(settings, env);
	const budget = maxCostUsd === undefined ? [] : ['--max-budget-usd', Math.max(maxCostUsd, 0.0001).toFixed(4)];
	return new ClaudeClient({
		program: settings.program,
		args: [...launch.args, ...budget, ...settings.args],
		env: launch.env,
		cwd,
		model: settings.model && normalizeModel(settings.model),
		onlyTools: access === 'read' ? [...readTools, outputTool] : undefined,
		// Claude Code's own prompt is about editing, so only the do step pays for it.
		[access === 'read' ? 'systemPrompt' : 'appendSystemPrompt']: rules.instruct(setup.systemPrompt),
		rules,
		jsonSchema: setup.schema,
		permit: (tool, input) => permit(setup, rules, tool, input),
		log,
		onSpawn,
	});
}

async function answer(client: ClaudeClient, { cwd }: Setup, question: Question): Promise<AgentResult> {
	const { signal, onActivity } = question;
	// An interrupted turn still says what it cost.
	const stop = (): void => {
		client.interrupt();
		void sleep(interruptMs, undefined, { ref: false }).then(() => client.close());
	};
	signal.addEventListener('abort', stop);
	const { failure, usage, output, text } = await client.send(question.prompt, (event) => {
		if (event.type === 'retry') onActivity(`Retrying the request (${event.attempt} of ${event.limit})`);
		if (event.type === 'tool' && event.name !== outputTool) onActivity(describeCall(event.name, event.input, cwd));
	});
	signal.removeEventListener('abort', stop);
	// Only a failure that passes by itself leaves a conversation that can go on.
	if (signal.aborted || (failure && failure.kind !== 'usage_limit')) await client.close();
	if (failure) return { status: 'failed', failure: signal.aborted ? stopped : failure, usage };
	return { status: 'answered', output, text, usage };
}

// The handshake names the version and the account before any message is sent.
async function inspect(settings: Settings, context: Surroundings): Promise<AgentReport> {
	const launch = readOnlyLaunch(readTools, environment(settings, context.env));
	const client = new ClaudeClient({
		program: settings.program,
		args: [...launch.args, ...settings.args],
		env: launch.env,
		cwd: context.cwd,
	});
	const started = await client.started;
	await client.close();
	if (started.failure) return { program: 'Claude Code', payer: 'nobody', problem: started.failure };
	const { version = '', payer } = started.info;
	return {
		program: `Claude Code ${version}`.trim(),
		payer: settings.api_key_env ? `an API key (${settings.api_key_env})` : (payer ?? 'nobody'),
		problem: missingKey(settings.api_key_env, context.env) ?? (payer ? undefined : notLoggedIn()),
	};
}

function environment({ base_url, api_key_env }: Settings, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
	return {
		...env,
		...(base_url && { ANTHROPIC_BASE_URL: base_url }),
		...(api_key_env && { ANTHROPIC_API_KEY: env[api_key_env], ANTHROPIC_AUTH_TOKEN: undefined }),
	};
}

function permit(setup: Setup, rules: Rules, tool: string, input: Record<string, unknown>): Permission {
	const isEdit = setup.access === 'write' && editTools.includes(tool);
	if (!isEdit && !readTools.includes(tool))
		return { behavior: 'deny', message: prompt('agents#not-allowed', { tool }) };
	const message = pathRefusal(reachOfCall(rules, tool, input, isEdit ? 'write' : 'read'));
	return message ? { behavior: 'deny', message } : { behavior: 'allow', updatedInput: input };
}
