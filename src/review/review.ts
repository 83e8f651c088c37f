// The state that every open page shares. Comments live here, so they outlast a reload and a closed tab.
import { join } from 'node:path';
import type { Mode } from '../plan/model.ts';
import type { PlanFile } from '../plan/store.ts';
import { prompt } from '../project/prompts.ts';
import type { Preview } from '../session/approval/approval.ts';
import { answerText } from '../session/dialogue.ts';
import { requireOwnPlan, requireAtRest } from '../session/draft/resume.ts';
import type { Entry } from '../session/draft/stored-conversation.ts';
import type { SessionEvent } from '../session/events.ts';
import type { PlanSession } from '../session/plan-session.ts';
import { errorMessage, explainError, FuelError } from '../system/errors.ts';
import { readIfPresent } from '../system/files.ts';
import { type ImageType, imageTypeOf } from '../system/images.ts';
import type { Tracker } from '../tracker/tracker.ts';
import { acceptedPlan } from '../tracker/work/epics.ts';
import { listComments } from './comments.ts';
import { compare } from './compare.ts';
import type { Approval, Comment, Comparison, Message, PageState, PlanView } from './protocol.ts';
import { screenshotsOf } from './screenshots.ts';
import { ReadMark } from './unread.ts';
import { planView, type Revision, withRevealedCommands } from './view.ts';

export interface ReviewOptions {
	tracker: Tracker;
	session: PlanSession;
	/** False in a conversation that only discusses the plan. */
	canApprove: boolean;
	/** The plan that the session was opened on. */
	file?: PlanFile;
	/** For a conversation that has not begun: calls `say` if it can begin, and throws if not. */
	begin?: (say: () => void) => Promise<void>;
}

export class Review {
	readonly mark = new ReadMark();
	private readonly options: ReviewOptions;
	private readonly session: PlanSession;
	private readonly comments = new Map<string, Comment>();
	private readonly typed = new Map<string, Comment>();
	/** Whatever a page still sends for one of these is ignored. */
	private readonly deleted = new Set<string>();
	/** The comments that each of the page's own messages was made of. */
	private readonly sent = new Map<string, Comment[]>();
	private plan: PlanView | null = null;
	private obstacle: string | null = null;
	private isSending = false;

	constructor(options: ReviewOptions) {
		this.options = options;
		this.session = options.session;
	}

	/** All that the user wrote on the page and the planner never got. */
	get unsentText(): string {
		return listComments(this.unseen, this.plan?.revision ?? 0);
	}

	private get unsent(): Comment[] {
		return [...this.comments.values()];
	}

	/** A comment that is being edited counts as it has been typed. */
	private get unseen(): Comment[] {
		const waiting = this.session.state().queued.flatMap((text) => this.sent.get(text) ?? []);
		return [...waiting, ...new Map([...this.comments, ...this.typed]).values()];
	}

	state(): Omit<PageState, 'hasEnded'> {
		const { status, isBusy, log, queued } = this.session.state();
		const messagesOf = (events: readonly SessionEvent[]): Message[] =>
			events.flatMap((event) => this.messageOf(event) ?? []);
		const waiting = queued.map(
			(text): Message => ({ author: 'user', comments: this.commentsIn(text), isWaiting: true }),
		);
		const messages = [
			...earlierMessages(this.session.earlier),
			...messagesOf(log),
			...waiting,
			...messagesOf([status]),
		];
		const question = status.type === 'question' ? status.question : null;
		const talk = { messages, isBusy, question, obstacle: this.obstacle, canApprove: this.options.canApprove };
		return {
			plan: this.plan,
			comments: this.unsent,
			typed: [...this.typed.values()],
			deleted: [...this.deleted],
			talk,
		};
	}

	/** While the plan cannot be read, the page keeps the last one and says why. */
	refresh(): void {
		try {
			const preview = this.session.preview();
			this.plan = preview ? this.viewOf(preview) : null;
			this.requireOpen(preview);
			this.obstacle = null;
		} catch (error) {
			this.obstacle = describeFailure(error);
		}
	}

	/** Adds a comment, or replaces the one with its id. */
	save(comment: Comment): void {
		if (!this.deleted.has(comment.id)) this.comments.set(comment.id, comment);
	}

	/** With no text, it is forgotten. */
	keepTyped(comment: Comment): void {
		if (comment.text === '') this.typed.delete(comment.id);
		else if (!this.deleted.has(comment.id)) this.typed.set(comment.id, comment);
	}

	remove(id: string): void {
		this.comments.delete(id);
		this.typed.delete(id);
		this.deleted.add(id);
	}

	/** Comments that did not reach the planner stay unsent. */
	async send(): Promise<void> {
		const comments = this.unsent;
		if (comments.length === 0 || this.isSending) throw new FuelError('no_comments', 'There are no comments to send.');
		const { session, begin } = this.options;
		const text = listComments(comments, this.plan?.revision ?? 0);
		const say = (): void => session.say(text, { preamble: prompt('review#preamble') });
		this.requireOpen(session.preview());
		this.isSending = true;
		this.sent.set(text, comments);
		try {
			await (begin ? begin(say) : say());
		} finally {
			this.isSending = false;
		}
		for (const comment of comments) if (this.comments.get(comment.id) === comment) this.comments.delete(comment.id);
	}

	answer(id: number, choices: number[], words: string): void {
		const { status } = this.session.state();
		// Fuel's own questions are the gate, which no choice from a list may pass.
		if (status.type !== 'question' || status.question.kind !== 'planner' || status.question.id !== id)
			throw new FuelError('no_question', 'That question is no longer open.');
		const text = [answerText(status.question, { choices }), words].filter(Boolean).join(', ');
		this.session.answer(id, words === '' ? { choices } : { text });
		this.session.notice(`Answered on the review page: ${text}`);
	}

	approval(mode: Mode | undefined): Approval {
		const preview = this.session.preview(mode);
		if (!preview) throw new FuelError('no_plan', 'There is no plan to approve yet.');
		const revision = this.session.state().plan?.revisions.at(-1)?.number ?? 1;
		const { token, summary, tried } = preview;
		return { revision, token, summary: withRevealedCommands(summary), tried, unsent: this.unseen };
	}

	/** The user's yes to the preview with this token. Throws if that is not what would be created. */
	approve(token: string, mode: Mode | undefined): void {
		this.requireOpen(this.session.preview());
		if (!this.options.canApprove)
			throw new FuelError('read_only', 'A discussion cannot approve a plan. Use `fuel plan` or `fuel accept-plan`.');
		this.session.approve(token, mode);
	}

	compare(from: number, to: number): Comparison {
		const revisions = this.revisions(this.session.preview());
		const textOf = (wanted: number): string => {
			const revision = revisions.find(({ number }) => number === wanted);
			if (!revision) throw new FuelError('no_revision', `There is no revision ${wanted}.`);
			return revision.text;
		};
		return compare(textOf(from), textOf(to));
	}

	/** Only one of this epic's. */
	screenshot(path: string): { bytes: Buffer; type: ImageType } {
		const isListed = this.screenshots(this.session.state().epic?.id).some((each) => each.path === path);
		const bytes = isListed ? readIfPresent(join(this.options.tracker.project.runsDir, path)) : undefined;
		const type = bytes && imageTypeOf(bytes);
		if (!type) throw new FuelError('not_found', 'There is no such screenshot.');
		return { bytes, type };
	}

	private screenshots(epicId: string | undefined): PlanView['screenshots'] {
		return epicId === undefined ? [] : this.options.tracker.use((db) => screenshotsOf(db, epicId));
	}

	private viewOf(preview: Preview): PlanView {
		const revisions = this.revisions(preview);
		const screenshots = this.screenshots(preview.acceptance.epic?.id);
		const view = { ...planView(preview, revisions, this.mark), screenshots };
		if (!this.plan || view.summary.changed || view.epic?.accepted === this.plan.epic?.accepted) return view;
		// It was approved just now, here or in the terminal.
		this.mark.advance(view.revision);
		return { ...view, ...this.mark.changesIn(revisions) };
	}

	/** Throws if the plan can only be read just now. */
	private requireOpen(preview: Preview | undefined): void {
		const { tracker, canApprove, file } = this.options;
		if (!canApprove) return;
		if (file) requireOwnPlan(tracker.project, file);
		requireAtRest(preview?.acceptance.epic);
	}

	/** A plan that was accepted outside a conversation still has that text to compare with. */
	private revisions(preview: Preview | undefined): readonly Revision[] {
		const id = preview?.acceptance.epic?.id;
		const text = id && this.options.tracker.use((db) => acceptedPlan(db, id));
		const stored = this.session.state().plan?.revisions ?? [];
		const accepted = stored.findLast((revision) => revision.text === text);
		const revisions = stored.map((revision) => ({ ...revision, isAccepted: revision === accepted }));
		if (text === undefined || accepted) return revisions;
		return [{ number: 0, text, author: 'fuel', summary: '', isAccepted: true }, ...revisions];
	}

	private commentsIn(message: string): Pick<Comment, 'quote' | 'text'>[] {
		return this.sent.get(message) ?? [{ quote: '', text: message }];
	}

	private messageOf(event: SessionEvent): Message | undefined {
		if (event.type === 'reply') return { author: 'planner', text: event.text };
		if (event.type === 'message') return { author: 'user', comments: this.commentsIn(event.text) };
		if (event.type === 'answer' && event.kind === 'planner')
			return { author: 'user', comments: [{ quote: event.asked, text: event.text }] };
		if (event.type === 'error') return { author: 'fuel', text: `${event.message} ${event.hint ?? ''}` };
		return event.type === 'end' && event.message ? { author: 'fuel', text: event.message } : undefined;
	}
}

function earlierMessages(entries: readonly Entry[]): Message[] {
	return entries.flatMap(({ role, kind, text }): Message[] => {
		if (role === 'user') return [{ author: role, comments: [{ quote: '', text }] }];
		return role === 'planner' && kind !== 'summary' ? [{ author: role, text }] : [];
	});
}

export function describeFailure(error: unknown): string {
	const { message, hint = '' } = explainError(error) ?? { message: `Fuel failed unexpectedly: ${errorMessage(error)}` };
	return `${message} ${hint}`.trim();
}
