// The loop's one way to the database: read a run's facts, and record what happened.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { goalKey } from '../../plan/model.ts';
import { applyRewording } from '../accept/write-tasks.ts';
import { setCriteriaMet } from '../changes/close.ts';
import type { Database } from '../db/database.ts';
import { userImagesOf, userWordsOf } from '../plans/user-words.ts';
import { addLandedCommit } from '../work/epic-branch.ts';
import { acceptedPlan, type Criterion, criteriaOf, getEpic } from '../work/epics.ts';
import {
	type Proof,
	type ProofFields,
	proofFields,
	weakestProof,
	writeCriteriaProof,
	writeProof,
} from '../work/proofs.ts';
import { unfinishedStatuses } from '../work/statuses.ts';
import { writeStatus } from '../work/task-rows.ts';
import { blockersOf, getTask, listTasks, type Task, type TaskQuestion } from '../work/tasks.ts';
import { releaseRun, type RunEnding } from './claims.ts';
import { recordChild } from './locks.ts';
import {
	addDiscoveries,
	addHistoryEntry,
	deleteRun,
	type Discovery,
	discoveriesFor,
	latestRun,
	type RunRow,
} from './rows.ts';
import {
	type Cost,
	type HistoryEntry,
	listRuns,
	type LoopState,
	loopStateOf,
	messagesTo,
	type RunRecord,
	type StepRecord,
	stepsOf,
} from './runs.ts';

/** What the loop decides by. The user may change any of it from another terminal. */
export interface RunFacts extends LoopState {
	task: Task;
	/** The commit that the task merges in, for `fuel sync`. */
	merges: string | null;
	/** In place of the merge base that git would find. */
	mergeBase?: string;
	isEpicPaused: boolean;
	criteria: Criterion[];
	/** The epic's other tasks that are still to be done. */
	unfinished: Task[];
	messages: ReturnType<typeof messagesTo>;
}

/** What the steps are told beside that. */
export interface Background {
	plan: string;
	userWords: string;
	/** The commit that the checkout was on when the plan was accepted. */
	approvedCommit: string | null;
	/** The epic's other tasks. */
	others: Task[];
	blockers: Task[];
	notes: Discovery[];
}

export interface Landed {
	commit: string;
	closesTask: boolean;
	met: Record<string, Proof | null>;
	summary: string;
	notes: Discovery[];
	caveats: string[];
	proof?: Proof;
	isVerified: boolean;
}

export class RunStore {
	readonly id: string;
	readonly taskId: string;
	/** The run's folder. */
	readonly dir: string;
	private readonly db: Database;

	constructor(db: Database, { id, task_id }: RunRow) {
		this.db = db;
		this.id = id;
		this.taskId = task_id;
		this.dir = join(db.project.runsDir, id);
	}

	/** Undefined once the task has been removed. */
	facts(): RunFacts | undefined {
		const { db, taskId } = this;
		return db.snapshot(() => {
			if (latestRun(db, taskId)?.id !== this.id) return undefined;
			const task = getTask(db, taskId);
			const { epic_id: epicId } = task;
			const unfinished = epicId === null ? [] : listTasks(db, { epicId, statuses: unfinishedStatuses });
			return {
				task,
				mergeBase: db.column<string | null>('SELECT merge_base FROM tasks WHERE id = ?', taskId)[0] ?? undefined,
				merges: db.column<string | null>('SELECT merges FROM tasks WHERE id = ?', taskId)[0] ?? null,
				isEpicPaused: epicId !== null && getEpic(db, epicId).paused,
				criteria: epicId === null ? [] : criteriaOf(db, epicId),
				unfinished: unfinished.filter(({ id }) => id !== taskId),
				messages: this.messages(),
				...(loopStateOf(db, taskId) ?? { outputs: {}, journal: [] }),
			};
		});
	}

	background({ id, epic_id: epicId }: Task): Background {
		const { db } = this;
		const own = { blockers: blockersOf(db, id), notes: discoveriesFor(db, id, epicId) };
		if (epicId === null) return { plan: '', userWords: '', approvedCommit: null, others: [], ...own };
		return {
			plan: acceptedPlan(db, epicId),
			userWords: userWordsOf(db, epicId),
			approvedCommit: db.column<string | null>('SELECT approved_commit FROM epics WHERE id = ?', epicId)[0] ?? null,
			others: listTasks(db, { epicId }).filter((task) => task.id !== id),
			...own,
		};
	}

	/** Those that the user gave while planning. */
	images({ epic_id }: Task): ReturnType<typeof userImagesOf> {
		return epic_id === null ? [] : userImagesOf(this.db, epic_id).filter(({ path }) => existsSync(path));
	}

	messages(): RunFacts['messages'] {
		return messagesTo(this.db, this.taskId);
	}

	steps(): StepRecord[] {
		return stepsOf(this.db, this.id);
	}

	/** What it spent and proved: nothing, if it was forgotten. */
	totals(): Pick<RunRecord, 'iterations' | 'seconds'> & Cost & ProofFields {
		const run = listRuns(this.db, { taskId: this.taskId, limit: 1 }).find(({ id }) => id === this.id);
		const { iterations = 0, seconds = 0, cost_usd = 0, input_tokens = 0, output_tokens = 0 } = run ?? {};
		const { proof, proof_note, proof_gaps, changed_tests } = run ?? proofFields(undefined);
		return { iterations, seconds, cost_usd, input_tokens, output_tokens, proof, proof_note, proof_gaps, changed_tests };
	}

	/** Whether any task landed as this commit. */
	isLanding(commit: string): boolean {
		return this.db.get('SELECT 1 FROM landed_commits WHERE commit_hash = ?', commit) !== undefined;
	}

	/** The writes in `work` happen whole or not at all. */
	together(work: () => void): void {
		this.db.change(work);
	}

	save({ target, ...progress }: { target: string }, spent: object): void {
		this.write(
			'UPDATE runs SET target = ?, progress = ? WHERE id = ?',
			target,
			JSON.stringify({ ...progress, spent }),
			this.id,
		);
	}

	note(entry: Omit<HistoryEntry, 'at' | 'run_id'>): void {
		this.together(() => addHistoryEntry(this.db, this.taskId, { run_id: this.id, ...entry }));
	}

	noteChild(pid: number): void {
		recordChild(this.db, pid);
	}

	/** Gives the step's number. */
	beginStep(step: Pick<StepRecord, 'role' | 'iteration' | 'criterion' | 'agent'>): number {
		const [number = 1] = this.db.column<number>('SELECT count(*) + 1 FROM steps WHERE run_id = ?', this.id);
		this.write(
			`INSERT INTO steps (run_id, number, role, iteration, criterion, agent, status, started_at)
			VALUES (:id, :number, :role, :iteration, :criterion, :agent, 'running', :at)`,
			{ ...step, id: this.id, number, at: new Date().toISOString() },
		);
		return number;
	}

	chargeStep(number: number, cost: Cost): void {
		this.write(
			`UPDATE steps SET cost_usd = cost_usd + :cost_usd, input_tokens = input_tokens + :input_tokens,
			output_tokens = output_tokens + :output_tokens WHERE run_id = :id AND number = :number`,
			{ ...cost, id: this.id, number },
		);
	}

	/** An interrupted step has no `output`. */
	endStep(
		step: Pick<StepRecord, 'number' | 'role' | 'agent' | 'status' | 'outcome' | 'summary'>,
		output?: object,
	): void {
		this.write(
			`UPDATE steps SET agent = :agent, status = :status, outcome = :outcome, summary = :summary, ended_at = :at
			WHERE run_id = :id AND number = :number`,
			{ ...step, id: this.id, at: new Date().toISOString() },
		);
		// It selects the task, which may have been removed from another terminal.
		const sql = 'INSERT OR REPLACE INTO latest_outputs SELECT id, ?, ? FROM tasks WHERE id = ?';
		if (output) this.write(sql, step.role, JSON.stringify(output), this.taskId);
	}

	ask(question: TaskQuestion): void {
		this.together(() => writeStatus(this.db, this.taskId, 'in_progress', { question }));
	}

	/** Gives the task the wording that was accepted for it during its run. */
	applyRewording(task: Task): void {
		applyRewording(this.db, task);
	}

	/** Call once the target branch holds the commit. */
	recordLanding({ commit, closesTask, met, summary, notes, caveats, proof, isVerified }: Landed): void {
		const { db, taskId } = this;
		this.together(() => {
			const { epic_id, plan_key } = getTask(db, taskId);
			// A self-guided task is as good as the weakest of its landings.
			const weakest = weakestProof(proof, plan_key === goalKey && closesTask ? criteriaOf(db, epic_id ?? '') : []);
			const verified = isVerified && weakest?.level !== 'none';
			if (closesTask) writeStatus(db, taskId, 'done', { verified, commit, reason: summary });
			this.writeEvidence(weakest, caveats);
			for (const [key, own] of Object.entries(met)) writeCriteriaProof(db, epic_id ?? '', [key], own ?? undefined);
			setCriteriaMet(db, epic_id ?? '', Object.keys(met), true);
			addDiscoveries(db, taskId, notes);
			addLandedCommit(db, taskId, commit);
			db.run('UPDATE runs SET commit_hash = ? WHERE id = ?', commit, this.id);
		});
	}

	/** Call after the task's status is written. A self-guided task gathers the caveats of all its landings. */
	writeEvidence(proof: Proof | undefined, caveats: readonly string[]): void {
		this.together(() => {
			const task = getTask(this.db, this.taskId);
			const all = new Set([...(task.plan_key === goalKey ? task.caveats : []), ...caveats]);
			writeProof(this.db, { runId: this.id, taskId: this.taskId }, proof);
			this.write('UPDATE tasks SET caveats = ? WHERE id = ?', JSON.stringify([...all]), this.taskId);
		});
	}

	release(ending: RunEnding, isLandable: boolean): void {
		releaseRun(this.db, { id: this.id, task_id: this.taskId }, ending, isLandable);
	}

	/** For a run that did nothing. */
	forget(): void {
		deleteRun(this.db, this.id);
	}

	private write(sql: string, ...values: unknown[]): void {
		this.together(() => this.db.run(sql, ...values));
	}
}
