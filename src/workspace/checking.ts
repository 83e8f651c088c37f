// The workspace of checks, the proof and hooks.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gitFailure, gitProgram, hooksFrom } from '../system/git.ts';
import { BaseWorkspace, type WorkspaceOptions } from './base.ts';
import type { CommandResult } from './commands.ts';
import { writeTree } from './git/files.ts';
import { commitHooks, hooksAmong, provideHooks } from './git/hooks.ts';
import { explainFailure } from './diagnosis/missing.ts';
import { makeFolder } from './trees.ts';
import type { CheckWorkspace, CommitOrder, Explanation, HookedCommit, HookOrder } from './workspace.ts';

export class Checking extends BaseWorkspace implements CheckWorkspace {
	constructor(options: WorkspaceOptions) {
		super('check', options);
	}

	rebuild(signal: AbortSignal): Promise<CommandResult | undefined> {
		return this.supplier.rebuild(signal);
	}

	restoreTracked(): Promise<boolean> {
		return this.checkout.restoreTracked();
	}

	// The hooks get a commit of their own. Fuel takes its message and the names of the files that they changed.
	async commitThroughHooks(order: CommitOrder, signal: AbortSignal): Promise<HookedCommit> {
		const { files, parents, branch, message } = order;
		const { repository, env } = this.options;
		const { tree, gitDir } = this.checkout;
		const commit = (contents: string, text: string): Promise<string> =>
			repository.git.run(['commit-tree', '--no-gpg-sign', ...parents.flatMap((each) => ['-p', each]), contents], {
				input: `${text.trim()}\n`,
			});
		const names = hooksAmong(repository, commitHooks);
		if (names.length === 0) return { commit: await commit(`${files}^{tree}`, message), isChangedByHook: false };

		const failure = await this.prepare(files, signal);
		if (failure) return { refusal: failure };
		this.checkout.resetGit(parents[0], branch);
		const hooks = hooksFrom(provideHooks(repository, this.checkout, this.repointer, names));
		if (parents.length > 1) writeFileSync(join(gitDir, 'MERGE_HEAD'), `${parents.slice(1).join('\n')}\n`);
		const args = ['commit', '--quiet', '--allow-empty', '--cleanup=whitespace', '--no-gpg-sign', '--file=-'];
		const { result } = await this.execute([gitProgram(env), ...hooks, ...args], signal, { input: message });
		if (!result.passed) return { refusal: { ...result, command: 'git commit' } };

		const [text, changed] = await this.enclosed((enclose) => {
			const git = enclose(this.git.boundTo(gitDir));
			return Promise.all([
				git.run(['log', '-1', '--no-show-signature', '--format=%B']),
				git.fields(['diff-tree', '-r', '-z', '--name-only', files, 'HEAD', '--']),
			]);
		});
		if (changed.length === 0) return { commit: await commit(`${files}^{tree}`, text), isChangedByHook: false };
		makeFolder(tree);
		return { commit: await commit(await writeTree(this.git, changed), text), isChangedByHook: true };
	}

	async runHook(order: HookOrder, signal: AbortSignal): Promise<CommandResult | undefined> {
		const { name, commit, branch, args, input, env } = order;
		const { checkout, options } = this;
		if (hooksAmong(options.repository, [name]).length === 0) return undefined;
		const failure = await this.prepare(commit, signal);
		if (failure) return failure;
		checkout.resetGit(commit, branch);
		const hook = join(provideHooks(options.repository, checkout, this.repointer, [name]), name);
		const { result } = await this.execute([hook, ...args], signal, { cwd: checkout.tree, input, env });
		return { ...result, command: name };
	}

	async pick(onto: string, commit: string): Promise<{ tree: string; conflicts: string[] }> {
		await this.open(new AbortController().signal);
		await this.supplier.checkOut(onto);
		const { git } = this;
		// Git refuses to write over a file that only its line endings make look modified.
		for (const path of await git.fields(['diff-files', '-z', '--name-only', '--ignore-submodules']))
			rmSync(join(git.cwd, path), { force: true });
		const picked = await git.attempt(['cherry-pick', '--no-commit', commit]);
		const unmerged = picked.ok ? [] : await git.fields(['diff-files', '-z', '--name-only', '--diff-filter=U']);
		if (!picked.ok && unmerged.length === 0) throw gitFailure('cherry-pick', picked);
		return { tree: await writeTree(git, [...new Set(unmerged)]), conflicts: unmerged };
	}

	explainFailure(commit: string, failure: CommandResult, signal: AbortSignal): Promise<Explanation> {
		return explainFailure(this, commit, failure, signal);
	}
}
