// The do step's workspace. All that leaves it is a commit.
import { cpSync, existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { prompt } from '../project/prompts.ts';
import { BaseWorkspace, type WorkspaceOptions } from './base.ts';
import type { Checkout } from './checkout.ts';
import { describeFailure } from './commands.ts';
import { kindOf } from './ecosystems/ecosystems.ts';
import { offerInstaller } from './installer.ts';
import type { DoWorkspace, Finding } from './workspace.ts';

export class Doing extends BaseWorkspace implements DoWorkspace {
	constructor(options: WorkspaceOptions) {
		super('do', options);
	}

	async commitWork(message: string): Promise<{ commit: string; findings: Finding[] }> {
		const { checkout, git } = this;
		const isProvided = (path: string): boolean => this.supplier.isProvided(path.replace(/\/$/, ''));
		const findings = (await this.submodules(true))
			.filter(({ wasEdited, untracked }) => wasEdited || !untracked.every(isProvided))
			.map(({ path }) => ({
				summary: `The changes inside the submodule ${path} were undone, as they cannot land.`,
				details: [prompt('run/notices#submodule')],
			}));
		const tree = await checkout.snapshot(isProvided);
		if (tree === undefined) return { commit: checkout.head, findings };
		this.ownWork = await git.run(['commit-tree', '--no-gpg-sign', '-p', checkout.head, tree], { input: message });
		checkout.pointHeadAt(this.ownWork);
		checkout.isTouched = true;
		return { commit: this.ownWork, findings };
	}

	setAside(folder: string): Promise<string | undefined> {
		return setAside(this.checkout, folder, (path) => this.supplier.isProvided(path));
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
		const filter = (path: string): boolean => basename(path) !== '.git' && kindOf(path) === undefined;
		if (existsSync(checkout.tree)) cpSync(checkout.tree, files, { recursive: true, verbatimSymlinks: true, filter });
		return files;
	}
}
