// Importing, with what only the database knows: which work is here already, and what a plan cannot say.
import { type Draft, type ImportOptions, planDrafts } from '../../plan/import/drafts.ts';
import { readOrigin } from '../../plan/import/origin.ts';
import type { ReadSource } from '../../plan/import/read.ts';
import { type ImportNote, noteOfAll, type SourcePlan, type SourceTask } from '../../plan/import/source.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { applyAcceptances } from '../accept/apply.ts';
import { type Acceptance, hasChanges, previewAcceptance, resolveReference } from '../accept/preview.ts';
import { addBlockers } from '../work/dependencies.ts';
import { acceptedPlan, type Epic, lookUpEpic, setEpicPaused } from '../work/epics.ts';
import { writeStatus } from '../work/task-rows.ts';
import type { Tracker } from '../db/database.ts';

export interface ImportedPlan extends Draft {
	/** What accepting changed, if anything. */
	acceptance?: Acceptance;
	epic?: Epic;
}

export interface ImportResult {
	plans: ImportedPlan[];
	notes: ImportNote[];
}

/** Writes the drafts, and no row. */
export function importDrafts(tracker: Tracker, source: ReadSource, options: ImportOptions): ImportResult {
	const { drafts, notes } = planDrafts(tracker.project, withoutOwnWork(tracker, source), options);
	for (const { file, outcome } of drafts) if (outcome !== 'unchanged') writeFileAtomic(file.path, file.bytes);
	const waitsForWorkHere = ({ after }: SourceTask): boolean => after.some((id) => isHere(tracker, id));
	const partial = source.plans.flatMap(({ mode, tasks }) =>
		tasks.filter(
			(task) =>
				!isHere(tracker, task.id) &&
				(waitsForWorkHere(task) || (mode === 'self-guided' && (task.after.length > 0 || isHeld(task)))),
		),
	);
	const what = 'tasks have blockers or a state that a draft cannot hold, and that --accept restores';
	return {
		plans: drafts,
		notes: [
			...notes,
			...noteOfAll(
				'needs_accept',
				what,
				partial.map(({ id }) => id),
			),
		],
	};
}

/** Writes and accepts the plans in one transaction. An epic that gains work is paused. */
export function importAndAccept(tracker: Tracker, source: ReadSource, options: ImportOptions): ImportResult {
	return tracker.change((files) => {
		const blockersHere = new Map(
			source.plans.flatMap(({ tasks }) =>
				tasks.map(({ id, after }) => [id, after.filter((other) => isHere(tracker, other))]),
			),
		);
		const { drafts, notes } = planDrafts(tracker.project, withoutOwnWork(tracker, source), options);
		const together = drafts.map(({ file }) => file);
		for (const { file, outcome } of drafts) if (outcome !== 'unchanged') files.write(file.path, file.bytes);
		const plans = drafts.map((draft): ImportedPlan => {
			const acceptance = previewAcceptance(tracker, draft.file, { mayBeEmpty: true, together });
			return hasChanges(acceptance) ? { ...draft, acceptance } : { ...draft, epic: acceptance.epic };
		});
		const changed = plans.filter(({ acceptance }) => acceptance);
		const epics = applyAcceptances(
			tracker,
			changed.flatMap(({ acceptance }) => acceptance ?? []),
			{ paused: false },
		);
		for (const [index, plan] of changed.entries()) {
			const id = epics[index]?.id ?? '';
			const isNew = plan.acceptance?.kind !== 'update';
			if (isNew) restoreRest(tracker, id, plan, blockersHere);
			if (isNew || plan.acceptance?.added.length || plan.acceptance?.updated.length) setEpicPaused(tracker, id, true);
			plan.epic = lookUpEpic(tracker, id);
		}
		return { plans, notes };
	});
}

// A self-guided epic's task has no checkbox, and a task outside the import may have no key to name it by.
function restoreRest(
	tracker: Tracker,
	epicId: string,
	{ source, tasks }: Draft,
	blockersHere: Map<string, string[]>,
): void {
	const isGoal = source.mode === 'self-guided';
	for (const [index, task] of source.tasks.entries()) {
		const { key = '', after = [] } = tasks[index] ?? {};
		const own = isGoal ? after.flatMap((reference) => resolveReference(tracker, epicId, reference) ?? []) : [];
		const blockers = [...own, ...(blockersHere.get(task.id) ?? [])];
		const id = resolveReference(tracker, epicId, key);
		if (id && blockers.length > 0) addBlockers(tracker, id, blockers);
		if (id && isGoal && task.state !== 'open') writeStatus(tracker, id, task.state);
	}
}

/** An export that is imported where it was made must not bring its work a second time. */
function withoutOwnWork(tracker: Tracker, source: ReadSource): ReadSource {
	const isOwn = ({ id, tasks }: SourcePlan): boolean =>
		id !== undefined &&
		lookUpEpic(tracker, id) !== undefined &&
		(!readOrigin(acceptedPlan(tracker, id)) || tasks.some((task) => isHere(tracker, task.id)));
	const own: string[] = [];
	const plans = source.plans.flatMap((plan) => {
		if (isOwn(plan)) own.push(plan.id ?? '');
		if (isOwn(plan) || !plan.id) return plan.id ? [] : [plan];
		const tasks = plan.tasks.flatMap((task) => {
			if (!isHere(tracker, task.id)) return [{ ...task, after: task.after.filter((id) => !isHere(tracker, id)) }];
			own.push(task.id);
			return [];
		});
		const copies = new Map(tasks.map((task) => [task.id, task]));
		for (const task of tasks) task.parent &&= copies.get(task.parent.id);
		return tasks.length === 0 && plan.tasks.length > 0 ? [] : [{ ...plan, tasks }];
	});
	const notes = noteOfAll('already_here', 'epics and tasks that this project has already were left as they are', own);
	return { ...source, plans, notes: [...source.notes, ...notes] };
}

function isHere(tracker: Tracker, id: string): boolean {
	return id.startsWith('f-') && tracker.get('SELECT 1 FROM tasks WHERE id = ?', id) !== undefined;
}

function isHeld({ state }: SourceTask): boolean {
	return state === 'cancelled' || state === 'paused';
}
