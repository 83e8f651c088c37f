import { existsSync } from 'node:fs';
import { type OpsFacts, type OpsPreview, runOps } from '../../plan/ops/batch.ts';
import type { PlanOps } from '../../plan/ops/schema.ts';
import { comparePlans, epicIdOf } from '../../plan/store.ts';
import { FuelError, isFuelError } from '../../system/errors.ts';
import { sameBytes } from '../../system/files.ts';
import { conversationFiles } from '../../project/conversations.ts';
import { usedKeys } from '../accept/preview.ts';
import { writeBranch } from '../work/epic-branch.ts';
import { knownPlans, planOfEpic } from './files.ts';
import { lookUpEpic } from '../work/epics.ts';
import type { Tracker } from '../tracker.ts';
import type { Database } from '../db/database.ts';

export type { OpsPreview };

/** What a batch would do. Writes and creates nothing. */
export function previewOps(tracker: Tracker, ops: PlanOps): OpsPreview {
	return tracker.use((db) => resolveOps(db, ops));
}

/** Applies a batch whole or not at all. Given the preview that the user saw, it applies exactly that or nothing. */
export function applyOps(tracker: Tracker, ops: PlanOps, shown?: OpsPreview): OpsPreview {
	const { project } = tracker;
	// The lock is the database's, and a batch that is refused or changes nothing must not create one.
	if (!existsSync(project.databaseFile)) {
		try {
			const preview = tracker.use((db) => resolveOps(db, ops, shown));
			if (preview.files.length === 0) return preview;
		} catch (error) {
			// Unless another command has begun to write meanwhile, and only half of its change was seen.
			if (!existsSync(project.databaseFile)) throw error;
		}
	}
	return tracker.use(
		(db) =>
			db.change((files) => {
				const preview = resolveOps(db, ops, shown);
				for (const { path, after, epicId } of preview.files) {
					if (epicId && !after) writeBranch(db, epicId, { old_copy: null });
					if (after) files.write(path, after);
					else files.remove(path);
				}
				for (const path of preview.deletedDrafts.flatMap((draft) => conversationFiles(project, draft)))
					files.remove(path);
				return preview;
			}),
		{ create: true },
	);
}

function resolveOps(db: Database, ops: PlanOps, shown?: OpsPreview): OpsPreview {
	const stale = (cause?: unknown): FuelError =>
		new FuelError('stale_preview', 'The plans have changed since the preview, so nothing was applied.', {
			hint: 'Preview the operations again.',
			cause,
		});
	let preview: OpsPreview;
	try {
		preview = runOps(db.project, ops, factsOf(db), shown?.time ?? Date.now());
	} catch (error) {
		throw shown && isFuelError(error) ? stale(error) : error;
	}
	if (shown && !sameFiles(shown, preview)) throw stale();
	return preview;
}

function sameFiles(left: OpsPreview, right: OpsPreview): boolean {
	return (
		left.files.length === right.files.length &&
		left.files.every(({ path, before, after }, index) => {
			const other = right.files[index];
			return other?.path === path && sameBytes(other.before, before) && sameBytes(other.after, after);
		})
	);
}

function factsOf(db: Database): OpsFacts {
	return {
		plans: knownPlans(db).sort(comparePlans),
		usedKeys: (epicId) => usedKeys(db, epicId),
		unfinishedTasks(file) {
			const epic = lookUpEpic(db, epicIdOf(file));
			const home = epic && planOfEpic(db, epic.id);
			return epic && home?.path === file.path ? epic.tasks_total - epic.tasks_done : undefined;
		},
	};
}
