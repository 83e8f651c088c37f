import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentSettings } from '../../project/config/agents.ts';
import { prompt } from '../../project/prompts.ts';
import { describeCall } from '../activity.ts';
import type { Agent, AgentContext, AgentReport, AgentRequest, AgentResult } from '../agent.ts';
import { missingKey, noUsage, stopped } from '../failures.ts';
import { withInstructions } from '../instructions.ts';
import { pathRefusal, reachOfCall } from '../paths.ts';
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
		run: (request) => run(settings, request),
		inspect: (context) => inspect(settings, context),
	};
}

async function run(settings: Settings, request: AgentRequest): Promise<AgentResult> {
	const { access, cwd, signal, maxCostUsd } = request;
	const refusal = signal.aborted ? stopped : missingKey(settings.api_key_env, request.env);
	if (refusal) return { status: 'failed', failure: refusal, usage: noUsage };

	const env = environment(settings, request.env);
	const launch = access === 'read' ? readOnlyLaunch(readTools, env) : workingLaunch(settings, env);
	const budget = maxCostUsd === undefined ? [] : ['--max-budget-usd', Math.max(maxCostUsd, 0.0001).toFixed(4)];
	const client = new ClaudeClient({
		program: settings.program,
		args: [...launch.args, ...budget, ...settings.args],
		env: launch.env,
		cwd,
		model: settings.model && normalizeModel(settings.model),
		onlyTools: access === 'read' ? [...readTools, outputTool] : undefined,
		// Claude Code's own prompt is about editing, so only the do step pays for it.
		[access === 'read' ? 'systemPrompt' : 'appendSystemPrompt']: withInstructions(request),
		jsonSchema: request.schema,
		permit: (tool, input) => permit(request, tool, input),
		log: request.log,
	});
	if (client.pid !== undefined) request.onSpawn?.(client.pid);

	// An interrupted turn still says what it cost.
	const stop = (): void => {
		client.interrupt();
		void sleep(interruptMs, undefined, { ref: false }).then(() => client.close());
	};
	signal.addEventListener('abort', stop);
	try {
		const { failure, usage, output, text } = await client.send(request.prompt, (event) => {
			if (event.type === 'retry') request.onActivity(`Retrying the request (${event.attempt} of ${event.limit})`);
			if (event.type === 'tool' && event.name !== outputTool)
				request.onActivity(describeCall(event.name, event.input, cwd));
		});
		if (failure) return { status: 'failed', failure: signal.aborted ? stopped : failure, usage };
		return { status: 'answered', output, text, usage };
	} finally {
		signal.removeEventListener('abort', stop);
		await client.close();
	}
}

// The handshake names the version and the account before any message is sent.
async function inspect(settings: Settings, context: AgentContext): Promise<AgentReport> {
	const launch = readOnlyLaunch(readTools, environment(settings, context.env));
	const client = new ClaudeClient({
		program: settings.program,
		args: [...launch.args, ...settings.args],
		env: launch.env,
		cwd: context.cwd,
	});
	const start = await client.started;
	await client.close();
	if (start.failure) return { program: 'Claude Code', payer: 'nobody', problem: start.failure };
	const { version = '', payer } = start.info;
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

function permit(request: AgentRequest, tool: string, input: Record<string, unknown>): Permission {
	const isEdit = request.access === 'write' && editTools.includes(tool);
	if (!isEdit && !readTools.includes(tool))
		return { behavior: 'deny', message: prompt('agents#not-allowed', { tool }) };
	const message = pathRefusal(reachOfCall(request, tool, input, isEdit ? 'write' : 'read'));
	return message ? { behavior: 'deny', message } : { behavior: 'allow', updatedInput: input };
}
