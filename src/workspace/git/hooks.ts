// The user's hooks in a workspace, whatever a task made of their files.
import { appendFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from '../../repository/repository.ts';
import { realPath } from '../../system/files.ts';
import { findProgram } from '../../system/processes.ts';
import { shellWord } from '../../system/words.ts';
import type { Checkout } from '../checkout.ts';
import { rewrite } from '../dependencies/copies.ts';
import type { Repointer } from '../dependencies/repointer.ts';
import { isLink } from '../trees.ts';

/** Those that can refuse or change a commit. Any other would announce one that has not landed. */
export const commitHooks = ['pre-commit', 'prepare-commit-msg', 'commit-msg'];

export function hooksAmong({ hooksDir }: Repository, names: readonly string[]): string[] {
	return names.filter((name) => findProgram(join(hooksDir, name), {}));
}

/** Gives a folder with only those hooks. Each starts a copy of the user's, which has the others beside it. */
export function provideHooks(
	{ git, hooksDir, commonDir }: Repository,
	{ tree, gitDir }: Checkout,
	repointer: Repointer,
	names: readonly string[],
): string {
	// Hooks in the checkout find the project from their own path.
	const inCheckout = hooksDir.startsWith(`${git.cwd}/`) && !hooksDir.startsWith(`${commonDir}/`);
	const folder = hooksDir.slice(git.cwd.length);
	const withHuskyScripts = folder.replace(/(?<=.)\/_$/, '');
	const isInPlace = inCheckout && realPath(tree + folder) === tree + folder;
	const [copy, only] = [isInPlace ? tree + folder : join(gitDir, 'hooks'), join(gitDir, 'fuel-hooks')];
	const filter = (from: string, to: string): boolean => existsSync(from) && !isLink(to);
	const [from, to] = isInPlace ? [git.cwd + withHuskyScripts, tree + withHuskyScripts] : [hooksDir, copy];
	cpSync(from, to, { recursive: true, dereference: true, filter });
	if (isInPlace) appendFileSync(join(gitDir, 'info', 'exclude'), `${withHuskyScripts}\n`);
	mkdirSync(only);
	for (const name of names) {
		if (!isInPlace) rewrite(join(copy, name), repointer);
		writeFileSync(join(only, name), `#!/bin/sh\nexec ${shellWord(join(copy, name))} "$@"\n`, { mode: 0o755 });
	}
	return only;
}
