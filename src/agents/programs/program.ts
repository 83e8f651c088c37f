// Runs a command-line agent: the prompt goes in on stdin, and events come out as JSON lines.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findProgram, startProcess } from '../../system/processes.ts';
import { prompt } from '../../project/prompts.ts';
import { type Agent, type AgentRequest, type AgentResult, type Failure, withoutMemory } from '../agent.ts';
import { apiFailure, brief, crashed, missingKey, noUsage, overBudget, silent, stopped } from '../failures.ts';
import { type Ended, followOutput, parseJson, finalJson } from '../json-lines.ts';
import { readRules } from '../rules/rules.ts';
import { inspectProgram, incompatible, notInstalled } from './inspect.ts';
import type { Program, Transcript } from './types.ts';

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
	const scratch = mkdtempSync(join(tmpdir(), 'fuel-agent-'));
	try {
		return await run(program, path, scratch, request);
	} finally {
		rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
	}
}

async function run(program: Program, path: string, scratch: string, request: AgentRequest): Promise<AgentResult> {
	const { cwd, signal, maxCostUsd = Number.POSITIVE_INFINITY } = request;
	const input = prompt('agents#program', {
		system: readRules(request).instruct(request.systemPrompt),
		prompt: request.prompt,
		schema: JSON.stringify(request.schema),
	});
	const { args, env } = program.launch(request, scratch);
	const child = startProcess(path, args, { cwd, env: { ...env, PWD: cwd }, onSpawn: request.onSpawn });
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
	const ended = await followOutput(child, onLine, (text) => request.log('stderr', text));
	clearTimeout(timer);
	signal.removeEventListener('abort', abort);

	const { text, usage } = transcript;
	const failure = transcript.isFinished
		? undefined
		: (interruption ?? transcript.failure ?? judge(program, transcript, ended));
	if (failure) return { status: 'failed', failure, usage };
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
	const complaint = /^.*(unexpected argument|unknown arguments?|invalid values?).*$/im.exec(stderr)?.[0];
	// OpenCode only prints its help.
	if (complaint ?? /^Options:$/m.test(stderr))
		return incompatible(program, `${title} does not take its arguments${complaint ? `: ${brief(complaint)}` : '.'}`);
	return crashed(title, program.command, ended, ' before it finished');
}
