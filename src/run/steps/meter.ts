// Holds a run's work to its own budget and to that of the command.
import { type Ending, interrupted, RunEnded } from '../core/ending.ts';
import type { Budget } from './budget.ts';

// What a killed Fuel forgets of the time that it spent.
const saveEveryMs = 10_000;

interface MeterOptions {
	budgets: readonly Budget[];
	/** Aborted when Fuel is told to stop. */
	signal: AbortSignal;
	/** Why the run may not go on, if it may not. */
	endingNow: () => Ending | undefined;
	/** Stores what was spent. */
	save: () => void;
}

export class Meter {
	private readonly options: MeterOptions;

	constructor(options: MeterOptions) {
		this.options = options;
	}

	get usdLeft(): number {
		return Math.min(...this.options.budgets.map((budget) => budget.usdLeft));
	}

	spend(usd: number): void {
		for (const { spent } of this.options.budgets) spent.usd += usd;
		this.options.save();
	}

	/** Ends the run if it has lost its task or used a budget. */
	requireGoing(): void {
		const ending = this.options.endingNow();
		if (ending) throw new RunEnded(ending);
	}

	/** Ends a run whose work was aborted, with the reason why it was. */
	endAborted(): never {
		throw new RunEnded(this.options.endingNow() ?? interrupted('Interrupted.'));
	}

	/** Runs work on both clocks. Its signal is aborted when either runs out, or when Fuel is told to stop. */
	async timed<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
		const { budgets } = this.options;
		const timeUp = new AbortController();
		const signal = AbortSignal.any([this.options.signal, timeUp.signal]);
		let timer: NodeJS.Timeout | undefined;
		const watch = (): void => {
			const left = Math.min(...budgets.map((budget) => budget.msLeft));
			if (left <= 0) return timeUp.abort();
			timer = setTimeout(
				() => {
					watch();
					this.saveIfPossible();
				},
				Math.min(left, saveEveryMs),
			);
		};
		for (const budget of budgets) budget.tick(1);
		watch();
		try {
			return await work(signal);
		} catch (error) {
			if (error === signal.reason) this.endAborted();
			throw error;
		} finally {
			clearTimeout(timer);
			for (const budget of budgets) budget.tick(-1);
		}
	}

	private saveIfPossible(): void {
		try {
			this.options.save();
		} catch {
			// Nothing can catch an error of a timer. The save at the end of the step reports it.
		}
	}
}
