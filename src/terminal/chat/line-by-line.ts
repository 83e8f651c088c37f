// A conversation without the chat: for pipes, scripts and `--json`.
import { StringDecoder } from 'node:string_decoder';
import type { SessionEvent } from '../../session/events.ts';
import { opsJson } from '../ops.ts';
import { isTerminal, note, print, printJson } from '../output.ts';
import { echoLines, eventLines } from './event-lines.ts';
import type { FrontEnd, FrontEndOptions } from './front-end.ts';

export function openLineByLine({ session, project, opening, onInputEnd }: FrontEndOptions, json: boolean): FrontEnd {
	const isTyped = isTerminal('stdin');
	/** Undefined stands for the end of input. */
	const lines: (string | undefined)[] = [];
	let prompt: { questionId?: number } | undefined;
	let unasked = json ? undefined : opening;

	const deliver = (): void => {
		if (!prompt || lines.length === 0) return;
		const [line, { questionId }] = [lines.shift(), prompt];
		prompt = undefined;
		if (line === undefined) return onInputEnd ? onInputEnd() : session.endInput();
		if (!json && !isTyped && (questionId !== undefined || !session.isMessage(line))) print(echoLines(line));
		return session.submit(line, questionId);
	};
	const show = (event: SessionEvent): void => {
		if (json)
			return printJson(event.type === 'ops_preview' ? { ...event, preview: opsJson(project, event.preview) } : event);
		if (event.type === 'message' && isTyped) return undefined;
		return (event.type === 'error' || event.type === 'retry' ? note : print)(eventLines(project, event));
	};
	const unsubscribe = session.subscribe((event) => {
		if (unasked && event.type === 'waiting') print(unasked);
		if (event.type === 'waiting' || event.type === 'message') unasked = undefined;
		show(event);
		if (event.type === 'working') prompt = undefined;
		if (event.type !== 'waiting' && event.type !== 'question') return;
		// In a pipe the next line is the answer. A person's line that was typed before the question is not.
		prompt = event.type === 'question' && !(isTyped && lines.length > 0) ? { questionId: event.question.id } : {};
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
	process.stdin.on('data', take).once('end', finish).once('error', finish);
	return {
		async lend(use): Promise<void> {
			process.stdin.pause();
			await use().finally(() => process.stdin.resume());
		},
		async close(): Promise<void> {
			unsubscribe();
			process.stdin.destroy();
		},
	};
}
