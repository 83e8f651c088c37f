import { usageError } from '../system/errors.ts';
import type { Answer, Question, SessionEvent } from './events.ts';
import type { Status } from './state.ts';

export type Job = () => Promise<void> | void;
export type NewQuestion = Pick<Question, 'kind' | 'text'> & Partial<Omit<Question, 'id'>>;

/** The session's line to the user: events go out, and questions are asked one at a time. */
export class Dialogue {
	status: Status = { type: 'working', label: 'Starting' };
	readonly log: SessionEvent[] = [];
	isInputOver = false;
	private readonly listeners = new Set<(event: SessionEvent) => void>();
	private readonly jobs: Job[] = [];
	private streaming: { type: 'reply'; text: string } | undefined;
	private settle: ((answer: Answer | undefined) => void) | undefined;
	private lastAsked: Promise<unknown> = Promise.resolve();
	private wake: (() => void) | undefined;
	private questionCount = 0;
	private isClosed = false;

	get question(): Question | undefined {
		return this.status.type === 'question' ? this.status.question : undefined;
	}

	get hasJobs(): boolean {
		return this.jobs.length > 0;
	}

	subscribe(listener: (event: SessionEvent) => void): () => void {
		this.listeners.add(listener);
		return () => this.listeners.delete(listener);
	}

	emit(event: SessionEvent): void {
		// The planner may write on while one of its calls waits for the user.
		if (this.isClosed || (event.type === 'working' && this.settle)) return;
		this.record(event);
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
		this.settle?.(undefined);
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

	/** Undefined if the question was dismissed. */
	ask(question: NewQuestion, signal?: AbortSignal): Promise<Answer | undefined> {
		const answer = this.lastAsked.then(() => this.askNow(question, signal));
		this.lastAsked = answer;
		return answer;
	}

	/** False unless that very question is open. */
	answer(id: number, answer: Answer | undefined): boolean {
		const { question, settle } = this;
		if (!settle || question?.id !== id) return false;
		const { options, multiple, kind, text: asked } = question;
		if (
			answer?.choices &&
			(answer.choices.some((index) => !options[index]) || (answer.choices.length > 1 && !multiple))
		)
			throw usageError(`"${asked}" does not take the choices ${answer.choices.join(', ')}.`);
		settle(answer);
		if (answer) this.emit({ type: 'answer', kind, asked, text: answerText(question, answer) });
		return true;
	}

	/** Says again what the session is waiting for. */
	repeatPrompt(): void {
		if (this.settle || this.wake) this.emit(this.status);
	}

	/** From here on every question is dismissed. */
	endInput(): void {
		this.isInputOver = true;
		this.settle?.(undefined);
		this.wake?.();
	}

	close(): void {
		this.isClosed = true;
		this.jobs.length = 0;
		this.endInput();
	}

	private record(event: SessionEvent): void {
		const { type } = event;
		if (type === 'text' || type === 'reply') {
			if (!this.streaming) this.log.push((this.streaming = { type: 'reply', text: '' }));
			this.streaming.text = type === 'text' ? this.streaming.text + event.text : event.text;
		} else if (type === 'working' || type === 'waiting' || type === 'question' || type === 'end') this.status = event;
		else this.log.push(event);
		if (type === 'reply' || type === 'message' || type === 'waiting') this.streaming = undefined;
	}

	private askNow(fields: NewQuestion, signal: AbortSignal | undefined): Promise<Answer | undefined> | undefined {
		if (this.isInputOver || signal?.aborted) return undefined;
		const { kind, text, options = [], recommended = null, multiple = false } = fields;
		return new Promise((resolve) => {
			const dismiss = (): void => this.settle?.(undefined);
			signal?.addEventListener('abort', dismiss);
			this.settle = (answer) => {
				signal?.removeEventListener('abort', dismiss);
				this.settle = undefined;
				this.emit({ type: 'working', label: 'Thinking' });
				resolve(answer);
			};
			this.emit({
				type: 'question',
				question: { id: ++this.questionCount, kind, text, options, recommended, multiple },
			});
		});
	}
}

/** Nothing else passes a gate, whatever a caller without types sends. */
export function isYes(answer: Answer | undefined): boolean {
	return answer?.yes === true;
}

export function answerText({ options = [] }: NewQuestion, answer: Answer): string {
	return (
		answer.text ?? answer.choices?.map((index) => options[index]?.label).join(', ') ?? (isYes(answer) ? 'yes' : 'no')
	);
}
