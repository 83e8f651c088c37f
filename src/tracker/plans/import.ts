// Importing, with what only the database knows: which work is here already, and what a plan cannot say.
import { type Draft, type ImportOptions, planDrafts } from '../../plan/import/drafts.ts';
import { readOrigin } from '../../plan/import/origin.ts';
import type { ReadSource } from '../../plan/import/read.ts';
import { type ImportNote, noteOfAll, type SourcePlan, type SourceTask } from '../../plan/import/source.ts';
import { writeFileAtomic } from '../../system/files.ts';
import { applyAcceptances } from '../accept/apply.ts';
import { type Acceptance, hasChanges, previewAcceptance, resolveReference } from '../accept/preview.ts';
import { addBlockers } from '../changes/dependencies.ts';
import { acceptedPlan, type Epic, lookUpEpic, setEpicPaused } from '../work/epics.ts';
import { writeStatus } from '../work/task-rows.ts';
import type { Database } from '../db/database.ts';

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
export function importDrafts(db: Database, source: ReadSource, options: ImportOptions): ImportResult {
	const isHere = originalsIn(db, source);
	const { drafts, notes } = planDrafts(db.project, withoutExistingTasks(db, source, isHere), options);
	for (const { file, outcome } of drafts) if (outcome !== 'unchanged') writeFileAtomic(file.path, file.bytes);
	const waitsForWorkHere = ({ after }: SourceTask): boolean => after.some((id) => isHere(id));
	const partial = source.plans.flatMap(({ mode, tasks }) =>
		tasks.filter(
			(task) =>
				!isHere(task.id) &&
				(waitsForWorkHere(task) || (mode === 'self-guided' && (task.after.length > 0 || isHeld(task)))),
		),
	);
	const what = 'tasks have blockers or a status that only --accept can restore';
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
export function importAndAccept(db: Database, source: ReadSource, options: ImportOptions): ImportResult {
	return db.change((files) => {
		const isHere = originalsIn(db, source);
		const blockersHere = new Map(
			source.plans.flatMap(({ tasks }) => tasks.map(({ id, after }) => [id, after.filter((other) => isHere(other))])),
		);
		const { drafts, notes } = planDrafts(db.project, withoutExistingTasks(db, source, isHere), options);
		const together = drafts.map(({ file }) => file);
		for (const { file, outcome } of drafts) if (outcome !== 'unchanged') files.write(file.path, file.bytes);
		const plans = drafts.map((draft): ImportedPlan => {
			const acceptance = previewAcceptance(db, draft.file, { mayBeEmpty: true, together });
			return hasChanges(acceptance) ? { ...draft, acceptance } : { ...draft, epic: acceptance.epic };
		});
		const changed = plans.filter(({ acceptance }) => acceptance);
		const epics = applyAcceptances(
			db,
			changed.flatMap(({ acceptance }) => acceptance ?? []),
			{ paused: false },
		);
		for (const [index, plan] of changed.entries()) {
			const id = epics[index]?.id ?? '';
			const isNew = plan.acceptance?.kind !== 'update';
			if (isNew) restoreRemainingTasks(db, id, plan, blockersHere);
			if (isNew || plan.acceptance?.added.length || plan.acceptance?.updated.length) setEpicPaused(db, id, true);
			plan.epic = lookUpEpic(db, id);
		}
		return { plans, notes };
	});
}

// A self-guided epic's task has no checkbox, and a task outside the import may have no key to name it by.
function restoreRemainingTasks(
	db: Database,
	epicId: string,
	{ source, tasks }: Draft,
	blockersHere: Map<string, string[]>,
): void {
	const isGoal = source.mode === 'self-guided';
	for (const [index, task] of source.tasks.entries()) {
		const { key = '', after = [] } = tasks[index] ?? {};
		const own = isGoal ? after.flatMap((reference) => resolveReference(db, epicId, reference) ?? []) : [];
		const blockers = [...own, ...(blockersHere.get(task.id) ?? [])];
		const id = resolveReference(db, epicId, key);
		if (id && blockers.length > 0) addBlockers(db, id, blockers);
		if (id && isGoal && task.state !== 'open') writeStatus(db, id, task.state);
	}
}

/** An export that is imported where it was made must not bring its work a second time. */
function withoutExistingTasks(db: Database, source: ReadSource, isHere: (id: string) => boolean): ReadSource {
	const isOwn = ({ id, tasks }: SourcePlan): boolean =>
		id !== undefined &&
		lookUpEpic(db, id) !== undefined &&
		(!readOrigin(acceptedPlan(db, id)) || tasks.some((task) => isHere(task.id)));
	const own: string[] = [];
	const plans = source.plans.flatMap((plan) => {
		if (isOwn(plan)) own.push(plan.id ?? '');
		if (isOwn(plan) || !plan.id) return plan.id ? [] : [plan];
		const tasks = plan.tasks.flatMap((task) => {
			if (!isHere(task.id)) return [{ ...task, after: task.after.filter((id) => !isHere(id)) }];
			own.push(task.id);
			return [];
		});
		const copies = new Map(tasks.map((task) => [task.id, task]));
		for (const task of tasks) task.parent &&= copies.get(task.parent.id);
		return tasks.length === 0 && plan.tasks.length > 0 ? [] : [{ ...plan, tasks }];
	});
	const notes = noteOfAll('already_here', 'epics and tasks that already exist here were skipped', own);
	return { ...source, plans, notes: [...source.notes, ...notes] };
}

/** Tells whether a task was exported from this database. Its copy from an earlier import can have the same id. */
function originalsIn(db: Database, { plans }: ReadSource): (id: string) => boolean {
	const copies = plans.flatMap(({ id, notesFrom = '' }) => {
		const origin = id !== undefined && lookUpEpic(db, id) ? readOrigin(acceptedPlan(db, id)) : undefined;
		return origin && origin.from !== readOrigin(notesFrom)?.from ? [id] : [];
	});
	const copied = new Set<string | null | undefined>(copies);
	return (id) => {
		const epics = id.startsWith('f-') ? db.column<string | null>('SELECT epic_id FROM tasks WHERE id = ?', id) : [];
		return epics.some((epicId) => !copied.has(epicId));
	};
}

function isHeld({ state }: SourceTask): boolean {
	return state === 'cancelled' || state === 'paused';
}
