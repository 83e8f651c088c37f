// An imported plan remembers its import in a comment. That travels with the file: through accepting, and to a teammate.
import { createHash } from 'node:crypto';
import type { Plan } from '../model.ts';

/** Digests, so that no path of one machine is committed. */
export interface Origin {
	/** The file, and the plan's name in it. */
	from: string;
	/** What the file said. */
	content: string;
	/** The plan as it was written. */
	wording: string;
	ticks: string;
}

export const originSlot = '<!-- fuel-import -->';

export function digest(value: unknown): string {
	return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);
}

export function readOrigin(text: string): Origin | undefined {
	const [, from, content, wording, ticks] = /<!-- fuel-import (\w{12}) (\w{12}) (\w{12}) (\w{12}) -->/.exec(text) ?? [];
	return from && content && wording && ticks ? { from, content, wording, ticks } : undefined;
}

export function writeOrigin(text: string, { from, content, wording, ticks }: Origin): string {
	return text.replace(`\n${originSlot}\n`, `\n<!-- fuel-import ${from} ${content} ${wording} ${ticks} -->\n`);
}

/** Accepting, formatting and a run's notes leave the wording as it is. */
export function stateOf({ wording, tasks, criteria }: Plan): Pick<Origin, 'wording' | 'ticks'> {
	return {
		wording: digest(wording.replace(/<!--fuel-import\w*-->|\(e-[0-9a-f]{6}\)/g, '')),
		ticks: digest([...criteria, ...tasks].map(({ done }) => done)),
	};
}
