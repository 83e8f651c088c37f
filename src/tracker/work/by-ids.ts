import { findWork, type Work } from './ids.ts';
import type { Tracker } from '../db/database.ts';

/** A task or an epic as it is afterwards. `changed` is false when it was so already. */
export type Result = Work & { changed: boolean };

export function idOf(work: Work): string {
	return work.kind === 'task' ? work.task.id : work.epic.id;
}

/** What each reference names, once. One that names nothing fails them all. */
export function findEach(tracker: Tracker, references: readonly string[]): Work[] {
	const found = references.map((reference) => findWork(tracker, reference));
	return [...new Map(found.map((work) => [idOf(work), work])).values()];
}

/** Changes all of them or none. `change` says whether it did anything. */
export function changeEach(tracker: Tracker, references: readonly string[], change: (work: Work) => boolean): Result[] {
	return tracker.change(() =>
		findEach(tracker, references)
			.map((work) => ({ id: idOf(work), changed: change(work) }))
			.map(({ id, changed }) => ({ ...findWork(tracker, id), changed })),
	);
}
