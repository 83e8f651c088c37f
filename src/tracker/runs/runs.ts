// Reading the timeline of runs and steps, and a task's loop state.
import { FuelError } from '../../system/errors.ts';
import { isAlive } from '../../system/liveness.ts';
import { listSome } from '../../system/words.ts';
import type { Database } from '../db/database.ts';
import type { ProofFields } from '../work/proofs.ts';

export type StepRole = 'plan' | 'do' | 'check' | 'act';
export type RunStatus = 'running' | 'interrupted' | 'review' | 'landed' | 'stop' | 'error' | 'abandoned';

export interface Cost {
	/** Null when an agent did not report it. */
	cost_usd: number | null;
	input_tokens: number;
	output_tokens: number;
}

/** As `--json` prints it. */
export interface RunRecord extends Cost, ProofFields {
	id: string;
	task_id: string;
	title: string;
	/** A run whose process has died shows as interrupted. */
	status: RunStatus;
	stop_reason: string | null;
	message: string | null;
	/** The branch that it lands on. */
	target: string;
	commit: string | null;
	iterations: number;
	/** The time that its steps took. */
	seconds: number;
	started_at: string;
	ended_at: string | null;
}

export interface StepRecord extends Cost {
	number: number;
	role: StepRole;
	iteration: number;
	/** The criterion that a self-guided task was working on. */
	criterion: string | null;
	agent: string;
	status: 'running' | 'interrupted' | 'ok' | 'stop' | 'error';
	/** The verdict, the decision, the stop reason, or `question` for a step that asked one. */
	outcome: string | null;
	summary: string | null;
	seconds: number;
	started_at: string;
	ended_at: string | null;
}

export interface ActiveStep {
	task_id: string;
	run_id: string;
	role: StepRole;
	iteration: number;
	started_at: string;
	/** Of the whole run so far. */
	cost_usd: number | null;
}

export interface HistoryEntry {
	at: string;
	run_id: string | null;
	iteration: number | null;
	/** Fuel enters what it finds while landing, and the user what they tell the task. */
	author: StepRole | 'fuel' | 'user';
	/** Set where Fuel answered the step itself. */
	agent?: 'fuel';
	summary: string;
	details: string[];
}

export interface LoopState {
	outputs: Partial<Record<StepRole, unknown>>;
	/** The task's history, under the name that `--json` gives it. */
	journal: HistoryEntry[];
}

const seconds = 'coalesce(round((julianday(ended_at) - julianday(started_at)) * 86400, 3), 0)';
const selectFromSteps = (value: string): string => `(SELECT ${value} FROM steps WHERE run_id = r.id)`;
const runCost = selectFromSteps('iif(count(*) = count(cost_usd), round(total(cost_usd), 6), NULL)');
const select = `SELECT r.id, task_id, title, r.status, r.stop_reason, message, target, r.commit_hash AS "commit",
	${selectFromSteps('coalesce(max(iteration), 0)')} AS iterations, ${selectFromSteps(`round(total(${seconds}), 3)`)} AS seconds,
	${runCost} AS cost_usd, ${selectFromSteps('total(input_tokens)')} AS input_tokens,
	${selectFromSteps('total(output_tokens)')} AS output_tokens, r.proof, r.proof_note, r.proof_gaps, r.changed_tests,
	started_at, ended_at, owner,
	${selectFromSteps("max(iif(status = 'running', started_at, NULL))")} AS step_began
	FROM runs r JOIN tasks t ON t.id = task_id`;

export const noCost: Cost = { cost_usd: 0, input_tokens: 0, output_tokens: 0 };

export function addCost(left: Cost, right: Cost): Cost {
	return {
		cost_usd:
			left.cost_usd === null || right.cost_usd === null ? null : Number((left.cost_usd + right.cost_usd).toFixed(6)),
		input_tokens: left.input_tokens + right.input_tokens,
		output_tokens: left.output_tokens + right.output_tokens,
	};
}

/** The latest step of each run whose process is alive. */
export function activeSteps(db: Database): ActiveStep[] {
	return db
		.all<ActiveStep & { owner: string }>(
			`SELECT task_id, run_id, role, iteration, s.started_at, ${runCost} AS cost_usd, owner
			FROM runs r JOIN steps s ON s.run_id = r.id AND s.number = ${selectFromSteps('max(number)')}
			WHERE r.status = 'running' ORDER BY r.seq`,
		)
		.flatMap(({ owner, ...step }) => (isAlive(owner) ? [step] : []));
}

/** Newest first. `since` leaves out those that had ended by then. */
export function listRuns(
	db: Database,
	{ taskId, since = '', limit = -1 }: { taskId?: string; since?: string; limit?: number } = {},
): RunRecord[] {
	const [ofTask, ...id] = taskId === undefined ? [''] : ['task_id = ? AND', taskId];
	const clause = `WHERE ${ofTask} (ended_at IS NULL OR ended_at >= ?) ORDER BY r.seq DESC LIMIT ?`;
	return selectRuns(db, clause, ...id, since, limit);
}

/** Takes any unique prefix of an id, with or without its letter. */
export function findRun(db: Database, reference: string): RunRecord {
	const hex = /^(?:r-)?([0-9a-f]{1,6})$/.exec(reference.trim().toLowerCase())?.[1];
	const matches = hex === undefined ? [] : selectRuns(db, 'WHERE r.id GLOB ?', `r-${hex}*`);
	const [run] = matches;
	if (!run) throw new FuelError('not_found', `No run matches "${reference}".`, { hint: 'See `fuel runs`.' });
	if (matches.length === 1) return run;
	throw new FuelError('ambiguous_id', `"${reference}" matches several: ${listSome(matches.map(({ id }) => id))}.`, {
		hint: 'Type more of the id.',
	});
}

export function stepsOf(db: Database, runId: string): StepRecord[] {
	return db
		.all<StepRecord>(
			`SELECT number, role, iteration, criterion, agent, status, outcome, summary, ${seconds} AS seconds, cost_usd,
			input_tokens, output_tokens, started_at, ended_at FROM steps WHERE run_id = ? ORDER BY number`,
			runId,
		)
		.map((step) => {
			if (step.status !== 'running') return step;
			const isLive = db.column<string>('SELECT owner FROM runs WHERE id = ?', runId).some(isAlive);
			return isLive ? { ...step, seconds: plusTimeSince(0, step.started_at) } : { ...step, status: 'interrupted' };
		});
}

/** Undefined for a task that never ran. */
export function loopStateOf(db: Database, taskId: string): LoopState | undefined {
	const journal = db
		.column<string>('SELECT entry FROM journal_entries WHERE task_id = ? ORDER BY seq', taskId)
		.map((entry): HistoryEntry => JSON.parse(entry));
	if (journal.length === 0) return undefined;
	const rows = db.all<{ role: StepRole; output: string }>(
		'SELECT role, output FROM latest_outputs WHERE task_id = ?',
		taskId,
	);
	return { outputs: Object.fromEntries(rows.map(({ role, output }) => [role, JSON.parse(output)])), journal };
}

/** What the user has said to a task, oldest first. An answer comes with its question. */
export function messagesTo(db: Database, taskId: string): { text: string; question: string | undefined }[] {
	return db
		.column<string>(
			"SELECT entry FROM journal_entries WHERE task_id = ? AND entry ->> 'author' = 'user' ORDER BY seq",
			taskId,
		)
		.map((entry): HistoryEntry => JSON.parse(entry))
		.map(({ summary, details }) => ({ text: summary, question: details[0] }));
}

function selectRuns(db: Database, clause: string, ...values: unknown[]): RunRecord[] {
	type Lists = 'proof_gaps' | 'changed_tests';
	type Row = Omit<RunRecord, Lists> & Record<Lists | 'owner', string> & { step_began: string | null };
	return db.all<Row>(`${select} ${clause}`, ...values).map(({ owner, step_began, ...row }) => {
		const run = { ...row, proof_gaps: JSON.parse(row.proof_gaps), changed_tests: JSON.parse(row.changed_tests) };
		if (run.status !== 'running') return run;
		if (!isAlive(owner)) return { ...run, status: 'interrupted' };
		return step_began === null ? run : { ...run, seconds: plusTimeSince(run.seconds, step_began) };
	});
}

function plusTimeSince(earlier: number, start: string): number {
	return Math.round(earlier * 1000 + Date.now() - Date.parse(start)) / 1000;
}
