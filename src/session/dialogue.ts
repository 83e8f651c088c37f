import { foldCase } from '../system/words.ts';
import type { Choice, Question, SessionEvent } from './events.ts';

export type Job = () => Promise<void> | void;
export type NewQuestion = Pick<Question, 'kind' | 'text'> & Partial<Omit<Question, 'id'>>;

/** The session's line to the user: events go out, and questions are asked one at a time. */
export class Dialogue {
	isInputOver = false;
	private readonly listeners = new Set<(event: SessionEvent) => void>();
	private readonly jobs: Job[] = [];
	private open: { question: Question; settle(answer: string | undefined): void } | undefined;
	private lastAsked: Promise<unknown> = Promise.resolve();
	private wake: (() => void) | undefined;
	private questionCount = 0;
	private isClosed = false;

	get question(): Question | undefined {
		return this.open?.question;
	}

	get hasJobs(): boolean {
		return this.jobs.length > 0;
	}

	subscribe(listener: (event: SessionEvent) => void): () => void {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}

	emit(event: SessionEvent): void {
		if (this.isClosed) return;
		for (const listener of this.listeners) listener(event);
	}

	notice(text: string): void {
		this.emit({ type: 'notice', text });
	}

	error({ code, message, hint }: { code: string; message: string; hint?: string }): void {
		this.emit({ type: 'error', code, message, hint: hint ?? null });
	}

	/** Work for when the session is next free. It takes the place of an open question. */
	enqueue(job: Job, { isFirst = false } = {}): void {
		if (isFirst) this.jobs.unshift(job);
		else this.jobs.push(job);
		this.open?.settle(undefined);
		this.wake?.();
	}

	/** Undefined once no more can come. */
	async nextJob(): Promise<Job | undefined> {
		if (!this.hasJobs && !this.isInputOver) {
			await new Promise<void>((resolve) => {
				this.wake = () => {
					this.wake = undefined;
					resolve();
				};
				this.emit({ type: 'waiting' });
			});
		}
		return this.jobs.shift();
	}

	/** Gives the answer without its surrounding space, or undefined if the question was dismissed. */
	ask(question: NewQuestion, signal?: AbortSignal): Promise<string | undefined> {
		const answer = this.lastAsked.then(() => this.askNow(question, signal));
		this.lastAsked = answer;
		return answer;
	}

	/** False unless that very question is open. */
	answer(id: number | undefined, text: string | undefined): boolean {
		if (!this.open || this.open.question.id !== id) return false;
		this.open.settle(text?.trim());
		return true;
	}

	/** Says again what the session is waiting for. */
	repeatPrompt(): void {
		if (this.open) this.emit({ type: 'question', question: this.open.question });
		else if (this.wake) this.emit({ type: 'waiting' });
	}

	/** From here on every question is dismissed. */
	endInput(): void {
		this.isInputOver = true;
		this.open?.settle(undefined);
		this.wake?.();
	}

	close(): void {
		this.isClosed = true;
		this.jobs.length = 0;
		this.endInput();
	}

	private askNow(fields: NewQuestion, signal: AbortSignal | undefined): Promise<string | undefined> | undefined {
		if (this.isInputOver || signal?.aborted) return undefined;
		const { kind, text, options = [], recommended = null, multiple = false } = fields;
		const question = { id: ++this.questionCount, kind, text, options, recommended, multiple };
		return new Promise((resolve) => {
			const dismiss = (): void => settle(undefined);
			const settle = (answer: string | undefined): void => {
				signal?.removeEventListener('abort', dismiss);
				this.open = undefined;
				this.emit({ type: 'working', label: 'Thinking' });
				resolve(answer);
			};
			signal?.addEventListener('abort', dismiss);
			this.open = { question, settle };
			this.emit({ type: 'question', question });
		});
	}
}

export function isYes(answer: string | undefined): boolean {
	return /^(y|yes)$/i.test(answer ?? '');
}

/** What the user said besides yes or no. */
export function feedbackIn(answer: string | undefined): string | undefined {
	return /^(y|yes|n|no|)$/i.test(answer ?? '') ? undefined : answer;
}

/** The indexes that an answer names by number or label. Undefined for an answer in other words. */
export function chosenIn(
	answer: string,
	{ options = [], recommended = null, multiple = false }: NewQuestion,
): number[] | undefined {
	if (answer === '') return recommended === null ? [] : [recommended];
	const plain = (text: string): string => foldCase(text).replace(/\(recommended\)|[\s-]/g, '');
	const indexOf = (word: string): number => {
		const labelled = options.findIndex(({ label }: Choice) => plain(label) === plain(word));
		return labelled < 0 && /^\d+$/.test(word) && Number(word) <= options.length ? Number(word) - 1 : labelled;
	};
	const indexes = (multiple && indexOf(answer) < 0 ? answer.split(/[\s,]+/).filter(Boolean) : [answer]).map(indexOf);
	return indexes.includes(-1) ? undefined : [...new Set(indexes)];
}
