// Where a run stands. It is stored with every finished step, and is all that another process needs to go on.
import * as z from 'zod';
import { noteSections } from '../plan/model.ts';
import { type RunRow, writeProgress } from '../tracker/runs/rows.ts';
import type { Database } from '../tracker/db/database.ts';
import { proofLevels } from '../tracker/work/proofs.ts';
import { type Spent, spentSchema } from './steps/budget.ts';

const texts = z.array(z.string());
const discoveries = z.array(z.object({ section: z.enum(noteSections), text: z.string() }));

/** The task's work is the difference from `base`, a commit of the target branch, to `tip`. */
const work = z.object({ base: z.string(), tip: z.string(), discoveries });

const proof = z.object({ level: z.enum(proofLevels), note: z.string() });
/** `judgesDiff` shows the judges that changed without approval. */
const ruling = proof.extend({ judgesDiff: z.string().optional() });

// What 0.1.0 stored lacks the fields that are optional or have a default.
const checked = z.object({
	tip: z.string(),
	criteria: texts,
	wordings: z.record(z.string(), z.string()).optional(),
	commands: texts,
	unrunnable: texts,
	/** The commands that failed, or else the criteria. */
	failed: texts.default([]),
	/** The waived checks that failed. */
	stillFailing: texts.default([]),
	ruling: ruling.optional(),
});

const delivery = z.object({
	commit: z.string(),
	isPlanInCommit: z.boolean(),
	/** Whether the plan in the user's checkout is to be ticked by itself. */
	editsCheckout: z.boolean().optional(),
	/** False for a criterion of a self-guided task that has more. */
	closesTask: z.boolean(),
	/** The epic's criteria that it proves. */
	met: texts,
	summary: z.string(),
	notes: discoveries,
	proof: proof.optional(),
	isVerified: z.boolean().default(true),
});

const progress = z.object({
	next: z.enum(['plan', 'do', 'check', 'act', 'land']),
	iteration: z.number(),
	/** The criterion that a self-guided task is working on. */
	criterion: z.string().nullable(),
	/** The branch that it lands on. */
	target: z.string(),
	work,
	/** The work as the open iteration found it, for a rollback. Null between iterations. */
	before: work.nullable(),
	/** The task as the plan step saw it. */
	planned: z.string(),
	/** The task as it is written did not do, so a model writes this run's plans from then on. */
	needsPlanner: z.boolean().default(false),
	/** How many of the user's messages the last do step had. */
	heard: z.number().nullable().default(null),
	/** What failed in the iteration before. */
	failedBefore: texts.default([]),
	/** What the last check step covered: the commit, the approved criteria and the commands. */
	checked: checked.nullable(),
	/** The epic's criteria that were other tasks' to prove when the work was last put on top of the target branch. */
	deferred: texts.default([]),
	/** The project's checks that failed before the work, under --skip-baseline. */
	failingOnBase: texts.default([]),
	/** It has gone back once for a check that can fail. */
	wasUnproven: z.boolean().default(false),
	/** Files that were left with conflict markers. */
	conflicts: texts,
	/** Written before the target branch moves. It counts once that branch holds its commit. */
	delivery: delivery.nullable(),
});

export type Progress = Readonly<z.output<typeof progress>>;
export type Work = Readonly<z.output<typeof work>>;
export type Checked = NonNullable<Progress['checked']>;
export type Ruling = z.output<typeof ruling>;
export type Delivery = z.output<typeof delivery>;

/** A new run takes over the work that an earlier one left on the task's branch. */
export function freshProgress(target: string, earlier?: Progress): Progress {
	return {
		next: 'plan',
		iteration: 0,
		criterion: null,
		target,
		work: earlier?.work ?? { base: '', tip: '', discoveries: [] },
		before: null,
		planned: '',
		needsPlanner: false,
		heard: null,
		failedBefore: [],
		checked: null,
		deferred: [],
		failingOnBase: [],
		wasUnproven: false,
		conflicts: earlier?.conflicts ?? [],
		delivery: null,
	};
}

export function readProgress(row: RunRow): Progress {
	return progress.parse({ ...JSON.parse(row.progress), target: row.target });
}

export function readSpent(row: RunRow): Spent {
	return z.object({ spent: spentSchema }).parse(JSON.parse(row.progress)).spent;
}

/** Call inside a transaction. */
export function storeProgress(db: Database, runId: string, { target, ...rest }: Progress, spent: Spent): void {
	writeProgress(db, runId, target, { ...rest, spent });
}
