// The proof of a run's work, and what the check step's answer makes of it.
import { posix } from 'node:path';
import { proveWork, type WorkProof } from '../../proof/prove-work.ts';
import { diffOf } from '../../repository/diff.ts';
import type { Git } from '../../system/git.ts';
import { clip, listSome } from '../../system/words.ts';
import type { Task } from '../../tracker/work/tasks.ts';
import type { CheckWorkspace } from '../../workspace/workspace.ts';
import type { CheckOutput } from '../core/contracts.ts';
import { criteriaFor, isSelfGuided } from '../core/criteria.ts';
import { alreadyHeld } from '../core/delivery.ts';
import type { Facts } from '../core/facts.ts';
import type { Evidence, Progress, Work } from '../core/progress.ts';

export type Proved = Pick<WorkProof, 'proof' | 'byCommand' | 'overruled' | 'findings'>;

/** Call once the work has passed its checks. */
export async function prove(
	workspace: CheckWorkspace,
	progress: Progress,
	facts: Facts,
	signal: AbortSignal,
): Promise<Proved> {
	const { base, tip } = progress.work;
	const reviewed = (note: string): Proved => ({ proof: { level: 'reviewed', note }, byCommand: {}, findings: [] });
	if (facts.merges !== null) return reviewed('it is a merge, and the checks pass on it');
	if (isSelfGuided(facts.task) && (await workspace.git.attempt(['diff-tree', '--quiet', base, tip])).ok)
		return reviewed(alreadyHeld);
	const { lasting: checks, own } = criteriaFor(progress, facts);
	const files = facts.task.files.map((path) => posix.join(workspace.prefix, path));
	return proveWork(workspace, { base, tip, checks, own, files, mutants: facts.mutants }, signal);
}

/** Without `files`, a task could not name the tests that it changes, so the check step's answer `judged` must. */
export async function weigh(
	git: Git,
	{ proof, byCommand, overruled }: Proved,
	{ task, work, judged }: { task: Task; work: Work; judged: CheckOutput | null | undefined },
): Promise<Evidence> {
	if (!overruled) return { proof, byCommand };
	const names = listSome(overruled.paths);
	const isCalledFor = (path: string): boolean =>
		judged?.acceptance_results.some(({ ac_id, result }) => result === 'PASS' && ac_id.trim() === path) === true;
	if (task.files.length === 0 && overruled.paths.every(isCalledFor)) {
		const note = `${proof.note}; it changes ${names}, which the check step found called for`;
		return { proof: { ...proof, note }, byCommand };
	}
	const note = `it changes ${names}, which the task does not name, and \`${overruled.command}\` fails without that`;
	const paths = overruled.paths.map((path) => ({ path }));
	return {
		proof: { ...proof, level: 'none', note },
		byCommand,
		unapprovedDiff: clip(await diffOf(git, work, paths), 3000),
	};
}
