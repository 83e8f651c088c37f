// Text that is typed and not yet saved. Fuel keeps a copy, to show it in other tabs and at approval, and to print it when the command ends.
import type { Comment } from '../../protocol.ts';
import { request, state } from '../store.ts';

/** The ids of the texts that this tab has in its fields. */
const own = new Set<string>();
const waiting = new Map<string, Comment>();
let told: Promise<unknown> = Promise.resolve();

/** With no text, Fuel forgets it. One request goes at a time, so that the last words arrive last. */
export function keepTyped(comment: Comment): void {
	own.add(comment.id);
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

/** What was typed in a tab that is closed now, or open beside this one. */
export function typedElsewhere(): Comment[] {
	return state.typed.filter(({ id }) => !own.has(id));
}

export function allTypedIsKept(): Promise<unknown> {
	return told;
}

export function onWholePlan(id: string, text: string): Comment {
	return { id, quote: '', line: null, revision: 0, text };
}
