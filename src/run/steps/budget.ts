import * as z from 'zod';
import type { Limits } from '../../project/config/run.ts';
import { count } from '../../system/words.ts';

export const spentSchema = z.object({ iterations: z.number(), ms: z.number(), usd: z.number() });
export type Spent = z.output<typeof spentSchema>;

export function nothingSpent(): Spent {
	return { iterations: 0, ms: 0, usd: 0 };
}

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

	/** The limit that allows no further step, in words. */
	get exhausted(): string | undefined {
		if (this.msLeft <= 0) return count(this.limits.minutes, 'minute');
		return this.usdLeft <= 0 ? `$${this.limits.usd}` : undefined;
	}

	/** The limit that allows no further iteration, in words. */
	get exhaustedForIteration(): string | undefined {
		return this.spent.iterations >= this.limits.iterations
			? count(this.limits.iterations, 'iteration')
			: this.exhausted;
	}
}
