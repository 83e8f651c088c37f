// Keeps the open pages up to date.
import type { PlanSession } from '../session/plan-session.ts';
import type { Review } from './review.ts';

interface Reader {
	write(json: string): void;
	/** What it has of each part of the state. */
	parts: Map<string, string>;
}

// Editors and `fuel consume` are other processes, and file watchers miss too much of what they do.
const lookEveryMs = 700;
// Gathers the pieces of a streamed reply.
const gatherMs = 40;

export class Feed {
	private readonly review: Review;
	private readonly readers = new Set<Reader>();
	private readonly unsubscribe: () => void;
	private nextLook: NodeJS.Timeout | undefined;
	private nextPublish: NodeJS.Timeout | undefined;

	constructor(review: Review, session: PlanSession) {
		this.review = review;
		this.unsubscribe = session.subscribe(({ type }) => {
			if (type === 'text') this.nextPublish ??= setTimeout(() => this.publish(), gatherMs);
			else this.lookIn(0);
		});
	}

	/** Gives the function that takes the reader off again. */
	add(write: Reader['write']): () => void {
		const reader = { write, parts: new Map() };
		this.readers.add(reader);
		this.look();
		return () => this.readers.delete(reader);
	}

	look(): void {
		if (this.readers.size === 0) return;
		const start = performance.now();
		this.review.refresh();
		this.publish();
		// However large the plan, looking takes a tenth of the time at most.
		this.lookIn(Math.max(lookEveryMs, (performance.now() - start) * 10));
	}

	end(): void {
		this.unsubscribe();
		this.review.refresh();
		this.publish(true);
		this.readers.clear();
		clearTimeout(this.nextLook);
	}

	private lookIn(ms: number): void {
		clearTimeout(this.nextLook);
		this.nextLook = setTimeout(() => this.look(), ms).unref();
	}

	private publish(hasEnded = false): void {
		clearTimeout(this.nextPublish);
		this.nextPublish = undefined;
		const parts = Object.entries({ ...this.review.state(), hasEnded }).map(
			([name, value]) => [name, JSON.stringify(value)] as const,
		);
		for (const reader of this.readers) {
			const changed = parts.filter(([name, json]) => reader.parts.get(name) !== json);
			reader.parts = new Map(parts);
			if (changed.length > 0) reader.write(`{${changed.map(([name, json]) => `"${name}":${json}`).join()}}`);
		}
	}
}
