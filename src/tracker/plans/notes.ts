import { appendNotes, notesIn } from '../../plan/write/edit.ts';
import { noteSections } from '../../plan/model.ts';
import { findEpicPlan } from '../../plan/store.ts';
import { acceptedPlan, type Epic } from '../work/epics.ts';
import type { Database } from '../db/database.ts';
import { withProgress } from './progress.ts';

/** The plan that runs, with the notes that its file and its tasks have gathered since. */
export function planWithNotes(db: Database, { id, plan_file }: Epic): string {
	const file = findEpicPlan(db.project, { id, planFile: plan_file });
	const accepted = acceptedPlan(db, id);
	if (!file || file.text === accepted) return withProgress(db, id, accepted);
	const noted = noteSections.reduce((text, name) => {
		const known = new Set(notesIn(accepted, name));
		return appendNotes(
			text,
			name,
			notesIn(file.text, name).filter((entry) => !known.has(entry)),
		);
	}, accepted);
	return withProgress(db, id, noted);
}
