// What the command hands the review page. Every rule lives behind this interface.
import type { Mode } from '../plan/model.ts';
import type { Preview } from '../session/approval/approval.ts';
import type { RevisionView, Talk } from './protocol.ts';

export interface Revision extends RevisionView {
	text: string;
}

export type HostEvent =
	| { type: 'changed' }
	/** The next piece of what the planner is saying. */
	| { type: 'reply'; text: string }
	| { type: 'reply_ended' }
	/** A message of the user's, or an answer to the planner's question. */
	| { type: 'said'; text: string; question?: string }
	| { type: 'notice'; text: string };

export interface ReviewHost {
	/** The plan as it is now, which is the last of the revisions. No preview means no plan yet. */
	look(mode?: Mode): { preview: Preview | undefined; revisions: readonly Revision[] };
	status(): Omit<Talk, 'messages'>;
	subscribe(listener: (event: HostEvent) => void): () => void;
	/** Throws if the message cannot reach the planner. */
	send(text: string): Promise<void>;
	/** Answers a question of the planner's own with the indexes of its options. */
	answer(question: number, choices: number[]): HostEvent;
	/** The user's yes to the preview with this token. Throws if that is not what would be created. */
	approve(token: string, mode?: Mode): void;
}
