import { inRepository } from '../repository/repository.ts';
import { type Standing, standingNote, standingOf } from '../repository/standing.ts';
import { explainError } from '../system/errors.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { listEpics } from '../tracker/work/epics.ts';

export interface BranchRow extends Pick<Standing, 'branch' | 'base' | 'state' | 'conflicts'> {
	epic_id: string;
	advice: string | null;
}

/** The epics' branches that this clone has, as of the last fetch. Where git can't tell, as on a read-only disk, none. */
export async function listBranches(tracker: Tracker, env: NodeJS.ProcessEnv): Promise<BranchRow[]> {
	const rows: BranchRow[] = [];
	await inRepository(tracker, env, async (db, repository) => {
		const present = (await repository.git.run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split(
			'\n',
		);
		for (const { id } of listEpics(db).filter(({ branch }) => branch !== null && present.includes(branch))) {
			const standing = await standingOf(db, repository, id);
			if (!standing) continue;
			const { branch, base, state, conflicts } = standing;
			rows.push({ epic_id: id, branch, base, state, conflicts, advice: standingNote(standing, id) ?? null });
		}
	}).catch((error: unknown) => {
		if (!explainError(error)) throw error;
	});
	return rows;
}
