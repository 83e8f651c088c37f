// The files that a task changed, with their kinds and their texts before and after.
import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { diffArrays } from 'diff';
import { readIfPresent } from '../../system/files.ts';
import type { Git } from '../../system/git.ts';
import { languageOf } from '../languages/by-file.ts';
import { parse, type Source } from '../syntax/parser.ts';
import { type FileKind, kindOf } from './file-kinds.ts';

export interface Change {
	/** From the top of the repository. */
	path: string;
	status: 'added' | 'changed' | 'deleted';
	kind: FileKind;
	/** Empty where there is no file, for data, and for what is too large or no text. */
	before: string;
	after: string;
	/** For a file in a language that Fuel parses. */
	syntax?: { before: Source; after: Source };
}

export interface Hunk {
	/** Where it begins in each text, counted from 0. */
	oldLine: number;
	line: number;
	removed: string[];
	added: string[];
}

const largestText = 1024 * 1024;
const maxEdits = 2000;

/** The checkout of `git` must hold `tip`. */
export async function readChanges(
	{ git, prefix }: { git: Git; prefix: string },
	{ base, tip, checks }: { base: string; tip: string; checks: readonly string[] },
): Promise<Change[]> {
	const fields = await git.fields(['diff-tree', '-r', '-z', '--no-renames', base, tip]);
	const manifest = readIfPresent(join(git.cwd, prefix, 'package.json'))?.toString() ?? '';
	const surroundings = {
		commands: [...checks, /"scripts"\s*:\s*\{[^}]*/.exec(manifest)?.[0] ?? ''],
		exists: (path: string) => existsSync(join(git.cwd, path)),
	};
	const changes: Change[] = [];
	for (let index = 0; index < fields.length; index += 2) {
		const [summary = '', path = ''] = fields.slice(index, index + 2);
		const [wasFile, isFile] = summary.split(' ').map((mode) => /^:?100/.test(mode));
		const status = summary.endsWith('A') ? 'added' : summary.endsWith('D') ? 'deleted' : 'changed';
		const text = isFile ? readText(join(git.cwd, path)) : '';
		// A link or a submodule has no lines to run.
		const kind = isFile || status === 'deleted' ? kindOf(path, text ?? '', surroundings) : 'data';
		if (text === undefined || kind === 'data' || kind === 'dependencies') {
			changes.push({ path, status, kind, before: '', after: '' });
			continue;
		}
		const old = wasFile ? (await git.attempt(['cat-file', '--filters', `${base}:${path}`])).stdout : '';
		const before = old === '' || old.length > largestText ? '' : `${old}\n`;
		const language = languageOf(path, text || before);
		const syntax = language && { before: await parse(before, language), after: await parse(text, language) };
		changes.push({ path, status, kind, before, after: text, syntax });
	}
	return changes;
}

/** Spaces at the ends of lines make no difference. */
export function hunksOf({ before, after }: Pick<Change, 'before' | 'after'>): Hunk[] {
	const [old, now] = [linesOf(before), linesOf(after)];
	const comparator = (left: string, right: string): boolean => left.trimEnd() === right.trimEnd();
	const parts = diffArrays(old, now, { comparator, maxEditLength: maxEdits });
	if (!parts) return [{ oldLine: 0, line: 0, removed: old, added: now }];
	const hunks: Hunk[] = [{ oldLine: 0, line: 0, removed: [], added: [] }];
	let [oldLine, line] = [0, 0];
	for (const { added, removed, value } of parts) {
		if (!added) oldLine += value.length;
		if (!removed) line += value.length;
		if (added || removed) hunks.at(-1)?.[added ? 'added' : 'removed'].push(...value);
		else hunks.push({ oldLine, line, removed: [], added: [] });
	}
	return hunks.filter(({ added, removed }) => added.length + removed.length > 0);
}

export function linesOf(text: string): string[] {
	return text.trim() === '' ? [] : text.replace(/[\r\n]+$/, '').split('\n');
}

export function wordsOf(text: string): string[] {
	return text.match(/\w+|[^\w\s,]/g) ?? [];
}

function readText(file: string): string | undefined {
	// A name that is not UTF-8 has lost bytes on its way here, and finds no file.
	const bytes = existsSync(file) && statSync(file).size <= largestText ? readFileSync(file) : undefined;
	return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}
