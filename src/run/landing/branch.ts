// The task's branch. Its history only grows, so a rollback or a conflict loses nothing.
import { FuelError } from '../../system/errors.ts';
import { type Git, gitFailure, literalPath, shortHash } from '../../system/git.ts';
import { prompt } from '../../project/prompts.ts';
import { listSome } from '../../system/words.ts';
import type { Finding, Happened } from '../loop.ts';
import type { Progress, Work } from '../progress.ts';
import { currentBranch, type Repository, taskBranch } from '../workspace/repository.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The branch that a run lands on, as it stands now. */
export interface Target {
	name: string;
	commit: string;
	checkout: string | undefined;
	/** Why it is not the one that was asked for. */
	findings: Finding[];
}

/** If the branch is gone, the run lands on the one that the user is on. */
export async function findTarget(repository: Repository, name: string): Promise<Target> {
	const found = await repository.git.branch(name);
	if (found) return { name, ...found, findings: [] };
	const other = await findTarget(repository, await currentBranch(repository));
	return { ...other, findings: [{ summary: `The branch ${name} is gone, so the work will land on ${other.name}.` }] };
}

export class TaskBranch {
	readonly name: string;
	private readonly git: Git;
	private readonly taskId: string;
	/** The commit to which this process last moved it. */
	private published = '';

	constructor({ git }: Repository, taskId: string) {
		this.name = taskBranch(taskId);
		this.git = git;
		this.taskId = taskId;
	}

	/** Takes up what is on it: the user may have added to it, rebased it or deleted it. */
	async adopt(work: Work, target: Target): Promise<Happened> {
		const { git, name } = this;
		const { base, tip } = work;
		const head = target.commit;
		const found = await git.branch(name);
		if (found?.checkout !== undefined) {
			throw new FuelError('branch_in_use', `${name} is checked out in ${found.checkout}, and Fuel has to move it.`, {
				hint: `Switch back there with \`git switch ${target.name}\`, and try again.`,
			});
		}
		const adopted = { type: 'adopted', target: target.name, findings: target.findings, wasDeleted: false } as const;
		if (!found && tip === base) return { ...adopted, work: { ...work, base: head, tip: head } };
		if (!found) {
			const findings = [...target.findings, { summary: `${name} was deleted, so the task starts afresh.` }];
			return { ...adopted, work: { base: head, tip: head, discoveries: [] }, wasDeleted: true, findings };
		}
		if (found.commit === tip || (await this.isBehind(found.commit, tip))) return { ...adopted, work };
		const fork = (await git.attempt(['merge-base', head, found.commit])).stdout || head;
		const isBaseNewer = base !== '' && (await git.isAncestor(fork, base)) && (await git.isAncestor(base, found.commit));
		return { ...adopted, work: { ...work, base: isBaseNewer ? base : fork, tip: found.commit } };
	}

	/** Call once the progress that holds `tip` is stored. */
	async publish(tip: string): Promise<void> {
		if (tip === this.published) return;
		this.published = tip;
		await this.git.run(['update-ref', '--create-reflog', `refs/heads/${this.name}`, tip]);
	}

	/** Commits what the do step left in the workspace. */
	async commitWork(workspace: Workspace, { work, iteration }: Progress): Promise<{ work: Work; findings: Finding[] }> {
		const findings = (await workspace.cleanSubmodules(work.tip, { mayMove: true })).map((path) => ({
			summary: `The changes inside the submodule ${path} were undone, as they cannot land.`,
			details: [prompt('run/notices#submodule')],
		}));
		const tree = await workspace.snapshot();
		if (tree === undefined) return { work, findings };
		const tip = await this.commitTree(tree, [work.tip], `iteration ${iteration}`);
		await workspace.pointHeadAt(tip);
		return { work: { ...work, tip }, findings };
	}

	async rollBack({ work, before, iteration }: Progress): Promise<Work> {
		if (!before || before.tip === work.tip) return work;
		const tip = await this.commitTree(`${before.tip}^{tree}`, [work.tip], `roll back iteration ${iteration}`);
		return { ...before, tip };
	}

	/** Rebases the work on the target. A conflict is committed with its markers, for the loop to resolve. */
	async catchUp(workspace: Workspace, work: Work, target: Target): Promise<Happened & { type: 'combined' }> {
		const { base, tip } = work;
		const { name, commit: head } = target;
		const findings = [...target.findings];
		let conflicts: string[] = [];
		let combined = base === head ? tip : head;
		if (base !== head && tip !== base) {
			const squashed = await this.commitTree(`${tip}^{tree}`, [base], 'the work of this task');
			await workspace.reset(head);
			workspace.enter();
			const { git } = workspace;
			const picked = await git.attempt(['cherry-pick', '--no-commit', squashed]);
			if (!picked.ok) {
				conflicts = await git.fields(['diff-files', '-z', '--name-only', '--diff-filter=U']);
				if (conflicts.length === 0) throw gitFailure('cherry-pick', picked);
				await git.run(['add', '--all', '--force', '--', ...conflicts.map(literalPath)]);
				findings.push({
					summary: `The work conflicts with ${name} in ${listSome(conflicts)}.`,
					details: [
						prompt('run/notices#conflict', { files: conflicts.join(', '), branch: name, earlier: shortHash(tip) }),
					],
				});
			}
			combined = await this.commitTree(await git.run(['write-tree']), [head, tip], `combine with ${name}`);
			await workspace.pointHeadAt(combined);
		}
		return { type: 'combined', target: name, work: { ...work, base: head, tip: combined }, conflicts, findings };
	}

	/** Deletes it if this process made it and it holds nothing. */
	async deleteIfEmpty({ base, tip }: Work): Promise<void> {
		if (tip === base && tip === this.published && tip !== '') await this.delete();
	}

	async delete(): Promise<void> {
		// It refuses a branch that the user has checked out, which then stays.
		await this.git.attempt(['branch', '--quiet', '-D', this.name]);
	}

	// The database is written first, so a kill can leave the branch one commit behind it.
	private async isBehind(commit: string, tip: string): Promise<boolean> {
		const log = await this.git.attempt(['reflog', 'show', '--format=%H', `refs/heads/${this.name}`]);
		return tip !== '' && !log.stdout.includes(tip) && this.git.isAncestor(commit, tip);
	}

	private commitTree(tree: string, parents: string[], what: string): Promise<string> {
		const options = ['--no-gpg-sign', ...[...new Set(parents)].flatMap((parent) => ['-p', parent])];
		return this.git.run(['commit-tree', ...options, tree], { input: `${this.taskId}: ${what}\n` });
	}
}
