import type { Epic } from '../tracker/work/epics.ts';
import type { Revision } from './draft/stored-conversation.ts';
import type { SessionEvent } from './events.ts';

/** What a session is doing: the latest of these events. */
export type Status = Extract<SessionEvent, { type: 'working' | 'waiting' | 'question' | 'end' }>;

/** Enough to draw a conversation from nothing. */
export interface SessionState {
	status: Status;
	/** Whether a model is at work. It may be waiting for the answer to a question of its own. */
	isBusy: boolean;
	model: string;
	/** The events so far that are no status. A reply that is streaming in stands here as far as it has come. */
	log: readonly SessionEvent[];
	/** Messages that wait for their turn. */
	queued: readonly string[];
	/** `file` starts at the project's root. */
	plan: { file: string; markdown: string; revisions: readonly Revision[] } | null;
	epic: Epic | null;
	/** How full the planner's context was at its last reply, in tokens. */
	context: { tokens: number; limit: number } | null;
	usage: { costUsd: number; inputTokens: number; outputTokens: number };
}
