// Notes in the database that this command is running tasks, and how it ended.
import { keyRedactor } from '../agents/keys.ts';
import { loadUntrustedConfig } from '../project/config/load.ts';
import type { RunEvent } from '../run/events/events.ts';
import { errorMessage, explainError } from '../system/errors.ts';
import { beginBatch, endBatch } from '../tracker/runs/batches.ts';
import type { Tracker } from '../tracker/tracker.ts';

export class BatchRecorder {
	private readonly tracker: Tracker;
	private hasBegun = false;
	private problem: string | null = null;

	constructor(tracker: Tracker) {
		this.tracker = tracker;
	}

	hear(event: RunEvent): void {
		if (event.type === 'started') this.tracker.use(beginBatch);
		this.hasBegun ||= event.type === 'started';
		if (event.type === 'finished' && event.stop_reason)
			this.problem = 'It used its budget.\nRun `fuel consume` to go on.';
	}

	fail(error: unknown): void {
		const { message, hint } = explainError(error) ?? { message: errorMessage(error) };
		this.problem = [message, hint].filter(Boolean).join('\n');
	}

	end(): void {
		const { tracker, problem } = this;
		if (!this.hasBegun) return;
		try {
			const redacted =
				problem && keyRedactor(tracker.project.root, loadUntrustedConfig(tracker.project), process.env)(problem);
			tracker.use((db) => endBatch(db, redacted));
		} catch {
			// The command's own result matters more, and has the cause if the disk is full.
		}
	}
}
