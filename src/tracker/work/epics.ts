import { isRetired } from '../../plan/model.ts';
import { FuelError } from '../../system/errors.ts';
import type { ProofSummary } from './proofs.ts';
import type { EpicStatus } from './statuses.ts';
import type { Database } from '../db/database.ts';

/** As `--json` prints it. */
export interface Epic {
	id: string;
	title: string;
	/** Follows from its tasks, and from `paused` while any is unfinished. */
	status: EpicStatus;
	paused: boolean;
	self_guided: boolean;
	/** From the project's root. */
	plan_file: string;
	/** Its own branch. Without one, it lands on the branch that is checked out. */
	branch: string | null;
	/** The issue that its pull request closes. */
	issue: string | null;
	tasks_done: number;
	/** Without the cancelled ones. */
	tasks_total: number;
	created_at: string;
}

/** Its proof is that of the landing which met it. */
export interface Criterion extends ProofSummary {
	key: string;
	text: string;
	description: string;
	verify: string[];
	met: boolean;
}

interface EpicRow extends Omit<Epic, 'status' | 'paused' | 'self_guided'> {
	paused: number;
	self_guided: number;
	running: number;
	cancelled: number;
}

const counted = (test: string): string => `(SELECT count(*) FROM tasks WHERE epic_id = e.id AND status ${test})`;
const select = `SELECT id, title, paused, self_guided, plan_file, issue, ${counted("= 'done'")} AS tasks_done,
	${counted("<> 'cancelled'")} AS tasks_total, ${counted("IN ('in_progress', 'review')")} AS running,
	${counted("= 'cancelled'")} AS cancelled, created_at,
	(SELECT name FROM epic_branches WHERE epic_id = e.id) AS branch FROM epics e`;

/** Oldest first. */
export function listEpics(db: Database): Epic[] {
	return db.all<EpicRow>(`${select} ORDER BY seq`).map(toEpic);
}

/** A draft has no id, and so no epic. */
export function lookUpEpic(db: Database, id: string | undefined): Epic | undefined {
	if (id === undefined) return undefined;
	return db.all<EpicRow>(`${select} WHERE id = ?`, id).map(toEpic)[0];
}

/** By full id. `findEpic` takes what a user types. */
export function getEpic(db: Database, id: string): Epic {
	const epic = lookUpEpic(db, id);
	if (!epic) throw new FuelError('not_found', `There is no epic ${id}.`, { hint: 'See `fuel epics`.' });
	return epic;
}

/** The plan as it was last accepted, which is the one that runs. */
export function acceptedPlan(db: Database, id: string): string {
	return db.column<string>('SELECT plan_markdown FROM epics WHERE id = ?', id)[0] ?? '';
}

/** As they were accepted before, the latest first. */
export function earlierPlans(db: Database, id: string): string[] {
	return db.column('SELECT markdown FROM earlier_plans WHERE epic_id = ? ORDER BY rowid DESC', id);
}

/** Those that the epic is held to, in the plan's order. */
export function criteriaOf(db: Database, epicId: string): Criterion[] {
	return allCriteriaOf(db, epicId).filter((criterion) => !isRetired(criterion));
}

/** With the retired ones. */
export function allCriteriaOf(db: Database, epicId: string): Criterion[] {
	type Row = Omit<Criterion, 'verify' | 'met'> & { verify: string; met: number };
	return db
		.all<Row>(
			'SELECT key, text, description, verify, met, proof, proof_note FROM criteria WHERE epic_id = ? ORDER BY position',
			epicId,
		)
		.map((row) => ({ ...row, verify: JSON.parse(row.verify), met: row.met === 1 }));
}

/** Tasks that were paused on their own are not affected. */
export function setEpicPaused(db: Database, id: string, isPaused: boolean): Epic {
	return db.change(() => {
		db.run('UPDATE epics SET paused = ? WHERE id = ?', Number(isPaused), id);
		return getEpic(db, id);
	});
}

function toEpic(row: EpicRow): Epic {
	const { id, title, plan_file, branch, issue, tasks_done, tasks_total, created_at } = row;
	return {
		id,
		title,
		status: statusOf(row),
		paused: row.paused === 1,
		self_guided: row.self_guided === 1,
		plan_file,
		branch,
		issue,
		tasks_done,
		tasks_total,
		created_at,
	};
}

function statusOf({ paused, tasks_done, tasks_total, running, cancelled }: EpicRow): EpicStatus {
	if (tasks_total > 0 && tasks_done === tasks_total) return 'done';
	if (tasks_total === 0 && cancelled > 0) return 'cancelled';
	if (paused) return 'paused';
	return tasks_done + running > 0 ? 'in_progress' : 'open';
}
