// Opens a job's two workspaces, and gives them back. It needs no run and no database.
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { prompt } from '../project/prompts.ts';
import type { Repository } from '../repository/repository.ts';
import { listFolder, realPath } from '../system/files.ts';
import { gitFailure, gitProgram, hooksFrom, literalPath } from '../system/git.ts';
import { runCommand, type Site } from './commands.ts';
import { Supplier } from './dependencies/supplier.ts';
import { kindOf, type Survey, surveyCheckout } from './dependencies/supplies.ts';
import { describeSupplies, explainBaseFailure } from './diagnosis.ts';
import { abandonedPools, removePool, returnSlot, takeSlot } from './pool.ts';
import type { CheckWorkspace, DoWorkspace, Job, JobOptions, Workspace } from './workspace.ts';
import { Worktree } from './worktree.ts';

export async function openJob(options: JobOptions): Promise<Job> {
	const { repository, config, env } = options;
	for (const pool of abandonedPools(env)) await removePool(pool).catch(() => undefined);
	const survey = await surveyCheckout(repository, config, env);
	const [first, second] = [openWorkspace(options, survey), openWorkspace(options, survey)];
	return {
		doing: forDoing(first),
		checking: forChecking(second),
		contents: describeSupplies(survey, config),
		async close() {
			await Promise.all([first.close(), second.close()]);
		},
	};
}

/** Keeps the edits in the do workspace of a killed run, found by the link that `showAt` made. Gives their path. */
export async function saveAbandoned(
	repository: Repository,
	link: string,
	tip: string,
	folder: string,
): Promise<string | undefined> {
	if (!existsSync(link)) return undefined;
	const scratch = mkdtempSync(join(tmpdir(), 'fuel-'));
	try {
		const worktree = new Worktree(repository, scratch, realPath(link));
		await worktree.open(tip);
		return await setAside(worktree, tip, folder);
	} finally {
		rmSync(scratch, { recursive: true, force: true });
	}
}

/** Removes the links at `steps/<step>/workspace` of a killed run, which keep its workspaces from other runs. */
export function forgetLinks(runDir: string): void {
	for (const step of listFolder(join(runDir, 'steps')))
		rmSync(join(runDir, 'steps', step, 'workspace'), { recursive: true, force: true });
}

interface Opened {
	workspace: Workspace;
	supplier: Supplier;
	state: { head: string };
	close(): Promise<void>;
}

function openWorkspace({ repository, ...options }: JobOptions, survey: Survey): Opened {
	const worktree = new Worktree(repository, takeSlot(repository.root, options.env));
	const supplier = new Supplier(worktree, survey, { ...options, emit: options.emit as Site['emit'] });
	const state = { head: '' };
	const workspace: Workspace = {
		root: worktree.root,
		git: worktree.git,
		prefix: repository.prefix,
		get env() {
			return supplier.site.env;
		},
		emit: options.emit,
		async prepare(commit, signal) {
			const isFirst = state.head === '';
			state.head = commit;
			if (!isFirst) return supplier.refresh(commit, signal);
			await worktree.open();
			await supplier.begin(commit, signal);
			return undefined;
		},
		enter: () => worktree.enter(),
		run: (command, signal, extra) => runCommand(supplier.site, command, signal, extra),
		showAt: (link) => worktree.showAt(link),
	};
	const close = async (): Promise<void> => {
		worktree.showAt(undefined);
		await supplier.end().finally(() => returnSlot(worktree.slot));
	};
	return { workspace, supplier, state, close };
}

function forDoing({ workspace, supplier, state }: Opened): DoWorkspace {
	const worktree = supplier.site.workspace;
	return Object.assign(workspace, {
		async commitWork(message: string) {
			const findings = (await worktree.cleanSubmodules(state.head, { mayMove: true })).map((path) => ({
				summary: `The changes inside the submodule ${path} were undone, as they cannot land.`,
				details: [prompt('run/notices#submodule')],
			}));
			const tree = await worktree.snapshot();
			if (tree !== undefined)
				state.head = await worktree.repository.git.run(['commit-tree', '--no-gpg-sign', '-p', state.head, tree], {
					input: message,
				});
			worktree.pointHeadAt(state.head);
			return { commit: state.head, findings };
		},
		setAside: (folder: string) => setAside(worktree, state.head, folder),
	});
}

function forChecking({ workspace, supplier }: Opened): CheckWorkspace {
	const { site } = supplier;
	const worktree = site.workspace;
	const { git } = worktree;
	const own: Omit<CheckWorkspace, keyof Workspace> = {
		rebuild: (signal) => supplier.rebuild(signal),
		restoreTracked: () => worktree.restoreTracked(),
		async commitThroughHooks({ files, parents: [base, ...others], branch, message }, signal) {
			const failure = await workspace.prepare(files, signal);
			if (failure) return { refusal: failure };
			const tree = await git.run(['write-tree']);
			const hooks = hooksFrom(worktree.standOn(branch, base));
			const messageFile = join(worktree.slot, 'commit-message.txt');
			writeFileSync(messageFile, message);
			if (others.length > 0) writeFileSync(join(worktree.slot, 'git/MERGE_HEAD'), `${others.join('\n')}\n`);
			const args = [
				...hooks,
				'commit',
				'-q',
				'--allow-empty',
				'--cleanup=whitespace',
				'--no-gpg-sign',
				'-F',
				messageFile,
			];
			const result = await runCommand(site, gitProgram(site.env), signal, { args });
			if (!result.passed) return { refusal: { ...result, command: 'git commit' } };
			const [commit = '', committedTree] = (await git.run(['rev-parse', 'HEAD', 'HEAD^{tree}'])).split('\n');
			return { commit, isChangedByHook: committedTree !== tree };
		},
		async pick(onto, commit) {
			await workspace.prepare(onto, new AbortController().signal);
			worktree.enter();
			// Git refuses to write over a file that only its line endings make look modified.
			for (const path of await git.fields(['diff-files', '-z', '--name-only', '--ignore-submodules']))
				rmSync(join(git.cwd, path), { force: true });
			const picked = await git.attempt(['cherry-pick', '--no-commit', commit]);
			const conflicts = picked.ok ? [] : await git.fields(['diff-files', '-z', '--name-only', '--diff-filter=U']);
			if (!picked.ok && conflicts.length === 0) throw gitFailure('cherry-pick', picked);
			if (!picked.ok) await git.run(['add', '--all', '--force', '--', ...conflicts.map(literalPath)]);
			return { tree: await git.run(['write-tree']), conflicts };
		},
		explainFailure: (commit, failure, signal) =>
			explainBaseFailure({ ...site, env: { ...site.env, CI: '1' } }, commit, failure, signal),
	};
	return Object.assign(workspace, own);
}

async function setAside(worktree: Worktree, tip: string, folder: string): Promise<string | undefined> {
	const { git } = worktree;
	const [patch, files] = [join(folder, 'unfinished.patch'), join(folder, 'unfinished')];
	mkdirSync(folder, { recursive: true });
	try {
		const tree = await worktree.snapshot();
		if (tree === undefined) return undefined;
		await git.run(['diff-tree', '-p', '--binary', `--output=${patch}`, tip, tree]);
		return patch;
	} catch {
		const filter = (path: string): boolean => basename(path) !== '.git' && kindOf(path) === undefined;
		if (existsSync(git.cwd)) cpSync(git.cwd, files, { recursive: true, verbatimSymlinks: true, filter });
		return files;
	}
}
