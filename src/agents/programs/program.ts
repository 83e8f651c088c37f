// Runs a command-line agent: the prompt goes in on stdin, and events come out as JSON lines.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorCode, errorMessage } from '../../system/errors.ts';
import { type Exit, findProgram, startProcess } from '../../system/processes.ts';
import { prompt } from '../../project/prompts.ts';
import type { Agent, AgentRequest, AgentResult, Failure } from '../agent.ts';
import { apiFailure, brief, missingKey, noUsage, stopped } from '../failures.ts';
import { finalJson } from '../final-json.ts';
import { parseJson, readLines } from '../json-lines.ts';
import { withInstructions } from '../instructions.ts';
import { inspectProgram, incompatible, notInstalled } from './inspect.ts';
import type { Program, Transcript } from './types.ts';

export function programAgent(program: Program): Agent {
	return {
		reportsCost: false,
		inspect: (context) => inspectProgram(program, context),
		async run(request) {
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
		},
	};
}

async function run(program: Program, path: string, scratch: string, request: AgentRequest): Promise<AgentResult> {
	const { cwd, signal, maxCostUsd = Number.POSITIVE_INFINITY } = request;
	const input = prompt('agents#program', {
		system: withInstructions(request),
		prompt: request.prompt,
		schema: JSON.stringify(request.schema),
	});
	const { args, env } = program.launch(request, scratch);
	const child = startProcess(path, args, { cwd, env: { ...env, PWD: cwd } });
	if (child.pid !== undefined) request.onSpawn?.(child.pid);
	child.stdin.end(input);

	let stderr = '';
	child.stderr.setEncoding('utf8').on('data', (text: string) => {
		stderr = (stderr + text).slice(-8000);
		request.log('stderr', text);
	});
	let interruption: Failure | undefined;
	const stop = (failure: Failure): void => {
		interruption ??= failure;
		void child.stop();
	};
	const abort = (): void => stop(stopped);
	signal.addEventListener('abort', abort);
	const transcript: Transcript = { text: '', isFinished: false, usage: { ...noUsage, costUsd: null } };
	try {
		for await (const line of readLines(child.stdout)) {
			request.log('stdout', `${line}\n`);
			program.read(parseJson(line), transcript, request);
			if (!transcript.isFinished && (transcript.usage.costUsd ?? 0) > maxCostUsd)
				stop({ kind: 'budget', message: `${program.title} reached its limit of $${maxCostUsd.toFixed(2)}.` });
		}
	} catch (error) {
		// A pipe that closes early is explained by the exit.
		if (errorCode(error) !== 'ERR_STREAM_PREMATURE_CLOSE' && child.pid !== undefined)
			stop({ kind: 'crashed', message: `${program.title}'s output could not be handled: ${errorMessage(error)}.` });
	}
	const exit = await child.exited;
	signal.removeEventListener('abort', abort);

	const { text, usage } = transcript;
	const failure = interruption ?? judge(program, transcript, exit, stderr);
	if (failure) return { status: 'failed', failure, usage };
	return { status: 'answered', output: finalJson(text), text, usage };
}

// The events decide. An exit code of 0 does not show that the work was finished.
function judge(program: Program, { isFinished, error }: Transcript, exit: Exit, stderr: string): Failure | undefined {
	const { title, loginHint } = program;
	if (isFinished) return undefined;
	if (error) return apiFailure(title, error.status ?? program.statusIn?.(stderr), error.message, loginHint);
	if (exit.startError) return notInstalled(program);
	const said = brief(stderr.trim().split('\n').slice(-3).join(' '));
	if (program.loginExitCode !== undefined && exit.exitCode === program.loginExitCode)
		return apiFailure(title, 401, said, loginHint);
	const complaint = /^.*(unexpected argument|unknown arguments?|invalid values?).*$/im.exec(stderr)?.[0];
	// OpenCode only prints its help.
	if (complaint ?? /^Options:$/m.test(stderr))
		return incompatible(program, `${title} does not take its arguments${complaint ? `: ${brief(complaint)}` : '.'}`);
	const how = exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.exitCode}`;
	return {
		kind: 'crashed',
		message: `${title} ${how} before it finished${said ? `: ${said}` : '.'}`,
		hint: `Try again. If it repeats, check that \`${program.command}\` works on its own.`,
	};
}
