import { findWork, type Work } from '../work/ids.ts';
import type { Database } from '../db/database.ts';

/** A task or an epic as it is afterwards. `changed` is false when it was so already. */
export type Result = Work & { changed: boolean };

export function idOf(work: Work): string {
	return work.kind === 'task' ? work.task.id : work.epic.id;
}

/** What each reference names, once. One that names nothing fails them all. */
export function findEach(db: Database, references: readonly string[]): Work[] {
	const found = references.map((reference) => findWork(db, reference));
	return [...new Map(found.map((work) => [idOf(work), work])).values()];
}

/** Changes all of them or none. `change` says whether it did anything. */
export function changeEach(db: Database, references: readonly string[], change: (work: Work) => boolean): Result[] {
	return db.change(() =>
		findEach(db, references)
			.map((work) => ({ id: idOf(work), changed: change(work) }))
			.map(({ id, changed }) => ({ ...findWork(db, id), changed })),
	);
}
