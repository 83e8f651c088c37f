import type { Limits } from '../../project/config/run.ts';
import { count } from '../../system/words.ts';
import type { UsedUp } from '../core/facts.ts';
import type { Spent } from '../core/progress.ts';

/** Counts into `spent`, which its owner stores. The clock runs while any work does, so parallel work counts once. */
export class Budget {
	readonly limits: Limits;
	readonly spent: Spent;
	private working = 0;
	private since = 0;

	constructor(limits: Limits, spent: Spent) {
		this.limits = limits;
		this.spent = spent;
	}

	/** Brings `spent` up to now, and notes that work began (1) or ended (-1). */
	tick(change: 1 | 0 | -1 = 0): void {
		const now = performance.now();
		if (this.working > 0) this.spent.ms += now - this.since;
		this.since = now;
		this.working += change;
	}

	get msLeft(): number {
		this.tick();
		return this.limits.minutes * 60_000 - this.spent.ms;
	}

	get usdLeft(): number {
		return this.limits.usd - this.spent.usd;
	}

	get usedUp(): UsedUp {
		const { minutes, usd, iterations } = this.limits;
		const dollars = this.usdLeft <= 0 ? `$${usd}` : undefined;
		const step = this.msLeft <= 0 ? count(minutes, 'minute') : dollars;
		return { step, iteration: this.spent.iterations >= iterations ? count(iterations, 'iteration') : step };
	}
}
