// The files that a task changed, classed, with their texts before and after.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { diffArrays } from 'diff';
import { readIfPresent } from '../../system/files.ts';
import type { Git } from '../../system/git.ts';
import { type FileKind, kindOf } from './file-kinds.ts';
import { languageOf } from './languages.ts';
import { withoutComments } from './statements.ts';

export interface Change {
	/** From the top of the repository. */
	path: string;
	status: 'added' | 'changed' | 'deleted';
	kind: FileKind;
	/** Empty where there is no file, or it is too large or no text. */
	before: string;
	after: string;
}

export interface Hunk {
	/** The first added line in the new text, counted from 0. */
	line: number;
	removed: string[];
	added: string[];
}

const largestText = 1024 * 1024;
const mostEdits = 2000;

/** The checkout of `git` must hold `tip`. */
export async function readChanges(
	git: Git,
	{ base, tip }: { base: string; tip: string },
	commands: readonly string[],
): Promise<Change[]> {
	const fields = await git.fields(['diff-tree', '-r', '-z', '--no-renames', base, tip]);
	const manifest = readIfPresent(join(git.cwd, 'package.json'))?.toString() ?? '';
	const callers = [...commands, /"scripts"\s*:\s*\{[^}]*/.exec(manifest)?.[0] ?? ''];
	const changes: Change[] = [];
	for (let index = 0; index < fields.length; index += 2) {
		const [summary = '', path = ''] = fields.slice(index, index + 2);
		const [wasFile, isFile] = summary.split(' ').map((mode) => /^:?100/.test(mode));
		const status = summary.endsWith('A') ? 'added' : summary.endsWith('D') ? 'deleted' : 'changed';
		const file = join(git.cwd, path);
		const after = isFile && statSync(file).size <= largestText ? readFileSync(file, 'utf8') : '';
		// A link or a submodule has no lines to run.
		const kind = isFile || status === 'deleted' ? kindOf(path, callers, after) : 'configuration';
		const isCompared = wasFile && after !== '' && kind !== 'prose' && kind !== 'configuration';
		const before = isCompared ? `${await git.run(['cat-file', '--filters', `${base}:${path}`])}\n` : '';
		const change: Change = { path, status, kind, before, after };
		changes.push(kind !== 'manifest' && isCommentsAlone(change) ? { ...change, kind: 'prose' } : change);
	}
	return changes;
}

/** Line ends and a comma at the end of a line make no difference. */
export function hunksOf({ before, after }: Pick<Change, 'before' | 'after'>): Hunk[] {
	const [old = [], now = []] = [before, after].map((text) =>
		text === ''
			? []
			: text
					.trimEnd()
					.split('\n')
					.map((line) => line.trimEnd().replace(/,$/, '')),
	);
	const parts = diffArrays(old, now, { maxEditLength: mostEdits });
	if (!parts) return [{ line: 0, removed: old, added: now }];
	const hunks: Hunk[] = [{ line: 0, removed: [], added: [] }];
	let line = 0;
	for (const { added, removed, value } of parts) {
		if (!removed) line += value.length;
		if (added || removed) hunks.at(-1)?.[added ? 'added' : 'removed'].push(...value);
		else hunks.push({ line, removed: [], added: [] });
	}
	return hunks.filter(({ added, removed }) => added.length + removed.length > 0);
}

function isCommentsAlone({ path, kind, status, before, after }: Change): boolean {
	if (status !== 'changed' || before === '') return false;
	const language = languageOf(path, after);
	const linesOf = (text: string): string =>
		(language ? withoutComments(text, language) : text)
			.split('\n')
			// In a snapshot or a fixture, every line counts.
			.filter((line) => language ?? (kind === 'test' || !/^\s*(#|\/\/|--|;+|\/?\*+\/?|<!--)(\s|$)/.test(line)))
			.map((line) => line.trimEnd())
			.filter((line) => line !== '' || (!language && kind === 'test'))
			.join('\n');
	return linesOf(before) === linesOf(after);
}
