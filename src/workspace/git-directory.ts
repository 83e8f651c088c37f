// A workspace's own git directory. It borrows the user's objects and settings, and has its own refs, stash and index.
import { cpSync, existsSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commonDirPointer } from '../project/project.ts';
import { listFolder, readIfPresent, realPath } from '../system/files.ts';
import type { Repository } from '../repository/repository.ts';

// Any other folder is `objects`, or holds a filter's keys and files, as those of git-crypt and LFS do.
const notBorrowed = /^(refs|reftable|logs|worktrees|modules|hooks|info|rr-cache|rebase-.*|sequencer|\.fuel|fuel-.*)$/;
// Never work, whether or not the project ignores them.
const neverCommitted = 'node_modules\n__pycache__\n';

/** Gives the function that writes it. That wipes what an agent or a check did to it, but for the clones of submodules. */
export async function gitDirectory(repository: Repository, gitDir: string, tree: string): Promise<() => void> {
	const { git, commonDir } = repository;
	const [refs, config] = await Promise.all([
		git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes']),
		configFor(repository, tree),
	]);
	const theirs = (name: string): string => readIfPresent(join(commonDir, name))?.toString() ?? '';
	const files = {
		config,
		'packed-refs': refs && `${refs}\n`,
		shallow: theirs('shallow'),
		'info/exclude': `${theirs('info/exclude')}\n${neverCommitted}`,
		'info/attributes': theirs('info/attributes'),
		[commonDirPointer]: commonDir,
	};
	const borrowed = listFolder(commonDir).filter(
		(name) => !notBorrowed.test(name) && existsSync(`${commonDir}/${name}/.`),
	);
	return () => {
		for (const name of listFolder(gitDir))
			if (name !== 'modules') rmSync(join(gitDir, name), { recursive: true, force: true });
		for (const name of ['refs', 'info', 'hooks']) mkdirSync(join(gitDir, name), { recursive: true });
		for (const [name, text] of Object.entries(files)) if (text) writeFileSync(join(gitDir, name), text);
		for (const name of borrowed) symlinkSync(join(commonDir, name), join(gitDir, name), 'junction');
	};
}

/** The folder from which a commit in the workspace takes the user's hooks. */
export function provideHooks({ git, hooksDir, commonDir }: Repository, gitDir: string, tree: string): string {
	if (!hooksDir.startsWith(`${git.cwd}/`) || hooksDir.startsWith(`${commonDir}/`) || !existsSync(hooksDir))
		return hooksDir;
	// Hooks in the checkout find the project from their own path. They are the user's, whatever the task made of them.
	const folder = hooksDir.slice(git.cwd.length);
	const withHuskyScripts = folder.replace(/(?<=.)\/_$/, '');
	const [from, to] = [realPath(git.cwd + withHuskyScripts), tree + withHuskyScripts];
	if (realPath(to) !== to) return hooksDir;
	cpSync(from, to, { recursive: true, verbatimSymlinks: true, filter: (_, file) => !isLink(file) });
	writeFileSync(join(gitDir, 'info', 'exclude'), `${withHuskyScripts}\n`, { flag: 'a' });
	return tree + folder;
}

function isLink(path: string): boolean {
	return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

async function configFor({ git, commonDir, gitDir }: Repository, tree: string): Promise<string> {
	const read = async (option: string): Promise<Map<string, string>> => {
		const entries = await git.fields(['config', '--list', '-z', option]);
		return new Map(entries.map((entry) => [entry.replace(/\n.*/s, ''), /\n(.*)/s.exec(entry)?.[1] ?? 'true']));
	};
	const all = await read('--includes');
	// `includeIf "gitdir:…"`, which often holds the user's identity, does not match the cache folder.
	const plain = [...all.keys()].some((key) => key.startsWith('includeif.')) ? await read('--no-includes') : all;
	const format = all.get('extensions.objectformat');
	return [
		['core.repositoryformatversion', format ? '1' : '0'],
		...(format ? [['extensions.objectformat', format]] : []),
		// Or `git gc` here would delete the user's objects that these refs don't reach.
		['extensions.preciousObjects', 'true'],
		['lfs.storage', join(commonDir, 'lfs')],
		['include.path', join(commonDir, 'config')],
		['include.path', join(gitDir, 'config.worktree')],
		...[...all].filter(([key, value]) => plain.get(key) !== value && !key.startsWith('include')),
		['core.bare', 'false'],
		['core.worktree', tree],
		['core.fileMode', String(process.platform !== 'win32')],
		['core.sparseCheckout', 'false'],
		['core.ignoreStat', 'false'],
		['core.splitIndex', 'false'],
		['core.untrackedCache', 'false'],
		['core.fsmonitor', ''],
		['gc.auto', '0'],
		['maintenance.auto', 'false'],
	]
		.map(([key = '', value = '']) => configEntry(key, value))
		.join('');
}

function configEntry(key: string, value: string): string {
	const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
	const [, section, subsection, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
	return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
}
