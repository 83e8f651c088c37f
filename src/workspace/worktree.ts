// The files of one workspace. Fuel scans them with an index of its own, so nothing that an agent does to git counts.
import { cpSync, existsSync, lstatSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { listFolder } from '../system/files.ts';
import type { Git } from '../system/git.ts';
import { gitDirectory, provideHooks } from './git-directory.ts';
import { noteLink } from './pool.ts';
import type { Repository } from '../repository/repository.ts';
import { restoreSubmodules } from './submodules.ts';
import { buildsIn, type Kind, kindOf } from './dependencies/supplies.ts';
import { removeTree } from './trees.ts';
import { asCheckedOut, worktreeStatus } from '../repository/worktree-status.ts';

const forGood = { recursive: true, force: true, maxRetries: 5 };

export class Worktree {
	readonly repository: Repository;
	/** It holds the files, and what Fuel keeps about them. */
	readonly slot: string;
	readonly git: Git;
	/** Untracked paths that stay and are never committed, beside the folders of dependencies and builds. */
	readonly kept = new Set<string>();
	private readonly gitDir: string;
	private readonly index: string;
	private writeGitDirectory = (): void => undefined;
	private head = '';
	private isTouched = true;
	private link: string | undefined;

	constructor(repository: Repository, slot: string, tree = join(slot, 'tree')) {
		this.repository = repository;
		this.slot = slot;
		this.gitDir = join(slot, 'git');
		this.index = join(slot, 'index');
		this.git = repository.git.at(tree).boundTo(this.gitDir, this.index);
	}

	/** Call first. `head` is the commit that its files began as, if they are to be read as they are. */
	async open(head?: string): Promise<void> {
		this.writeGitDirectory = await gitDirectory(this.repository, this.gitDir, this.git.cwd);
		this.isTouched = true;
		if (head === undefined) return;
		this.undoGitChanges(head);
		await this.git.run(['read-tree', head]);
	}

	/** The project's folder in it. */
	get root(): string {
		return resolve(this.git.cwd, this.repository.prefix);
	}

	/** Gives the project's folder to an agent or a command. */
	enter({ mayChange = true } = {}): string {
		this.isTouched ||= mayChange;
		mkdirSync(this.root, { recursive: true });
		// No scan shows a repository made in a tracked folder, and this one would take the task's commit.
		for (const folder of [this.root, this.git.cwd]) rmSync(join(folder, '.git'), forGood);
		writeFileSync(join(this.git.cwd, '.git'), `gitdir: ${this.gitDir}\n`);
		if (existsSync(this.index)) cpSync(this.index, join(this.gitDir, 'index'), { preserveTimestamps: true });
		return this.root;
	}

	/** Puts a link to it there, in place of the last one. */
	showAt(link?: string): void {
		if (this.link !== undefined) rmSync(this.link, { force: true });
		this.link = link;
		if (link === undefined) return;
		noteLink(this.slot, link);
		symlinkSync(this.git.cwd, link, 'junction');
	}

	/** Makes it hold that commit, dependencies and builds, and nothing else. A file that stays keeps its time. */
	async reset(commit: string, onSpawn?: (pid: number) => void): Promise<void> {
		const isOther = commit !== this.head;
		if (!isOther && !this.isTouched) return;
		this.undoGitChanges(commit);
		const wasTouched = this.isTouched;
		this.isTouched = true;
		const [isAsCommitted] = await Promise.all([this.isAsCommitted(), wasTouched && this.clean()]);
		// Where the disk ignores case, cleaning can take a tracked file with it.
		if (!isAsCommitted || this.ignoresCase) await this.checkOut(onSpawn);
		// A folder that has lost its tracked files is now untracked.
		if (!isAsCommitted && isOther) await this.clean();
		await this.cleanSubmodules(commit);
		this.isTouched = false;
	}

	/** Undoes the changes to tracked files. Gives whether there were any. */
	async restoreTracked(): Promise<boolean> {
		if (await this.isAsCommitted()) return false;
		await this.checkOut();
		return true;
	}

	/** Undoes the work inside submodules, which no commit here could hold. Gives those that had some. */
	async cleanSubmodules(commit: string, options?: { mayMove: boolean }): Promise<string[]> {
		if (options) this.undoGitChanges(this.head);
		const submodules = await restoreSubmodules(this.git, commit, options);
		const isKept = this.keeping();
		for (const path of submodules.flatMap(({ untracked, ignored }) => [...untracked, ...ignored]))
			if (!isKept(path)) await removeTree(join(this.git.cwd, path));
		return submodules
			.filter(({ wasEdited, untracked }) => wasEdited || !untracked.every(isKept))
			.map(({ path }) => path);
	}

	/** The tree of what is here now, or undefined if nothing changed. Plan files are Fuel's to write, and are left out. */
	async snapshot(): Promise<string | undefined> {
		const { git } = this;
		this.undoGitChanges(this.head);
		const isKept = this.keeping();
		let status = await worktreeStatus(git);
		const nested = status.untracked.filter((path) => path.endsWith('/') && !isKept(path));
		for (const path of nested) await removeTree(join(git.cwd, path, '.git'));
		if (nested.length > 0) status = await worktreeStatus(git);

		const isWork = (path: string): boolean => !path.startsWith(`${this.repository.prefix}.fuel/plans/`);
		const untouched = await asCheckedOut(git, status.changed);
		const added = status.untracked.filter((path) => !isKept(path));
		const present = [...status.changed.filter((path) => !untouched.has(path)), ...added].filter(isWork);
		const deleted = [...status.deleted, ...(await this.respelled(added))].filter(isWork);
		if (present.length + deleted.length === 0) return undefined;
		for (const [option, paths] of Object.entries({ '--force-remove': deleted, '--add': present }))
			if (paths.length > 0)
				await git.run(['update-index', option, '--replace', '-z', '--stdin'], { input: paths.join('\0') });
		const [tree, same] = await Promise.all([git.run(['write-tree']), asCheckedOut(git, present)]);
		// A clone would get these with other line endings, or through a filter. The next reset writes them so.
		for (const path of present)
			if (!same.has(path) && lstatSync(join(git.cwd, path)).isFile()) rmSync(join(git.cwd, path));
		return tree;
	}

	/** Moves HEAD alone. The files and the index stay as they are. */
	pointHeadAt(commit: string): void {
		this.head = commit;
		writeFileSync(join(this.gitDir, 'HEAD'), `${commit}\n`);
	}

	/** Readies it for a `git commit` of the index on top of `base`, on a branch of that name. Gives the hooks' folder. */
	standOn(branch: string, base: string): string {
		this.undoGitChanges(base);
		const ref = join(this.gitDir, 'refs', 'heads', branch);
		mkdirSync(dirname(ref), { recursive: true });
		writeFileSync(ref, `${base}\n`);
		writeFileSync(join(this.gitDir, 'HEAD'), `ref: refs/heads/${branch}\n`);
		this.enter();
		return provideHooks(this.repository, this.gitDir, this.git.cwd);
	}

	/** The untracked folders of these kinds, such as `node_modules`. */
	async folders(isWanted: (kind: Kind) => boolean): Promise<string[]> {
		const top = this.git.cwd;
		const paths = (await this.git.untracked()).flatMap((path) =>
			kindOf(join(top, path)) ? path : buildsIn(top, path),
		);
		return paths.filter((path) => {
			const kind = kindOf(join(top, path));
			return kind !== undefined && isWanted(kind);
		});
	}

	private get ignoresCase(): boolean {
		return existsSync(join(this.slot, 'GIT'));
	}

	private async isAsCommitted(): Promise<boolean> {
		return (await this.git.attempt(['diff-index', '--quiet', '--ignore-submodules=dirty', this.head, '--'])).ok;
	}

	private async checkOut(onSpawn?: (pid: number) => void): Promise<void> {
		await this.git.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', this.head], { onSpawn });
	}

	private undoGitChanges(head: string): void {
		mkdirSync(this.git.cwd, { recursive: true });
		this.writeGitDirectory();
		this.pointHeadAt(head);
		// Whatever held it has ended by now.
		rmSync(`${this.index}.lock`, { force: true });
	}

	private async clean(): Promise<void> {
		const top = this.git.cwd;
		const remove = async (path: string, staying: readonly string[]): Promise<void> => {
			if (staying.includes(path)) return;
			const inside = staying.filter((each) => each.startsWith(`${path}/`));
			if (inside.length === 0 || lstatSync(join(top, path)).isSymbolicLink()) return removeTree(join(top, path));
			for (const name of listFolder(join(top, path))) await remove(`${path}/${name}`, inside);
		};
		const isKept = this.keeping();
		for (const path of await this.git.untracked())
			if (!isKept(path)) await remove(path, [...this.kept, ...buildsIn(top, path)]);
	}

	/** Whether a path is kept, or lies in what is. It remembers the folders that it has looked at. */
	private keeping(): (path: string) => boolean {
		const known = new Map([['.', false]]);
		const isKept = (given: string): boolean => {
			const path = given.replace(/\/$/, '');
			const answer =
				known.get(path) ??
				(this.kept.has(path) || isKept(dirname(path)) || kindOf(join(this.git.cwd, path)) !== undefined);
			known.set(path, answer);
			return answer;
		};
		return isKept;
	}

	/** Tracked files that were renamed by case alone. Where the disk ignores case, git still finds the old name. */
	private async respelled(added: readonly string[]): Promise<string[]> {
		const top = this.git.cwd;
		if (added.length === 0 || !this.ignoresCase) return [];
		const folded = new Set(added.map((path) => path.toLowerCase()));
		const isListed = (path: string): boolean =>
			path === '.' || (isListed(dirname(path)) && listFolder(join(top, dirname(path))).includes(basename(path)));
		return (await this.git.fields(['ls-files', '-z'])).filter(
			(path) => folded.has(path.toLowerCase()) && !isListed(path),
		);
	}
}
