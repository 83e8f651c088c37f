import type { Failure } from '../../agents/agent.ts';
import { prompt } from '../../project/prompts.ts';
import { settleState } from '../approval/approval.ts';
import { collectAttachments } from './attachments.ts';
import { systemPrompt } from './briefing.ts';
import type { Conversation, Outcome } from '../conversation.ts';
import { type CritiqueFinding, critiquePlan } from './critique.ts';
import type { SessionEvent } from '../events.ts';
import type { SessionOptions } from '../options.ts';
import { planningPermit } from './permissions.ts';
import { Planner } from './planner.ts';
import { plannerTools } from './tools.ts';
import { takeTurn, type Utterance } from './turn.ts';

const fatal: readonly Failure['kind'][] = ['login', 'model', 'unavailable'];

/** The session's work with models: messages to the planner, what follows from its replies, and second opinions. */
export class Exchange {
	readonly planner: Planner;
	/** Set while a model is at work. */
	stopWork: (() => void) | undefined;
	private readonly conversation: Conversation;
	private readonly options: SessionOptions;
	private readonly end: (reason: 'released' | 'failed') => void;
	private isStarted = false;
	private isClosed = false;

	constructor(conversation: Conversation, options: SessionOptions, end: (reason: 'released' | 'failed') => void) {
		const { project, purpose, settings } = options;
		this.conversation = conversation;
		this.options = options;
		this.end = end;
		this.planner = new Planner(project, settings, {
			asksQuestions: true,
			systemPrompt: systemPrompt(project, purpose === 'plan' ? 'planner' : 'discuss'),
			tools: plannerTools(conversation, purpose),
			permit: planningPermit(conversation),
		});
	}

	async start(): Promise<void> {
		this.isStarted = true;
		const start = await this.planner.start();
		if (!start.failure) {
			const { payer = null, version = null } = start.info;
			this.conversation.dialogue.emit({
				type: 'ready',
				model: this.options.settings.model,
				payer,
				claude_version: version,
			});
		} else if (!this.stopWork) this.fail(start.failure, true);
	}

	/** Attaches the files that `typed` names. */
	tellAsTyped(typed: string, text = typed): Promise<void> {
		const attachments = collectAttachments(this.options.project, this.options.cwd, typed);
		for (const report of attachments.reports) this.conversation.dialogue.emit({ type: 'activity', text: report });
		return this.tell({ from: 'user', text, ...attachments });
	}

	async tell(utterance: Utterance): Promise<void> {
		const { conversation, planner, options } = this;
		if (conversation.states.current === 'initial') conversation.states.moveTo('planning');
		settleState(conversation);
		if (!this.isStarted) void this.start();
		const failure = await this.atWork(
			() => planner.interrupt(),
			() => takeTurn(conversation, planner, options.purpose, utterance),
		);
		const { proposal } = conversation;
		conversation.proposal = undefined;
		if (this.isClosed) return;
		conversation.document.store();
		if (failure) this.fail(failure, fatal.includes(failure.kind) || !options.isAttended);
		// What the user sent meanwhile comes first, and is no answer to a question that they had not seen.
		else if (proposal && !conversation.dialogue.hasJobs) await this.follow(await proposal());
		else if (proposal) conversation.notes.push(prompt('planner-notes#overtaken'));
	}

	async follow(outcome: Outcome | void): Promise<void> {
		if (this.isClosed || !outcome) return;
		if (outcome.next === 'released') this.end('released');
		if (outcome.next === 'tell') await (outcome.from === 'user' ? this.tellAsTyped(outcome.text) : this.tell(outcome));
	}

	async critique(): Promise<CritiqueFinding[] | undefined> {
		const { project, settings } = this.options;
		const { dialogue, document } = this.conversation;
		const controller = new AbortController();
		const onEvent = (event: SessionEvent): void => dialogue.emit(event);
		dialogue.emit({ type: 'working', label: 'Getting a second opinion' });
		const { findings, usage } = await this.atWork(
			() => controller.abort(),
			() => critiquePlan({ project, settings, markdown: document.text, signal: controller.signal, onEvent }),
		);
		this.planner.addUsage(usage);
		if (!findings) dialogue.notice('Stopped.');
		return findings;
	}

	/** No tool call is answered from here on. Resolves when Claude Code is gone. */
	close(): Promise<void> {
		this.isClosed = true;
		const closed = this.planner.close();
		this.stopWork?.();
		return closed;
	}

	private async atWork<T>(stop: () => void, work: () => Promise<T>): Promise<T> {
		this.stopWork = stop;
		try {
			return await work();
		} finally {
			this.stopWork = undefined;
		}
	}

	private fail({ kind, message, hint }: Failure, isFatal: boolean): void {
		const { dialogue } = this.conversation;
		if (kind === 'aborted') dialogue.notice('Stopped.');
		else {
			dialogue.error({ code: kind, message, hint });
			if (isFatal) this.end('failed');
		}
	}
}
