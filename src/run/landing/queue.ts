// Landings on one branch take turns, so that none runs its checks on a commit that is about to be outdated.
import { setTimeout as sleep } from 'node:timers/promises';

/** After this long, the next landing goes ahead beside a slow one. */
const turnMs = 10_000;
/** A landing that was overtaken this often keeps its turn, or quick ones could outrun it for ever. */
const maxOvertaken = 2;

export class LandingQueue {
	private readonly turns = new Map<string, { taskId: string; until: number }>();

	/** Gives the function that ends the turn. */
	async take(
		{ branch, taskId, overtaken }: { branch: string; taskId: string; overtaken: number },
		onWait: (otherId: string) => void,
		signal: AbortSignal,
	): Promise<() => void> {
		let announced: string | undefined;
		for (
			let turn = this.turns.get(branch);
			turn && Date.now() < turn.until && !signal.aborted;
			turn = this.turns.get(branch)
		) {
			if (announced !== turn.taskId) onWait(turn.taskId);
			announced = turn.taskId;
			await sleep(25);
		}
		const mine = { taskId, until: overtaken < maxOvertaken ? Date.now() + turnMs : Number.POSITIVE_INFINITY };
		this.turns.set(branch, mine);
		return () => {
			if (this.turns.get(branch) === mine) this.turns.delete(branch);
		};
	}
}
