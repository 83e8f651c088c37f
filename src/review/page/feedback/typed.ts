// Text that is typed and not yet saved. Fuel keeps a copy, to show it at approval and to print it when the command ends.
import type { Comment } from '../../protocol.ts';
import { request } from '../store.ts';

const waiting = new Map<string, Comment>();
let told: Promise<unknown> = Promise.resolve();

/** With no text, Fuel forgets it. One request goes at a time, so that the last words arrive last. */
export function keepTyped(comment: Comment): void {
	const isQueued = waiting.has(comment.id);
	waiting.set(comment.id, comment);
	if (isQueued) return;
	const tell = (): Promise<unknown> => {
		const latest = waiting.get(comment.id);
		waiting.delete(comment.id);
		// The banner says so when Fuel does not answer.
		return request('POST', 'typed', latest).catch(() => undefined);
	};
	told = told.then(tell);
}

export function allTypedIsKept(): Promise<unknown> {
	return told;
}

export function onWholePlan(id: string, text: string): Comment {
	return { id, quote: '', line: null, revision: 0, text };
}
