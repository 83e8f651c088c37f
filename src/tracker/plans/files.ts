// The plans that commands see: the checkout's files, and those that live on their epic's branch.
import { join } from 'node:path';
import { findEpicPlan, findPlan, type PlanFile, planFileOf, readPlanFiles } from '../../plan/store.ts';
import { writeFileAtomic } from '../../system/files.ts';
import type { Database } from '../db/database.ts';
import { getEpic } from '../work/epics.ts';
import { currentPlan } from './progress.ts';

export function knownPlans(db: Database): PlanFile[] {
	return readPlanFiles(db.project, plansOnBranches(db));
}

/** Takes all that `findPlan` does. */
export function findKnownPlan(db: Database, reference: string, cwd: string): PlanFile {
	return findPlan(db.project, reference, cwd, plansOnBranches(db));
}

export function planOfEpic(db: Database, epicId: string): PlanFile | undefined {
	return (
		plansOnBranches(db, epicId)[0] ?? findEpicPlan(db.project, { id: epicId, planFile: getEpic(db, epicId).plan_file })
	);
}

/** Where the checkout has no file, or only the committed one that the branch has outrun. No git is started. */
export function plansOnBranches(db: Database, epicId?: string): PlanFile[] {
	const rows = db.all<{ id: string; planFile: string; name: string; old_copy: string }>(
		`SELECT id, plan_file AS planFile, name, old_copy FROM epic_branches JOIN epics ON id = epic_id
		WHERE old_copy IS NOT NULL AND name IS NOT NULL AND id = coalesce(?, id)`,
		epicId ?? null,
	);
	return rows.flatMap((row) => {
		const file = findEpicPlan(db.project, row);
		if (file && (file.text === '' || file.text !== row.old_copy)) return [];
		const text = currentPlan(db, row.id, file?.text);
		return planFileOf(file?.path ?? join(db.project.root, row.planFile), Buffer.from(text), row.name);
	});
}

/** For a command that edits the plan. */
export function bringBack(file: PlanFile): PlanFile {
	if (file.branch === undefined) return file;
	writeFileAtomic(file.path, file.bytes);
	return planFileOf(file.path, file.bytes);
}
