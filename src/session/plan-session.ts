import type { Mode } from '../plan/model.ts';
import { explainError, FuelError } from '../system/errors.ts';
import { isDamage } from '../tracker/db/damage.ts';
import type { Epic } from '../tracker/work/epics.ts';
import {
	approvePreview,
	askTransition,
	chooseMode,
	type Preview,
	previewDocument,
	settleState,
} from './approval/approval.ts';
import type { Conversation } from './conversation.ts';
import { Dialogue, type Job } from './dialogue.ts';
import type { Ending, Question, SessionEvent } from './events.ts';
import { Exchange } from './planner/exchange.ts';
import type { Revision } from './draft/history.ts';
import { askToKeep, leave } from './leaving.ts';
import { openConversation } from './opening.ts';
import type { SessionOptions } from './options.ts';
import { helpText, parseSlashCommand, type SlashCommand, slashCommands } from './slash-commands.ts';

/** A planning conversation. It knows no terminal: a front end submits lines and renders events. */
export class PlanSession {
	/** A command may add its own. */
	readonly commands: SlashCommand[];
	private readonly options: SessionOptions;
	private readonly dialogue = new Dialogue();
	private readonly conversation: Conversation;
	private readonly exchange: Exchange;
	private readonly notices: string[];
	private ending: Ending | undefined;

	constructor(options: SessionOptions) {
		const { dialogue } = this;
		const { conversation, notices } = openConversation(options, dialogue);
		this.options = options;
		this.conversation = conversation;
		this.notices = notices;
		this.exchange = new Exchange(conversation, options, (reason) =>
			this.end(reason, reason === 'failed' ? 1 : 0, true),
		);
		this.commands = [
			{ name: 'help', help: 'Show this list', isInstant: true, run: () => dialogue.notice(helpText(this.commands)) },
			...slashCommands(conversation, options.purpose, {
				planner: this.exchange.planner,
				edit: (path) => options.edit(path),
				critique: () => this.exchange.critique(),
				quit: () => this.quit(),
			}),
		];
	}

	get revisions(): readonly Revision[] {
		return this.conversation.document.history.revisions;
	}

	get question(): Question | undefined {
		return this.dialogue.question;
	}

	/** Whether a model is at work. */
	get isBusy(): boolean {
		return this.exchange.stopWork !== undefined;
	}

	subscribe(listener: (event: SessionEvent) => void): () => void {
		return this.dialogue.subscribe(listener);
	}

	/** Resolves when the conversation has ended and Claude Code is gone. */
	async run(): Promise<Ending> {
		const { mode, isAttended, startsLazily } = this.options;
		this.conversation.document.storesHistory = this.options.purpose === 'plan';
		try {
			this.dialogue.emit({ type: 'state', state: 'initial' });
			settleState(this.conversation);
			const started = startsLazily ? undefined : this.exchange.start();
			// Keeps the order of events in a pipe the same from run to run.
			if (!isAttended) await started;
			for (const text of this.notices) this.dialogue.notice(text);
			if (mode && !this.ending) chooseMode(this.conversation, mode);
			while (!this.ending) {
				const job = await this.dialogue.nextJob();
				if (!this.ending) await this.attempt(job ?? (() => this.quit()));
				if (!this.ending) settleState(this.conversation);
			}
			return this.ending;
		} finally {
			this.dialogue.close();
			await this.exchange.close();
		}
	}

	/** Whether a line that answers no question is a message, which comes back as an event when its turn comes. */
	isMessage(line: string): boolean {
		return line.trim() !== '' && parseSlashCommand(line, this.commands) === undefined;
	}

	/** A line from the user. It is an answer only if `questionId` is the question that was showing while it was typed. */
	submit(line: string, questionId?: number): void {
		const { command, argument = '' } = parseSlashCommand(line, this.commands) ?? {};
		const { question } = this.dialogue;
		// These two commands say what their questions ask.
		if (command?.name === 'quit' && question?.kind === 'quit') this.dialogue.answer(question.id, 'keep');
		else if (command?.name === 'mode' && argument && question?.kind === 'mode')
			this.dialogue.answer(question.id, argument);
		else if (command) this.runCommand(command, argument);
		else if (!this.dialogue.answer(questionId, line)) {
			if (line.trim() === '') this.dialogue.repeatPrompt();
			else this.say(line, { isTyped: true });
		}
	}

	/** A message that is never taken for a command or an answer. Only typed text can attach files. */
	say(text: string, { isTyped = false, preamble = '' } = {}): void {
		this.dialogue.enqueue(() => {
			this.dialogue.emit({ type: 'message', text });
			const whole = preamble ? `${preamble}\n\n${text}` : text;
			return isTyped ? this.exchange.tellAsTyped(text, whole) : this.exchange.tell({ from: 'user', text: whole });
		});
	}

	/** An answer that is never taken for a command or a message. Without text it dismisses the question. */
	answer(questionId: number, text?: string): void {
		this.dialogue.answer(questionId, text);
	}

	notice(text: string): void {
		this.dialogue.notice(text);
	}

	/** Throws if Claude Code cannot be started, for a caller that can go on without it. */
	async requirePlanner(): Promise<void> {
		const { failure } = await this.exchange.planner.start();
		if (failure) throw new FuelError(failure.kind, failure.message, { hint: failure.hint });
	}

	/** Esc: stops the reply, or dismisses the question. */
	stop(): void {
		const { question } = this.dialogue;
		if (this.exchange.stopWork) this.exchange.stopWork();
		else if (question) {
			// Else the question would still look open, and a yes would go to the planner.
			const isGate = this.options.purpose === 'plan' && question.kind !== 'quit' && question.kind !== 'critique';
			this.dialogue.notice(`Not answered.${isGate ? ' /approve asks again.' : ''}`);
			this.dialogue.answer(question.id, undefined);
		}
	}

	/** The end of input: what was sent is finished, no question is answered, and the session quits. */
	endInput(): void {
		if (this.dialogue.question) this.exchange.stopWork?.();
		this.dialogue.endInput();
	}

	/** Ctrl+C. */
	interrupt(): void {
		this.end('interrupted', 130, this.options.keepsOnInterrupt ?? false);
	}

	/** The terminal or the process is going away, so everything is kept. */
	terminate(exitCode: number): void {
		this.end('terminated', exitCode, true);
	}

	/** Takes in an edit that the user made to the file. */
	refresh(): void {
		if (!this.ending) this.conversation.document.refresh();
	}

	preview(mode?: Mode): Preview | undefined {
		return previewDocument(this.conversation, mode);
	}

	/** The user's yes to one preview, from another front end than the one that asks. The second question follows. */
	approve(token: string, mode?: Mode): Epic {
		if (this.exchange.stopWork || this.ending)
			throw new FuelError('busy', 'The planner is still at work.', { hint: 'Wait for its reply, or stop it.' });
		const epic = approvePreview(this.conversation, token, mode);
		this.dialogue.enqueue(async () => {
			settleState(this.conversation);
			await this.exchange.follow(await askTransition(this.conversation));
		});
		return epic;
	}

	private runCommand({ name, isInstant, run }: SlashCommand, argument: string): void {
		const job = async (): Promise<void> => this.exchange.follow(await run(argument));
		if (isInstant) return void this.attempt(job).then(() => this.dialogue.repeatPrompt());
		if (name === 'quit' || (name === 'approve' && this.question)) this.exchange.stopWork?.();
		else if (this.question) this.stop();
		return this.dialogue.enqueue(job, { isFirst: name === 'quit' });
	}

	private async quit(): Promise<void> {
		const keepsDraft = await askToKeep(this.conversation, this.options.purpose);
		if (keepsDraft !== undefined) this.end('quit', 0, keepsDraft);
	}

	/** An expected failure is shown, and the conversation goes on if anyone can act on it. */
	private async attempt(job: Job): Promise<void> {
		try {
			await job();
		} catch (error) {
			const explained = isDamage(error) ? undefined : explainError(error);
			if (!explained) throw error;
			this.dialogue.error(explained);
			if (this.dialogue.isInputOver || (!this.options.isAttended && explained.code !== 'usage'))
				this.end('failed', 1, true);
		}
	}

	private end(reason: Ending['reason'], exit_code: number, keepsDraft: boolean): void {
		if (this.ending) return;
		void this.exchange.close();
		this.ending = { reason, exit_code, ...leave(this.conversation, this.options.purpose, reason, keepsDraft) };
		this.dialogue.emit({ type: 'end', ...this.ending });
		this.dialogue.close();
	}
}
