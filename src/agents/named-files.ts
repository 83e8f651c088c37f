// A context starts with the files that its task names, as its first request would otherwise only read them.
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { prompt } from '../project/prompts.ts';
import { decodeText } from '../system/encoding.ts';
import type { Setup } from './agent.ts';
import { type Area, reachOf } from './paths.ts';
import type { Rules } from './rules/rules.ts';

const maxBytes = 40_000;

/** The first message, after each file that fits whole and may be read, and the instructions that come with those. */
export function withNamedFiles(
	message: string,
	{ cwd, files = [] }: Setup,
	rules: Area & Pick<Rules, 'arriving'>,
): { message: string; paths: string[] } {
	const shown: { path: string; text: string }[] = [];
	let room = maxBytes;
	for (const name of new Set(files)) {
		const bytes = readIfSmall(name, rules, room);
		const text = bytes && decodeText(bytes);
		if (!bytes || text === undefined || text.includes('\0') || text.includes('</file>')) continue;
		room -= bytes.length;
		shown.push({ path: resolve(cwd, name), text: `<file path=${JSON.stringify(name)}>\n${text}</file>` });
	}
	const paths = shown.map(({ path }) => path);
	if (paths.length === 0) return { message, paths };
	const opening = prompt('agents#named-files', { files: shown.map(({ text }) => text).join('\n') });
	return {
		message: [opening, ...paths.map((path) => rules.arriving(path)), message].filter(Boolean).join('\n\n'),
		paths,
	};
}

function readIfSmall(name: string, rules: Area, room: number): Buffer | undefined {
	try {
		const { path, place } = reachOf(rules, name);
		const facts = statSync(path);
		return place === 'inside' && facts.isFile() && facts.size <= room ? readFileSync(path) : undefined;
	} catch {
		// The task is to create it, or the model hears the reason when it tries.
		return undefined;
	}
}
