// Calls the user when a question waits or the work ends.
import { errorMessage, explainError } from '../../system/errors.ts';
import { runProcess } from '../../system/processes.ts';
import type { Surroundings } from '../../agents/agent.ts';
import { lastWords } from '../../agents/failures.ts';
import type { RunEvent, Totals } from './events.ts';

const limitMs = 30_000;

/** What to call the user with, if this event is worth it. */
export function callsUser(event: RunEvent, { landed, review, stopped }: Totals): string | undefined {
	if ((event.type === 'question' || event.type === 'run_finished') && event.question)
		return `${event.task_id} asks: ${event.question.text}`;
	const isEnd = event.type === 'finished' || (event.type === 'idle' && event.watching && landed + review + stopped > 0);
	return isEnd ? `The work has ended: ${landed} landed, ${review} in review, ${stopped} stopped.` : undefined;
}

/** Runs the user's `notify` command for each call, one after another. */
export class Notifier {
	/** Resolves when every call so far has been made. */
	sent: Promise<void> = Promise.resolve();
	private readonly command: string | undefined;
	private readonly surroundings: Surroundings;
	private readonly warn: (message: string) => void;
	private hasBegun = false;

	constructor(command: string | undefined, surroundings: Surroundings, warn: (message: string) => void) {
		this.command = command;
		this.surroundings = surroundings;
		this.warn = warn;
	}

	hear(event: RunEvent, totals: Totals): void {
		this.hasBegun ||= event.type === 'run_started';
		const text = callsUser(event, totals);
		if (text) this.send({ ...event, text });
	}

	/** An error before any task has begun meets a user who is still there. */
	fail(error: unknown): void {
		const known = explainError(error);
		const message = known?.message ?? errorMessage(error);
		const text = `The work has stopped: ${message}`;
		if (this.hasBegun)
			this.send({ type: 'error', code: known?.code ?? 'internal', message, hint: known?.hint ?? null, text });
	}

	send(event: object): void {
		const { command, surroundings, warn } = this;
		if (command === undefined) return;
		this.sent = this.sent.then(async () => {
			const problem = await runCommand(command, event, surroundings);
			if (problem) warn(problem);
		});
	}
}

async function runCommand(command: string, event: object, surroundings: Surroundings): Promise<string | undefined> {
	const input = `${JSON.stringify(event)}\n`;
	let output = '';
	const { exitCode, signal, timedOut } = await runProcess(command, [], {
		...surroundings,
		shell: true,
		input,
		timeoutMs: limitMs,
		onOutput: (text) => (output = (output + text).slice(-2000)),
	});
	if (exitCode === 0) return undefined;
	const how = timedOut ? `took more than ${limitMs / 1000} seconds` : `failed (${signal ?? `exit ${exitCode}`})`;
	return `The notify command ${how}${output.trim() ? `: ${lastWords(output)}` : '.'}`;
}
