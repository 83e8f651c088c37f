import { findPlan } from '../plan/store.ts';
import { print, printJson } from '../terminal/output.ts';
import { planDetails } from '../terminal/plans.ts';
import { viewPlan } from '../tracker/plans/views.ts';
import type { planShow } from './catalog/plans.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ args, project, cwd, json }: Invocation<typeof planShow>): void {
	const file = findPlan(project, args.plan, cwd);
	const view = withWork(project, (tracker) => viewPlan(tracker, file));
	if (json) printJson(view);
	else print(planDetails(view, file.plan));
}
