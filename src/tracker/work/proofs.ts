// What Fuel saw when it tested a task's checks. docs/proof.md has the rules.
import type { Database } from '../db/database.ts';

/** Weakest first. */
export const proofLevels = ['none', 'reviewed', 'covered', 'proven'] as const;

export type GapKind = 'unrun_file' | 'unrun_function' | 'unrun_branch' | 'emptied_function' | 'mutant' | 'untried';

/** Changed code that could be wrong without a check failing. */
export interface Gap {
	/** From the top of the repository. */
	file: string;
	line: number;
	kind: GapKind;
	/** A whole sentence. */
	message: string;
}

/** A change to what judges the work: an existing test, a setting for tests, a build file or the dependencies. */
export interface ChangedTest {
	file: string;
	/** In the old file for what was removed, and otherwise in the new one. */
	line: number;
	kind: 'removed' | 'skipped' | 'rewritten' | 'settings' | 'build_lines' | 'dependencies';
	/** Whether the task's `files` name it. */
	named: boolean;
	/** A whole sentence. */
	message: string;
}

export interface Proof {
	level: (typeof proofLevels)[number];
	/** What it saw, in words. */
	note: string;
	gaps?: Gap[];
	changedTests?: ChangedTest[];
}

/** As a criterion holds it. Null for work that Fuel did not put to the proof. */
export interface ProofSummary {
	proof: Proof['level'] | null;
	proof_note: string | null;
}

/** As tasks and runs hold it. */
export interface ProofFields extends ProofSummary {
	proof_gaps: Gap[];
	changed_tests: ChangedTest[];
}

export function describeProof({ proof, proof_note }: ProofSummary): string {
	return proof === null ? '' : `${proof}: ${proof_note}`;
}

/** For a gap or a changed test. */
export function describePlace({ file, line, message }: Gap | ChangedTest): string {
	return `${file}:${line}: ${message}`;
}

export function proofFields(proof: Proof | undefined): ProofFields {
	return {
		proof: proof?.level ?? null,
		proof_note: proof?.note ?? null,
		proof_gaps: proof?.gaps ?? [],
		changed_tests: proof?.changedTests ?? [],
	};
}

/** The gaps and changed tests stay those of `proof`. */
export function weakestProof(proof: Proof | undefined, others: readonly ProofSummary[]): Proof | undefined {
	const all = [proof, ...others.map(({ proof: level, proof_note }) => level && { level, note: proof_note ?? '' })];
	const [weakest] = proofLevels.flatMap((level) => all.find((one) => one?.level === level) ?? []);
	return weakest && { ...proof, ...weakest };
}

const setSummary = 'SET proof = :proof, proof_note = :proof_note';
const setProof = `${setSummary}, proof_gaps = :gaps, changed_tests = :tests`;

/** Call inside a transaction, after the task's status is written. */
export function writeProof(db: Database, ids: { runId: string; taskId: string }, proof: Proof | undefined): void {
	const { proof_gaps, changed_tests, ...summary } = proofFields(proof);
	const values = { ...summary, gaps: JSON.stringify(proof_gaps), tests: JSON.stringify(changed_tests) };
	db.run(`UPDATE runs ${setProof} WHERE id = :id`, { ...values, id: ids.runId });
	db.run(`UPDATE tasks ${setProof} WHERE id = :id AND status IN ('done', 'review')`, { ...values, id: ids.taskId });
}

/** Call before they are marked as met: one that was met earlier keeps its proof. */
export function writeCriteriaProof(
	db: Database,
	epicId: string,
	keys: readonly string[],
	proof: Proof | undefined,
): void {
	const values = { proof: proof?.level ?? null, proof_note: proof?.note ?? null, epicId };
	for (const key of keys)
		db.run(`UPDATE criteria ${setSummary} WHERE epic_id = :epicId AND key = :key AND NOT met`, { ...values, key });
}
