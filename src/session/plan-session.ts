import type { Failure } from '../agents/agent.ts';
import type { Mode } from '../plan/model.ts';
import { epicIdOf, type PlanFile } from '../plan/store.ts';
import { errorMessage, explainError, FuelError } from '../project/errors.ts';
import { type Project, projectPath } from '../project/project.ts';
import { prompt } from '../project/prompts.ts';
import { conversationFile } from '../tracker/accept/plan-file.ts';
import { isDamage } from '../tracker/damage.ts';
import type { Epic } from '../tracker/epics.ts';
import {
	approvePreview,
	askTransition,
	checkDocument,
	chooseMode,
	epicOf,
	type Preview,
	previewDocument,
} from './approval.ts';
import { collectAttachments } from './attachments.ts';
import { type Purpose, systemPrompt } from './briefing.ts';
import type { Conversation, Outcome } from './conversation.ts';
import { type CritiqueFinding, critiquePlan } from './critique.ts';
import { Dialogue, type Job } from './dialogue.ts';
import { PlanDocument } from './document.ts';
import type { Ending, Question, SessionEvent } from './events.ts';
import { type Revision, readHistory } from './history.ts';
import { askToKeep, leavePlan } from './leaving.ts';
import { planningPermit } from './permissions.ts';
import { Planner, type PlannerSettings } from './planner.ts';
import { helpText, parseSlashCommand, type SlashCommand, slashCommands } from './slash-commands.ts';
import { StateMachine } from './states.ts';
import { plannerTools } from './tools.ts';
import { takeTurn, type Utterance } from './turn.ts';

export interface SessionOptions {
	project: Project;
	/** Paths in messages start here. */
	cwd: string;
	purpose: Purpose;
	settings: PlannerSettings;
	/** The plan to go on with. */
	file?: PlanFile;
	mode?: Mode;
	/** Shown first. */
	notices?: string[];
	/** Whether someone is there to try again after a failed reply. If not, a failure ends the session. */
	isAttended: boolean;
	/** Leaves Claude Code unstarted until the first message. */
	startsLazily?: boolean;
	/** Makes Ctrl+C keep what the planner wrote. */
	keepsOnInterrupt?: boolean;
	/** Opens a file in the user's editor, and resolves when that closes. */
	edit(path: string): Promise<void>;
}

const fatal: readonly Failure['kind'][] = ['login', 'model', 'unavailable'];
const releasedMessage = 'Planning complete! Run `fuel consume` to begin execution';

/** A planning conversation. It knows no terminal: a front end submits lines and renders events. */
export class PlanSession {
	/** A command may add its own. */
	readonly commands: SlashCommand[];
	private readonly options: SessionOptions;
	private readonly dialogue = new Dialogue();
	private readonly conversation: Conversation;
	private readonly planner: Planner;
	private readonly openingNotices: string[] = [];
	/** Set while a model is at work. */
	private stopWork: (() => void) | undefined;
	private ending: Ending | undefined;
	private isAnnounced = false;

	constructor(options: SessionOptions) {
		const { project, purpose, settings, file } = options;
		const { dialogue } = this;
		const onDamage = (kept: string): void =>
			void this.openingNotices.push(
				`The earlier conversation could not be read, and was kept as ${projectPath(project, kept)}.`,
			);
		const history = file && readHistory(conversationFile(project, epicIdOf(file) ?? file.path), onDamage);
		const document = new PlanDocument(project, file, history, (revision) => this.announce(revision));
		// Until it runs, a session only looks on: another conversation may be about the same plan.
		document.storesHistory = false;
		const states = new StateMachine((state) => dialogue.emit({ type: 'state', state }));
		const conversation = {
			project,
			dialogue,
			document,
			states,
			notes: [],
			seen: document.text,
			isBehind: false,
			proposal: undefined,
		};
		this.options = options;
		this.conversation = conversation;
		this.planner = new Planner(project, settings, {
			asksQuestions: true,
			systemPrompt: systemPrompt(project, purpose === 'plan' ? 'planner' : 'discuss'),
			tools: plannerTools(conversation, purpose),
			permit: planningPermit(conversation),
		});
		this.commands = [
			{ name: 'help', help: 'Show this list', isInstant: true, run: () => dialogue.notice(helpText(this.commands)) },
			...slashCommands(conversation, purpose, {
				planner: this.planner,
				edit: (path) => options.edit(path),
				critique: () => this.critique(),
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
		return this.stopWork !== undefined;
	}

	subscribe(listener: (event: SessionEvent) => void): () => void {
		return this.dialogue.subscribe(listener);
	}

	/** Resolves when the conversation has ended and Claude Code is gone. */
	async run(): Promise<Ending> {
		const { mode, notices = [], isAttended, startsLazily } = this.options;
		this.conversation.document.storesHistory = this.options.purpose === 'plan';
		try {
			this.dialogue.emit({ type: 'state', state: 'initial' });
			this.settleState();
			const started = startsLazily ? undefined : this.startPlanner();
			// Keeps the order of events in a pipe the same from run to run.
			if (!isAttended) await started;
			for (const text of [...notices, ...this.openingNotices]) this.dialogue.notice(text);
			if (mode && !this.ending) chooseMode(this.conversation, mode);
			while (!this.ending) {
				const job = await this.dialogue.nextJob();
				if (!this.ending) await this.attempt(job ?? (() => this.quit()));
				if (!this.ending) this.settleState();
			}
			return this.ending;
		} finally {
			this.dialogue.close();
			this.stopWork?.();
			await this.planner.close();
		}
	}

	/** Whether a line that answers no question is a message, which comes back as an event when its turn comes. */
	isMessage(line: string): boolean {
		return line.trim() !== '' && parseSlashCommand(line, this.commands) === undefined;
	}

	/** A line from the user. It is an answer only if `questionId` is the question that was showing while it was typed. */
	submit(line: string, questionId?: number): void {
		const { command, argument = '' } = parseSlashCommand(line, this.commands) ?? {};
		if (command) {
			const job = async (): Promise<void> => this.follow(await command.run(argument));
			if (!command.isInstant && (command.name === 'quit' || this.dialogue.question)) this.stopWork?.();
			if (command.isInstant) void this.attempt(job).then(() => this.dialogue.repeatPrompt());
			else this.dialogue.enqueue(job);
		} else if (!this.dialogue.answer(questionId, line)) {
			if (line.trim() === '') this.dialogue.repeatPrompt();
			else this.say(line, { isTyped: true });
		}
	}

	/** A message that is never taken for a command or an answer. Only typed text can attach files. */
	say(text: string, { isTyped = false, preamble = '' } = {}): void {
		this.dialogue.enqueue(() => {
			this.dialogue.emit({ type: 'message', text });
			const whole = preamble ? `${preamble}\n\n${text}` : text;
			return isTyped ? this.tellAsTyped(text, whole) : this.tell({ from: 'user', text: whole });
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
		const { failure } = await this.planner.start();
		if (failure) throw new FuelError(failure.kind, failure.message, { hint: failure.hint });
	}

	/** Esc: stops the reply, or dismisses the question. */
	stop(): void {
		if (this.stopWork) this.stopWork();
		else this.dialogue.answer(this.dialogue.question?.id, undefined);
	}

	/** The end of input: what was sent is finished, no question is answered, and the session quits. */
	endInput(): void {
		if (this.dialogue.question) this.stopWork?.();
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
		if (this.stopWork || this.ending)
			throw new FuelError('busy', 'The planner is still at work.', { hint: 'Wait for its reply, or stop it.' });
		const epic = approvePreview(this.conversation, token, mode);
		this.dialogue.enqueue(async () => {
			this.settleState();
			await this.follow(await askTransition(this.conversation));
		});
		return epic;
	}

	private async startPlanner(): Promise<void> {
		this.isAnnounced = true;
		const start = await this.planner.start();
		if (!start.failure) {
			const { payer = null, version = null } = start.info;
			this.dialogue.emit({ type: 'ready', model: this.options.settings.model, payer, claude_version: version });
		} else if (!this.stopWork) this.fail(start.failure, true);
	}

	private tellAsTyped(typed: string, text = typed): Promise<void> {
		const attachments = collectAttachments(this.options.project, this.options.cwd, typed);
		for (const report of attachments.reports) this.dialogue.emit({ type: 'activity', text: report });
		return this.tell({ from: 'user', text, ...attachments });
	}

	private async tell(utterance: Utterance): Promise<void> {
		const { conversation, planner } = this;
		if (conversation.states.current === 'initial') conversation.states.moveTo('planning');
		this.settleState();
		if (!this.isAnnounced) void this.startPlanner();
		const failure = await this.atWork(
			() => planner.interrupt(),
			() => takeTurn(conversation, planner, this.options.purpose, utterance),
		);
		const { proposal } = conversation;
		conversation.proposal = undefined;
		if (this.ending) return;
		conversation.document.store();
		if (failure) this.fail(failure, fatal.includes(failure.kind) || !this.options.isAttended);
		// What the user sent meanwhile comes first, and is no answer to a question that they had not seen.
		else if (proposal && !this.dialogue.hasJobs) await this.follow(await proposal());
		else if (proposal) conversation.notes.push(prompt('planner-notes#overtaken'));
	}

	private async follow(outcome: Outcome | void): Promise<void> {
		if (this.ending || !outcome) return;
		if (outcome.next === 'released') this.end('released', 0, true);
		if (outcome.next === 'tell') await (outcome.from === 'user' ? this.tellAsTyped(outcome.text) : this.tell(outcome));
	}

	private async critique(): Promise<CritiqueFinding[] | undefined> {
		const { project, settings } = this.options;
		const controller = new AbortController();
		const onEvent = (event: SessionEvent): void => this.dialogue.emit(event);
		this.dialogue.emit({ type: 'working', label: 'Getting a second opinion' });
		const request = {
			project,
			settings,
			markdown: this.conversation.document.text,
			signal: controller.signal,
			onEvent,
		};
		const { findings, usage } = await this.atWork(
			() => controller.abort(),
			() => critiquePlan(request),
		);
		this.planner.addUsage(usage);
		return findings;
	}

	private async atWork<T>(stop: () => void, work: () => Promise<T>): Promise<T> {
		this.stopWork = stop;
		try {
			return await work();
		} finally {
			this.stopWork = undefined;
		}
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
			const { code, message, hint = null } = explained;
			this.dialogue.emit({ type: 'error', code, message, hint });
			if (this.dialogue.isInputOver || (!this.options.isAttended && code !== 'usage')) this.end('failed', 1, true);
		}
	}

	private fail({ kind, message, hint }: Failure, isFatal: boolean): void {
		if (kind === 'aborted') return this.dialogue.notice('Stopped.');
		this.dialogue.emit({ type: 'error', code: kind, message, hint: hint ?? null });
		return isFatal ? this.end('failed', 1, true) : undefined;
	}

	private end(reason: Ending['reason'], exit_code: number, keepsDraft: boolean): void {
		if (this.ending) return;
		const { document } = this.conversation;
		void this.planner.close();
		this.stopWork?.();
		let left = { message: '', remains: document.hasPlan };
		try {
			left = leavePlan(this.conversation, this.options.purpose, keepsDraft);
		} catch (error) {
			const explained = explainError(error);
			this.dialogue.emit({
				type: 'error',
				code: explained?.code ?? 'internal',
				message: explained?.message ?? errorMessage(error),
				hint: explained?.hint ?? null,
			});
		}
		const message = reason === 'released' ? releasedMessage : left.message;
		this.ending = {
			reason,
			exit_code,
			message,
			epic_id: document.id ?? null,
			plan_file: left.remains ? document.name : null,
		};
		this.dialogue.emit({ type: 'end', ...this.ending });
		this.dialogue.close();
	}

	/** The state to rest in between questions. */
	private settleState(): void {
		const { states, document } = this.conversation;
		if (epicOf(this.conversation)) states.moveTo('refining_after_epic');
		else if (document.file && states.current !== 'refining_after_epic') states.moveTo('refining');
	}

	private announce({ number, author, summary }: Revision): void {
		const { states, document } = this.conversation;
		if (states.current === 'planning') states.moveTo('refining');
		const findings = document.hasPlan ? checkDocument(this.conversation) : [];
		this.dialogue.emit({ type: 'revision', number, author, summary, plan_file: document.name, findings });
	}
}
