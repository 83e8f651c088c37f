// Runs the user's own programs in a workspace: checks, setup commands and commit hooks.
import { stripVTControlCharacters } from 'node:util';
import { runProcess } from '../../system/processes.ts';
import { count } from '../../system/words.ts';
import type { Redact } from '../../agents/keys.ts';
import type { Config } from '../../project/config/schema.ts';
import type { TaskEvent } from '../events.ts';
import type { Workspace } from './workspace.ts';

/** A workspace, with what it takes to run commands there. */
export interface Site {
	readonly workspace: Workspace;
	/** The project's folder in the user's checkout. */
	readonly root: string;
	readonly config: Config;
	readonly env: NodeJS.ProcessEnv;
	readonly redact: Redact;
	readonly onSpawn: (pid: number) => void;
	readonly emit: (event: TaskEvent) => void;
}

export interface CommandResult {
	command: string;
	/** Null when it did not end by itself. */
	exit_code: number | null;
	passed: boolean;
	/** False when the shell found no such program. */
	runnable: boolean;
	/** How it ended, in a few words. */
	result: string;
	output: string;
}

const keptCharacters = 400_000;
// What sh and cmd.exe exit with for a program that is missing or cannot be executed.
const cannotRun = [126, 127, 9009];

/** Without `args`, `command` is a line for the shell. Aborting ends it, and throws the signal's reason. */
export async function runCommand(
	site: Site,
	command: string,
	signal: AbortSignal,
	args?: string[],
): Promise<CommandResult> {
	signal.throwIfAborted();
	const seconds = site.config.verify_timeout_seconds;
	let output = '';
	const exit = await runProcess(command, args ?? [], {
		cwd: site.workspace.enter(),
		env: site.env,
		shell: !args,
		signal,
		timeoutMs: seconds * 1000,
		onSpawn: site.onSpawn,
		onOutput: (text) => (output = clip(output + text, keptCharacters)),
	});
	signal.throwIfAborted();

	const exitCode = exit.timedOut ? null : (exit.exitCode ?? null);
	const runnable = exit.startError === undefined && !cannotRun.includes(exitCode ?? 0);
	const ended = exitCode === null ? `ended by ${exit.signal ?? exit.startError}` : `exit ${exitCode}`;
	const result = runnable ? ended : `cannot be run, ${ended}`;
	return {
		command,
		exit_code: exitCode,
		passed: exitCode === 0,
		runnable,
		result: exit.timedOut ? `timed out after ${count(seconds, 'second')}` : result,
		output: site.redact(stripVTControlCharacters(output)).trimEnd(),
	};
}

/** Keeps the start and, as failures are reported last, more of the end. */
export function clip(text: string, limit: number): string {
	if (text.length <= limit) return text;
	const head = Math.floor(limit / 4);
	return `${text.slice(0, head)}\n[… cut …]\n${text.slice(head - limit)}`;
}

export function describeFailure({ command, result, output }: CommandResult, limit = 2000): string {
	return `\`${command}\` failed (${result})${output ? `:\n${clip(output, limit)}` : '.'}`;
}
