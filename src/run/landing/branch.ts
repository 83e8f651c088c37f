// The task's branch. Its history only grows until the work is finished, so a rollback or a conflict loses nothing.
import { join } from 'node:path';
import { prompt } from '../../project/prompts.ts';
import { type Merged, mergeCommits } from '../../repository/merge.ts';
import { type Repository, taskBranch } from '../../repository/repository.ts';
import { FuelError } from '../../system/errors.ts';
import { listFolder, readIfPresent } from '../../system/files.ts';
import { type Git, shortHash } from '../../system/git.ts';
import { listSome } from '../../system/words.ts';
import type { CheckWorkspace } from '../../workspace/workspace.ts';
import type { Result } from '../core/apply.ts';
import type { Facts } from '../core/facts.ts';
import type { Progress, Work } from '../core/progress.ts';
import type { TargetBranch } from './target.ts';

export class TaskBranch {
	readonly name: string;
	private readonly git: Git;
	private readonly taskId: string;
	private readonly repository: Repository;
	/** Holds the work while the branch may not be moved. */
	private readonly sideRef: string;
	/** Where Fuel last put it or took it up. Anywhere else, someone else has moved it. */
	private published = '';
	private isAside = false;

	constructor(repository: Repository, taskId: string) {
		this.name = taskBranch(taskId);
		this.git = repository.git;
		this.taskId = taskId;
		this.repository = repository;
		this.sideRef = `refs/fuel/${taskId}`;
	}

	/** Where the work is to be found. */
	get place(): string {
		return this.isAside ? this.sideRef : this.name;
	}

	/** Takes up what is on it: the user may have added to it, rebased it or deleted it. */
	async adopt(work: Work, target: TargetBranch): Promise<Result> {
		const { git, name } = this;
		const { base, tip } = work;
		const { commit: head, own: found } = target;
		const aside = tip === base ? undefined : await git.commitOf(this.sideRef);
		if (found?.checkout !== undefined) {
			throw new FuelError('branch_in_use', `${name} is checked out in ${found.checkout}, and Fuel has to move it.`, {
				hint: `Switch back there with \`git switch ${target.name}\`, and try again.`,
			});
		}
		const adopted = { type: 'adopted', target: target.name, findings: target.findings, wasDeleted: false } as const;
		this.isAside = aside !== undefined;
		// Both have work, which `catchUp` combines.
		if (found && aside === tip) return { ...adopted, work };
		this.published = found?.commit ?? '';
		if (!found && tip === base) return { ...adopted, work: { ...work, base: head, tip: head } };
		if (!found) {
			const findings = [...target.findings, { summary: `${name} was deleted, so the task starts afresh.` }];
			return { ...adopted, work: { base: head, tip: head, discoveries: [] }, wasDeleted: true, findings };
		}
		if (found.commit === tip || (await this.holdsNothingNew(found.commit, tip))) return { ...adopted, work };
		const fork = (await git.attempt(['merge-base', head, found.commit])).stdout || head;
		const isBaseNewer = base !== '' && (await git.isAncestor(fork, base)) && (await git.isAncestor(base, found.commit));
		return { ...adopted, work: { ...work, base: isBaseNewer ? base : fork, tip: found.commit } };
	}

	/** Call once the progress that holds `tip` is stored. Gives a warning the first time that it may not be moved. */
	async publish(tip: string, { isAboutToLand = false } = {}): Promise<string | undefined> {
		const { git, name, published, isAside } = this;
		// Before a landing it has the same files already, and is soon deleted.
		if ((tip === published || isAboutToLand) && !isAside) return undefined;
		const found = published === '' && !isAside ? undefined : await git.branch(name);
		if (found && (found.commit !== published || found.checkout !== undefined || this.isBeingRebased())) {
			await git.run(['update-ref', this.sideRef, tip]);
			this.isAside = true;
			return isAside
				? undefined
				: `You changed ${name} or have it checked out, so Fuel leaves it alone. The task's work is at ${this.sideRef}.`;
		}
		await git.run(['update-ref', '--create-reflog', `refs/heads/${name}`, tip, found?.commit ?? '']);
		this.published = tip;
		if (isAside) await git.run(['update-ref', '-d', this.sideRef]);
		this.isAside = false;
		return undefined;
	}

	async rollBack({ work, before, iteration }: Progress): Promise<Work> {
		if (!before || before.tip === work.tip) return work;
		const tip = await this.commitTree(`${before.tip}^{tree}`, [work.tip], `roll back iteration ${iteration}`);
		return { ...before, tip };
	}

	/**
	 * Takes in what the user committed on the branch meanwhile, and rebases the work on the target.
	 * A task that `merges` a commit begins with that merge. A conflict is committed with its markers, for the loop to resolve.
	 */
	async catchUp(
		workspace: Pick<CheckWorkspace, 'pick'>,
		work: Work,
		target: TargetBranch,
		{ merges, mergeBase }: Pick<Facts, 'merges' | 'mergeBase'>,
	): Promise<Omit<Result & { type: 'combined' }, 'deferred'>> {
		const { name, commit: head } = target;
		const findings = [...target.findings];
		const conflicts: string[] = [];
		let { tip } = work;
		const combine = async (onto: string, [from, to]: [string, string], other: string): Promise<void> => {
			const change = await this.commitTree(`${to}^{tree}`, [from], 'the work of this task');
			await take(await workspace.pick(onto, change), [onto, to], other);
		};
		const take = async ({ tree, conflicts: unresolved }: Merged, parents: string[], other: string): Promise<void> => {
			const facts = { files: unresolved.join(', '), branch: other, earlier: shortHash(tip) };
			const summary = `The work conflicts with ${other} in ${listSome(unresolved)}.`;
			if (unresolved.length > 0) findings.push({ summary, details: [prompt('run/notices#conflict', facts)] });
			conflicts.push(...unresolved);
			tip = await this.commitTree(tree, parents, `combine with ${other}`);
		};
		const theirs = target.own?.commit;
		const hasUserCommits =
			theirs !== undefined && theirs !== this.published && !(await this.git.isAncestor(theirs, tip));
		if (hasUserCommits) {
			findings.push({ summary: `Your commits on ${this.name} are now part of the work.` });
			await combine(tip, [this.published || (await this.git.run(['merge-base', theirs, tip])), theirs], this.name);
			this.published = theirs;
		} else if (theirs !== undefined) this.published ||= theirs;
		if (work.base !== head && tip !== work.base) await combine(head, [work.base, tip], name);
		else if (work.base !== head) tip = head;
		if (merges !== null && !(await this.git.isAncestor(merges, tip)))
			await take(
				await mergeCommits(this.repository, { ours: tip, theirs: merges, base: mergeBase }),
				[tip, merges],
				shortHash(merges),
			);
		return { type: 'combined', target: name, work: { ...work, base: head, tip }, conflicts, hasUserCommits, findings };
	}

	/** Deletes it if this process made it and it holds nothing. */
	async deleteIfEmpty({ base, tip }: Work): Promise<void> {
		if (tip === base && tip === this.published && tip !== '') await this.delete();
	}

	/** It stays, and gives false, if it holds more than `tip` or the user has it checked out. */
	async delete(tip = this.published): Promise<boolean> {
		const { git, name } = this;
		// After a kill, it is not known whether there is one.
		if (this.isAside || this.published === '') await git.attempt(['update-ref', '-d', this.sideRef]);
		this.isAside = false;
		const found = await git.branch(name);
		const isSpent =
			found?.commit === tip || (found && !this.published && (await this.holdsNothingNew(found.commit, tip)));
		const isGone = !found || (isSpent === true && (await git.attempt(['branch', '--quiet', '-D', name])).ok);
		if (isGone) this.published = '';
		return isGone;
	}

	// A rebase detaches HEAD, so the branch does not show as checked out.
	private isBeingRebased(): boolean {
		const worktrees = join(this.repository.commonDir, 'worktrees');
		return [this.repository.commonDir, ...listFolder(worktrees).map((name) => join(worktrees, name))]
			.flatMap((gitDir) => ['rebase-merge', 'rebase-apply'].map((name) => join(gitDir, name, 'head-name')))
			.some((file) => readIfPresent(file)?.toString().trim() === `refs/heads/${this.name}`);
	}

	// The database is written first, and a commit that is about to land is not put on the branch, so a kill can leave it behind.
	private async holdsNothingNew(commit: string, tip: string): Promise<boolean> {
		const log = await this.git.attempt(['reflog', 'show', '--format=%H', `refs/heads/${this.name}`]);
		if (tip === '' || log.stdout.includes(tip)) return false;
		return (
			(await this.git.isAncestor(commit, tip)) || (await this.git.attempt(['diff-tree', '--quiet', commit, tip])).ok
		);
	}

	private commitTree(tree: string, parents: string[], what: string): Promise<string> {
		const options = ['--no-gpg-sign', ...[...new Set(parents)].flatMap((parent) => ['-p', parent])];
		return this.git.run(['commit-tree', ...options, tree], { input: `${this.taskId}: ${what}\n` });
	}
}
