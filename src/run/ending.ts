import { errorCode, errorMessage } from '../system/errors.ts';
import type { RunStatus } from '../tracker/runs/runs.ts';
import type { TaskQuestion } from '../tracker/work/tasks.ts';
import type { StopReason } from './steps/contracts.ts';

export interface Ending {
	status: Exclude<RunStatus, 'running'>;
	stopReason?: StopReason;
	message: string;
	/** The next step. */
	hint?: string;
	/** The run goes on from the same step once this is answered. */
	question?: TaskQuestion;
	/** An error that would stop any other task too, and so ends the command. */
	fault?: unknown;
}

/** Unwinds a run that cannot go on, from wherever it is. Only `driveRun` records the ending. */
export class RunEnded extends Error {
	readonly ending: Ending;

	constructor(ending: Ending) {
		super(ending.message);
		this.ending = ending;
	}
}

const machineFailure = /free space|no space|quota|too large|permission|read-only|\.lock'|ended by/i;

export function endingOf(error: unknown, signal: AbortSignal): Ending {
	// Git is ended too, if it hangs.
	if (signal.aborted && (error === signal.reason || errorCode(error) === 'git'))
		return interrupt('Interrupted.').ending;
	if (error instanceof RunEnded) return error.ending;
	const message = errorMessage(error);
	// What git fails on is mostly one task's files. A full disk is every task's.
	if (errorCode(error) === 'git' && !machineFailure.test(message)) return { status: 'error', message };
	return { status: 'interrupted', message, fault: error };
}

export function stop(stopReason: StopReason, message: string, hint?: string): RunEnded {
	return new RunEnded({ status: 'stop', stopReason, message, hint });
}

export function fail(message: string, hint?: string): RunEnded {
	return new RunEnded({ status: 'error', message, hint });
}

/** The run can go on later from its last finished step. */
export function interrupt(message: string, hint?: string): RunEnded {
	return new RunEnded({ status: 'interrupted', message, hint });
}
