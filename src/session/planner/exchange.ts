import type { Failure } from '../../agents/agent.ts';
import { webTools } from '../../agents/claude/read-only.ts';
import { prompt } from '../../project/prompts.ts';
import { refreshEpic } from '../approval/approval.ts';
import type { Conversation, Next } from '../conversation.ts';
import { userWords } from '../draft/excerpts.ts';
import type { SessionEvent } from '../events.ts';
import { afterCompaction, systemPrompt } from './briefing.ts';
import { type CritiqueFinding, critiquePlan } from './critique.ts';
import { Memory } from './memory.ts';
import { planningPermit, type WebAccess } from './permissions.ts';
import { Planner } from './planner.ts';
import { scoutTool } from './scouts.ts';
import type { PlannerSettings } from './settings.ts';
import { plannerTools } from './tools.ts';
import { takeTurn, type Utterance } from './turn.ts';

const fatal: readonly Failure['kind'][] = ['login', 'model', 'unavailable', 'budget'];

/** The session's work with models: messages to the planner, what follows from its replies, and second opinions. */
export class Exchange {
	readonly planner: Planner;
	readonly settings: PlannerSettings;
	/** Set while a model is at work. */
	stopWork: (() => void) | undefined;
	private readonly conversation: Conversation;
	private readonly end: (reason: 'released' | 'failed') => void;
	private isStarted = false;
	private isClosed = false;

	constructor(
		conversation: Conversation,
		settings: PlannerSettings,
		web: WebAccess,
		end: (reason: 'released' | 'failed') => void,
	) {
		const { project, env, purpose, dialogue, stored, isWatched, isAttended, smallChange } = conversation;
		this.conversation = conversation;
		this.settings = settings;
		this.end = end;
		this.planner = new Planner(project, settings, {
			systemPrompt: systemPrompt(conversation),
			// A discussion has other tools, and leaves the planner's context as it is.
			memory: purpose === 'plan' ? new Memory(stored.transcript?.text, env) : undefined,
			usage: purpose === 'plan' ? stored.usage : undefined,
			afterCompaction: () => afterCompaction(conversation),
			tools: [
				...plannerTools(conversation),
				scoutTool({ project, settings, planner: () => this.planner, emit: (event) => dialogue.emit(event) }),
			],
			user: {
				builtInTools: [...(smallChange && !isAttended ? [] : ['AskUserQuestion']), ...(web === 'off' ? [] : webTools)],
				permit: (rules) => planningPermit(conversation, rules, web),
				isWatched,
			},
		});
	}

	async start(): Promise<void> {
		this.isStarted = true;
		const start = await this.planner.start();
		if (!start.failure) {
			const { payer = null, version = null } = start.info;
			this.conversation.dialogue.emit({ type: 'ready', model: this.settings.model, payer, claude_version: version });
		} else if (!this.stopWork) this.fail(start.failure, true);
	}

	async tell(utterance: Utterance): Promise<void> {
		const { conversation } = this;
		const proposal = (await this.turn(utterance))?.proposal;
		// What the user sent meanwhile comes first, and is no answer to a question that they had not seen.
		if (proposal && !conversation.dialogue.hasJobs) await this.follow(await proposal());
		else if (proposal) conversation.notes.push(prompt('planner-notes#overtaken'));
	}

	/** Claude Code's own /compact would need its slash commands, which the read-only launch turns off. */
	async compact(focus: string): Promise<void> {
		const { dialogue, document, stored } = this.conversation;
		if (stored.entries.findLast(({ role }) => role === 'planner')?.kind === 'summary' || stored.entries.length === 0)
			return dialogue.notice('There is nothing to compact yet.');
		const isAnswered = await this.turn({ from: 'fuel', text: prompt('planner-notes#compact', { focus }).trim() });
		const summary = stored.entries.at(-1);
		if (!isAnswered || summary?.role !== 'planner') return undefined;
		summary.kind = 'summary';
		stored.transcript = undefined;
		document.store();
		await this.planner.forget();
		return dialogue.notice('The planner now starts from a summary of the conversation, and the plan.');
	}

	async follow(next: Next | void): Promise<void> {
		if (this.isClosed || !next) return;
		if (next === 'released') this.end('released');
		else await this.tell({ ...next, attaches: next.from === 'user' });
	}

	async critique(): Promise<CritiqueFinding[] | undefined> {
		const { settings } = this;
		const { project, dialogue, document, stored } = this.conversation;
		const words = userWords(stored.entries);
		const controller = new AbortController();
		const onEvent = (event: SessionEvent): void => dialogue.emit(event);
		dialogue.emit({ type: 'working', label: 'Getting a second opinion' });
		const { findings, usage } = await this.atWork(
			() => controller.abort(),
			() => critiquePlan({ project, settings, markdown: document.text, words, signal: controller.signal, onEvent }),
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

	async atWork<T>(stop: () => void, work: () => Promise<T>): Promise<T> {
		this.stopWork = stop;
		try {
			return await work();
		} finally {
			this.stopWork = undefined;
		}
	}

	/** Undefined if it failed, or the session ended meanwhile. */
	private async turn(utterance: Utterance): Promise<Pick<Conversation, 'proposal'> | undefined> {
		const { conversation, planner } = this;
		refreshEpic(conversation);
		if (!this.isStarted) void this.start();
		const failure = await this.atWork(
			() => planner.interrupt(),
			() => takeTurn(conversation, planner, utterance),
		);
		const { proposal } = conversation;
		conversation.proposal = undefined;
		if (this.isClosed) return undefined;
		// That of a turn which failed may end anywhere. The entries since the last one tell of it.
		const transcript = failure && failure.kind !== 'aborted' ? undefined : planner.memory?.read();
		if (transcript) conversation.stored.setTranscript(transcript);
		conversation.document.store();
		if (!failure) return { proposal };
		this.fail(failure, fatal.includes(failure.kind) || !conversation.isAttended);
		return undefined;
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
