import { bodyOf, latestOutput, ok } from '../core/contracts.ts';
import { criteriaFor } from '../core/criteria.ts';
import type { Facts } from '../core/facts.ts';
import type { Progress, Work } from '../core/progress.ts';
import type { Ask, StepResult } from './step.ts';

/** Without `ask`, a PASS closes and a failure goes back to the do step. */
export async function actStep(
	progress: Progress,
	facts: Facts,
	{ rollBack, ask }: { rollBack: () => Promise<Work>; ask: Ask<'act'> | undefined },
): Promise<StepResult> {
	const verdict = latestOutput(facts, 'check')?.check_output?.verdict.status;
	const delivered = latestOutput(facts, 'do')?.summary ?? facts.task.title;
	const byRule =
		verdict === 'PASS'
			? { ...ok, summary: delivered, act_output: { decision: 'close' as const } }
			: { ...ok, summary: 'The failure goes back to the do step.', act_output: { decision: 'continue' as const } };
	const answered = ask ? await ask({ criteria: criteriaFor(progress, facts).effective, verdict }) : byRule;
	const wanted = bodyOf(answered.act_output).decision;
	const isRefused = wanted === 'close' && verdict !== 'PASS';
	const decision = isRefused ? 'continue' : wanted;
	const work = decision === 'rollback' ? await rollBack() : progress.work;
	const summary = isRefused
		? `Fuel refused to close without a PASS. The act step said: ${answered.summary}`
		: answered.summary;
	const output = { ...answered, summary, act_output: { decision } };
	return { result: { type: 'decided', decision, work }, output, outcome: decision };
}
