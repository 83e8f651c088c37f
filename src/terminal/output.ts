// Writes straight to the descriptors: creating process.stdout costs a tenth of a quick command's time.
import { fstatSync, writeSync } from 'node:fs';
import { errorCode } from '../system/errors.ts';

type Stream = 'stdout' | 'stderr';

const descriptors = { stdin: 0, stdout: 1, stderr: 2 };

/** A result. The caller has cleaned any outside text in it. */
export function print(lines: string | readonly string[]): void {
	writeLines('stdout', lines);
}

/** Anything that is not the result: progress, warnings, the next step. */
export function note(lines: string | readonly string[]): void {
	writeLines('stderr', lines);
}

export function printJson(value: unknown): void {
	print(toJson(value));
}

/** One line of JSON, in which the controls that JSON allows raw are escaped too. */
export function toJson(value: unknown): string {
	return escapeJson(JSON.stringify(value));
}

/** For JSON that is text already. */
export function escapeJson(json: string): string {
	return json.replace(
		/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g,
		(character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);
}

export function isTerminal(stream: Stream | 'stdin' = 'stdout'): boolean {
	return fstatSync(descriptors[stream]).isCharacterDevice() && process[stream].isTTY === true;
}

/** Node aborts on its way out when it cannot restore a terminal that has gone, which ending by the signal avoids. */
export function endByHangUp(): void {
	process.once('exit', (code) => {
		if (code === 129) process.removeAllListeners('SIGHUP').kill(process.pid, 'SIGHUP');
	});
}

/** Unlimited in a pipe, unless COLUMNS is set. */
export function terminalWidth(): number {
	return (isTerminal() && process.stdout.columns) || Number(process.env.COLUMNS) || Number.POSITIVE_INFINITY;
}

/** When the reader has gone, as after `| head`, the text is dropped and the command still finishes its work. */
export function write(stream: Stream, text: string): void {
	const bytes = Buffer.from(text);
	for (let offset = 0; offset < bytes.length; ) {
		try {
			offset += writeSync(descriptors[stream], bytes, offset);
		} catch (error) {
			const code = errorCode(error);
			if (code === 'EAGAIN') Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
			else if (stream === 'stderr' || ['EPIPE', 'EIO', 'ECONNRESET'].includes(code ?? '')) return;
			else throw error;
		}
	}
}

function writeLines(stream: Stream, lines: string | readonly string[]): void {
	if (typeof lines === 'string') write(stream, `${lines}\n`);
	else if (lines.length > 0) write(stream, `${lines.join('\n')}\n`);
}
