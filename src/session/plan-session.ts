import type { Mode } from '../plan/model.ts';
import { refuseInsideRun } from '../project/project.ts';
import { explainError, FuelError } from '../system/errors.ts';
import { isDamage } from '../tracker/db/damage.ts';
import { Tracker } from '../tracker/tracker.ts';
import type { Epic } from '../tracker/work/epics.ts';
import {
	approvePreview,
	askToPause,
	askTransition,
	chooseMode,
	type Preview,
	previewDocument,
	refreshEpic,
	runApproval,
} from './approval/approval.ts';
import type { Conversation } from './conversation.ts';
import { Dialogue, type Job } from './dialogue.ts';
import { PlanDocument } from './draft/document.ts';
import { lastExchange } from './draft/excerpts.ts';
import { findResumable } from './draft/resume.ts';
import { type Entry, StoredConversation } from './draft/stored-conversation.ts';
import { askToKeep, keepOrDiscard } from './ending.ts';
import type { Answer, Ending, SessionEvent } from './events.ts';
import type { HostOptions, PlanSessionOptions } from './options.ts';
import { Exchange } from './planner/exchange.ts';
import { plannerSettings } from './planner/settings.ts';
import { runUserCommand } from './shell.ts';
import { type SlashCommand, slashCommands, unknownCommand } from './slash-commands.ts';
import { planSmallChange } from './small-change.ts';
import type { SessionState } from './state.ts';

/** A planning conversation. It knows no terminal: a front end draws its state and gives it messages and answers. */
export class PlanSession {
	/** @internal */
	readonly commands: readonly SlashCommand[];
	/** @internal What was said before this session began. */
	readonly earlier: readonly Entry[];
	private readonly dialogue = new Dialogue();
	private readonly conversation: Conversation;
	private readonly exchange: Exchange;
	private readonly opening: Pick<HostOptions, 'startsLazily' | 'asksToPause'> & {
		notices: string[];
		mode: Mode | undefined;
	};
	private readonly queued: string[] = [];

	constructor(options: PlanSessionOptions);
	/** @internal */
	constructor(options: PlanSessionOptions, host: HostOptions);
	constructor({ cwd, env, plan, mode, model, web, isAttended = true }: PlanSessionOptions, host: HostOptions = {}) {
		const { dialogue } = this;
		const { purpose = 'plan', commands = [], startsLazily, edit, smallChange } = host;
		refuseInsideRun('plan', env, cwd);
		const tracker = new Tracker({ cwd, env });
		const { project } = tracker;
		const {
			file,
			notices = [],
			asksToPause,
		} = plan === undefined ? host : findResumable(tracker, plan, cwd, isAttended);
		const settings = plannerSettings(project, { model, env, cwd });
		const stored = new StoredConversation(project, dialogue);
		const document = new PlanDocument(tracker, dialogue, stored, file);
		document.issue = host.issue;
		document.branch = smallChange?.branch;
		this.earlier = [...stored.entries];
		this.opening = { mode, startsLazily, asksToPause, notices: [...notices, ...stored.notices] };
		this.conversation = {
			project,
			tracker,
			cwd,
			env,
			purpose,
			smallChange,
			isAttended,
			isWatched: isAttended && host.isWatched !== false,
			dialogue,
			document,
			stored,
			notes: [],
			tried: new Map(),
			epic: undefined,
			seen: document.text,
			isBehind: false,
			proposal: undefined,
		};
		refreshEpic(this.conversation);
		const webAccess = web ? 'allow' : web === false || !isAttended ? 'off' : 'ask';
		const exchange = new Exchange(this.conversation, settings, webAccess, (reason) => this.finish(reason, true));
		this.exchange = exchange;
		this.commands = [...commands, ...slashCommands(this.conversation, { exchange, edit, quit: () => this.quit() })];
		if (smallChange) dialogue.enqueue(() => planSmallChange(this.conversation, exchange, smallChange));
		if (smallChange && !isAttended) dialogue.endInput();
	}

	state(): SessionState {
		const { document, stored, epic = null } = this.conversation;
		const { settings, planner, stopWork } = this.exchange;
		return {
			status: this.dialogue.status,
			isBusy: stopWork !== undefined,
			model: settings.model,
			log: this.dialogue.log,
			queued: this.queued,
			plan: document.file ? { file: document.name, markdown: document.text, revisions: stored.revisions } : null,
			epic,
			context: planner.context ?? null,
			usage: planner.usage,
		};
	}

	/** Gives the function that ends the subscription. */
	subscribe(listener: (event: SessionEvent) => void): () => void {
		return this.dialogue.subscribe(listener);
	}

	/** Holds the conversation. Resolves when it has ended and Claude Code is gone. */
	async run(): Promise<Ending> {
		const { conversation, dialogue } = this;
		const { mode, notices, startsLazily, asksToPause } = this.opening;
		conversation.stored.isWritable = conversation.purpose === 'plan';
		try {
			const started = startsLazily ? undefined : this.exchange.start();
			// Keeps the order of events in a pipe the same from run to run.
			if (!conversation.isAttended) await started;
			for (const text of notices) dialogue.notice(text);
			const earlier = startsLazily ? undefined : lastExchange(conversation.stored.entries);
			if (earlier) dialogue.emit({ type: 'earlier', ...earlier });
			if (asksToPause) await this.attempt(() => askToPause(conversation), { isFatal: true });
			if (mode && !this.ending) chooseMode(conversation, mode);
			while (!this.ending) {
				const job = await dialogue.nextJob();
				if (!this.ending) await this.attempt(job ?? (() => this.quit()));
				if (!this.ending) refreshEpic(conversation);
			}
			return this.ending;
		} finally {
			dialogue.close();
			await this.exchange.close();
		}
	}

	/**
	 * A message to the planner, which waits for its turn and puts an open question aside. It is never taken for a
	 * command or an answer. `attaches` adds the files that it names, and `preamble` goes before it unseen.
	 */
	say(text: string, { attaches = false, preamble = '' } = {}): void {
		if (text.trim() === '') return this.dialogue.repeatPrompt();
		this.queued.push(text);
		return this.dialogue.enqueue(() => {
			this.queued.shift();
			this.dialogue.emit({ type: 'message', text });
			return this.exchange.tell({ from: 'user', text, preamble, attaches });
		});
	}

	/** Without an answer it puts the question aside. False if that question is no longer open. */
	answer(questionId: number, answer?: Answer): boolean {
		return this.dialogue.answer(questionId, answer);
	}

	/** Runs a slash command, such as `approve` or `undo`. A failure comes as an `error` event. */
	command(name: string, argument = ''): void {
		const { dialogue, exchange, commands } = this;
		const { isInstant, run } = commands.find((command) => command.name === name) ?? unknownCommand(name, commands);
		// The preview offers /try, so its question comes back.
		const isPreviewed =
			['create', 'apply'].includes(dialogue.question?.kind ?? '') &&
			dialogue.log.findLast(({ type }) => type === 'preview' || type === 'ops_preview')?.type === 'preview';
		const aside = name === 'try' && isPreviewed ? dialogue.question : undefined;
		const job = async (): Promise<void> => {
			const next = await run(argument);
			if (!aside || this.ending) return exchange.follow(next);
			if (!next) return exchange.follow(await runApproval(this.conversation));
			// It is asked once the planner has judged the results, whether or not that proposes the plan again.
			if (next !== 'released' && next.from === 'fuel')
				this.conversation.proposal = () => runApproval(this.conversation);
			return exchange.follow(next);
		};
		if (isInstant) return void this.attempt(job).then(() => dialogue.repeatPrompt());
		if (name === 'quit' || (name === 'approve' && dialogue.question)) exchange.stopWork?.();
		else if (aside) dialogue.answer(aside.id, undefined);
		else if (dialogue.question) this.stop();
		return dialogue.enqueue(job, { isFirst: name === 'quit' });
	}

	/** Stops the reply, or puts the question aside. */
	stop(): void {
		const { question } = this.dialogue;
		if (this.exchange.stopWork) this.exchange.stopWork();
		else if (question) {
			// Else the question would still look open, and a yes would go to the planner.
			const isGate =
				this.conversation.purpose === 'plan' && !['quit', 'critique', 'try', 'pause'].includes(question.kind);
			this.dialogue.notice(`Not answered.${isGate ? ' /approve asks again.' : ''}`);
			this.dialogue.answer(question.id, undefined);
		}
	}

	/** Ends it now. Before there is an epic, `discards` drops what the planner wrote since the user last had the plan. */
	end({
		discards = false,
		reason = 'quit',
	}: {
		discards?: boolean;
		reason?: 'quit' | 'interrupted' | 'terminated';
	} = {}): void {
		this.finish(reason, !discards);
	}

	/** @internal What was sent is finished, no question is answered, and the session quits. */
	endInput(): void {
		if (this.dialogue.question) this.exchange.stopWork?.();
		this.dialogue.endInput();
	}

	/** @internal Only for a command that the user typed in the chat. */
	runShell(command: string): void {
		const controller = new AbortController();
		const work = (): Promise<void> => runUserCommand(this.conversation, command, controller.signal);
		if (this.dialogue.question) this.stop();
		this.dialogue.enqueue(() => this.exchange.atWork(() => controller.abort(), work));
	}

	/** @internal */
	notice(text: string): void {
		this.dialogue.notice(text);
	}

	/** @internal Throws if Claude Code cannot be started, for a caller that can go on without it. */
	async requirePlanner(): Promise<void> {
		const { failure } = await this.exchange.planner.start();
		if (failure) throw new FuelError(failure.kind, failure.message, { hint: failure.hint });
	}

	/** @internal Of the file as it is now. Undefined while there is no plan. */
	preview(mode?: Mode): Preview | undefined {
		if (!this.ending) this.conversation.document.refresh();
		return previewDocument(this.conversation, mode);
	}

	/** @internal The user's yes to one preview, from another front end than the one that asks. The second question follows. */
	approve(token: string, mode?: Mode): Epic {
		if (this.exchange.stopWork || this.ending)
			throw new FuelError('busy', 'The planner is still working.', { hint: 'Wait for its reply, or stop it.' });
		const epic = approvePreview(this.conversation, token, mode);
		this.dialogue.enqueue(async () => this.exchange.follow(await askTransition(this.conversation)));
		return epic;
	}

	private get ending(): Ending | undefined {
		const { status } = this.dialogue;
		return status.type === 'end' ? status : undefined;
	}

	private async quit(): Promise<undefined> {
		const keepsDraft = await askToKeep(this.conversation);
		if (keepsDraft !== undefined) this.finish('quit', keepsDraft);
	}

	/** An expected failure is shown, and the conversation goes on if anyone can act on it. */
	private async attempt(job: Job, { isFatal = false } = {}): Promise<void> {
		try {
			await job();
		} catch (error) {
			const explained = isDamage(error) ? undefined : explainError(error);
			if (!explained) throw error;
			this.dialogue.error(explained);
			if (isFatal || this.dialogue.isInputOver || (!this.conversation.isAttended && explained.code !== 'usage'))
				this.finish('failed', true);
		}
	}

	private finish(reason: Ending['reason'], keepsDraft: boolean): void {
		if (this.ending) return;
		void this.exchange.close();
		this.dialogue.emit({ type: 'end', ...keepOrDiscard(this.conversation, reason, keepsDraft) });
		this.dialogue.close();
	}
}
