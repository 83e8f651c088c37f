// What Fuel saw when it tested a task's checks. docs/proof.md has the rules.
import type { Database } from '../db/database.ts';

/** Weakest first. */
export const proofLevels = ['none', 'reviewed', 'covered', 'proven'] as const;

export interface Proof {
	level: (typeof proofLevels)[number];
	/** What it saw, in words. */
	note: string;
}

/** As tasks, criteria and runs hold it. Null for work that Fuel did not put to the proof. */
export interface ProofFields {
	proof: Proof['level'] | null;
	proof_note: string | null;
}

export function describeProof({ proof, proof_note }: ProofFields): string {
	return proof === null ? '' : `${proof}: ${proof_note}`;
}

export function proofFields(proof: Proof | undefined): ProofFields {
	return { proof: proof?.level ?? null, proof_note: proof?.note ?? null };
}

export function weakestProof(proof: Proof | undefined, others: readonly ProofFields[]): Proof | undefined {
	const all = [proof, ...others.map(({ proof: level, proof_note }) => level && { level, note: proof_note ?? '' })];
	return proofLevels.flatMap((level) => all.find((one) => one?.level === level) ?? [])[0];
}

const setProof = 'SET proof = :proof, proof_note = :proof_note';

/** Call inside a transaction, after the task's status is written. */
export function writeProof(db: Database, ids: { runId: string; taskId: string }, proof: Proof | undefined): void {
	db.run(`UPDATE runs ${setProof} WHERE id = :id`, { ...proofFields(proof), id: ids.runId });
	db.run(`UPDATE tasks ${setProof} WHERE id = :id AND status IN ('done', 'review')`, {
		...proofFields(proof),
		id: ids.taskId,
	});
}

/** Call before they are marked as met: one that was met earlier keeps its proof. */
export function writeCriteriaProof(
	db: Database,
	epicId: string,
	keys: readonly string[],
	proof: Proof | undefined,
): void {
	for (const key of keys)
		db.run(`UPDATE criteria ${setProof} WHERE epic_id = :epicId AND key = :key AND NOT met`, {
			...proofFields(proof),
			epicId,
			key,
		});
}
