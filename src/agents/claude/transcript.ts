import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { readIfPresent } from '../../system/files.ts';
import { parseJson } from '../../system/values.ts';

// The other lines are copies of requests, and settings and costs that belong to one process.
const messageSchema = z.looseObject({ uuid: z.string(), type: z.string() });

/**
 * Claude Code's own record of a context, from which another process can go on. It is written beside the file that
 * `--resume` names, so even a new context starts from a file, and nothing goes under the user's home.
 */
export class Transcript {
	readonly args: string[];
	/** Without this, the last reply may not be written yet when its turn ends. */
	readonly env = { CLAUDE_CODE_EAGER_FLUSH: '1' };
	private readonly folder: string;
	private readonly path: string;

	constructor(earlier: string | undefined, env: NodeJS.ProcessEnv) {
		const sessionId = randomUUID();
		// A file with no message is refused. This one never reaches the model.
		const blank = { type: 'system', subtype: 'informational', content: '', uuid: sessionId, parentUuid: null };
		const messages = earlier === undefined ? [{ ...blank, timestamp: new Date().toISOString() }] : messagesIn(earlier);
		this.folder = mkdtempSync(join(env.TMPDIR || tmpdir(), 'fuel-transcript-'));
		this.path = join(this.folder, `${sessionId}.jsonl`);
		// Else the first process's system prompt would stay, with the project's instructions of that day.
		this.args = ['--resume', this.path, '--system-prompt-snapshot', 'off'];
		writeFileSync(this.path, linesOf(messages.map((message) => ({ ...message, sessionId }))));
	}

	read(): string {
		return linesOf(messagesIn(readIfPresent(this.path)?.toString() ?? ''));
	}

	remove(): void {
		rmSync(this.folder, { recursive: true, force: true });
	}
}

function messagesIn(text: string): object[] {
	return text
		.split('\n')
		.map(parseJson)
		.filter((line): line is object => messageSchema.safeParse(line).success);
}

function linesOf(messages: object[]): string {
	return messages.map((message) => `${JSON.stringify(message)}\n`).join('');
}
