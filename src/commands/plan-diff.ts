import { firstError } from '../plan/check.ts';
import { unifiedDiff } from '../plan/diff.ts';
import { errorsIn } from '../plan/model.ts';
import { comparePlans, findPlan, type PlanFile } from '../plan/store.ts';
import { changeLines } from '../terminal/acceptance.ts';
import { diffLines } from '../terminal/diff.ts';
import { findingLines } from '../terminal/findings.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { bold, dim } from '../terminal/style.ts';
import { cleanLine } from '../terminal/text.ts';
import { paragraphs } from '../terminal/work.ts';
import { previewAlone } from '../tracker/accept/preview.ts';
import { type AcceptanceSummary, summarize } from '../tracker/accept/summary.ts';
import { findDrift } from '../tracker/plans/drift.ts';
import { acceptedPlan } from '../tracker/work/epics.ts';
import type { Tracker } from '../tracker/db/database.ts';
import type { planDiff } from './catalog/plans.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

type PlanDiff = AcceptanceSummary & { diff: string };

export function run({ args, project, cwd, json }: Invocation<typeof planDiff>): void {
	const diffs = withWork(project, (tracker) => {
		const files =
			args.plan === undefined ? findDrift(tracker).map(({ file }) => file) : [findPlan(project, args.plan, cwd)];
		return files.sort(comparePlans).map((file) => diffOf(tracker, file));
	});
	if (json) printJson(args.plan === undefined ? diffs : diffs[0]);
	else if (diffs.length > 0) print(paragraphs(diffs.flatMap(partsOf)));
	else note('No changes: there is no draft, and no plan has changed since it was accepted.');
}

function diffOf(tracker: Tracker, file: PlanFile): PlanDiff {
	const acceptance = previewAlone(tracker, file);
	const summary = summarize(tracker.project, acceptance);
	// An editor that changes the line endings has not changed the plan.
	const [before = '', after = ''] = [acceptedPlan(tracker, acceptance.epic?.id ?? ''), file.text].map((text) =>
		text.replace(/\r\n?/g, '\n'),
	);
	return { ...summary, diff: unifiedDiff(summary.plan_file, before, after) };
}

function partsOf(plan: PlanDiff): string[][] {
	const { title, epic_id, kind, plan_file, findings, diff } = plan;
	const about = [epic_id, kind === 'update' ? '' : 'not accepted yet'].filter(Boolean).join(', ');
	const parts = [[`${bold(cleanLine(title || plan_file))} ${dim(`(${about})`)}`, ...diffLines(diff)]];
	if (firstError(findings)) {
		const errors = errorsIn(findings);
		return [...parts, ['It cannot be accepted as it is:', ...findingLines(plan_file, errors)]];
	}
	if (!plan.changed)
		return [
			...parts,
			[diff ? 'Only notes, ticks or formatting differ: nothing to accept.' : 'No changes since it was accepted.'],
		];
	const changes = changeLines(plan);
	return [...parts, changes.length > 0 ? ['Accepting would:', ...changes] : ['It has nothing to do yet.']];
}
