// What the steps are shown of the work so far.
import { type Git, literalPath } from '../system/git.ts';
import { isSecretFile } from '../project/secrets.ts';
import { clip } from '../system/words.ts';

export interface FileChange {
	path: string;
	change: 'added' | 'changed' | 'deleted';
}

interface Range {
	base: string;
	tip: string;
}

export const diffCharacters = 80_000;
const lockFile = /[.-]lock(\.json|\.yaml)?$/;

export async function changedFiles(git: Git, work: Range): Promise<FileChange[]> {
	if (work.base === work.tip) return [];
	const fields = await git.fields(['diff-tree', '-r', '-z', '--name-status', work.base, work.tip]);
	const kinds: Record<string, FileChange['change']> = { A: 'added', D: 'deleted' };
	return fields.flatMap((path, index) =>
		index % 2 === 0 ? [] : { path, change: kinds[fields[index - 1] ?? ''] ?? 'changed' },
	);
}

/** Without secrets, and without lock files, which would crowd out the code. */
export async function diffOf(git: Git, work: Range, files: readonly { path: string }[]): Promise<string> {
	const shown = files.filter(({ path }) => !isSecretFile(path) && !lockFile.test(path)).slice(0, 300);
	if (shown.length === 0) return '';
	const paths = shown.map(({ path }) => literalPath(path));
	return clip(await git.run(['diff-tree', '-p', '-M', work.base, work.tip, '--', ...paths]), diffCharacters);
}
