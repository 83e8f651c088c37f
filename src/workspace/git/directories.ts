// A workspace has two git directories. Its commands get one with objects of its own, no credentials and no way to push.
// Fuel's git uses the other, which they can't reach, so it obeys no setting or hook that they wrote.
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { commonDirPointer } from '../../project/project.ts';
import type { Repository } from '../../repository/repository.ts';
import { withoutLogins } from '../../sandbox/policy/variables.ts';
import { listFolder, readIfPresent } from '../../system/files.ts';
import type { Setting } from '../../system/git.ts';
import { shellWord } from '../../system/words.ts';
import { makeFolder } from '../trees.ts';

export interface GitLayout {
	files: Record<string, string>;
	/** The user's folders that it links to. */
	borrowed: string[];
}

export interface GitLayouts {
	forFuel(tree: string): GitLayout;
	forCommands(tree: string): GitLayout;
	/** What the commands' git reads of the user's. */
	readable: string[];
}

// Any other folder holds a filter's keys and files, as that of git-crypt does.
const gitsOwn =
	/^(objects|lfs|refs|reftable|logs|worktrees|modules|hooks|info|branches|rr-cache|rebase-.*|sequencer|\.fuel|fuel-.*)$/;
const withheld =
	/^(include|includeif|extensions|credential|http|url|sendemail|imap|gpg|safe)\.|^core\.(sshcommand|askpass|hookspath)$|\.[^.]*(token|passw|secret|api-?key|signingkey|gpgsign|pushurl)[^.]*$/;
// Never work, whether or not the project ignores them.
const neverCommitted = 'node_modules\n__pycache__\n';
const nowhere = '/dev/null/a-task-cannot-push/';

export async function readGitLayouts({ git, commonDir, gitDir }: Repository): Promise<GitLayouts> {
	const [refs, all] = await Promise.all([
		git.run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes']),
		// As the checkout has them: `includeIf "gitdir:…"`, which often holds the user's identity, would not fit a workspace.
		git.settings(),
	]);
	const given = all.filter(([key]) => !withheld.test(key));
	const format = all.filter(([key]) => key === 'extensions.objectformat');
	const fixed = (tree: string): Setting[] => [
		...format,
		...Object.entries({
			'core.repositoryformatversion': String(format.length),
			'core.bare': 'false',
			'core.worktree': tree,
			'core.fileMode': 'true',
			'core.ignoreStat': 'false',
			'core.splitIndex': 'false',
			'core.untrackedCache': 'false',
			'core.fsmonitor': '',
			'index.sparse': 'false',
			'commit.gpgSign': 'false',
			'tag.gpgSign': 'false',
			'gc.auto': '0',
			'maintenance.auto': 'false',
		}),
	];
	const theirs = (name: string, folder = commonDir): string => readIfPresent(join(folder, name))?.toString() ?? '';
	const files = {
		'packed-refs': refs && `${refs}\n`,
		shallow: theirs('shallow'),
		'info/exclude': `${theirs('info/exclude')}\n${neverCommitted}`,
		'info/attributes': theirs('info/attributes'),
		'info/sparse-checkout': theirs('info/sparse-checkout', gitDir),
		[commonDirPointer]: commonDir,
	};
	const objects = join(commonDir, 'objects');
	const borrowed = listFolder(commonDir)
		.filter((name) => !gitsOwn.test(name) && existsSync(`${commonDir}/${name}/.`))
		.map((name) => join(commonDir, name));
	return {
		readable: [...withAlternates(objects), join(commonDir, 'lfs', 'objects'), ...borrowed],
		forFuel(tree) {
			const settings: Setting[] = [
				['lfs.storage', join(commonDir, 'lfs')],
				['include.path', join(commonDir, 'config')],
				...given.map((setting) => fromCheckout(setting, git.cwd)),
				// Or git would look into a submodule, whose settings a task can write.
				['diff.ignoreSubmodules', 'dirty'],
				['submodule.recurse', 'false'],
				...fixed(tree),
			];
			return { files: { ...files, config: configText(settings) }, borrowed: [objects, ...borrowed] };
		},
		forCommands(tree) {
			const remotes = given.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
			const config = configText([...given, ['lfs.storage', 'lfs'], ...fixed(tree)]) + withoutPushing(remotes);
			return { files: { ...files, config: withoutLogins(config), 'objects/info/alternates': objects }, borrowed };
		},
	};
}

/** Wipes what was there, but for the names in `kept`. */
export function writeGitDirectory(gitDir: string, { files, borrowed }: GitLayout, kept: readonly string[]): void {
	makeFolder(gitDir);
	for (const name of listFolder(gitDir))
		if (!kept.includes(name)) rmSync(join(gitDir, name), { recursive: true, force: true });
	mkdirSync(join(gitDir, 'refs'));
	for (const [name, text] of Object.entries(files)) {
		mkdirSync(dirname(join(gitDir, name)), { recursive: true });
		if (text) writeFileSync(join(gitDir, name), text);
	}
	for (const folder of borrowed) symlinkSync(folder, join(gitDir, folder.slice(dirname(folder).length)));
}

/** Lines for a git configuration file. */
export function withoutPushing(remotes: readonly string[]): string {
	const addresses = remotes.map((name): Setting => [`remote.${name}.pushurl`, nowhere]);
	return configText([...addresses, [`url.${nowhere}.pushInsteadOf`, ''], ['credential.helper', '']]);
}

/** A filter may be a script of the project's. Fuel's git runs the user's, and not a task's. LFS needs the files beside it. */
function fromCheckout([key, value]: Setting, checkout: string): Setting {
	const isFilter = /^filter\.(?!lfs\.).+\.(clean|smudge|process)$/.test(key) && value !== '';
	return [key, isFilter ? `cd ${shellWord(checkout)} || exit; ${value}` : value];
}

function withAlternates(objects: string, depth = 5): string[] {
	const lines =
		depth > 0
			? readIfPresent(join(objects, 'info', 'alternates'))
					?.toString()
					.match(/^[^#\n].*/gm)
			: [];
	return [objects, ...(lines ?? []).flatMap((line) => withAlternates(resolve(objects, line), depth - 1))];
}

function configText(settings: readonly Setting[]): string {
	const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;
	const lines = settings.map(([key, value]) => {
		const [, section, subsection, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
		return `[${section}${subsection === undefined ? '' : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
	});
	return lines.join('');
}
