// The state that every open page shares. Comments live here, so they outlast a reload and a closed tab.
import type { Mode } from '../plan/model.ts';
import { errorMessage, explainError, FuelError } from '../system/errors.ts';
import { listComments } from './comments.ts';
import { compare } from './compare.ts';
import type { HostEvent, ReviewHost } from './host.ts';
import type { Approval, Comment, Comparison, Message, PageState, PlanView } from './protocol.ts';
import { planView, withRevealedCommands } from './view.ts';

export class Review {
	private readonly host: ReviewHost;
	private readonly comments = new Map<string, Comment>();
	private readonly messages: Message[] = [];
	/** The page's own messages, which the conversation reports back like any other. */
	private readonly sent = new Set<string>();
	private reply: { author: 'planner'; text: string } | undefined;
	private plan: PlanView | null = null;
	private problem: string | undefined;
	private isSending = false;

	constructor(host: ReviewHost) {
		this.host = host;
	}

	get unsentText(): string {
		return listComments(this.unsent, this.plan?.revision ?? 0);
	}

	private get unsent(): Comment[] {
		return [...this.comments.values()];
	}

	state(): Omit<PageState, 'hasEnded'> {
		const status = this.host.status();
		const talk = { ...status, obstacle: this.problem ?? status.obstacle, messages: this.messages };
		return { plan: this.plan, comments: this.unsent, talk };
	}

	/** While the plan cannot be read, the page keeps the last one and says why. */
	refresh(): void {
		try {
			const { preview, revisions } = this.host.look();
			this.plan = preview ? planView(preview, revisions) : null;
			this.problem = undefined;
		} catch (error) {
			this.problem = describeFailure(error);
		}
	}

	hear(event: HostEvent): void {
		if (event.type === 'reply') {
			if (!this.reply) {
				this.reply = { author: 'planner', text: '' };
				this.messages.push(this.reply);
			}
			this.reply.text += event.text;
		} else if (event.type !== 'changed') this.reply = undefined;
		if (event.type === 'said' && !this.sent.has(event.text))
			this.messages.push({ author: 'user', comments: [{ quote: event.question ?? '', text: event.text }] });
		if (event.type === 'notice') this.messages.push({ author: 'fuel', text: event.text });
	}

	/** Adds a comment, or replaces the one with its id. */
	save(comment: Comment): void {
		this.comments.set(comment.id, comment);
	}

	remove(id: string): void {
		this.comments.delete(id);
	}

	/** Comments that did not reach the planner stay unsent. */
	async send(): Promise<void> {
		const comments = this.unsent;
		if (comments.length === 0 || this.isSending) throw new FuelError('no_comments', 'There are no comments to send.');
		const position = this.messages.length;
		const text = this.unsentText;
		this.isSending = true;
		this.sent.add(text);
		try {
			await this.host.send(text);
		} finally {
			this.isSending = false;
		}
		this.messages.splice(position, 0, { author: 'user', comments });
		for (const comment of comments) if (this.comments.get(comment.id) === comment) this.remove(comment.id);
	}

	approval(mode: Mode | undefined): Approval {
		const { preview, revisions } = this.host.look(mode);
		if (!preview) throw new FuelError('no_plan', 'There is no plan to approve yet.');
		return {
			revision: revisions.at(-1)?.number ?? 1,
			token: preview.token,
			summary: withRevealedCommands(preview.summary),
		};
	}

	compare(from: number, to: number): Comparison {
		const { revisions } = this.host.look();
		const textOf = (wanted: number): string => {
			const revision = revisions.find(({ number }) => number === wanted);
			if (!revision) throw new FuelError('no_revision', `There is no revision ${wanted}.`);
			return revision.text;
		};
		return compare(textOf(from), textOf(to));
	}
}

export function describeFailure(error: unknown): string {
	const { message, hint = '' } = explainError(error) ?? { message: `Fuel failed unexpectedly: ${errorMessage(error)}` };
	return `${message} ${hint}`.trim();
}
