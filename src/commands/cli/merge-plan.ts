import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { shareProgress } from '../../plan/write/merge.ts';
import { decodeText } from '../../system/encoding.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { command } from './command.ts';

export const commands = [
	command({
		name: '__share-progress',
		summary: "The first half of git's merge driver for plans: gives its three files the same ticks and notes",
		args: { base: {}, ours: {}, theirs: {} },
		writes: false,
		run({ args: { base, ours, theirs }, cwd }) {
			const paths = [base, ours, theirs].map((path) => resolve(cwd, path));
			const texts = paths.map((path) => decodeText(readFileSync(path)));
			const shared = shareProgress(texts);
			if (shared.every((text, index) => text === texts[index])) return;
			// The base last: were it alone in having a note, the merge would take the note for deleted.
			for (const [index, path] of [...paths.entries()].reverse()) writeFileAtomic(path, shared[index] ?? '');
		},
	}),
];
