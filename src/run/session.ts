import type { Redact } from '../agents/keys.ts';
import type { Config } from '../project/config/schema.ts';
import type { Tracker } from '../tracker/db/database.ts';
import type { Budget } from './steps/budget.ts';
import type { RunEvent } from './events.ts';
import type { Repository } from './workspace/repository.ts';

export interface RunOptions {
	/** The agent of every step, in place of the configured ones. */
	agent?: string;
	/** Holds verified work for the user instead of landing it. */
	review?: boolean;
	skipBaseline?: boolean;
}

/** What the runs of one command share. */
export interface Session {
	tracker: Tracker;
	config: Config;
	repository: Repository;
	options: RunOptions;
	/** Of the whole command. */
	budget: Budget;
	saveBudget(): void;
	/** Settles once the project's checks have run on the base. */
	baseline?: Promise<void>;
	signal: AbortSignal;
	redact: Redact;
	emit: (event: RunEvent) => void;
}
