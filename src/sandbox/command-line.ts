// How a command that the user wrote is started.
import { findProgram, runProcess } from '../system/processes.ts';

/** A line for bash, or a program and its arguments. */
export type Command = string | readonly [program: string, ...args: string[]];

interface Launch {
	program: string;
	args: string[];
}

// `set -e` alone lets `a && b` and `! a` fail unnoticed.
const stopOnFailure = 'fuel_status=$?; [ $fuel_status = 0 ] || exit $fuel_status';

/** With bash where there is one. Of several lines, every one must succeed. */
export async function launchOf(command: Command, env: NodeJS.ProcessEnv): Promise<Launch> {
	if (typeof command !== 'string') return { program: command[0], args: command.slice(1) };
	const lines = command.trim().split(/\r\n?|\n/);
	const bash = findProgram('bash', env);
	// Bash reads ~/.bashrc when its input is a socket, as Node's pipes are.
	const launch = (text: string): Launch => ({
		program: bash ?? '/bin/sh',
		args: [...(bash ? ['--norc'] : []), '-c', '--', text],
	});
	if (lines.length === 1) return launch(command);
	const script = ['set -e'];
	let statement = '';
	for (const line of lines) {
		script.push(line);
		statement += `${line}\n`;
		if (bash === undefined || !(await isComplete(bash, statement))) continue;
		script.push(stopOnFailure);
		statement = '';
	}
	return launch(script.join('\n'));
}

/** False in the middle of an `if`, a quote, a here-document or a continued line. */
async function isComplete(bash: string, statement: string): Promise<boolean> {
	if (statement.endsWith('\\\n')) return false;
	const { exitCode, stderr } = await runProcess(bash, ['--norc', '-n'], { cwd: '/', env: {}, input: statement });
	return exitCode === 0 && stderr === '';
}
