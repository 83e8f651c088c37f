// The do step's workspace. All that leaves it is a commit.
import { copyFileSync, mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { prompt } from '../project/prompts.ts';
import { plainFetch } from '../system/git.ts';
import { BaseWorkspace, type WorkspaceOptions } from './base.ts';
import type { Checkout } from './checkout.ts';
import { describeFailure } from './commands.ts';
import { kindOf } from './ecosystems/ecosystems.ts';
import { offerInstaller } from './dependencies/installer.ts';
import { copySome, removeTree } from './trees.ts';
import type { DoWorkspace, Finding } from './workspace.ts';

export class Doing extends BaseWorkspace implements DoWorkspace {
	/** Settles with the commit whose files `preload` has put in place. */
	private preloaded: Promise<string | undefined> = Promise.resolve(undefined);

	constructor(options: WorkspaceOptions) {
		super('do', options);
	}

	get hasNotebooks(): boolean {
		return this.checkout.tracked.hasNotebooks;
	}

	preload(commit: string, signal: AbortSignal): void {
		// If it fails, `prepare` tries again and reports why.
		this.preloaded = this.takeFiles(commit, signal).then(
			() => commit,
			() => undefined,
		);
	}

	override async close(): Promise<void> {
		await this.preloaded;
		await super.close();
	}

	protected override async takeFiles(commit: string, signal: AbortSignal): Promise<void> {
		const { preloaded } = this;
		this.preloaded = Promise.resolve(undefined);
		await ((await preloaded) === commit ? this.open(signal) : super.takeFiles(commit, signal));
	}

	async commitWork(message: string): Promise<{ commit: string; findings: Finding[] }> {
		const { checkout } = this;
		const isProvided = (path: string): boolean => this.supplier.isProvided(path.replace(/\/$/, ''));
		const findings = (await this.submodules(true))
			.filter(({ wasEdited, untracked }) => wasEdited || !untracked.every(isProvided))
			.map(({ path }) => ({
				summary: `The changes inside the submodule ${path} were undone, as they cannot land.`,
				details: [prompt('run/notices#submodule')],
			}));
		const tree = await checkout.snapshot(isProvided);
		if (tree === undefined) return { commit: checkout.head, findings };
		this.ownWork = await checkout.commit(tree, message);
		return { commit: this.ownWork, findings };
	}

	setAside(folder: string): Promise<string | undefined> {
		return setAside(this.checkout, folder, (path) => this.supplier.isProvided(path));
	}

	lend(paths: readonly string[]): string[] {
		const folder = join(dirname(this.checkout.tree), 'lent');
		// An earlier step may have changed them, or left a link here.
		rmSync(folder, { recursive: true, force: true });
		return paths.map((path) => {
			const copy = join(folder, basename(path));
			mkdirSync(folder, { recursive: true });
			copyFileSync(path, copy);
			return copy;
		});
	}

	async handOver(branch: string): Promise<void> {
		const { checkout } = this;
		const { git, hooksDir } = this.options.repository;
		checkout.enter();
		// This also undoes what the setup commands did to its settings.
		checkout.resetGit(checkout.head, branch);
		const signing = (await git.settings()).filter(([key]) => /^(commit\.gpgsign|user\.signingkey|gpg\.)/.test(key));
		for (const setting of [['core.hooksPath', hooksDir], ...signing])
			await git.run(['config', '--file', join(checkout.gitDir, 'config'), '--replace-all', ...setting]);
	}

	async takeBack(ref: string): Promise<string> {
		const { checkout } = this;
		const { git } = this.options.repository;
		await git.run(['-c', 'protocol.file.allow=always', ...plainFetch, checkout.gitDir, `+HEAD:${ref}`]);
		const commit = await git.run(['rev-parse', ref]);
		if (commit !== checkout.head) await checkout.takeAsHead(commit);
		return commit;
	}

	/** Where a registry needs a token, its commands get `fuel-install`. Gives whether they do. */
	async offerInstaller(): Promise<boolean> {
		if (this.sandbox.hasTokens()) this.installer = await offerInstaller((signal) => this.install(signal));
		return this.installer !== undefined;
	}

	private async install(signal: AbortSignal): Promise<{ passed: boolean; text: string }> {
		const files = await this.git.fields(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
		const installs = this.supplier.installsFor(files);
		if (installs.length === 0) return { passed: false, text: prompt('run/notices#nothing-to-install') };
		for (const install of installs) {
			const result = await this.runInstaller(install, signal);
			if (!result.passed) return { passed: false, text: describeFailure(result) };
		}
		return { passed: true, text: 'Installed.' };
	}
}

export async function setAside(
	checkout: Checkout,
	folder: string,
	isProvided: (path: string) => boolean,
): Promise<string | undefined> {
	const [patch, files] = [join(folder, 'unfinished.patch'), join(folder, 'unfinished')];
	if (checkout.head === '') return undefined;
	mkdirSync(folder, { recursive: true });
	try {
		const tree = await checkout.snapshot(isProvided);
		if (tree === undefined) return undefined;
		await checkout.git.run(['diff-tree', '-p', '--binary', `--output=${patch}`, checkout.head, tree]);
		return patch;
	} catch {
		// Git can't read them, so they are kept as they are.
		const isWanted = (path: string): boolean => basename(path) !== '.git' && kindOf(path) === undefined;
		await removeTree(files);
		copySome(Buffer.from(checkout.tree), Buffer.from(files), isWanted);
		return files;
	}
}
