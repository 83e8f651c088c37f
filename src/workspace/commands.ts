// How a command in a workspace ended.
import type { Finished } from '../system/processes.ts';
import { excerpt } from '../system/telling-lines.ts';
import { count } from '../system/words.ts';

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

// What a shell exits with for a program that is missing or cannot be executed.
const cannotRun = [126, 127];

export function resultOf(command: string, exit: Finished, output: string, seconds: number): CommandResult {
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
		output,
	};
}

export function describeFailure({ command, result, output }: CommandResult, limit = 2000): string {
	return `\`${command}\` failed (${result})${output ? `:\n${excerpt(output, limit)}` : '.'}`;
}
