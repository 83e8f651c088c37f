import { note, print, printJson } from '../terminal/output.ts';
import { planLines } from '../terminal/plans.ts';
import { listPlanRows } from '../tracker/plans/views.ts';
import type { planList } from './catalog/plans.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ project, json }: Invocation<typeof planList>): void {
	const plans = withWork(project, listPlanRows);
	if (json) printJson(plans);
	else if (plans.length > 0) print(planLines(plans));
	else note('No plans yet. Start one with `fuel plan` or `fuel draft-plan`.');
}
