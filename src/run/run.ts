import type { RunStore } from '../tracker/runs/store.ts';
import type { Proof } from '../tracker/work/proofs.ts';
import type { Job } from '../workspace/workspace.ts';
import type { Batch } from './batch.ts';
import type { Result } from './core/apply.ts';
import type { Ending } from './core/ending.ts';
import type { Action } from './core/next.ts';
import type { TaskEvent } from './events/events.ts';
import type { TaskBranch } from './landing/branch.ts';
import type { TargetBranch } from './landing/target.ts';
import type { Budget } from './steps/budget.ts';
import type { Examination } from './steps/check.ts';
import type { StepContext } from './steps/context.ts';
import type { Meter } from './steps/meter.ts';

/** What one claimed run has to act with. Only execute.ts and take-step.ts get it, and hand each action its part. */
export interface Run {
	readonly batch: Batch;
	readonly store: RunStore;
	readonly job: Job;
	readonly branch: TaskBranch;
	readonly budget: Budget;
	readonly meter: Meter;
	/** It goes on from one iteration to the next, until a model writes another plan. */
	readonly doContext: StepContext;
	readonly examined: Map<string, Examination>;
	readonly emit: (event: TaskEvent) => void;
	readonly onProof: (proof: Proof) => void;
	readonly findTarget: () => Promise<TargetBranch>;
	readonly endingOf: (error: unknown) => Ending;
	/** What the core asks for at this moment. */
	readonly decide: () => Action;
	/** One transaction holds the progress that follows, the findings and what `alongside` writes. */
	readonly report: (result: Result, alongside?: () => void) => Promise<void>;
}
