// Bounds on what a tool gives back to the model.
import type { Readable } from 'node:stream';
import { findProgram, startProcess } from '../../system/processes.ts';
import { prompt } from '../../project/prompts.ts';
import type { AgentRequest } from '../agent.ts';
import { readLines } from '../json-lines.ts';

const maxCharacters = 40_000;

/** The start and the end of a long text, cut between words, as half of a key would escape redaction. */
export function shorten(text: string): string {
	if (text.length <= maxCharacters) return text;
	const half = maxCharacters / 2 - 200;
	const head = text.slice(0, half - 200) + text.slice(half - 200, half).replace(/[\w\ud800-\udfff-]*$/, '');
	const tail = text.slice(-half).replace(/^[\w\ud800-\udfff-]{0,200}/, '');
	return [head, prompt('tools#left-out'), tail].join('\n');
}

/** Runs a program, or a command line with `'shell'`. `mapLine` may reword or drop each line of its output. */
export async function capture(
	program: string,
	args: readonly string[] | 'shell',
	{ cwd, env, signal, onSpawn }: AgentRequest,
	seconds: number,
	mapLine = (line: string): string | undefined => line,
): Promise<{ text: string; exitCode: number | undefined }> {
	const child =
		args === 'shell'
			? startProcess(program, [], { cwd, env, shell: true })
			: startProcess(findProgram(program, env) ?? program, args, { cwd, env });
	if (child.pid !== undefined) onSpawn?.(child.pid);
	child.stdin.end();
	let text = '';
	const stop = (): void => void child.stop();
	const timer = setTimeout(() => {
		text += `${prompt('tools#timed-out', { seconds })}\n`;
		stop();
	}, seconds * 1000);
	signal.addEventListener('abort', stop);
	const collect = async (stream: Readable): Promise<void> => {
		for await (const line of readLines(stream)) {
			const shown = mapLine(line);
			if (shown !== undefined) text += `${shown}\n`;
			if (text.length > 10 * maxCharacters) text = shorten(text);
		}
	};
	// A stream fails when it is closed early or holds an endless line. Either way the program is over.
	await Promise.all([child.stdout, child.stderr].map((stream) => collect(stream).catch(stop)));
	const { exitCode } = await child.exited;
	clearTimeout(timer);
	signal.removeEventListener('abort', stop);
	return { text: shorten(text), exitCode };
}
