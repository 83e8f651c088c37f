import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentSettings } from '../../project/config/agents.ts';
import { isFuelError } from '../../system/errors.ts';
import { realPath } from '../../system/files.ts';
import { findProgram } from '../../system/processes.ts';
import { callEvent, describeCall, resultEvent } from '../activity.ts';
import type {
	Agent,
	AgentContext,
	AgentEvent,
	AgentReport,
	AgentResult,
	Failure,
	Question,
	Setup,
	Surroundings,
} from '../agent.ts';
import { missingKey, noUsage, overBudget, stopped } from '../failures.ts';
import { withNamedFiles } from '../named-files.ts';
import { readRules } from '../rules/rules.ts';
import { withShell } from '../shell.ts';
import { ClaudeClient } from './client.ts';
import { noShell, notLoggedIn } from './failures.ts';
import { findServers } from './servers.ts';
import { areaOf, outputTool, readingLaunch, shellIn, startStep } from './step.ts';
import type { ClaudeEvent } from './turn.ts';

type Settings = AgentSettings<'claude'>;

const interruptMs = 2000;

export function claudeAgent(settings: Settings): Agent {
	return {
		reportsCost: true,
		open: (setup) => open(settings, setup),
		inspect: (context) => inspect(settings, context),
	};
}

// The context is the process, which is started again when it has gone.
function open(settings: Settings, setup: Setup): AgentContext {
	let client: ClaudeClient | undefined;
	let asked: Question | undefined;
	let folder: string | undefined;
	return {
		async ask(question) {
			const refusal = question.signal.aborted ? stopped : missingKey(settings.api_key_env, setup.env);
			if (refusal) return { status: 'failed', failure: refusal, usage: noUsage };
			const request = { ...setup, ...question };
			const rules = readRules(setup);
			const own = (folder ??= realPath(mkdtempSync(join(tmpdir(), 'fuel-agent-'))));
			const { program, tmp } = shellIn(own);
			mkdirSync(tmp, { recursive: true });
			return withShell(request, areaOf(settings.tools, rules, setup), { write: [tmp] }, async (shell) => {
				// The process outlives each question's shell. Between two, the link leads nowhere and no command runs.
				rmSync(program, { force: true });
				if (setup.access !== 'read') symlinkSync((await shell.shell()).bash, program);
				// In place of a shell that it cannot start, Claude Code would take the system's, outside the sandbox.
				const isUsable = setup.access === 'read' || findProgram(program, {}) !== undefined;
				if (!isUsable || question.signal.aborted)
					return { status: 'failed', failure: isUsable ? stopped : noShell(), usage: noUsage };
				asked = question;
				let { prompt } = question;
				if (!client?.isAlive) {
					client = startStep(settings, { ...request, log: (...line) => asked?.log(...line) }, rules, own);
					const opening = withNamedFiles(prompt, setup, rules);
					for (const path of opening.paths) client.markAsRead(path);
					prompt = opening.message;
				}
				return answer(client, setup, { ...question, prompt }).finally(() => (asked = undefined));
			});
		},
		remembers: () => client?.isAlive ?? false,
		tell: (text) => client?.tell(text) ?? false,
		async close() {
			await client?.close();
			if (folder) rmSync(folder, { recursive: true, force: true });
			folder = undefined;
		},
	};
}

async function answer(client: ClaudeClient, { cwd }: Setup, question: Question): Promise<AgentResult> {
	const { signal, maxCostUsd = Number.POSITIVE_INFINITY } = question;
	let interruption: Failure | undefined;
	// An interrupted turn still says what it cost.
	const stop = (failure: Failure): void => {
		interruption ??= failure;
		client.interrupt();
		void sleep(interruptMs, undefined, { ref: false }).then(() => client.close());
	};
	const abort = (): void => stop(stopped);
	signal.addEventListener('abort', abort);
	let spent = 0;
	const { failure, usage, output, text } = await client.send(question.prompt, (event) => {
		if (event.type === 'cost') spent = event.usd;
		// The process keeps the limit of its first question, and other steps have spent since.
		if (event.type === 'message_start' && spent > maxCostUsd) stop(overBudget('Claude Code', maxCostUsd));
		const shown = eventOf(event, cwd);
		if (shown) question.onEvent(shown);
	});
	signal.removeEventListener('abort', abort);
	// Only a failure that passes by itself leaves a conversation that can go on.
	if (interruption || (failure && failure.kind !== 'usage_limit' && !failure.isOutage)) await client.close();
	if (failure) return { status: 'failed', failure: interruption ?? failure, usage };
	return { status: 'answered', output, text, usage };
}

function eventOf(event: ClaudeEvent, cwd: string): AgentEvent | undefined {
	if ('name' in event && event.name === outputTool) return undefined;
	switch (event.type) {
		case 'text_end':
		case 'note':
			return { type: 'said', text: event.text };
		case 'tool':
			return callEvent(event.name, event.input, cwd);
		case 'tool_result':
			return resultEvent(event.name, event.text, event.isError);
		case 'denied':
			return { type: 'hindered', text: `Denied: ${describeCall(event.name, event.input, cwd)}` };
		case 'server_down':
			return { type: 'hindered', text: `The MCP server ${event.name} did not start (${event.status}).` };
		case 'cost':
			return { type: 'usage', usage: { ...noUsage, costUsd: event.usd } };
		case 'retry':
			return { type: 'retry', text: `Retrying the request (${event.attempt} of ${event.limit})` };
		default:
			return undefined;
	}
}

// The handshake names the version and the account before any message is sent.
async function inspect(settings: Settings, surroundings: Surroundings): Promise<AgentReport> {
	const { args, env } = readingLaunch(settings, surroundings.env);
	const client = new ClaudeClient({
		program: settings.program,
		args: [...args, ...settings.args],
		env,
		cwd: surroundings.cwd,
	});
	const started = await client.started;
	await client.close();
	if (started.failure) return { program: 'Claude Code', payer: 'nobody', problem: started.failure };
	const { version = '', payer } = started.info;
	return {
		program: `Claude Code ${version}`.trim(),
		payer: settings.api_key_env ? `an API key (${settings.api_key_env})` : (payer ?? 'nobody'),
		problem:
			missingKey(settings.api_key_env, surroundings.env) ??
			(payer ? serverProblem(settings, surroundings) : notLoggedIn()),
	};
}

function serverProblem({ mcp_servers }: Settings, surroundings: Surroundings): Failure | undefined {
	try {
		findServers(mcp_servers, surroundings);
		return undefined;
	} catch (error) {
		if (!isFuelError(error)) throw error;
		return { kind: 'unavailable', message: error.message, hint: error.hint };
	}
}
