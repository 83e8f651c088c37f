// The files of one workspace. Fuel reads them with a git directory of its own, so nothing that a task does to git counts.
import { cpSync, existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Repository } from '../repository/repository.ts';
import { readIfPresent } from '../system/files.ts';
import { type Git, isGarbled } from '../system/git.ts';
import { buildsIn, isManifest, kindOf } from './ecosystems/ecosystems.ts';
import { type GitLayouts, writeGitDirectory } from './git/directories.ts';
import { ignoresCase, listFiles, removeUntracked, snapshot } from './git/files.ts';
import { isDirect, isLink, makeFolder, removeTree } from './trees.ts';

export class Checkout {
	/** The top of the files. */
	readonly tree: string;
	/** The project's folder in it. */
	readonly root: string;
	/** The git directory that its commands get. */
	readonly gitDir: string;
	/** Where Fuel keeps what it knows about it, out of their reach. */
	readonly records: string;
	git: Git;
	head = '';
	/** Whether it may hold anything but `head`. */
	isTouched = true;
	/** What the tracked files hold, as of the last `reset`. */
	tracked = { commit: '', manifests: [] as string[], hasNotebooks: false };
	/** The `indexState` when the index was last known to hold `head`. */
	private indexed = '';
	private readonly prefix: string;
	private readonly layouts: GitLayouts;
	private readonly ownGitDir: string;

	constructor({ git, prefix }: Repository, layouts: GitLayouts, tree: string, records: string) {
		this.tree = tree;
		this.root = resolve(tree, prefix);
		this.gitDir = join(dirname(tree), 'git');
		this.records = records;
		this.prefix = prefix;
		this.layouts = layouts;
		this.ownGitDir = join(records, 'git');
		this.git = git.at(tree).boundTo(this.ownGitDir);
	}

	/** Call first. */
	async open(): Promise<void> {
		const layout = this.layouts.forFuel(this.tree);
		const sparse = readIfPresent(join(this.ownGitDir, 'info', 'sparse-checkout'))?.toString();
		if (sparse && sparse !== layout.files['info/sparse-checkout']) await this.clear();
		writeGitDirectory(this.ownGitDir, layout, ['index']);
	}

	async clear(): Promise<void> {
		for (const folder of [this.records, dirname(this.tree)]) await removeTree(folder);
		writeGitDirectory(this.ownGitDir, this.layouts.forFuel(this.tree), []);
	}

	/** Gives the project's folder to an agent or a command. */
	enter(): string {
		this.isTouched = true;
		this.linkGit();
		return this.root;
	}

	/** Makes it hold that commit, its builds and what is `kept`. A file that stays keeps its time. */
	async reset(commit: string, kept: readonly string[], onSpawn?: (pid: number) => void): Promise<void> {
		this.isTouched = true;
		this.pointHeadAt(commit);
		const isIndexed = this.indexed === this.indexState();
		if (!isIndexed) await this.checkOut({ onSpawn });
		const isListed = this.tracked.commit === commit;
		const { tracked, untracked, changed } = await listFiles(this.git, { tracked: !isListed, changed: isIndexed });
		if (!isListed) {
			const hasNotebooks = tracked.some((path) => path.endsWith('.ipynb'));
			this.tracked = { commit, manifests: tracked.filter(isManifest), hasNotebooks };
		}
		if (await this.clean(untracked, kept)) await this.checkOut();
		else if (changed.length > 0) await this.checkOut({ only: changed });
		this.resetGit();
	}

	/** Undoes the changes to tracked files. Gives whether there were any. */
	async restoreTracked(): Promise<boolean> {
		makeFolder(this.tree);
		if ((await this.git.attempt(['diff-index', '--quiet', '--ignore-submodules=dirty', this.head, '--'])).ok)
			return false;
		await this.checkOut();
		return true;
	}

	/** The tree of what is here now, or undefined if nothing changed. Plans are Fuel's to write, and are left out. */
	snapshot(isProvided: (path: string) => boolean): Promise<string | undefined> {
		this.pointHeadAt(this.head);
		const known = new Map([['.', false]]);
		const isInstalled = (path: string): boolean => {
			const kind = known.has(path) ? undefined : kindOf(join(this.tree, path));
			const answer = known.get(path) ?? (kind === 'dependencies' || kind === 'build' || isInstalled(dirname(path)));
			known.set(path, answer);
			return answer;
		};
		const isPlan = (path: string): boolean => path.startsWith(`${this.prefix}.fuel/plans/`);
		return snapshot(this.git, (path, isNew) => !isPlan(path) && !(isNew && (isInstalled(path) || isProvided(path))));
	}

	/** Makes a commit of what `snapshot` gave, which becomes `head`. */
	async commit(tree: string, message: string): Promise<string> {
		this.pointHeadAt(await this.git.run(['commit-tree', '--no-gpg-sign', '-p', this.head, tree], { input: message }));
		this.indexed = this.indexState();
		this.isTouched = true;
		return this.head;
	}

	/** The files stay as they are, and count as changes to that commit. */
	async takeAsHead(commit: string): Promise<void> {
		this.pointHeadAt(commit);
		await this.git.run(['read-tree', commit]);
		// In a sparse checkout, the files that it leaves out are not deleted ones.
		await this.git.attempt(['sparse-checkout', 'reapply']);
	}

	/** The files and the index stay as they are. */
	private pointHeadAt(commit: string): void {
		this.head = commit;
		makeFolder(this.tree);
		writeFileSync(join(this.ownGitDir, 'HEAD'), `${commit}\n`);
		// Whatever held it has ended by now.
		rmSync(join(this.ownGitDir, 'index.lock'), { force: true });
	}

	/** Wipes what commands did to their git, which then has `head` on that branch, or detached. */
	resetGit(head = this.head, branch?: string): void {
		const { files, borrowed } = this.layouts.forCommands(this.tree);
		const refs = branch
			? { HEAD: `ref: refs/heads/${branch}\n`, [`refs/heads/${branch}`]: `${head}\n` }
			: { HEAD: `${head}\n` };
		writeGitDirectory(this.gitDir, { files: { ...files, ...refs }, borrowed }, ['modules']);
		const index = join(this.ownGitDir, 'index');
		if (existsSync(index)) cpSync(index, join(this.gitDir, 'index'), { preserveTimestamps: true });
		this.linkGit();
	}

	private linkGit(): void {
		makeFolder(this.tree);
		// No scan shows a repository that was made in a tracked folder.
		for (const path of [this.root, this.tree].map((folder) => join(folder, '.git')))
			if (isDirect(path)) rmSync(path, { recursive: true, force: true });
		mkdirSync(this.root, { recursive: true });
		writeFileSync(join(this.tree, '.git'), `gitdir: ${this.gitDir}\n`);
	}

	/** `only` spares it a look at every other file. */
	private async checkOut({ only, onSpawn }: { only?: string[]; onSpawn?: (pid: number) => void } = {}): Promise<void> {
		// Git would write the others under the attributes as they were changed.
		if (only && !only.some((path) => isGarbled(path) || path.endsWith('.gitattributes')))
			await this.git.run(['checkout-index', '--force', '--index', '-z', '--stdin'], { input: only.join('\0') });
		else await this.git.run(['read-tree', '--reset', '-u', '--no-recurse-submodules', this.head], { onSpawn });
		this.indexed = this.indexState();
	}

	private indexState(): string {
		const stats = statSync(join(this.ownGitDir, 'index'), { throwIfNoEntry: false });
		return `${this.head} ${stats?.ino} ${stats?.ctimeMs}`;
	}

	/** Gives whether tracked files may have gone too. */
	private async clean(untracked: readonly string[], kept: readonly string[]): Promise<boolean> {
		const staying = [...kept, ...untracked.flatMap((path) => buildsIn(this.tree, path))];
		const going = untracked.filter((path) => !staying.includes(path));
		if (going.length === 0) return false;
		// A link may stand for a tracked folder. Where the disk ignores case, a name may be a tracked file's.
		const hidesTracked = ignoresCase(this.tree) || going.some((path) => isLink(join(this.tree, path)));
		await removeUntracked(this.git, staying);
		return hidesTracked;
	}
}
