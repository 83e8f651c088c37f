// What the core knows beside a run's progress, and whether that lets the run go on.
import type { RunFacts } from '../../tracker/runs/store.ts';
import { isFinished } from '../../tracker/work/statuses.ts';
import { type Ending, interrupted, stopped } from './ending.ts';
import type { Progress } from './progress.ts';

/** The limit, in words, that allows no further step, and the one that allows no further iteration. */
export interface UsedUp {
	step?: string;
	iteration?: string;
}

export interface Facts extends RunFacts {
	projectChecks: string[];
	usedUp: { task: UsedUp; command: UsedUp };
	/** Fuel was told to stop. */
	isStopping: boolean;
	/** `fuel land` finishes a task that stays in review meanwhile, and calls no model. */
	isByHand: boolean;
	/** Verified work waits for the user, as under --review. */
	holdsAll: boolean;
	enforcesProof: boolean;
	mutants: { runs: number; minutes: number };
	/** The branch that holds the work until it lands. */
	taskBranch: string;
	today: string;
}

/** The ending, if Fuel was told to stop or the task was changed from another terminal. */
export function lostClaim({ task, isEpicPaused, isStopping, isByHand }: Facts): Ending | undefined {
	const { id, status, epic_id } = task;
	if (isStopping) return interrupted('Interrupted.');
	if (isFinished(status)) return { status: 'abandoned', message: `The task was marked ${status} by hand.` };
	if (isByHand && status === 'review') return undefined;
	if (isEpicPaused) return interrupted('Its epic was paused.', `It goes on after \`fuel unpause ${epic_id}\`.`);
	if (status === 'paused') return interrupted('The task was paused.', `It goes on after \`fuel unpause ${id}\`.`);
	return status === 'in_progress' ? undefined : interrupted(`The task was set to ${status} by hand.`);
}

export function outOfBudget(
	{ checked, criterion }: Pick<Progress, 'checked' | 'criterion'>,
	{ usedUp }: Pick<Facts, 'usedUp'>,
	need: keyof UsedUp,
): Ending | undefined {
	const [own, shared] = [usedUp.task[need], usedUp.command[need]];
	const [unrunnable] = checked?.unrunnable ?? [];
	if (own && unrunnable !== undefined)
		return stopped('verify_missing', `After ${own}, the check \`${unrunnable}\` still cannot be run.`);
	if (own) return stopped('budget_exceeded', `${criterion ?? 'The task'} used its budget of ${own}.`);
	if (!shared) return undefined;
	const ending = interrupted(`This command used its budget of ${shared}.`, 'Run it again to go on.');
	return { ...ending, stopReason: 'budget_exceeded' };
}
