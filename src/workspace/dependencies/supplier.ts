// Keeps what git does not hold in step with the commit that a workspace is at: copies, links, installs and `setup`.
import { existsSync, lstatSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, FuelError } from '../../system/errors.ts';
import { withoutGitPlace } from '../../system/git.ts';
import { type CommandResult, describeFailure, runCommand, type Site } from '../commands.ts';
import { provide, Repointer } from './copies.ts';
import { installsFor } from './installers.ts';
import { comesOfInstalling, madeBySetup } from './outputs.ts';
import { clearSlot } from '../pool.ts';
import { changedManifests, currentRecipe, emptyStock, leaveStock, type Stock, takeStock } from './stock.ts';
import { fillSubmodules } from '../submodules.ts';
import { isBuild, isLinked, kindOf, type Supply, type Survey } from './supplies.ts';
import { isDirect, isPresent, lastChange, removeTree, type Shell } from '../trees.ts';
import type { Worktree } from '../worktree.ts';

export class Supplier {
	readonly site: Site;
	readonly survey: Survey;
	readonly repointer: Repointer;
	private readonly workspace: Worktree;
	private readonly tree: string;
	/** Written when an agent is let in, to see what it changes. */
	private readonly stamp: string;
	private stock: Stock;
	private wanted = { recipe: '', commit: '' };
	private readonly givenEnv: NodeJS.ProcessEnv;
	/** The paths of `workspace.link` that are in place. They are made anew for each borrower. */
	private linked: string[] = [];
	private isWatching = false;
	/** The last commit from which `setup` wrote its outputs for this borrower. */
	private lastBuilt = '';

	constructor(workspace: Worktree, survey: Survey, options: Omit<Site, 'workspace' | 'supplier'>) {
		this.workspace = workspace;
		this.survey = survey;
		this.givenEnv = options.env;
		this.tree = workspace.git.cwd;
		this.stamp = join(workspace.slot, 'stamp');
		this.stock = takeStock(workspace.slot);
		const repointer = new Repointer(workspace.repository.git.cwd, this.tree, survey);
		this.repointer = repointer;
		this.site = {
			...options,
			workspace,
			supplier: this,
			get env() {
				return repointer.environment(withoutGitPlace(options.env));
			},
		};
	}

	async begin(commit: string, signal: AbortSignal): Promise<void> {
		const { workspace, site } = this;
		const { slot, repository } = workspace;
		const facts = { git: repository.git, slot, config: site.config, supplies: this.ownCopies };
		// What `setup` built is another task's, and is built again.
		Object.assign(this.stock, { outputs: [], builtFor: '' });
		this.keep();
		[this.wanted] = await Promise.all([currentRecipe(facts, this.shell(signal)), this.checkOut(commit, signal)]);
		const failure = await this.refresh(commit, signal);
		if (!failure) return;
		throw new FuelError('setup_failed', `The workspace could not be set up: ${describeFailure(failure)}`, {
			hint: 'Fix `workspace.setup` in .fuel/config.yaml. It runs on committed files and `workspace.link` only.',
		});
	}

	async end(): Promise<void> {
		if (await this.wereDependenciesTouched()) this.spoil();
		if (existsSync(this.workspace.slot)) leaveStock(this.workspace.slot, this.stock);
	}

	async refresh(commit: string, signal: AbortSignal): Promise<CommandResult | undefined> {
		const { workspace, stock } = this;
		await workspace.reset(commit);
		const changed = stock.installedFor ? await changedManifests(workspace.git, stock.installedFor, commit) : [];
		// An install is never taken back, so one for other work means starting again.
		const since = stock.alteredBy ? await changedManifests(workspace.git, stock.alteredBy, commit) : changed;
		const isForOtherWork = stock.isAltered && since.length > 0;
		const isHalfInstalled = !stock.installedFor && this.site.config.workspace.setup.length === 0;
		const isWhole = !isHalfInstalled && stock.dependencies.every((path) => isPresent(join(this.tree, path)));
		if (stock.recipe !== this.wanted.recipe || isForOtherWork || !isWhole) return this.fill(commit, signal);
		await this.addTheRest(signal);
		if (changed.length > 0 || !stock.installedFor) return this.install(commit, changed, signal);
		Object.assign(stock, { installedFor: commit, alteredBy: '' });
		if (stock.builtFor === commit || stock.builders.length === 0) return undefined;
		const failure = await this.setUp(stock.builders, commit, signal);
		return failure && isInItsOwnWay(failure) ? this.fill(commit, signal, { withBuilds: true }) : failure;
	}

	/** For files that were changed without a commit: runs the setup commands that build from them. */
	async rebuild(signal: AbortSignal): Promise<CommandResult | undefined> {
		this.stock.builtFor = '';
		for (const command of this.stock.builders) {
			const result = await runCommand(this.site, command, signal);
			if (!result.passed) return result;
		}
		return undefined;
	}

	/** Call before a do step. */
	watch(): void {
		this.isWatching = true;
		writeFileSync(this.stamp, '');
	}

	/** Whether the dependencies changed since `watch`, which this ends. */
	async wereDependenciesTouched(): Promise<boolean> {
		if (!this.isWatching) return false;
		this.isWatching = false;
		this.stock.builtFor = '';
		const paths = this.stock.dependencies
			.filter((path) => !path.endsWith('.egg-info'))
			.map((path) => join(this.tree, path));
		return (await lastChange(paths.filter(isPresent), this.stamp, this.shell())) !== undefined;
	}

	/** A file that `setup` made is work once the do step has written it, unless git ignores it. */
	releaseRewritten(): void {
		const since = this.isWatching ? statSync(this.stamp).mtimeMs : Number.POSITIVE_INFINITY;
		for (const path of this.stock.outputs) {
			const file = join(this.tree, path);
			if (isPresent(file) && lstatSync(file).isFile() && lstatSync(file).mtimeMs > since)
				this.workspace.kept.delete(path);
		}
	}

	/** What a do step installed stays if its work declares dependencies. Gives false if it is to be undone. */
	async acceptInstall(base: string, tip: string): Promise<boolean> {
		const isDeclared = (await changedManifests(this.workspace.git, base, tip)).length > 0;
		if (isDeclared) Object.assign(this.stock, { isAltered: true, alteredBy: tip });
		else this.spoil();
		return isDeclared;
	}

	/** A new `node_modules` or venv is never committed, so the checks may see it only if the work declares dependencies. */
	async dropUndeclared(base: string, tip: string): Promise<void> {
		const folders = await this.newFolders();
		if (folders.length === 0 || (await changedManifests(this.workspace.git, base, tip)).length > 0) return;
		for (const path of folders) await removeTree(path);
	}

	/** The next refresh fills it again. */
	spoil(): void {
		this.stock.recipe = 'spoiled';
	}

	private async checkOut(commit: string, signal: AbortSignal): Promise<void> {
		const { workspace } = this;
		const isNew = !existsSync(this.tree);
		if (isNew) this.say('Checking out the files of a new workspace');
		try {
			await workspace.reset(commit, isNew ? this.site.onSpawn : undefined);
		} catch (error) {
			// Its index may be damaged, or be that of another repository which lay here.
			if (signal.aborted || errorCode(error) !== 'git' || !/index|object|tree [0-9a-f]/.test(String(error)))
				throw error;
			await clearSlot(workspace.slot);
			this.stock = emptyStock();
			await workspace.reset(commit);
		}
		if (isNew) return;
		// What an earlier task installed without declaring it.
		for (const path of await this.newFolders()) await removeTree(path);
	}

	private async fill(
		commit: string,
		signal: AbortSignal,
		{ withBuilds = false } = {},
	): Promise<CommandResult | undefined> {
		const { workspace, stock, ownCopies: copies } = this;
		const { setup } = this.site.config.workspace;
		const wasSpoiled = stock.recipe === 'spoiled';
		const old = [...workspace.kept, '../venv', ...(await workspace.folders((kind) => withBuilds || !isBuild(kind)))];
		this.stock = { ...emptyStock(), configured: stock.configured };
		for (const path of old.map((each) => join(this.tree, each))) if (isDirect(path)) await removeTree(path);
		this.linked = [];
		this.keep();
		workspace.enter();
		await workspace.reset(commit);
		if (setup.length === 0)
			await fillSubmodules(workspace.repository.git.cwd, workspace.git, (path) =>
				this.say(`Cloning the submodule ${path}`),
			);
		for (const [index, supply] of copies.entries()) {
			// The commit's own file comes first.
			if (isPresent(join(this.tree, supply.path))) continue;
			const place = copies.length > 1 ? ` (${index + 1} of ${copies.length})` : '';
			this.say(`Copying ${supply.path.replace('../venv', supply.from)} into the workspace${place}`);
			await this.provide(supply, signal);
			this.stock.dependencies.push(supply.path);
		}
		await this.addTheRest(signal);
		this.stock.recipe = this.wanted.recipe;
		// Yarn's map of packages holds relative paths to its cache. What was undone may have been a needed install.
		const isAllDue =
			wasSpoiled || setup.length > 0 || this.stock.dependencies.some((path) => path.endsWith('.pnp.cjs'));
		const changed = isAllDue ? undefined : await changedManifests(workspace.git, this.wanted.commit, commit);
		const failure = await this.install(commit, changed, signal);
		this.stock.isAltered = Boolean(changed?.length);
		if (!failure || withBuilds || !isInItsOwnWay(failure)) return failure;
		return (await workspace.folders(isBuild)).length > 0 ? this.fill(commit, signal, { withBuilds: true }) : failure;
	}

	private get ownCopies(): Supply[] {
		return this.survey.supplies.filter(({ kind }) => !isLinked(kind) && !isBuild(kind));
	}

	/** Links and build folders. Cargo's starts empty, as nothing in the user's is needed. */
	private async addTheRest(signal: AbortSignal): Promise<void> {
		for (const supply of this.survey.supplies.filter(({ kind }) => isLinked(kind))) {
			if (isPresent(join(this.tree, supply.path))) continue;
			if (supply.kind === 'folder') this.say(`Copying ${supply.path} into the workspace`);
			await this.provide(supply, signal);
			this.linked.push(supply.path);
		}
		this.keep();
		for (const supply of this.survey.supplies.filter(({ kind }) => kind === 'cmake')) {
			const configured = statSync(join(supply.from, 'CMakeCache.txt'), { throwIfNoEntry: false })?.mtimeMs;
			const isCurrent = this.stock.configured[supply.path] === configured && kindOf(join(this.tree, supply.path));
			if (configured === undefined || isCurrent) continue;
			this.say(`Copying the configuration of ${supply.path} into the workspace`);
			await this.provide(supply, signal);
			this.stock.configured[supply.path] = configured;
		}
	}

	private async install(
		commit: string,
		changed: string[] | undefined,
		signal: AbortSignal,
	): Promise<CommandResult | undefined> {
		const { workspace, site, stock } = this;
		const { setup } = site.config.workspace;
		Object.assign(stock, { installedFor: '', isAltered: true, alteredBy: '' });
		if (setup.length > 0) {
			const failure = await this.setUp(setup, commit, signal);
			if (failure && changed && isInItsOwnWay(failure)) return this.fill(commit, signal);
			if (failure) return failure;
		} else {
			const present =
				changed?.length === 0 ? [] : [...new Set([...stock.dependencies, ...(await this.dependencyFolders())])];
			const installs = installsFor(this.tree, workspace.repository.prefix, present, changed);
			for (const { folder, command, env } of installs) {
				this.say(`Installing dependencies: ${command}`);
				const result = await runCommand(site, command, signal, { cwd: join(this.tree, folder), env });
				// The do step may have installed them another way, so the checks decide.
				if (!result.passed)
					site.emit({ type: 'finding', message: `Dependencies may be out of date: ${describeFailure(result, 300)}` });
			}
			if (installs.length > 0) await this.takeIn(commit);
		}
		stock.installedFor = commit;
		if (this.isWatching) this.watch();
		return undefined;
	}

	/** Runs setup commands, and learns which of them build from the sources. */
	private async setUp(
		commands: readonly string[],
		commit: string,
		signal: AbortSignal,
	): Promise<CommandResult | undefined> {
		const { workspace, stock } = this;
		await this.dropStaleOutputs(commit);
		const isInstalled = (path: string): boolean => comesOfInstalling(this.tree, path);
		const isFirst = stock.builtFor === '' && stock.builders.length === 0;
		const hadBuilds = isFirst && (await workspace.folders(isBuild)).length > 0;
		const builders: string[] = [];
		let before = isFirst ? await workspace.git.untracked() : [];
		stock.builtFor = '';
		for (const command of commands) {
			this.say(`Setting up: ${command}`);
			const result = await runCommand(this.site, command, signal);
			if (!result.passed) {
				await workspace.reset(commit);
				return result;
			}
			if (!isFirst) continue;
			const now = await workspace.git.untracked();
			const made = now.filter((path) => !before.includes(path));
			// One that made nothing new may have written into a build folder.
			if (made.length > 0 ? !made.every(isInstalled) : hadBuilds || builders.length > 0) builders.push(command);
			before = now;
		}
		if (isFirst) stock.builders = builders;
		const { installed, outputs } = await madeBySetup(workspace.git, commit, this.linked);
		stock.outputs = outputs;
		await this.takeIn(commit, installed);
		if (stock.builders.length === 0 && stock.outputs.length > 0) stock.builders = [...commands];
		stock.builtFor = commit;
		if (this.isWatching) this.watch();
		return undefined;
	}

	/** A build leaves what it once made from a file that is now gone, and the checks would still find that. */
	private async dropStaleOutputs(commit: string): Promise<void> {
		const { workspace, stock, lastBuilt } = this;
		this.lastBuilt = commit;
		if (stock.outputs.length === 0 || lastBuilt === commit) return;
		const deleted = ['diff-tree', '-r', '--quiet', '--diff-filter=D', lastBuilt, commit, '--'];
		if ((await workspace.git.attempt(deleted)).ok) return;
		stock.outputs = [];
		this.keep();
		workspace.enter();
		await workspace.reset(commit);
	}

	/** Keeps what an install has just made, and takes back its changes to tracked files. */
	private async takeIn(commit: string, installed: readonly string[] = []): Promise<void> {
		const { stock } = this;
		const paths = new Set([...stock.dependencies, ...installed, ...(await this.dependencyFolders())]);
		stock.dependencies = [...paths].filter((path) => !this.linked.includes(path) && isPresent(join(this.tree, path)));
		this.keep();
		await this.workspace.reset(commit);
	}

	private async newFolders(): Promise<string[]> {
		const { kept } = this.workspace;
		return (await this.dependencyFolders()).filter((path) => !kept.has(path)).map((path) => join(this.tree, path));
	}

	private dependencyFolders(): Promise<string[]> {
		return this.workspace.folders((kind) => !isBuild(kind));
	}

	private keep(): void {
		const { kept } = this.workspace;
		kept.clear();
		for (const path of [...this.stock.dependencies, ...this.stock.outputs, ...this.linked]) kept.add(path);
	}

	private provide(supply: Supply, signal: AbortSignal): Promise<void> {
		return provide(supply, this.repointer, { ...this.shell(signal), onSpawn: this.site.onSpawn });
	}

	private shell(signal?: AbortSignal): Shell {
		return { env: this.givenEnv, signal };
	}

	private say(text: string): void {
		this.site.emit({ type: 'activity', text });
	}
}

/** A command such as `mkdir build` works only once. */
function isInItsOwnWay({ output }: CommandResult): boolean {
	return /(file|already) exists/i.test(output);
}
