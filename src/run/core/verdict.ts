import type { CommandResult } from '../../workspace/commands.ts';
import type { CheckOutput, EffectiveCriterion } from './contracts.ts';
import { foldId } from './criteria.ts';

/** The check step's answer, overruled wherever a command failed or a criterion went unreported. `reasons` say why it is no PASS. */
export function enforceVerdict(
	claimed: CheckOutput,
	criteria: readonly EffectiveCriterion[],
	results: readonly CommandResult[],
): { enforced: CheckOutput; reasons: string[] } {
	const failed = results.filter(({ passed }) => !passed);
	const reasons = failed.map(({ command, result }) => `\`${command}\` failed (${result})`);
	const judged = criteria.map(({ id, checks }): CheckOutput['acceptance_results'][number] => {
		const reports = claimed.acceptance_results.filter(({ ac_id }) => foldId(ac_id) === foldId(id));
		const report =
			reports.find(({ result }) => result === 'FAIL') ??
			reports.find(({ result }) => result === 'UNKNOWN') ??
			reports[0];
		const failure = reasons[failed.findIndex(({ command }) => checks.includes(command))];
		if (failure) return { ac_id: id, result: 'FAIL', notes: `${failure}. ${report?.notes ?? ''}`.trim() };
		if (!report) reasons.push(`${id} was left out`);
		return { result: 'FAIL', notes: 'The check step did not report on it.', ...report, ac_id: id };
	});
	const ids = new Set(criteria.map(({ id }) => foldId(id)));
	const all = [...judged, ...claimed.acceptance_results.filter(({ ac_id }) => !ids.has(foldId(ac_id)))];
	for (const { ac_id, result } of claimed.acceptance_results)
		if (result === 'FAIL') reasons.push(`${ac_id} was judged FAIL`);
	const status = reasons.length > 0 ? 'FAIL' : claimed.verdict.status;
	return { enforced: { ...claimed, acceptance_results: all, verdict: { status } }, reasons };
}
