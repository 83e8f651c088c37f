import type { Redact } from '../agents/keys.ts';
import type { Config } from '../project/config/schema.ts';
import type { BranchOptions } from '../repository/epic-branch.ts';
import type { Repository } from '../repository/repository.ts';
import type { Database } from '../tracker/db/database.ts';
import type { Baselines } from './baselines.ts';
import type { RunEvent } from './events/events.ts';
import type { Signer } from './landing/commit.ts';
import type { LandingQueue } from './landing/queue.ts';
import type { Budget } from './steps/budget.ts';

export interface RunOptions {
	/** The agent of every step, in place of the configured ones. */
	agent?: string;
	/** Holds verified work for the user instead of landing it. */
	review?: boolean;
	skipBaseline?: boolean;
	/** The branch that the epic lands on from now on. Fuel makes it. */
	branch?: string;
	/** @internal */
	lendTerminal?: Signer['lendTerminal'];
	/** Someone is there to answer, so a step's question waits instead of stopping its task. */
	canAsk?: boolean;
}

/** What the runs of one command share. */
export interface Batch {
	readonly db: Database;
	readonly config: Config;
	readonly repository: Repository;
	readonly env: NodeJS.ProcessEnv;
	readonly options: RunOptions;
	readonly budget: Budget;
	readonly saveBudget: () => void;
	readonly baselines: Baselines;
	readonly landings: LandingQueue;
	/** Lets another task have the job while this one waits. */
	readonly standAside: (wait: () => Promise<void>) => Promise<void>;
	readonly signal: AbortSignal;
	readonly redact: Redact;
	readonly emit: (event: RunEvent) => void;
	readonly warnOnce: (message: string) => void;
}

export function branchOptions({ config, options, emit }: Batch): BranchOptions {
	return {
		pattern: config.branch,
		isNamed: options.branch !== undefined,
		warn: (message) => emit({ type: 'warning', message }),
	};
}
