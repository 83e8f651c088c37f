// How the plan files stand to the database. Drift is only ever shown: it never blocks, and never changes what runs.
import { errorsIn, type Finding } from '../../plan/model.ts';
import { epicIdOf, type PlanFile } from '../../plan/store.ts';
import { isSameButForProgress } from '../../plan/write/unparsed.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { previewAcceptance, stateOf } from '../accept/preview.ts';
import { restoreHint } from '../db/damage.ts';
import type { Database } from '../db/database.ts';
import { knownPlans } from './files.ts';

export interface PlanStanding {
	file: PlanFile;
	/** `unknown` has an epic's id that this database lacks, as in a fresh clone. */
	state: 'accepted' | 'changed' | 'draft' | 'unknown';
	epicId: string | undefined;
	/** What would keep it from being accepted, apart from having nothing to do yet. */
	errors: Finding[];
}

/** Every file in .fuel/plans, by name. One that only Fuel has touched since it was accepted is not parsed. */
export function planStandings(db: Database): PlanStanding[] {
	return db.snapshot(() => {
		const files = knownPlans(db).map((file) => ({ file, epicId: untouchedEpic(db, file) }));
		const together = files.filter(({ epicId }) => epicId === undefined).map(({ file }) => file);
		return files.map(({ file, epicId }): PlanStanding => {
			if (epicId !== undefined) return { file, state: 'accepted', epicId, errors: [] };
			const acceptance = previewAcceptance(db, file, { mayBeEmpty: true, together });
			const errors = errorsIn(acceptance.findings);
			return { file, state: stateOf(acceptance), epicId: epicIdOf(file), errors };
		});
	});
}

/** The files that accepting would do something for. */
export function findDrift(db: Database): PlanStanding[] {
	return planStandings(db).filter(({ state }) => state !== 'accepted');
}

/** For a clone that has not loaded its plans. */
export function hintToRestore(db: Database): string | undefined {
	return planStandings(db).some(({ state }) => state === 'unknown') ? restoreHint : undefined;
}

/** A plan file that is waiting to be accepted, as `--json` prints it. */
export interface DriftEntry {
	plan_file: string;
	state: PlanStanding['state'];
	epic_id: string | null;
}

export function listDrift(project: Project, standings: readonly PlanStanding[]): DriftEntry[] {
	return standings
		.filter(({ state }) => state !== 'accepted')
		.map(({ file, state, epicId }) => ({ plan_file: projectPath(project, file.path), state, epic_id: epicId ?? null }));
}

/** The epic whose accepted text this is, apart from notes and ticks that agree. In any doubt, none. */
function untouchedEpic(db: Database, { path, text }: PlanFile): string | undefined {
	const epic = db.get<{ id: string; plan_markdown: string }>(
		'SELECT id, plan_markdown FROM epics WHERE plan_file = ? AND NOT has_deferred',
		projectPath(db.project, path),
	);
	if (!epic) return undefined;
	let finished: Set<string> | undefined;
	const isFinished = (key: string): boolean => {
		finished ??= finishedKeys(db, epic.id);
		return finished.has(key);
	};
	return isSameButForProgress(text, epic.plan_markdown, isFinished) ? epic.id : undefined;
}

function finishedKeys(db: Database, epicId: string): Set<string> {
	return new Set(
		db.column<string>(
			`SELECT plan_key FROM tasks WHERE epic_id = ? AND status = 'done'
			UNION ALL SELECT key FROM criteria WHERE epic_id = ? AND met`,
			epicId,
			epicId,
		),
	);
}
