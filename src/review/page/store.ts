// The page's copy of the server's state, and the calls that change it.
import type { PageState } from '../protocol.ts';

interface State extends PageState {
	isConnected: boolean;
}

export const state: State = {
	plan: null,
	comments: [],
	typed: [],
	deleted: [],
	talk: { messages: [], isBusy: false, question: null, obstacle: null, canApprove: false },
	hasEnded: false,
	isConnected: true,
};

const watchers: { parts: string[]; render: () => void }[] = [];

export function watch(parts: (keyof State)[], render: () => void): void {
	watchers.push({ parts, render });
}

export function isLive(): boolean {
	return state.isConnected && !state.hasEnded;
}

export function connect(): void {
	const events = new EventSource('events');
	events.addEventListener('error', () => update({ isConnected: false }));
	events.addEventListener('open', () => update({ isConnected: true }));
	events.addEventListener('message', ({ data }: MessageEvent<string>) => {
		update(JSON.parse(data));
		if (state.hasEnded) events.close();
	});
}

/** Throws an Error whose message is for the user. */
export async function request<Answer>(
	method: 'GET' | 'POST' | 'DELETE',
	path: string,
	body?: unknown,
): Promise<Answer> {
	const content =
		body === undefined ? {} : { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
	const response = await fetch(path, { method, ...content }).catch(() => {
		throw new Error('Fuel does not answer. Start the review again in your terminal.');
	});
	if (!response.ok) throw new Error(await response.text());
	return response.json();
}

function update(changed: Partial<State>): void {
	Object.assign(state, changed);
	for (const { parts, render } of watchers) if (parts.some((part) => part in changed)) render();
}
