// Runs a command-line agent: the prompt goes in on stdin, and events come out as JSON lines.
// Its own tools cannot be confined, so it starts in an empty folder without them, and works with Fuel's.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram, startProcess } from '../../system/processes.ts';
import { prompt } from '../../project/prompts.ts';
import { parseJson } from '../../system/values.ts';
import { type Agent, type AgentRequest, type AgentResult, type Failure, withoutMemory } from '../agent.ts';
import { apiFailure, brief, crashed, missingKey, noUsage, overBudget, silent, stopped } from '../failures.ts';
import { type Ended, followOutput, finalJson } from '../json-lines.ts';
import { withNamedFiles } from '../named-files.ts';
import type { Denies } from '../rules/deny.ts';
import { readRules } from '../rules/rules.ts';
import { layoutOf } from '../rules/settings.ts';
import { withShell } from '../shell.ts';
import { toolsFor } from '../workspace-tools.ts';
import { inspectProgram, incompatible, notInstalled } from './inspect.ts';
import { serveTools } from './tool-server.ts';
import type { Program, Stage, Transcript } from './types.ts';

// How long a program may linger after its answer.
const graceMs = 5000;

export function programAgent(program: Program): Agent {
	return {
		reportsCost: false,
		inspect: (context) => inspectProgram(program, context),
		open: (setup) => withoutMemory(setup, (request) => answer(program, request)),
	};
}

async function answer(program: Program, request: AgentRequest): Promise<AgentResult> {
	const { settings, command } = program;
	const path = findProgram(settings.program ?? command, request.env);
	const refusal = request.signal.aborted ? stopped : missingKey(settings.api_key_env, request.env);
	if (refusal || !path) return { status: 'failed', failure: refusal ?? notInstalled(program), usage: noUsage };
	const rules = readRules(request);
	const sources = [rules.denied, program.denies(layoutOf(request), request.env, path)];
	const denied: Denies = {
		deniesPath: (...use) => sources.some(({ deniesPath }) => deniesPath(...use)),
		deniesCommand: async (line) =>
			(await Promise.all(sources.map(async (each) => each.deniesCommand(line)))).includes(true),
	};
	const input = prompt('agents#program', {
		system: rules.instruct(request.systemPrompt),
		cwd: request.cwd,
		prompt: withNamedFiles(request.prompt, request, { ...rules, denied }).message,
		schema: JSON.stringify(request.schema),
	});
	const env = settings.api_key_env ? { [settings.api_key_env]: undefined } : {};
	return withShell(request, { ...rules, denied }, { env }, async (shell) => {
		const work = new EventTarget();
		const tools = toolsFor({ ...request, ...rules, denied, shell });
		const server = await serveTools(tools, () => work.dispatchEvent(new Event('work')));
		const folder = mkdtempSync(join(tmpdir(), 'fuel-agent-'));
		try {
			const systemFile = join(folder, 'system.md');
			writeFileSync(systemFile, prompt('agents#program-system'));
			return await run(program, request, { path, input, work, folder, systemFile, server });
		} finally {
			await server.close();
			rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
		}
	});
}

interface Start extends Stage {
	path: string;
	input: string;
	/** Fires while one of Fuel's tools works, which is not the program's silence. */
	work: EventTarget;
}

async function run(program: Program, request: AgentRequest, start: Start): Promise<AgentResult> {
	const { signal, maxCostUsd = Number.POSITIVE_INFINITY, onSpawn } = request;
	const { path, input, work, folder, server } = start;
	const { args, env } = program.launch(request, start);
	const direct = [env.no_proxy ?? env.NO_PROXY ?? [], '127.0.0.1'].flat().join();
	const child = startProcess(path, args, {
		cwd: folder,
		env: { ...env, PWD: folder, NO_PROXY: direct, no_proxy: direct },
		onSpawn,
	});
	child.stdin.end(input);

	let interruption: Failure | undefined;
	const stop = (failure: Failure): void => {
		interruption ??= failure;
		void child.stop();
	};
	const abort = (): void => stop(stopped);
	signal.addEventListener('abort', abort);
	const transcript: Transcript = { text: '', isFinished: false, usage: { ...noUsage, costUsd: null } };
	const idleMs = program.settings.idle_minutes * 60_000;
	let timer: NodeJS.Timeout | undefined;
	const awaitMore = (): void => {
		clearTimeout(timer);
		timer = setTimeout(() => stop(silent(program.title, idleMs)), transcript.isFinished ? graceMs : idleMs);
	};
	const onLine = (line: string): void => {
		request.log('stdout', `${line}\n`);
		program.read(parseJson(line), transcript, request);
		if (!transcript.isFinished && (transcript.usage.costUsd ?? 0) > maxCostUsd)
			stop(overBudget(program.title, maxCostUsd));
		awaitMore();
	};
	awaitMore();
	work.addEventListener('work', awaitMore);
	if (signal.aborted) abort();
	const ended = await followOutput(child, onLine, (text) => request.log('stderr', text));
	work.removeEventListener('work', awaitMore);
	clearTimeout(timer);
	signal.removeEventListener('abort', abort);

	const { text, usage } = transcript;
	const failure = transcript.isFinished
		? undefined
		: (interruption ?? transcript.failure ?? judge(program, transcript, ended));
	if (failure) return { status: 'failed', failure, usage };
	if (!server.isListed())
		return { status: 'failed', failure: incompatible(program, `${program.title} did not load Fuel's tools.`), usage };
	return { status: 'answered', output: finalJson(text), text, usage };
}

// The events decide. An exit code of 0 does not show that the work was finished.
function judge(program: Program, { error }: Transcript, ended: Ended): Failure {
	const { title, loginHint } = program;
	const { stderr, startError } = ended;
	if (error) return apiFailure(title, error.status ?? program.statusIn?.(stderr), error.message, loginHint);
	if (startError) return notInstalled(program);
	const refusal = program.loginRefusal?.(ended);
	if (refusal !== undefined) return apiFailure(title, 401, refusal, loginHint);
	const complaint = /^.*(unexpected argument|unknown arguments?|unrecognized flag|invalid values?).*$/im.exec(
		stderr,
	)?.[0];
	if (complaint) return incompatible(program, `${title} rejected its arguments: ${brief(complaint)}`);
	return crashed(title, program.command, ended, ' before it finished');
}
