// What a job's two workspaces have in common.
import { existsSync, rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { Config } from '../project/config/schema.ts';
import { findProject } from '../project/project.ts';
import { describeDenials } from '../sandbox/denials.ts';
import { type Command, type Denial, Sandbox } from '../sandbox/sandbox.ts';
import { errorCode } from '../system/errors.ts';
import { type Git, withoutGitPlace } from '../system/git.ts';
import { clip } from '../system/words.ts';
import { Checkout } from './checkout.ts';
import { type CommandResult, describeFailure, resultOf } from './commands.ts';
import { findFullDisk } from './disk.ts';
import type { Install } from './ecosystems/ecosystem.ts';
import { interpreterOf } from './ecosystems/python.ts';
import type { GitLayouts } from './git/directories.ts';
import { listFiles } from './git/files.ts';
import { restoreSubmodules, type Submodule } from './git/submodules.ts';
import type { Installer } from './dependencies/installer.ts';
import { noteLink } from './pool.ts';
import { Repointer } from './dependencies/repointer.ts';
import { Supplier, type SupplierOptions } from './dependencies/supplier.ts';
import type { Survey } from './dependencies/survey.ts';
import { removeTree } from './trees.ts';
import type { JobOptions, Workspace } from './workspace.ts';

export interface WorkspaceOptions extends JobOptions {
	slot: string;
	survey: Survey;
	layouts: GitLayouts;
	source: SupplierOptions['source'];
}

export interface Execution {
	cwd?: string;
	env?: NodeJS.ProcessEnv;
	input?: string;
	hasTokens?: boolean;
	/** In place of the workspace's. */
	sandbox?: Sandbox;
}

const keptCharacters = 400_000;
// So that a short limit for checks does not cut a checkout short.
const leastGitSeconds = 20;

export abstract class BaseWorkspace implements Workspace {
	readonly root: string;
	readonly prefix: string;
	readonly emit: Workspace['emit'];
	readonly sandbox: Sandbox;
	readonly options: WorkspaceOptions;
	readonly checkout: Checkout;
	readonly repointer: Repointer;
	protected readonly supplier: Supplier;
	/** The last commit that was made of its files. */
	protected ownWork = '';
	protected installer: Installer | undefined;
	private readonly caches: string;
	/** That of the last `prepare`. Undefined before the first. */
	private signal: AbortSignal | undefined;
	private link: string | undefined;

	constructor(name: 'do' | 'check', options: WorkspaceOptions) {
		const { repository, layouts, slot, survey } = options;
		const checkout = new Checkout(repository, layouts, join(slot, name, 'tree'), join(slot, `${name}-records`));
		this.options = options;
		this.checkout = checkout;
		this.root = checkout.root;
		this.prefix = repository.prefix;
		this.emit = options.emit;
		this.caches = join(slot, `${name}-caches`);
		this.repointer = new Repointer(repository.git.cwd, checkout.tree, survey);
		this.supplier = new Supplier({
			...options,
			checkout,
			repointer: this.repointer,
			prefix: this.prefix,
			supplies: survey.supplies,
			isFrozen: name === 'check',
			reset: (commit, kept) => this.reset(commit, kept),
			untracked: async () => [
				...(await listFiles(checkout.git)).untracked,
				...(await this.submodules()).flatMap(filesOf),
			],
			run: (command, signal) => this.run(command, signal),
			install: (install, signal) => this.runInstaller(install, signal),
		});
		this.sandbox = this.sandboxWith(options.config);
	}

	get git(): Git {
		return this.checkout.git;
	}

	get env(): NodeJS.ProcessEnv {
		const env = this.repointer.environment(withoutGitPlace(this.options.env));
		return this.installer ? { ...env, PATH: `${env.PATH}:${this.installer.folder}` } : env;
	}

	async prepare(commit: string, signal: AbortSignal): Promise<CommandResult | undefined> {
		const { checkout } = this;
		await this.takeFiles(commit, signal);
		if (!checkout.isTouched) return undefined;
		const failure = await this.supplier.prepare(commit, signal, commit === this.ownWork);
		this.ownWork = '';
		checkout.isTouched = failure !== undefined;
		return failure;
	}

	/** Gives it the files of that commit, unless it has them. */
	protected async takeFiles(commit: string, signal: AbortSignal): Promise<void> {
		await this.open(signal);
		if (commit !== this.checkout.head || this.checkout.isTouched) await this.supplier.checkOut(commit);
	}

	enter(): string {
		return this.checkout.enter();
	}

	async run(command: string, signal: AbortSignal, options?: { env?: NodeJS.ProcessEnv }): Promise<CommandResult> {
		return (await this.execute(command, signal, options)).result;
	}

	showAt(link?: string): void {
		if (this.link !== undefined) rmSync(this.link, { force: true });
		this.link = link;
		if (link === undefined) return;
		noteLink(this.options.slot, link);
		symlinkSync(this.checkout.tree, link);
	}

	async close(): Promise<void> {
		this.showAt(undefined);
		this.installer?.close();
	}

	async execute(
		command: Command,
		signal: AbortSignal,
		{ hasTokens, sandbox = this.sandbox, ...given }: Execution = {},
	): Promise<{ result: CommandResult; denials: Denial[] }> {
		const { config, redact, repository } = this.options;
		signal.throwIfAborted();
		this.enter();
		let output = '';
		const { denials, ...exit } = await sandbox[hasTokens ? 'install' : 'run'](command, {
			...given,
			signal,
			timeoutMs: config.verify_timeout_seconds * 1000,
			onOutput: (text) => (output = clip(output + text, keptCharacters)),
		});
		signal.throwIfAborted();
		if (exit.exitCode !== 0) {
			const path = findFullDisk([this.root, repository.commonDir]);
			if (path) throw Object.assign(new Error(`No space is left for ${path}`), { code: 'ENOSPC', path });
			output = [output.trimEnd(), describeDenials(denials)].filter(Boolean).join('\n');
		}
		const shown = redact(stripVTControlCharacters(output)).trimEnd();
		return { result: resultOf([command].flat().join(' '), exit, shown, config.verify_timeout_seconds), denials };
	}

	sandboxWith(config: Config): Sandbox {
		const { repository, layouts, survey, slot, onSpawn } = this.options;
		const granted = survey.supplies.flatMap(({ kind, from }) =>
			kind === 'link' ? from : kind === 'dependencies' ? interpreterOf(from) : [],
		);
		const now = {
			env: () => this.env,
			read: () => [...layouts.readable, ...granted, ...this.supplier.outside, ...(this.installer?.readable ?? [])],
			sockets: () => [...config.sandbox.sockets, ...(this.installer ? [this.installer.socket] : [])],
		};
		return new Sandbox({
			project: findProject(repository.root),
			cwd: this.root,
			write: [dirname(this.checkout.tree)],
			caches: this.caches,
			job: Number(basename(slot)),
			onSpawn,
			get config() {
				return { ...config, sandbox: { ...config.sandbox, sockets: now.sockets() } };
			},
			get env() {
				return now.env();
			},
			get read() {
				return now.read();
			},
		});
	}

	/** Lends `use` a way to run git in the sandbox, for a git directory that a task can write. */
	async enclosed<Result>(use: (enclose: (git: Git) => Git) => Promise<Result>): Promise<Result> {
		if (!this.sandbox.isOn) return use((git) => git);
		const step = this.sandbox.open({ env: { LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' } });
		const enclose = (git: Git): Git =>
			git.through((program, args, { cwd, input, signal, timeoutMs }) =>
				step.run([program, ...args], { cwd, input, signal, timeoutMs }),
			);
		return use(enclose).finally(() => step.close());
	}

	protected async open(signal: AbortSignal): Promise<void> {
		const { checkout } = this;
		const seconds = Math.max(this.options.config.verify_timeout_seconds, leastGitSeconds);
		checkout.git = checkout.git.limitedTo({ seconds, signal });
		if (!this.signal) await checkout.open();
		this.signal = signal;
	}

	protected async submodules(mayMove = false): Promise<Submodule[]> {
		if (!existsSync(join(this.git.cwd, '.gitmodules'))) return [];
		const checkout = this.options.repository.git.cwd;
		const onClone = (path: string): void => this.emit({ type: 'activity', text: `Cloning the submodule ${path}` });
		return this.enclosed((enclose) =>
			restoreSubmodules(this.git, this.checkout.head, { checkout, enclose, onClone, mayMove }),
		);
	}

	/** While it has the registries' tokens, no package's code runs. */
	protected async runInstaller(install: Install, signal: AbortSignal): Promise<CommandResult> {
		const { folder, command, withoutScripts, scripts = command, env } = install;
		const run = async (line: string, hasTokens = false): Promise<CommandResult> =>
			(await this.execute(line, signal, { cwd: join(this.checkout.tree, folder), env, hasTokens })).result;
		this.emit({ type: 'activity', text: `Installing dependencies: ${command.replace(/.* && /, '')}` });
		if (!this.sandbox.hasTokens()) return run(command);
		const fetched = await run(withoutScripts, true);
		const result = await run(fetched.passed ? scripts : command);
		if (result.passed || !fetched.passed) return result.passed ? result : fetched;
		if (install.scripts === undefined) return result;
		// That also runs the scripts of packages that were built already, so the checks decide.
		this.emit({ type: 'finding', message: `A package may not be built: ${describeFailure(result, 300)}` });
		return fetched;
	}

	protected async reset(commit: string, kept: readonly string[]): Promise<void> {
		const { checkout } = this;
		const isNew = !existsSync(checkout.tree);
		if (isNew) this.emit({ type: 'activity', text: 'Checking out the files of a new workspace' });
		try {
			await checkout.reset(commit, kept, isNew ? this.options.onSpawn : undefined);
		} catch (error) {
			// Its index may be damaged or another repository's, or a task may have left files that git can't remove.
			if (isNew || this.signal?.aborted || errorCode(error) !== 'git') throw error;
			await checkout.clear();
			this.supplier.forget();
			return this.reset(commit, []);
		}
		const isKept = (path: string): boolean => kept.some((each) => `${path}/`.startsWith(`${each}/`));
		for (const path of (await this.submodules()).flatMap(filesOf))
			if (!isKept(path)) await removeTree(join(checkout.tree, path));
	}
}

function filesOf({ untracked, ignored }: Submodule): string[] {
	return [...untracked, ...ignored].map((path) => path.replace(/\/$/, ''));
}
