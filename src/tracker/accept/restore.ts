import { comparePlans } from '../../plan/store.ts';
import { FuelError } from '../../system/errors.ts';
import { projectPath } from '../../project/project.ts';
import type { PlanStanding } from '../plans/drift.ts';
import type { Database } from '../db/database.ts';
import { requireAcceptable } from './apply.ts';
import { type Acceptance, type AcceptOptions, previewAcceptance } from './preview.ts';

/**
 * Previews the plans that have an id which this database lacks, oldest first. Each was accepted once, somewhere.
 * Drafts and changed plans never were, and are left for the user to accept one by one.
 */
export function previewRestore(
	db: Database,
	drift: readonly PlanStanding[],
	options: AcceptOptions = {},
): Acceptance[] {
	const together = drift
		.filter(({ state }) => state === 'unknown')
		.map(({ file }) => file)
		.sort(comparePlans);
	const homes = new Map<string | undefined, string>();
	return together.map((file) => {
		const acceptance = previewAcceptance(db, file, { ...options, mayBeEmpty: true, together });
		const path = projectPath(db.project, file.path);
		requireAcceptable(acceptance, path);
		const twin = homes.get(acceptance.epicId);
		if (twin) {
			throw new FuelError('duplicate_id', `${twin} and ${path} are both plans of ${acceptance.epicId}.`, {
				hint: "Remove one, or take the id out of the copy's title and name.",
			});
		}
		homes.set(acceptance.epicId, path);
		return acceptance;
	});
}
