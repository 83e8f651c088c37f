// Tests the checks that a piece of work has passed.
import type { ChangedTest, Proof } from '../tracker/work/proofs.ts';
import type { CheckWorkspace, Finding } from '../workspace/workspace.ts';
import { runCheck } from './checks.ts';
import { readChanges } from './experiments/changes.ts';
import { alteredJudges } from './experiments/judges.ts';
import { type Findings, type Lab, prove } from './experiments/prove.ts';

export interface WorkProof extends Findings {
	byCommand: Record<string, Proof>;
	findings: Finding[];
}

export async function proveWork(
	workspace: CheckWorkspace,
	work: { base: string; tip: string; checks: string[]; own: string[]; files: string[] },
	signal: AbortSignal,
): Promise<WorkProof> {
	const lab: Lab = {
		git: workspace.git,
		reset: () => workspace.prepare(work.tip, signal).then(() => undefined),
		async firstFailure(checks) {
			workspace.enter();
			const unbuilt = await workspace.rebuild(signal);
			if (unbuilt) return unbuilt;
			for (const command of checks) {
				workspace.emit({ type: 'activity', text: `Testing the check: ${command}` });
				const result = await runCheck(workspace, command, signal);
				if (!result.passed) return result;
			}
			return undefined;
		},
	};
	await lab.reset();
	const changes = await readChanges(workspace.git, work, work.checks);
	const { proof, overruled } = await prove(lab, { ...work, changes });
	const { deleted, tests, settings } = alteredJudges(changes);
	const listed = (files: string[], kind: ChangedTest['kind'], message: string): ChangedTest[] =>
		files.map((file) => ({ file, line: 1, kind, named: work.files.includes(file), message }));
	const changedTests = [
		...listed(deleted, 'removed', 'The test was deleted.'),
		...listed(tests, 'rewritten', 'The test was changed.'),
		...listed(settings, 'settings', 'What runs the tests was changed.'),
	];
	const byCommand = Object.fromEntries(work.own.map((command) => [command, proof]));
	return { proof: { ...proof, changedTests }, overruled, byCommand, findings: [] };
}
