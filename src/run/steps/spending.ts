// Holds a run to its own budget and to that of the whole command.
import { adviceFor, interrupt, RunEnded, stop } from '../ending.ts';
import type { Run } from '../run.ts';

// What a killed Fuel forgets of the time that it spent.
const saveEveryMs = 10_000;

export function requireBudget(run: Run, need: 'exhausted' | 'exhaustedForIteration' = 'exhausted'): void {
	const own = run.budget[need];
	if (own) throw outOfBudget(run, own);
	const shared = run.session.budget[need];
	if (!shared) return;
	throw new RunEnded({
		status: 'interrupted',
		stopReason: 'budget_exceeded',
		message: `This command used its budget of ${shared}.`,
		hint: 'Run it again to go on.',
	});
}

/** Runs work on both clocks. Its signal is aborted when either runs out, or when Fuel is told to stop. */
export async function onTheClock<T>(run: Run, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
	const budgets = [run.budget, run.session.budget];
	const timeUp = new AbortController();
	let timer: NodeJS.Timeout | undefined;
	const watch = (): void => {
		const left = Math.min(...budgets.map((budget) => budget.msLeft));
		if (left <= 0) return timeUp.abort();
		timer = setTimeout(
			() => {
				watch();
				saveIfPossible(run);
			},
			Math.min(left, saveEveryMs),
		);
	};
	for (const budget of budgets) budget.tick(1);
	watch();
	try {
		return await work(AbortSignal.any([run.session.signal, timeUp.signal]));
	} finally {
		clearTimeout(timer);
		for (const budget of budgets) budget.tick(-1);
	}
}

/** Ends a run whose work was aborted, with the reason why it was. */
export function endAborted(run: Run): never {
	run.requireClaim();
	requireBudget(run);
	throw interrupt('Interrupted.');
}

function outOfBudget({ progress, task }: Run, limit: string): RunEnded {
	const [unrunnable] = progress.checked?.unrunnable ?? [];
	if (unrunnable !== undefined)
		return stop('verify_missing', `After ${limit}, the check \`${unrunnable}\` still cannot be run.`);
	const subject = progress.criterion ?? 'The task';
	const hint = `${adviceFor(task, 'budget_exceeded')} The limits are under \`budget.task\` in .fuel/config.yaml.`;
	return stop('budget_exceeded', `${subject} used its budget of ${limit}.`, hint);
}

function saveIfPossible(run: Run): void {
	try {
		run.save();
	} catch {
		// Nothing can catch an error of a timer. The save at the end of the step reports it.
	}
}
