import type { Git } from '../../system/git.ts';
import { bodyOf, ok } from '../core/contracts.ts';
import { commandsOf, criteriaFor, effectiveCriteria, wordingOf } from '../core/criteria.ts';
import { RunEnded, stopped } from '../core/ending.ts';
import type { Facts } from '../core/facts.ts';
import type { Progress } from '../core/progress.ts';
import { type Ask, showWork, type StepResult } from './step.ts';

const asApproved = {
	...ok,
	summary: 'The task names its files and its checks.',
	plan_output: { acceptance_criteria: { effective: [] }, work_plan: { do_steps: [], check_steps: [] } },
};

/** Without `ask`, the task is its own plan. `contents` says what a workspace holds. */
export async function planStep(
	progress: Progress,
	facts: Facts,
	{ git, contents, ask }: { git: Git; contents: string; ask: Ask<'plan'> | undefined },
): Promise<StepResult> {
	const { approved } = criteriaFor(progress, facts);
	const answered = ask
		? await ask({ criteria: approved, workspace: contents, work_so_far: (await showWork(git, progress, facts)).diff })
		: asApproved;
	const { acceptance_criteria, work_plan } = bodyOf(answered.plan_output);
	const effective = effectiveCriteria(approved, acceptance_criteria.effective);
	if (commandsOf(effective).length === 0 && facts.merges === null) {
		const message = 'Neither the task, the configuration nor the plan step names a command that checks the work.';
		throw new RunEnded(stopped('verify_missing', message));
	}
	const output = { ...answered, plan_output: { acceptance_criteria: { effective }, work_plan } };
	const details = work_plan.do_steps.map(({ id, text }) => `${id}: ${text}`);
	return { result: { type: 'planned', wording: wordingOf(facts) }, output, details };
}
