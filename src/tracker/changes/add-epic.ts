import { asProse, renderPlan } from '../../plan/write/render.ts';
import { newDraftPath, planFileOf } from '../../plan/store.ts';
import { applyAcceptance } from '../accept/apply.ts';
import { previewAcceptance } from '../accept/preview.ts';
import { requireTitle } from './add.ts';
import type { Epic } from '../work/epics.ts';
import type { Database } from '../db/database.ts';

export interface EpicRequest {
	title: string;
	description?: string;
	selfGuided?: boolean;
}

/** A paused epic with no tasks, made by accepting a plan that has none. */
export function addEpic(db: Database, { title, description = '', selfGuided }: EpicRequest): Epic {
	const text = renderPlan({
		title: requireTitle(title),
		mode: selfGuided ? 'self-guided' : 'pre-planned',
		created: new Date().toISOString(),
		body: asProse(description),
	});
	return db.change((files) => {
		const file = planFileOf(newDraftPath(db.project, title), Buffer.from(text));
		files.write(file.path, file.bytes);
		return applyAcceptance(db, previewAcceptance(db, file, { mayBeEmpty: true }), { paused: true });
	});
}
