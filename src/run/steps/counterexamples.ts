// A command by which the check step shows a fault. Later iterations must pass it, until a check step withdraws it.
import { runChecks } from '../../proof/checks.ts';
import { describeFailure } from '../../workspace/commands.ts';
import type { CheckWorkspace } from '../../workspace/workspace.ts';
import type { CheckOutput } from '../core/contracts.ts';
import { foldId } from '../core/criteria.ts';
import type { Counterexample, Progress } from '../core/progress.ts';
import type { Meter } from './meter.ts';

/** The results that are left say nothing of a withdrawn one. */
export function withdraw(
	counterexamples: readonly Counterexample[],
	said: CheckOutput,
): Record<'standing' | 'withdrawn', Counterexample[]> & Pick<CheckOutput, 'acceptance_results'> {
	const withdrawn = counterexamples.filter(({ id }) => said.withdrawn.map(foldId).includes(id));
	return {
		withdrawn,
		standing: counterexamples.filter((each) => !withdrawn.includes(each)),
		acceptance_results: said.acceptance_results.filter(
			({ ac_id }) => !withdrawn.some(({ id }) => id === foldId(ac_id)),
		),
	};
}

/** It counts only if it fails where the checks run, which has nothing that the step wrote. */
export async function tryCounterexample(
	{ counterexample, verdict }: CheckOutput,
	{ work, counterexamples }: Progress,
	{ workspace, meter }: { workspace: CheckWorkspace; meter: Meter },
): Promise<{ report: string; kept: Counterexample[] } | undefined> {
	const command = counterexample?.command.trim();
	if (!counterexample || !command || verdict.status === 'PASS') return undefined;
	if (counterexamples.some((each) => each.command === command)) return undefined;
	const order = { commit: work.tip, commands: [command], steady: [], waived: [], conflicts: [] };
	const [failure] = (await meter.timed((signal) => runChecks(workspace, order, signal))).failed;
	if (!failure?.runnable || !failure.exit_code)
		return {
			report: `The check step's counterexample showed nothing (${failure?.result ?? 'exit 0'}), so it is not kept.`,
			kept: [],
		};
	const id = `CE${Math.max(0, ...counterexamples.map((each) => Number(each.id.slice(2)))) + 1}`;
	const report = `${id} shows the fault, and must pass from now on: ${counterexample.text}\n${describeFailure(failure)}`;
	return { report, kept: [{ id, text: counterexample.text, command }] };
}
