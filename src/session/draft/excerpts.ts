// Parts of a stored conversation, each for another reader.
import type { Entry } from './stored-conversation.ts';

/** For a planner that has not seen these entries. A summary stands for all that came before it. */
export function recap(entries: readonly Entry[]): string {
	const start = entries.findLastIndex(({ kind }) => kind === 'summary');
	const parts = entries.slice(Math.max(0, start)).map(({ role, kind, preamble, text }) => {
		if (kind === 'summary') return `<summary>${clip(text, 16_000)}</summary>`;
		const clipped = clip(preamble ? `${preamble}\n\n${text}` : text, 6000);
		return role === 'fuel' ? clipped : `<${role}>${clipped}</${role}>`;
	});
	return firstAndLatest(parts, 24_000);
}

/** For the critic and the loop: what the user said, and nothing of the planner's but the questions that it answers. */
export function userWords(entries: readonly Entry[]): string {
	const parts = entries.flatMap(({ role, preamble = '', text }, index) => {
		if (role !== 'user' || isAside(entries, index)) return [];
		const asked = questionIn(entries[index - 1]);
		const document = /<document[^]*<\/document>/.exec(preamble)?.[0];
		return [
			[
				asked && `<asked>${clip(asked, 600)}</asked>`,
				document && clip(document, 6000),
				`<user>${clip(text, 6000)}</user>`,
			]
				.filter(Boolean)
				.join('\n'),
		];
	});
	return firstAndLatest(parts, 16_000);
}

/** For the user who comes back: their last message, and the planner's last words after it. */
export function lastExchange(entries: readonly Entry[]): { message: string; reply: string } | undefined {
	const index = entries.findLastIndex(({ role }, at) => role === 'user' && entries[at - 1]?.kind !== 'question');
	if (index < 0) return undefined;
	const [message, ...later] = entries.slice(index);
	const last = later.findLastIndex(({ role, kind }) => role === 'planner' && kind !== 'summary');
	// It may answer something that Fuel sent later, such as a critique.
	const isPair = !later.slice(0, last + 1).some(({ role }) => role === 'fuel');
	return { message: (isPair && message?.text) || '', reply: later[last]?.text ?? '' };
}

/** Keeps both ends. */
export function clip(text: string, limit: number): string {
	return text.length > limit ? `${text.slice(0, limit / 2)}\n[…]\n${text.slice(-limit / 2)}` : text;
}

/** A mere question, which the planner answered without touching the plan. Without that answer it would read as a demand. */
function isAside(entries: readonly Entry[], index: number): boolean {
	const { keptPlan, text = '' } = entries[index] ?? {};
	if (!keptPlan || !/^(?:(?![.!。](?:\s|$))[^\n])*[?？؟]$/.test(text.trim())) return false;
	const next = entries.findIndex(({ role }, at) => at > index && role === 'user');
	return !entries.slice(index + 1, next < 0 ? undefined : next).some(questionIn);
}

function questionIn(entry: Entry | undefined): string | undefined {
	if (entry?.role !== 'planner' || entry.kind === 'summary') return undefined;
	return entry.kind === 'question'
		? entry.text
		: entry.text
				.split('\n')
				.filter((line) => /[?？؟]/.test(line))
				.join('\n');
}

function firstAndLatest([first, ...rest]: readonly string[], limit: number): string {
	let size = first?.length ?? 0;
	const latest = rest
		.toReversed()
		.filter(({ length }) => (size += length) <= limit)
		.reverse();
	return [first ?? [], latest.length < rest.length ? '[…]' : [], latest].flat().join('\n');
}
