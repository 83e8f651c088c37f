// Answers the scripts in completions/. The first line is `words`, `files` or `folders`; each other is `value<TAB>title`.
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { parsePlan } from '../../plan/parse.ts';
import { idInName, readPlanFiles } from '../../plan/store.ts';
import type { Project } from '../../project/project.ts';
import { print } from '../../terminal/output.ts';
import { cleanLine, truncate } from '../../terminal/text.ts';
import { Tracker } from '../../tracker/tracker.ts';
import { suggestEpics, suggestRuns, suggestTasks } from '../../tracker/views/suggest.ts';
import { command } from './command.ts';
import { type Candidate, type Position, positionIn } from './position.ts';
import { readCatalog } from './spec.ts';

// A value that would need quoting is not offered, so nothing that a shell inserts can be more than a word.
const plainWord = /^[\p{L}\p{N}\p{M}._:=/+-]+$/u;

export const commands = [
	command({
		name: '__complete',
		summary: 'List what may follow a command line, for the completion scripts',
		args: { line: {}, piece: { optional: true } },
		writes: false,
		run({ args, cwd }) {
			const position = positionIn(args.line, readCatalog());
			const { lead, typed, value } = position;
			const found = [...position.candidates, ...live(position, cwd)].filter(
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
		},
	}),
];

function live({ value, typed, folder = '.', command }: Position, cwd: string): Candidate[] {
	const kind = value?.complete;
	if (!kind || kind === 'file' || kind === 'folder') return [];
	try {
		const tracker = new Tracker({ cwd: resolve(cwd, folder.replace(/^~(?=\/|$)/, homedir())), env: process.env });
		if (kind === 'plan') return planCandidates(tracker.project);
		const found = tracker.use((db) => [
			...(kind === 'run' ? suggestRuns(db, typed) : []),
			...(kind === 'epic' || kind === 'work' ? suggestEpics(db, typed) : []),
			...(kind === 'task' || kind === 'work' ? suggestTasks(db, typed, command?.name === 'reopen') : []),
		]);
		return found.map(({ id, title }) => ({ value: id, title }));
	} catch {
		// A prompt is no place for a message: the command itself will say what is wrong.
		return [];
	}
}

/** An accepted plan by its epic's id, and a draft by its file's name. */
function planCandidates(project: Project): Candidate[] {
	return readPlanFiles(project).map(({ path, text }) => {
		// The title is at the top, and a long plan is slow to parse.
		const { id, title } = parsePlan(text.slice(0, 2000));
		return { value: id ?? idInName(path) ?? basename(path), title };
	});
}
