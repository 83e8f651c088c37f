import { errorsIn } from '../plan/model.ts';
import { findPlan, listPlans } from '../plan/store.ts';
import { projectPath } from '../project/project.ts';
import { count } from '../system/words.ts';
import { findingLines } from '../terminal/findings.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { checkPlanFile } from '../tracker/accept/preview.ts';
import type { planCheck } from './catalog/plans.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ args, options, project, cwd, json }: Invocation<typeof planCheck>): number {
	const files = args.plan === undefined ? listPlans(project) : [findPlan(project, args.plan, cwd)];
	const results = withWork(project, (tracker) =>
		files.map((file) => {
			const findings = checkPlanFile(tracker, file);
			const errors = errorsIn(findings).length;
			const warnings = findings.length - errors;
			const ok = (options.strict ? findings.length : errors) === 0;
			return { plan_file: projectPath(project, file.path), title: file.plan.title, ok, errors, warnings, findings };
		}),
	);
	const total = (field: 'errors' | 'warnings'): number => results.reduce((sum, result) => sum + result[field], 0);
	if (json) printJson(args.plan === undefined ? results : results[0]);
	else if (results.length === 0) note('No plans to check. Start one with `fuel plan` or `fuel draft-plan`.');
	else {
		const tally = `${count(total('errors'), 'error')}, ${count(total('warnings'), 'warning')}`;
		print(results.flatMap(({ plan_file, findings }) => findingLines(plan_file, findings)));
		print(
			`Checked ${count(results.length, 'plan')}: ${total('errors') + total('warnings') > 0 ? tally : 'no problems'}.`,
		);
	}
	return results.every(({ ok }) => ok) ? 0 : 1;
}
