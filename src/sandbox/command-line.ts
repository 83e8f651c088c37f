// How a command that the user wrote is started.
import { findProgram, runProcess } from '../system/processes.ts';

export interface Launch {
	program: string;
	args: string[];
	/** For the system's own shell. */
	shell: boolean;
}

// `set -e` alone lets `a && b` and `! a` fail unnoticed.
const stopOnFailure = 'fuel_status=$?; [ $fuel_status = 0 ] || exit $fuel_status';

/** With bash where there is one. Of several lines, every one must succeed. */
export async function launchOf(command: string, env: NodeJS.ProcessEnv): Promise<Launch> {
	const lines = command.trim().split(/\r\n?|\n/);
	if (process.platform === 'win32') return { program: lines.join(' && '), args: [], shell: true };
	const bash = findProgram('bash', env);
	// Bash reads ~/.bashrc when its input is a socket, as Node's pipes are.
	const launch = (text: string): Launch => ({
		program: bash ?? '/bin/sh',
		args: [...(bash ? ['--norc'] : []), '-c', '--', text],
		shell: false,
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
