// Runs the user's own programs in a workspace: checks, setup commands and commit hooks.
import { stripVTControlCharacters } from 'node:util';
import { type Finished, runProcess } from '../system/processes.ts';
import { clip, count } from '../system/words.ts';
import type { Redact } from '../agents/keys.ts';
import type { Config } from '../project/config/schema.ts';
import type { WorkspaceEvent } from './workspace.ts';
import { blameFullDisk } from './disk.ts';
import { launchOf } from './shell.ts';
import type { Supplier } from './dependencies/supplier.ts';
import type { Worktree } from './worktree.ts';

/** A workspace, with what it takes to run commands there. */
export interface Site {
	readonly workspace: Worktree;
	readonly supplier: Supplier;
	readonly config: Config;
	/** The user's, with its paths into the checkout pointed at the workspace. */
	readonly env: NodeJS.ProcessEnv;
	readonly redact: Redact;
	readonly onSpawn: (pid: number) => void;
	readonly emit: (event: WorkspaceEvent) => void;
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

/** Without `args`, `command` is for the shell. Aborting ends it, and throws the signal's reason. A full disk throws too. */
export async function runCommand(
	site: Site,
	command: string,
	signal: AbortSignal,
	{ args, cwd, env }: { args?: string[]; cwd?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<CommandResult> {
	signal.throwIfAborted();
	const seconds = site.config.verify_timeout_seconds;
	let output = '';
	const root = site.workspace.enter();
	const variables = { ...site.env, PWD: cwd ?? root, ...env };
	const launch = args ? { program: command, args, shell: false } : await launchOf(command, variables);
	const exit = await runProcess(launch.program, launch.args, {
		cwd: cwd ?? root,
		env: variables,
		shell: launch.shell,
		signal,
		timeoutMs: seconds * 1000,
		onSpawn: site.onSpawn,
		onOutput: (text) => (output = clip(output + text, keptCharacters)),
	});
	signal.throwIfAborted();
	if (exit.exitCode !== 0) blameFullDisk(output, [root, site.workspace.repository.commonDir]);

	return resultOf(command, exit, site.redact(stripVTControlCharacters(output)).trimEnd(), seconds);
}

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

/**
 * Runs checks one after another on the commit that the workspace is at. One may build for the next. But if they changed
 * tracked files, as a formatter does, the later ones must also pass on those files as they are committed.
 */
export async function runInOrder(
	site: Site,
	commands: readonly string[],
	signal: AbortSignal,
	{ onStart, onResult }: { onStart?: (command: string) => void; onResult?: (result: CommandResult) => void } = {},
): Promise<CommandResult[]> {
	const results: CommandResult[] = [];
	for (const command of commands) {
		onStart?.(command);
		const result = await runCommand(site, command, signal);
		results.push(result);
		onResult?.(result);
	}
	const isChanged =
		results.length > 1 && results.every(({ passed }) => passed) && (await site.workspace.restoreTracked());
	for (const [index, command] of isChanged ? [...commands.entries()].slice(1) : []) {
		onStart?.(command);
		const again = await runCommand(site, command, signal);
		await site.workspace.restoreTracked();
		if (again.passed) continue;
		const failure = { ...again, result: `${again.result} on the committed files, which an earlier check changes` };
		results[index] = failure;
		onResult?.(failure);
	}
	return results;
}

export function describeFailure({ command, result, output }: CommandResult, limit = 2000): string {
	return `\`${command}\` failed (${result})${output ? `:\n${clip(output, limit)}` : '.'}`;
}

export function shellWord(text: string): string {
	return `'${text.replaceAll("'", "'\\''")}'`;
}
