// A conversation without the chat: for pipes, scripts and `--json`.
import { StringDecoder } from 'node:string_decoder';
import type { Question, SessionEvent } from '../../session/events.ts';
import { isTerminal, note, print } from '../output.ts';
import { echoLines, eventLines } from './event-lines.ts';
import type { FrontEnd, FrontEndOptions } from './front-end.ts';
import { jsonPrinter } from './json-events.ts';
import { isMessage, submitLine } from './typed-lines.ts';

export function openLineByLine(options: FrontEndOptions, json: boolean): FrontEnd {
	const { session, project, opening, onInputEnd, readsInput } = options;
	const isTyped = isTerminal('stdin');
	/** Undefined stands for the end of input. */
	const lines: (string | undefined)[] = [];
	/** Set while the session takes a line. */
	let prompt: { question?: Question } | undefined;
	let unasked = opening;

	const deliver = (): void => {
		if (!prompt || lines.length === 0) return;
		const [line, { question }] = [lines.shift(), prompt];
		prompt = undefined;
		if (line === undefined) return onInputEnd ? onInputEnd() : session.endInput();
		if (!json && !isTyped && (question || !isMessage(session, line))) print(echoLines(line));
		return submitLine(session, line, question);
	};
	const printPlain = (event: SessionEvent): void => {
		if (unasked && event.type === 'waiting') print(unasked);
		if (event.type === 'waiting' || event.type === 'message') unasked = undefined;
		if (event.type !== 'message' || !isTyped)
			(event.type === 'error' || event.type === 'retry' ? note : print)(eventLines(project, event));
	};
	const show = json ? jsonPrinter(options) : printPlain;
	const unsubscribe = session.subscribe((event) => {
		show(event);
		if (event.type === 'working') prompt = undefined;
		if (event.type !== 'waiting' && event.type !== 'question') return;
		// In a pipe the next line is the answer. A person's line that was typed before the question is not.
		prompt = event.type === 'question' && !(isTyped && lines.length > 0) ? event : {};
		setImmediate(deliver);
	});

	const decoder = new StringDecoder();
	let partial = '';
	const take = (chunk: Buffer): void => {
		const [first = '', ...rest] = decoder.write(chunk).split('\n');
		partial += first;
		for (const next of rest) {
			lines.push(partial.replace(/^\uFEFF|\r$/g, ''));
			partial = next;
		}
		deliver();
	};
	const finish = (): void => {
		lines.push(...(partial === '' ? [] : [partial]), undefined);
		deliver();
	};
	if (readsInput) process.stdin.on('data', take).once('end', finish).once('error', finish);
	return {
		async lend(use): Promise<void> {
			process.stdin.pause();
			await use().finally(() => process.stdin.resume());
		},
		async close(): Promise<void> {
			unsubscribe();
			// A run may want the keyboard next.
			if (isTyped) process.stdin.off('data', take).pause();
			else process.stdin.destroy();
		},
	};
}
