import type { RunEnding } from '../../tracker/runs/claims.ts';
import type { StopReason } from './contracts.ts';

export interface Ending extends RunEnding {
	stopReason?: StopReason;
	/** The next step. */
	hint?: string;
	/** An error that would stop any other task too, and so ends the command. */
	fault?: unknown;
}

export function stopped(stopReason: StopReason, message: string, hint?: string): Ending {
	return { status: 'stop', stopReason, message, hint };
}

export function failed(message: string, hint?: string): Ending {
	return { status: 'error', message, hint };
}

/** The run can go on later from its last finished step. */
export function interrupted(message: string, hint?: string): Ending {
	return { status: 'interrupted', message, hint };
}

/** Unwinds an action that cannot go on, from wherever it is. */
export class RunEnded extends Error {
	readonly ending: Ending;

	constructor(ending: Ending) {
		super(ending.message);
		this.ending = ending;
	}
}
