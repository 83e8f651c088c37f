import type { CommandResult } from '../workspace/commands.ts';
import type { CheckOutput, EffectiveCriterion } from '../steps/contracts.ts';
import { foldId } from './criteria.ts';

/** The check step's answer, overruled wherever a command failed or a criterion went unreported. */
export function enforceVerdict(
	claimed: CheckOutput,
	criteria: readonly EffectiveCriterion[],
	results: readonly CommandResult[],
): CheckOutput {
	const failed = results.filter(({ passed }) => !passed);
	const judged = criteria.map(({ id, checks }): CheckOutput['acceptance_results'][number] => {
		const reports = claimed.acceptance_results.filter(({ ac_id }) => foldId(ac_id) === foldId(id));
		const report = reports.find(({ result }) => result === 'FAIL') ?? reports[0];
		const failure = failed.find(({ command }) => checks.includes(command));
		if (failure)
			return {
				ac_id: id,
				result: 'FAIL',
				notes: `\`${failure.command}\` failed (${failure.result}). ${report?.notes ?? ''}`.trim(),
			};
		return { result: 'FAIL', notes: 'The check step did not report on it.', ...report, ac_id: id };
	});
	const ids = new Set(criteria.map(({ id }) => foldId(id)));
	const all = [...judged, ...claimed.acceptance_results.filter(({ ac_id }) => !ids.has(foldId(ac_id)))];
	const hasFailure = failed.length > 0 || all.some(({ result }) => result === 'FAIL');
	return { acceptance_results: all, verdict: { status: hasFailure ? 'FAIL' : claimed.verdict.status } };
}
