// What the check step's model is shown: the work, and what Fuel saw of it.
import { prompt } from '../../project/prompts.ts';
import type { Git } from '../../system/git.ts';
import { excerpt, withoutProgress } from '../../system/telling-lines.ts';
import { clip } from '../../system/words.ts';
import { describePlace, describeProof, proofFields } from '../../tracker/work/proofs.ts';
import type { CommandResult } from '../../workspace/commands.ts';
import { latestOutput } from '../core/contracts.ts';
import { criteriaFor } from '../core/criteria.ts';
import type { Facts } from '../core/facts.ts';
import type { Progress } from '../core/progress.ts';
import type { Proved } from './evidence.ts';
import type { Input } from './message.ts';
import { showWork, workPlanOf } from './step.ts';

export const maxListed = 40;

export async function reviewRequest(
	progress: Progress,
	facts: Facts,
	{ results, proved }: { results: CommandResult[]; proved: Proved | undefined },
	means: { git: Git; mayRun: boolean; wholeEpic: () => Promise<Input> },
): Promise<Input> {
	const { effective, waived } = criteriaFor(progress, facts);
	const { files, diff } = await showWork(means.git, progress, facts);
	const { gaps = [], changedTests = [] } = proved?.proof ?? {};
	const toApprove = facts.task.files.length === 0 ? proved?.overruled?.paths : undefined;
	return {
		criteria: effective,
		work_plan: workPlanOf(facts),
		plan_versus_execution: planVersusExecution(facts),
		notes_so_far: progress.work.discoveries,
		check_results: results
			.filter(({ command }) => !waived.includes(command))
			.map((result) => ({
				...result,
				output: result.passed ? clip(withoutProgress(result.output), 400) : excerpt(result.output, 8000),
			})),
		proof: proved && describeProof(proofFields(proved.proof)),
		proof_gaps: gaps.slice(0, maxListed).map(describePlace),
		changed_tests: changedTests.slice(0, maxListed).map(describePlace),
		warnings: [
			...(files.length === 0 && facts.merges === null ? [prompt('run/notices#empty-diff')] : []),
			...(toApprove ? [prompt('run/notices#name-changes', { files: toApprove.slice(0, maxListed).join(', ') })] : []),
		],
		files_changed: files.slice(0, 300),
		diff,
		shell: prompt(means.mayRun ? 'run/notices#shell' : 'run/notices#no-shell'),
		...(proved && (await means.wholeEpic())),
	};
}

/** The plan's steps against those that the do step says it took. */
function planVersusExecution(facts: Facts): Record<string, string[]> | undefined {
	const planned = workPlanOf(facts)?.do_steps.map(({ id }) => id);
	const { executed_step_ids: executed = [], skipped_step_ids: skipped = [] } =
		latestOutput(facts, 'do')?.do_output?.execution ?? {};
	return (
		planned && {
			executed: planned.filter((id) => executed.includes(id)),
			skipped: planned.filter((id) => skipped.includes(id) && !executed.includes(id)),
			unreported: planned.filter((id) => !executed.includes(id) && !skipped.includes(id)),
			not_in_plan: executed.filter((id) => !planned.includes(id)),
		}
	);
}
