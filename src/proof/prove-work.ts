// Tests the checks that a piece of work has passed: do they run it, and would they fail if it were wrong?
import { excerpt } from '../system/telling-lines.ts';
import type { Proof } from '../tracker/work/proofs.ts';
import type { Finding } from '../workspace/workspace.ts';
import { readChanges } from './changes/changes.ts';
import { type Evidence, gather, type MutantBudget } from './evidence.ts';
import { changedTests } from './judges/changed-tests.ts';
import { askOldJudges, type Overruled } from './judges/judges.ts';
import { type LabWorkspace, openLab } from './lab.ts';
import { rule, ruleFor } from './rule.ts';
import { subjectOf } from './subject.ts';

export interface ProofOrder {
	base: string;
	tip: string;
	/** All that passed on `tip`, in their order. */
	checks: readonly string[];
	/** Those of them that are the task's own. */
	own: readonly string[];
	/** The paths that the task names, from the top of the repository. */
	files: readonly string[];
	mutants: MutantBudget;
}

export interface WorkProof {
	proof: Proof;
	/** If it is set, `proof` holds only once the changes to those files are approved. */
	overruled?: Overruled;
	/** What each of the task's own commands shows by itself. */
	byCommand: Record<string, Proof>;
	findings: Finding[];
}

const maxListed = 100;

/** It leaves the workspace changed, so call `prepare` before using that again. */
export async function proveWork(workspace: LabWorkspace, order: ProofOrder, signal: AbortSignal): Promise<WorkProof> {
	await workspace.prepare(order.tip, signal);
	const subject = subjectOf(await readChanges(workspace, order), order);
	const lab = openLab(workspace, order, signal);
	const overruled = await askOldJudges(lab, subject, order.files);
	const evidence = await gather(lab, subject, order.mutants);
	const { level, note, gaps = [] } = rule(subject, evidence);
	return {
		proof: {
			level,
			note,
			gaps: gaps.slice(0, maxListed),
			changedTests: changedTests(subject.changes, order.files).slice(0, maxListed),
		},
		overruled,
		byCommand: Object.fromEntries(order.own.map((command) => [command, ruleFor(command, subject, evidence)])),
		findings: findingsOf(evidence),
	};
}

function findingsOf({ unsteady }: Evidence): Finding[] {
	if (!unsteady) return [];
	const what = unsteady.passed ? 'failed on the old code only once in two runs' : 'later failed with nothing broken';
	return [
		{
			summary: `\`${unsteady.command}\` ${what}, so its failures are no evidence.`,
			details: [excerpt(unsteady.output, 2000)],
		},
	];
}
