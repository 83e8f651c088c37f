// What the four steps have in common.
import { changedFiles, diffOf } from '../../repository/diff.ts';
import type { Git } from '../../system/git.ts';
import type { StepRole } from '../../tracker/runs/runs.ts';
import type { Result } from '../core/apply.ts';
import { latestOutput, type Outputs, type StepOutput } from '../core/contracts.ts';
import type { Facts } from '../core/facts.ts';
import type { Progress } from '../core/progress.ts';
import type { Input } from './message.ts';

/** Asks the step's agent, and returns only an output whose status is ok. */
export type Ask<Role extends StepRole> = (input: Input) => Promise<Outputs[Role]>;

export interface StepResult {
	result: Result;
	/** As Fuel enforces it, which may differ from what the agent said. An interrupted step has none. */
	output?: StepOutput;
	/** The check step's verdict, or the act step's decision. */
	outcome?: string;
	details?: string[];
}

/** Of a merge, only the files that conflicted are the task's work. */
export async function showWork(
	git: Git,
	{ work, conflicts }: Progress,
	{ merges }: Facts,
): Promise<{ files: Awaited<ReturnType<typeof changedFiles>>; diff: string }> {
	const files = (await changedFiles(git, work)).filter(({ path }) => merges === null || conflicts.includes(path));
	return { files, diff: await diffOf(git, work, files) };
}

/** Undefined where the task is its own plan. */
export function workPlanOf(facts: Facts): NonNullable<Outputs['plan']['plan_output']>['work_plan'] | undefined {
	const plan = latestOutput(facts, 'plan')?.plan_output?.work_plan;
	return plan && plan.do_steps.length + plan.check_steps.length > 0 ? plan : undefined;
}
