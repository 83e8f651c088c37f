// Answers the scripts in completions/. The first line is `words`, `files` or `folders`; each other is `value<TAB>title`.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { findProject } from '../../project/project.ts';
import { print } from '../../terminal/output.ts';
import { cleanLine, truncate } from '../../terminal/text.ts';
import { commands } from '../catalog/all.ts';
import type { complete } from '../catalog/interop.ts';
import type { Invocation } from '../support/spec.ts';
import { type Candidate, liveCandidates } from './live.ts';
import { type Position, positionIn } from './position.ts';

// A value that would need quoting is not offered, so nothing that a shell inserts can be more than a word.
const plainWord = /^[\p{L}\p{N}\p{M}._:=/+-]+$/u;

export async function run({ args, cwd }: Invocation<typeof complete>): Promise<void> {
	const position = positionIn(args.line, commands);
	const { lead, typed, value } = position;
	const found = [...position.candidates, ...(await live(position, cwd))].filter(
		(candidate) => candidate.value.startsWith(typed) && plainWord.test(candidate.value),
	);
	// Bash breaks words at `:` and `=`, and replaces only the last piece.
	const kept = args.piece === undefined ? 0 : Math.max(0, lead.length + typed.length - args.piece.length);
	const takesFile = value?.complete === 'file' || (value?.complete === 'plan' && found.length === 0);
	print([
		value?.complete === 'folder' ? 'folders' : takesFile ? 'files' : 'words',
		...found.map(
			({ value: word, title }) => `${(lead + word).slice(kept)}\t${truncate(cleanLine(title.slice(0, 200)), 70)}`,
		),
	]);
}

async function live({ value, typed, folder = '.', command }: Position, cwd: string): Promise<Candidate[]> {
	if (!value?.complete || value.complete === 'file' || value.complete === 'folder') return [];
	try {
		const project = findProject(resolve(cwd, folder.replace(/^~(?=\/|$)/, homedir())));
		if (value.complete === 'plan') return (await import('./plans.ts')).planCandidates(project);
		return liveCandidates(project, value.complete, typed, command?.name === 'reopen');
	} catch {
		// A prompt is no place for a message: the command itself will say what is wrong.
		return [];
	}
}
