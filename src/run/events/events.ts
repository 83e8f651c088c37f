// What a run tells its front end. `--json` prints each event as it is, one a line.
import type { Limits } from '../../project/config/run.ts';
import type { EpicCost } from '../../tracker/runs/costs.ts';
import type { Cost, RunRecord, RunStatus, StepRecord, StepRole } from '../../tracker/runs/runs.ts';
import type { ProofFields } from '../../tracker/work/proofs.ts';
import type { Criterion } from '../../tracker/work/epics.ts';
import type { TaskQuestion } from '../../tracker/work/tasks.ts';
import type { StopReason } from '../core/contracts.ts';

export interface AgentInUse {
	name: string;
	program: string;
	payer: string;
	reports_cost: boolean;
}

export interface Totals extends Cost {
	landed: number;
	review: number;
	/** Those in review that wait there for want of a proof. */
	unproven: number;
	stopped: number;
	/** Set when the budget of the whole command ran out. */
	stop_reason: 'budget_exceeded' | null;
}

export interface EpicReport extends EpicCost {
	epic_id: string;
	title: string;
	/** Its own, if it has one. */
	branch: string | null;
	commits: { commit: string; subject: string }[];
	criteria: Criterion[];
	/** What the last check step found to be asked for and not there. */
	missing: string[];
	/** Of every run that is on record, the failed ones too. */
	seconds: number;
}

export type TaskEvent =
	| { type: 'run_started'; title: string; resumed: boolean }
	| { type: 'step_started'; number: number; role: StepRole; iteration: number; criterion: string | null; agent: string }
	/** A tool call, a setup command or a check that begins. `multiline` is a call of several lines, unflattened. */
	| { type: 'activity'; text: string; multiline?: string }
	/** What an agent has spent since the last such event. `--json` leaves it out. */
	| ({ type: 'spent' } & Cost)
	| { type: 'check_finished'; command: string; passed: boolean; result: string }
	| ({ type: 'proof' } & ProofFields)
	| ({ type: 'step_finished' } & StepRecord)
	| { type: 'waiting'; message: string; until: string }
	/** A step has had a message of the user's, or the work goes back to the do step with it. */
	| { type: 'told'; text: string }
	/** The run waits for an answer, and other tasks go on. */
	| { type: 'question'; question: TaskQuestion }
	| { type: 'answered' }
	| { type: 'landing'; branch: string }
	/** What Fuel itself found, such as a conflict. It is in the task's history too. */
	| { type: 'finding'; message: string }
	| { type: 'landed'; commit: string; branch: string; criterion: string | null }
	| ({
			type: 'run_finished';
			title: string;
			status: RunStatus;
			stop_reason: StopReason | null;
			message: string;
			hint: string | null;
			question: TaskQuestion | null;
			caveats: string[];
	  } & Pick<RunRecord, 'iterations' | 'seconds' | keyof Cost | keyof ProofFields>);

export type RunEvent =
	| { type: 'started'; branch: string; jobs: number; agents: AgentInUse[]; budget: { task: Limits; consume: Limits } }
	| { type: 'warning'; message: string }
	/** Nothing is ready. */
	| { type: 'idle'; message: string; hint: string | null; watching: boolean }
	| ({ task_id: string; run_id: string } & TaskEvent)
	| ({ type: 'epic_finished' } & EpicReport)
	| ({ type: 'finished' } & Totals);
