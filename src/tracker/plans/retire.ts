// Retires a criterion, and accepts nothing else that the plan's file may hold.
import { errorsIn, isRetired } from '../../plan/model.ts';
import { parsePlan } from '../../plan/parse.ts';
import { planFileOf } from '../../plan/store.ts';
import { normalizeKey } from '../../plan/syntax/fields.ts';
import { withRetired } from '../../plan/write/edit.ts';
import { FuelError, usageError } from '../../system/errors.ts';
import { applyAcceptance } from '../accept/apply.ts';
import { previewAcceptance } from '../accept/preview.ts';
import { editEpicPlan } from '../changes/close.ts';
import type { Database } from '../db/database.ts';
import { allCriteriaOf, type Criterion, type Epic } from '../work/epics.ts';
import { planOfEpic } from './files.ts';
import { currentPlan } from './progress.ts';
import { join } from 'node:path';

/** Gives the criterion as it was. */
export function retireCriterion(db: Database, epic: Epic, written: string, reason: string): Criterion {
	const key = normalizeKey(written);
	if (!/[^\s*_]/.test(reason)) throw usageError('Say why it no longer applies.', 'See `fuel retire --help`.');
	return db.change(() => {
		const criterion = allCriteriaOf(db, epic.id).find((other) => other.key === key);
		if (!criterion)
			throw new FuelError('not_found', `${epic.id} has no criterion ${written}.`, {
				hint: `See \`fuel show ${epic.id}\`.`,
			});
		if (isRetired(criterion)) return criterion;
		const text = withRetired(currentPlan(db, epic.id), key, reason);
		const { criteria, findings } = parsePlan(text);
		const result = criteria.find((other) => other.key === key);
		if (
			!result ||
			!isRetired(result) ||
			result.verify.join('\0') !== criterion.verify.join('\0') ||
			errorsIn(findings)[0]
		) {
			throw new FuelError('bad_plan', `The reason cannot be written under ${key} so that it reads back the same.`, {
				hint: `Add a line \`- retired: REASON\` under it yourself, and run \`fuel accept-plan ${epic.id}\`.`,
			});
		}
		const path = planOfEpic(db, epic.id)?.path ?? join(db.project.root, epic.plan_file);
		const preview = previewAcceptance(db, planFileOf(path, Buffer.from(text)), { mayBeEmpty: true, keepsFile: true });
		applyAcceptance(db, preview, { paused: false });
		editEpicPlan(db, epic.id, (current) => withRetired(current, key, reason));
		return criterion;
	});
}
