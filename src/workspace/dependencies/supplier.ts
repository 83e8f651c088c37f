// Keeps what git does not hold in step with the commit that a workspace is at: copies, installs, links and `setup`.
import { lstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkout.ts';
import { type CommandResult, describeFailure } from '../commands.ts';
import { provide } from './copies.ts';
import type { Install } from '../ecosystems/ecosystem.ts';
import {
	buildsIn,
	differing,
	installedBy,
	installsFor,
	isManifest,
	kindOf,
	type Manifests,
	readManifests,
	recordOf,
} from '../ecosystems/ecosystems.ts';
import { outerVenv } from '../ecosystems/python.ts';
import type { Repointer } from './repointer.ts';
import { emptyStock, readStock, type Stock, writeStock } from './stock.ts';
import type { Supply } from './survey.ts';
import { isDirect, isPresent, removeTree } from '../trees.ts';
import type { JobOptions } from '../workspace.ts';

export interface SupplierOptions extends Pick<JobOptions, 'config' | 'emit' | 'env' | 'onSpawn'> {
	checkout: Checkout;
	repointer: Repointer;
	prefix: string;
	supplies: readonly Supply[];
	source: { version: string; manifests: Manifests };
	/** No lock file may change. */
	isFrozen: boolean;
	/** Makes the checkout hold that commit and those paths. */
	reset: (commit: string, kept: readonly string[]) => Promise<void>;
	/** Also those in submodules. */
	untracked: () => Promise<string[]>;
	run: (command: string, signal: AbortSignal) => Promise<CommandResult>;
	install: (install: Install, signal: AbortSignal) => Promise<CommandResult>;
}

export class Supplier {
	private readonly options: SupplierOptions;
	private readonly tree: string;
	private readonly recipe: string;
	private stock: Stock;
	/** What `setup` built, from which commit and when. */
	private built = { outputs: [] as string[], commit: '', at: 0 };
	/** The paths of `workspace.link` that are in place, with how each was left. */
	private readonly linked = new Map<string, string>();

	constructor(options: SupplierOptions) {
		const { checkout, source, config, supplies } = options;
		this.options = options;
		this.tree = checkout.tree;
		this.recipe = JSON.stringify([source.version, config.workspace.setup, supplies.map(({ path }) => path)]);
		this.stock = readStock(checkout.records);
	}

	/** What the links in the copies lead to, outside the checkout. */
	get outside(): readonly string[] {
		return this.stock.outside;
	}

	/** Call after `checkOut`. `isOwnWork` says that the commit was made here, so that an install beside a changed manifest was for it. */
	async prepare(commit: string, signal: AbortSignal, isOwnWork: boolean): Promise<CommandResult | undefined> {
		const manifests = readManifests(this.tree, this.options.checkout.tracked.manifests);
		const { stock } = this;
		const isChanged = differing(stock.manifests, manifests).length > 0;
		const isReinstalled = stock.record !== this.record();
		const isAdopted = isOwnWork && isChanged && isReinstalled;
		if (stock.recipe !== this.recipe || (!isAdopted && (isChanged || isReinstalled)))
			return this.fill(commit, manifests, signal);
		if (isAdopted) this.store(manifests);
		await this.addTheRest(signal);
		return this.built.commit === commit ? undefined : this.setUp(stock.builders, commit, signal);
	}

	/** Only the files: it installs and builds nothing. */
	checkOut(commit: string): Promise<void> {
		if (this.built.commit !== commit) this.built = { outputs: [], commit: '', at: 0 };
		return this.options.reset(commit, this.kept);
	}

	/** For files that were changed without a commit: runs the setup commands that build from them. */
	async rebuild(signal: AbortSignal): Promise<CommandResult | undefined> {
		if (this.stock.builders.length === 0) return undefined;
		this.built.commit = '';
		for (const path of this.built.outputs) await this.remove(path);
		for (const command of this.stock.builders) {
			const result = await this.options.run(command, signal);
			if (!result.passed) return result;
		}
		return undefined;
	}

	/** What brings the dependencies up to the manifests among these files. */
	installsFor(files: readonly string[]): Install[] {
		const changed = differing(this.stock.manifests, readManifests(this.tree, files));
		const { tree, stock, options } = this;
		return installsFor({ tree, prefix: options.prefix, changed, present: stock.installed, isFrozen: false });
	}

	/** Whether an untracked file is Fuel's doing. One that `setup` made is work once a task has written it. */
	isProvided(path: string): boolean {
		const { stock, linked, built } = this;
		const isIn = (paths: Iterable<string>): boolean => [...paths].some((each) => `${path}/`.startsWith(`${each}/`));
		if (!isIn(built.outputs) && !(stock.installed.includes(path) && isManifest(path)))
			return isIn(stock.installed) || isIn(linked.keys());
		return (lstatSync(join(this.tree, path), { throwIfNoEntry: false })?.ctimeMs ?? 0) <= built.at;
	}

	/** After its files were removed. */
	forget(): void {
		this.stock = emptyStock();
		this.built = { outputs: [], commit: '', at: 0 };
		this.linked.clear();
	}

	private get kept(): string[] {
		return [...this.stock.installed, ...this.built.outputs, ...this.linked.keys()];
	}

	private async fill(commit: string, manifests: Manifests, signal: AbortSignal): Promise<CommandResult | undefined> {
		const { checkout, config, source, prefix, isFrozen, emit } = this.options;
		const { setup } = config.workspace;
		const { configured } = this.stock;
		writeStock(checkout.records, undefined);
		const hadAny = this.kept.length > 0;
		this.forget();
		this.stock.configured = configured;
		await this.remove(outerVenv);
		if (hadAny) await this.options.reset(commit, []);

		// The commit's own file comes first.
		const copies = this.supplies('dependencies').filter(({ path }) => !isPresent(join(this.tree, path)));
		for (const [index, supply] of copies.entries()) {
			const place = copies.length > 1 ? ` (${index + 1} of ${copies.length})` : '';
			this.say(`Copying ${supply.path.replace(outerVenv, supply.from)} into the workspace${place}`);
			await this.provide(supply, signal);
			this.stock.installed.push(supply.path);
		}
		await this.addTheRest(signal);

		const changed = differing(source.manifests, manifests);
		const order = { tree: this.tree, prefix, changed, present: this.stock.installed, isFrozen };
		const installs = installsFor(order, installedBy(setup));
		for (const install of installs) {
			const result = await this.options.install(install, signal);
			if (result.passed) continue;
			if (install.isStrict) return result;
			emit({ type: 'finding', message: `Dependencies may be out of date: ${describeFailure(result, 300)}` });
		}
		if (installs.length > 0) {
			this.stock.installed.push(...(await this.made()).filter((path) => this.isInstalled(path)));
			await this.options.reset(commit, this.kept);
		}
		const failure = await this.setUp(setup, commit, signal, { isFirst: true });
		if (!failure) this.store(manifests);
		return failure;
	}

	/** The first time, it learns which commands only install. The others run again for each commit. */
	private async setUp(
		commands: readonly string[],
		commit: string,
		signal: AbortSignal,
		{ isFirst = false } = {},
	): Promise<CommandResult | undefined> {
		const { stock, built } = this;
		const seen = new Set(isFirst && commands.length > 0 ? await this.made() : []);
		for (const [index, command] of commands.entries()) {
			this.say(`Setting up: ${command}`);
			const result = await this.options.run(command, signal);
			if (!result.passed) return this.options.reset(commit, this.kept).then(() => result);
			if (!isFirst && index < commands.length - 1) continue;
			const made = (await this.made()).filter((path) => !seen.has(path));
			const installed = isFirst ? made.filter((path) => this.isInstalled(path)) : [];
			const isInstaller = installed.length > 0 || installedBy([command]).some((each) => each.installs !== undefined);
			if (isFirst && !(isInstaller && installed.length === made.length)) stock.builders.push(command);
			for (const path of made) seen.add(path);
			stock.installed.push(...installed);
			built.outputs.push(...made.filter((path) => !installed.includes(path) && !this.holdsBuild(path)));
		}
		// This takes back their changes to tracked files.
		if (commands.length > 0) await this.options.reset(commit, this.kept);
		Object.assign(built, { commit, at: Date.now() });
		if (commands.length > 0 && !isFirst) this.store(stock.manifests);
		return undefined;
	}

	/** `workspace.link`, and the configuration of build folders. */
	private async addTheRest(signal: AbortSignal): Promise<void> {
		const { linked, stock, tree } = this;
		for (const supply of [...this.supplies('copy'), ...this.supplies('link')]) {
			const stateOf = (): string => {
				const stats = lstatSync(join(tree, supply.path), { throwIfNoEntry: false });
				return stats ? `${stats.ino} ${stats.isFile() && stats.ctimeMs}` : '';
			};
			if (stateOf() !== '' && (linked.get(supply.path) ?? stateOf()) === stateOf()) continue;
			await this.provide(supply, signal);
			linked.set(supply.path, stateOf());
		}
		for (const supply of this.supplies('configuration')) {
			const configured = statSync(join(supply.from, 'CMakeCache.txt'), { throwIfNoEntry: false })?.mtimeMs;
			const isCurrent = stock.configured[supply.path] === configured && kindOf(join(tree, supply.path));
			if (configured === undefined || isCurrent) continue;
			this.say(`Copying the configuration of ${supply.path} into the workspace`);
			writeStock(this.options.checkout.records, undefined);
			await this.provide(supply, signal);
			stock.configured[supply.path] = configured;
			if (stock.recipe) this.store(stock.manifests);
		}
	}

	private store(manifests: Manifests): void {
		Object.assign(this.stock, { recipe: this.recipe, manifests, record: this.record() });
		writeStock(this.options.checkout.records, this.stock);
	}

	private record(): string {
		return recordOf(this.stock.installed.map((path) => join(this.tree, path)));
	}

	private async made(): Promise<string[]> {
		const { kept } = this;
		return (await this.options.untracked()).filter((path) => !kept.includes(path) && !path.endsWith('__pycache__'));
	}

	private isInstalled(path: string): boolean {
		const kind = kindOf(join(this.tree, path));
		return kind ? kind !== 'build' : isManifest(path) || /(^|\/)\.husky(\/|$)/.test(path);
	}

	private holdsBuild(path: string): boolean {
		return buildsIn(this.tree, path).length > 0;
	}

	private supplies(wanted: Supply['kind']): Supply[] {
		return this.options.supplies.filter(({ kind }) => kind === wanted);
	}

	private async provide(supply: Supply, signal: AbortSignal): Promise<void> {
		const { repointer, env, onSpawn } = this.options;
		const targets = await provide(supply, repointer, { env, signal, onSpawn });
		this.stock.outside = [...new Set([...this.stock.outside, ...targets])];
	}

	private async remove(path: string): Promise<void> {
		if (isDirect(join(this.tree, path))) await removeTree(join(this.tree, path));
	}

	private say(text: string): void {
		this.options.emit({ type: 'activity', text });
	}
}
