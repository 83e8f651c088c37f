// Where a run stands. It is stored with every result, and is all that another process needs to go on.
import * as z from 'zod';
import { noteSections } from '../../plan/model.ts';
import type { RunRow } from '../../tracker/runs/rows.ts';
import { type Proof, proofLevels } from '../../tracker/work/proofs.ts';

const texts = z.array(z.string());
const discoveries = z.array(z.object({ section: z.enum(noteSections), text: z.string() }));

/** The task's work is the difference from `base`, a commit of the target branch, to `tip`. */
const work = z.object({ base: z.string(), tip: z.string(), discoveries });

const proof: z.ZodType<Proof> = z.looseObject({ level: z.enum(proofLevels), note: z.string() });

const evidence = z.object({
	proof,
	/** What each of the task's own commands shows by itself. */
	byCommand: z.record(z.string(), proof),
	/** The tests and build files that changed without approval, if the checks need those changes. */
	unapprovedDiff: z.string().optional(),
});

/** What is known of one commit, `tip`. */
const checked = z.object({
	tip: z.string(),
	/** What the check step judged, by the criterion's id. */
	wordings: z.record(z.string(), z.string()),
	/** The criteria that it could not judge, with its reasons. */
	undecided: z.record(z.string(), z.string()),
	caveats: texts,
	commands: texts,
	unrunnable: texts,
	/** The commands that failed, or else the criteria. */
	failed: texts,
	/** The waived checks that failed. */
	stillFailing: texts,
	/** Null if a command failed, or the user has added to the work since. */
	evidence: evidence.nullable(),
});

const counterexample = z.object({ id: z.string(), text: z.string(), command: z.string() });

const delivery = z.object({
	commit: z.string(),
	/** False for a criterion of a self-guided task that has more. */
	closesTask: z.boolean(),
	/** The epic's criteria that it meets, each with the proof of its own commands. */
	met: z.record(z.string(), proof.nullable()),
	summary: z.string(),
	notes: discoveries,
	caveats: texts,
	proof: proof.optional(),
	isVerified: z.boolean(),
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
	/** The work has been put on top of the target branch since the last decision. */
	isCaughtUp: z.boolean(),
	/** The epic's criteria that were other tasks' to prove at that time. */
	deferred: texts,
	/** Files that were left with conflict markers. */
	conflicts: texts,
	/** The commit that `failingOnBase` is about. */
	baseline: z.string().nullable(),
	/** The project's checks that fail there, under --skip-baseline. */
	failingOnBase: texts,
	/** The task as the plan step saw it. */
	planned: z.string(),
	/** The task as it is written did not do, so a model writes this run's plans from then on. */
	needsPlanner: z.boolean(),
	/** How many of the user's messages the last do step had. */
	heard: z.number().nullable(),
	checked: checked.nullable(),
	/** What failed in the iteration before. */
	failedBefore: texts,
	/** The check step's commands that showed a fault. They must pass too. */
	counterexamples: z.array(counterexample),
	/** Each of these sends the work back only once. */
	hadGaps: z.boolean(),
	wasUnproven: z.boolean(),
	/** The files and subject that a commit hook last refused. */
	refused: z.string().nullable(),
	/** The finished commit, which has been through the hooks. */
	committed: z.string().nullable(),
	/** The known secrets that it holds. */
	leaks: z.array(z.object({ name: z.string(), file: z.string() })),
	/** Written before the target branch moves. It counts once that branch holds its commit. */
	delivery: delivery.nullable(),
});

export const spentSchema = z.object({ iterations: z.number(), ms: z.number(), usd: z.number() });

export type Progress = Readonly<z.output<typeof progress>>;
export type Work = Readonly<z.output<typeof work>>;
export type Checked = z.output<typeof checked>;
export type Evidence = z.output<typeof evidence>;
export type Counterexample = z.output<typeof counterexample>;
export type Delivery = z.output<typeof delivery>;
export type Spent = z.output<typeof spentSchema>;

export function nothingSpent(): Spent {
	return { iterations: 0, ms: 0, usd: 0 };
}

/** A new run takes over the work that an earlier one left on the task's branch. */
export function freshProgress(target: string, earlier?: Progress): Progress {
	return {
		next: 'plan',
		iteration: 0,
		criterion: null,
		target,
		work: earlier?.work ?? { base: '', tip: '', discoveries: [] },
		before: null,
		isCaughtUp: false,
		deferred: [],
		conflicts: earlier?.conflicts ?? [],
		baseline: null,
		failingOnBase: [],
		planned: '',
		needsPlanner: false,
		heard: null,
		checked: null,
		failedBefore: [],
		counterexamples: [],
		hadGaps: false,
		wasUnproven: false,
		refused: null,
		committed: null,
		leaks: [],
		delivery: null,
	};
}

export function readProgress(row: RunRow): Progress {
	return progress.parse({ ...JSON.parse(row.progress), target: row.target });
}

export function readSpent(row: RunRow): Spent {
	return z.object({ spent: spentSchema }).parse(JSON.parse(row.progress)).spent;
}
