import type { Failure } from '../../agents/agent.ts';
import { Transcript } from '../../agents/claude/transcript.ts';
import { explainError } from '../../system/errors.ts';

/** The planner's context from one sitting to the next. A conversation goes on without it where it cannot be had. */
export class Memory {
	private readonly env: NodeJS.ProcessEnv;
	private readonly opened: Transcript[] = [];
	/** Until a model has answered from it. */
	private earlier: string | undefined;
	private current: Transcript | undefined;
	private hasAnswered = false;
	private isRecording = true;

	constructor(earlier: string | undefined, env: NodeJS.ProcessEnv) {
		this.earlier = earlier;
		this.env = env;
	}

	/** Whether the newest process starts from the stored transcript. */
	get isResuming(): boolean {
		return this.earlier !== undefined && this.current !== undefined;
	}

	/** For a new process. */
	open(): Transcript | undefined {
		[this.current, this.hasAnswered] = [undefined, false];
		try {
			if (this.isRecording) this.opened.push((this.current = new Transcript(this.earlier, this.env)));
		} catch (error) {
			if (!explainError(error)) throw error;
		}
		return this.current;
	}

	noteAnswer(): void {
		[this.earlier, this.hasAnswered] = [undefined, true];
	}

	/** Undefined while the process has added nothing. */
	read(): string | undefined {
		return this.hasAnswered ? this.current?.read() : undefined;
	}

	/** If a failure may be the transcript's doing, the next process goes without the stored one, or else without any. */
	givesUp({ kind, status }: Failure, isAtStart: boolean): boolean {
		const isRefused = isAtStart ? kind === 'crashed' || kind === 'unavailable' : kind === 'too_long' || status === 400;
		if (!isRefused || !this.current || !(isAtStart || this.isResuming)) return false;
		this.isRecording = this.isResuming;
		this.earlier = undefined;
		return true;
	}

	/** Once the processes are gone. */
	close(): void {
		for (const transcript of this.opened) transcript.remove();
	}
}
