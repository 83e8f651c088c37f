// A run's one git worktree. It is detached, moves from step to step, and is cleaned by what a scan finds.
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { listFolder, readIfPresent } from '../../system/files.ts';
import { Git } from '../../system/git.ts';
import { isInside } from '../../project/project.ts';
import type { Repository } from './repository.ts';
import { leaveSpare, takeSpare } from './spares.ts';
import { restoreSubmodules } from './submodules.ts';
import { type WorktreeStatus, worktreeStatus } from './worktree-status.ts';

// Installed dependencies are neither committed nor cleaned away, whoever installed them.
const dependencyFolder = /^(.*?\/)??(node_modules|\.venv|venv)(?=\/|$)/;
const forGood = { recursive: true, force: true, maxRetries: 5 };

export class Workspace {
	readonly repository: Repository;
	/** The commit for which the setup commands last ran, unless they failed. */
	setUpFor: string | undefined;
	private readonly gitDir: string;
	private readonly home: string;
	private path: string;
	private head: string;
	private isTouched = false;
	private readonly kept = new Set<string>();

	constructor(repository: Repository, { gitDir, path, head }: { gitDir: string; path: string; head: string }) {
		this.repository = repository;
		this.gitDir = gitDir;
		this.home = path;
		this.path = path;
		this.head = head;
	}

	static async create(
		repository: Repository,
		runDir: string,
		commit: string,
		onSpawn: (pid: number) => void,
	): Promise<Workspace> {
		// As deep as a step's workspace, so that the relative paths in submodules hold in both places.
		const path = join(runDir, 'between', 'steps', 'workspace');
		await removeWorkspaces(repository, runDir);
		await repository.git.run(['worktree', 'add', '--quiet', '--no-checkout', '--detach', path, commit]);
		const gitDir = resolve(path, readFileSync(join(path, '.git'), 'utf8').replace('gitdir:', '').trim());
		const workspace = new Workspace(repository, { gitDir, path, head: commit });
		takeSpare(repository, path, gitDir);
		workspace.linkToGit();
		await workspace.git.run(['reset', '--quiet', '--hard', '--no-recurse-submodules'], { onSpawn });
		return workspace;
	}

	/** Ends its use. `removeWorkspaces` takes away what is left. */
	retire(): Promise<void> {
		return leaveSpare(this.repository, this.git, this.gitDir);
	}

	get git(): Git {
		return new Git(this.path).boundTo(this.gitDir);
	}

	/** Gives the project's folder in it to an agent or a command. */
	enter({ mayChange = true } = {}): string {
		this.isTouched ||= mayChange;
		const folder = resolve(this.path, this.repository.prefix);
		mkdirSync(folder, { recursive: true });
		// No scan shows a repository made in a tracked folder, and this one would take the task's commit.
		rmSync(join(folder, '.git'), forGood);
		this.linkToGit();
		return folder;
	}

	/** While it is away a link stays at home, as setup commands write absolute paths. */
	moveTo(path = this.home): void {
		if (path === this.path) return;
		mkdirSync(dirname(path), { recursive: true });
		rmSync(path, forGood);
		mkdirSync(this.path, { recursive: true });
		renameSync(this.path, path);
		if (path !== this.home) symlinkSync(path, this.home, 'junction');
		this.path = path;
		this.linkToGit();
	}

	/** From now on, the files that git does not track here are left alone. */
	async keepUntracked(): Promise<void> {
		const places = [await worktreeStatus(this.git), ...(await restoreSubmodules(this.git, this.head))];
		for (const { untracked, ignored } of places) for (const path of [...untracked, ...ignored]) this.kept.add(path);
	}

	/** Makes it hold that commit and nothing else. */
	async reset(commit: string): Promise<void> {
		let differs = commit !== this.head;
		if (this.isTouched) {
			const status = await this.scan();
			await this.remove([...status.untracked, ...status.ignored]);
			differs ||= status.head !== commit || status.changed.length + status.deleted.length > 0;
		}
		if (differs) await this.git.run(['checkout', '--quiet', '--force', '--detach', '--no-recurse-submodules', commit]);
		if (differs || this.isTouched) await this.cleanSubmodules(commit);
		this.head = commit;
		this.isTouched = false;
	}

	/** Undoes the work inside submodules, which no commit here could hold. Gives those that had some. */
	async cleanSubmodules(commit: string, options?: { mayMove: boolean }): Promise<string[]> {
		const submodules = await restoreSubmodules(this.git, commit, options);
		await this.remove(submodules.flatMap(({ untracked, ignored }) => [...untracked, ...ignored]));
		return submodules
			.filter(({ wasEdited, untracked }) => wasEdited || untracked.some((path) => !this.isKept(path)))
			.map(({ path }) => path);
	}

	/** The tree of what is here now, or undefined if nothing changed. Plan files are Fuel's to write, and are left out. */
	async snapshot(): Promise<string | undefined> {
		let status = await this.scan();
		// An agent may have staged, committed or switched branches. Only its files count.
		if (status.head !== this.head || status.hasStaged) {
			await this.pointHeadAt(this.head);
			await this.git.run(['reset', '--quiet']);
			status = await this.scan();
		}
		const nested = status.untracked.filter((path) => path.endsWith('/') && !this.isKept(path));
		for (const path of nested) await rm(join(this.path, path, '.git'), forGood);
		if (nested.length > 0) status = await this.scan();
		const isWork = (path: string): boolean => !path.startsWith(`${this.repository.prefix}.fuel/plans/`);
		const present = [...status.changed, ...status.untracked.filter((path) => !this.isKept(path))];
		const edits = { '--force-remove': status.deleted.filter(isWork), '--add': present.filter(isWork) };
		for (const [option, paths] of Object.entries(edits)) {
			if (paths.length > 0)
				await this.git.run(['update-index', option, '--replace', '-z', '--stdin'], { input: paths.join('\0') });
		}
		await this.remove(status.ignored);
		this.isTouched = ![...present, ...status.deleted].every(isWork);
		return Object.values(edits).flat().length > 0 ? this.git.run(['write-tree']) : undefined;
	}

	/** Moves HEAD alone. The files and the index stay as they are. */
	async pointHeadAt(commit: string): Promise<void> {
		await this.git.run(['update-ref', '--no-deref', 'HEAD', commit]);
		this.head = commit;
	}

	private scan(): Promise<WorktreeStatus> {
		// Whatever held it has ended by now.
		rmSync(join(this.gitDir, 'index.lock'), { force: true });
		return worktreeStatus(this.git);
	}

	private isKept(path: string): boolean {
		if (this.kept.has(path)) return true;
		const [folder, , name] = dependencyFolder.exec(path) ?? [];
		// `venv` is also a name for source code.
		return folder !== undefined && (name !== 'venv' || existsSync(join(this.path, folder, 'pyvenv.cfg')));
	}

	private async remove(paths: readonly string[]): Promise<void> {
		for (const path of paths) if (!this.isKept(path)) await rm(join(this.path, path), forGood);
	}

	// What `git worktree move` writes. That command refuses a worktree with submodules.
	private linkToGit(): void {
		rmSync(join(this.path, '.git'), forGood);
		writeFileSync(join(this.path, '.git'), `gitdir: ${this.gitDir}\n`);
		writeFileSync(join(this.gitDir, 'gitdir'), `${join(this.path, '.git')}\n`);
	}
}

/** Git's own folders for the worktrees that lie in a run's folder. */
export function gitDirsWithin({ commonDir }: Repository, runDir: string): string[] {
	return listFolder(join(commonDir, 'worktrees'))
		.map((name) => join(commonDir, 'worktrees', name))
		.filter((gitDir) => {
			const link = readIfPresent(join(gitDir, 'gitdir'))?.toString().trim();
			return link !== undefined && isInside(runDir, resolve(gitDir, link));
		});
}

/** Not by `git worktree prune`, which would forget the user's own unmounted worktrees too. */
export async function removeWorkspaces(repository: Repository, runDir: string): Promise<void> {
	const steps = listFolder(join(runDir, 'steps')).map((step) => join(runDir, 'steps', step, 'workspace'));
	// In one go: a kill halfway would leave a folder that no longer names its run.
	for (const gitDir of gitDirsWithin(repository, runDir)) rmSync(gitDir, forGood);
	for (const path of [...steps, join(runDir, 'between')]) await rm(path, forGood);
}
