// What is remembered of a conversation: what was said, and each revision of its plan.
import { existsSync, renameSync, statSync } from 'node:fs';
import * as z from 'zod';
import { parseJson } from '../../agents/json-lines.ts';
import { modes } from '../../plan/model.ts';
import { FuelError } from '../../system/errors.ts';
import { readIfPresent, writeFileAtomic } from '../../system/files.ts';

const version = 1;
const kept = { revisions: 100, revisionCharacters: 4_000_000 };
const sentAgain = { characters: 24_000, entryCharacters: 6000 };

const revisionSchema = z.object({
	number: z.number(),
	text: z.string(),
	author: z.enum(['planner', 'user', 'fuel']),
	summary: z.string(),
	at: z.string(),
	/** The revision that /undo goes back to from this one. */
	previous: z.number().nullable(),
});

const historySchema = z.object({
	version: z.literal(version),
	/** The user's answer to the question of the mode. */
	mode: z.enum(modes).optional(),
	entries: z.array(z.object({ role: z.enum(['user', 'planner', 'fuel']), text: z.string() })),
	revisions: z.array(revisionSchema),
});

export type History = z.output<typeof historySchema>;
export type Revision = z.output<typeof revisionSchema>;
export type Author = Revision['author'];

export function emptyHistory(): History {
	return { version, entries: [], revisions: [] };
}

/** A file that cannot be read is kept aside, and `onDamage` hears where. */
export function readHistory(path: string, onDamage: (keptAs: string) => void): History {
	const bytes = readIfPresent(path);
	if (!bytes) return emptyHistory();
	const data = parseJson(bytes.toString());
	if (z.object({ version: z.number().gt(version) }).safeParse(data).success) {
		throw new FuelError('newer_conversation', `${path} was written by a newer Fuel.`, {
			hint: 'Upgrade Fuel. The file was not changed.',
		});
	}
	const history = historySchema.safeParse(data).data;
	if (history) return history;
	const keptAs = `${path}.damaged-${Date.now()}`;
	renameSync(path, keptAs);
	onDamage(keptAs);
	return emptyHistory();
}

export function writeHistory(path: string, history: History): void {
	let size = 0;
	const recent = history.revisions.slice(-kept.revisions).toReversed();
	const revisions = recent
		.filter(({ text }, index) => (size += text.length) <= kept.revisionCharacters || index === 0)
		.reverse();
	writeFileAtomic(path, JSON.stringify({ ...history, revisions }), 0o600);
}

export function writtenAt(path: string): number | undefined {
	return existsSync(path) ? statSync(path).mtimeMs : undefined;
}

/** The conversation for a planner that has not seen it: its first message, and as much of its end as fits. */
export function recap(entries: History['entries']): string {
	const half = sentAgain.entryCharacters / 2;
	const [first, ...rest] = entries.map(({ role, text }) => {
		const clipped =
			text.length > sentAgain.entryCharacters ? `${text.slice(0, half)}\n[…]\n${text.slice(-half)}` : text;
		return role === 'fuel' ? clipped : `<${role}>${clipped}</${role}>`;
	});
	let size = first?.length ?? 0;
	const recent = rest
		.toReversed()
		.filter(({ length }) => (size += length) <= sentAgain.characters)
		.reverse();
	return [first ?? [], recent.length < rest.length ? '[…]' : [], recent].flat().join('\n');
}
