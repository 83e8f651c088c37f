import { errorCode, errorMessage } from '../system/errors.ts';
import type { Child, Exit } from '../system/processes.ts';
import { parseJson } from '../system/values.ts';

export const maxLineBytes = 128 * 1024 * 1024;

export interface Ended extends Exit {
	/** Its last few thousand characters. */
	stderr: string;
	/** Why the output could not be handled, for which the program was stopped. */
	problem?: string;
}

/** Hands over a program's lines until they end. */
export async function followOutput(
	child: Child,
	onLine: (line: string) => void,
	onStderr: (text: string) => void,
): Promise<Ended> {
	let stderr = '';
	child.stderr.setEncoding('utf8').on('data', (text: string) => {
		stderr = (stderr + text).slice(-8000);
		onStderr(text);
	});
	try {
		for await (const line of readLines(child.stdout)) onLine(line);
	} catch (error) {
		// A pipe that closes early is explained by the exit.
		if (errorCode(error) !== 'ERR_STREAM_PREMATURE_CLOSE' && child.pid !== undefined)
			return { ...(await child.stop()), stderr, problem: errorMessage(error) };
	}
	return { ...(await child.exited), stderr };
}

/** A stream's lines, in time linear in their length. The last one needs no newline. */
export async function* readLines(stream: AsyncIterable<Buffer>): AsyncGenerator<string> {
	let pieces: Buffer[] = [];
	let size = 0;
	for await (const chunk of stream) {
		let start = 0;
		for (let end = chunk.indexOf(0x0a); end !== -1; end = chunk.indexOf(0x0a, start)) {
			yield Buffer.concat([...pieces, chunk.subarray(start, end)]).toString();
			[pieces, size, start] = [[], 0, end + 1];
		}
		pieces.push(chunk.subarray(start));
		size += chunk.length - start;
		if (size > maxLineBytes) throw new Error(`it wrote a line of more than ${maxLineBytes / 2 ** 20} MB`);
	}
	if (size > 0) yield Buffer.concat(pieces).toString();
}

const maxTries = 200;

/** The last JSON object in a message, with or without prose or a code fence round it. */
export function finalJson(text: string): unknown {
	let found: unknown;
	let start = text.indexOf('{');
	for (let tries = 0; start !== -1 && tries < maxTries; tries++) {
		const end = closingBrace(text, start);
		const value = end === undefined ? undefined : parseJson(text.slice(start, end + 1));
		found = value ?? found;
		start = text.indexOf('{', (value === undefined ? start : (end ?? start)) + 1);
	}
	return found;
}

function closingBrace(text: string, start: number): number | undefined {
	let depth = 0;
	let isInString = false;
	for (let at = start; at < text.length; at++) {
		const character = text[at];
		if (character === '"') isInString = !isInString;
		else if (isInString) at += character === '\\' ? 1 : 0;
		else if (character === '{') depth++;
		else if (character === '}' && --depth === 0) return at;
	}
	return undefined;
}
