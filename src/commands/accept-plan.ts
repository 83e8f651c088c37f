import { findPlan, type PlanFile } from '../plan/store.ts';
import { FuelError, usageError } from '../system/errors.ts';
import { projectPath } from '../project/project.ts';
import { count, listSome } from '../system/words.ts';
import { acceptanceLines } from '../terminal/acceptance.ts';
import { note, print, printJson } from '../terminal/output.ts';
import { cleanLine } from '../terminal/text.ts';
import { driftWords, heading, paragraphs } from '../terminal/work.ts';
import { applyAcceptances, requireAcceptable } from '../tracker/accept/apply.ts';
import { type Acceptance, previewAcceptance } from '../tracker/accept/preview.ts';
import { previewRestore } from '../tracker/accept/restore.ts';
import { type AcceptanceSummary, summarize } from '../tracker/accept/summary.ts';
import { restoreHint } from '../tracker/db/damage.ts';
import { findDrift } from '../tracker/plans/drift.ts';
import type { Epic } from '../tracker/work/epics.ts';
import { openTracker, withTracker } from '../tracker/db/open.ts';
import type { Tracker } from '../tracker/db/database.ts';
import type { acceptPlan } from './catalog/drafts.ts';
import type { Invocation } from './support/spec.ts';
import { withWork } from './support/work.ts';

export function run({ args, options, project, cwd, json }: Invocation<typeof acceptPlan>): void {
	if (options.all && args.plan !== undefined)
		throw usageError('Give a plan or --all, not both.', 'See `fuel accept-plan --help`.');
	const previews = withWork(project, (tracker) => {
		if (options.all) return previewAll(tracker, json);
		return [
			previewAcceptance(tracker, args.plan === undefined ? onlyCandidate(tracker) : findPlan(project, args.plan, cwd)),
		];
	});
	for (const preview of previews)
		requireAcceptable(preview, args.plan === undefined ? projectPath(project, preview.file.path) : undefined);
	const applies = !options['dry-run'] && previews.length > 0;
	const epics = applies
		? withTracker(openTracker(project), (tracker) => applyAcceptances(tracker, previews, options))
		: [];
	const results = previews.map((preview, index) => ({
		summary: summarize(project, preview, epics[index]),
		epic: epics[index],
	}));
	if (json) {
		const objects = results.map(({ summary, epic }) => ({
			...summary,
			...(epic && { ...epic, epic_id: epic.id }),
			applied: applies,
		}));
		return printJson(options.all ? objects : objects[0]);
	}
	print(paragraphs(results.flatMap(({ summary, epic }) => resultParts(summary, epic))));
	if (previews.length > 0) note(applies ? nextStep(epics) : 'Dry run: nothing was changed.');
}

function onlyCandidate(tracker: Tracker): PlanFile {
	const drift = findDrift(tracker);
	if (!drift[0]) throw new FuelError('no_draft', 'No draft plan found. Use /draft-plan to create one first.');
	if (drift.length === 1) return drift[0].file;
	const lines = drift.map(({ file, state }) => `\n  ${projectPath(tracker.project, file.path)} (${driftWords[state]})`);
	const restore = drift.some(({ state }) => state === 'unknown') ? `\n${restoreHint}` : '';
	throw new FuelError('ambiguous_plan', `${drift.length} plans could be accepted:${lines.join('')}`, {
		hint: `Name one: \`fuel accept-plan FILE\`.${restore}`,
	});
}

function previewAll(tracker: Tracker, json: boolean): Acceptance[] {
	const drift = findDrift(tracker);
	const previews = previewRestore(tracker, drift);
	const left = drift
		.filter(({ state }) => state !== 'unknown')
		.map(({ file }) => projectPath(tracker.project, file.path));
	if (json) return previews;
	if (previews.length === 0) note('Nothing to restore: no plan file has an epic that this database lacks.');
	if (left.length > 0)
		note(`--all leaves drafts and changed plans. Accept these by name: ${cleanLine(listSome(left))}`);
	return previews;
}

function resultParts(summary: AcceptanceSummary, epic: Epic | undefined): string[][] {
	const isUnchanged = !summary.changed && summary.changes.every(({ detail }) => detail === 'added by hand');
	if (isUnchanged)
		return [[`Nothing to accept: ${heading({ id: summary.epic_id ?? '', title: summary.title })} is up to date.`]];
	const outcome = epic
		? [`Accepted ${heading(epic)}: ${count(epic.tasks_total, 'task')}, ${cleanLine(epic.plan_file)}`]
		: [];
	return [acceptanceLines(summary), outcome];
}

function nextStep(epics: Epic[]): string[] {
	const held = epics.filter(({ status }) => status === 'paused').map(({ id }) => id);
	if (held.length > 0) return [`Paused. Release with \`fuel unpause ${held.join(' ')}\`.`];
	const hasWork = epics.some(({ tasks_done, tasks_total }) => tasks_done < tasks_total);
	return hasWork ? ['Run the next task with `fuel go`, or all of them with `fuel consume`.'] : [];
}
