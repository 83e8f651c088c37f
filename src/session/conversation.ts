import type { Project } from '../project/project.ts';
import type { Dialogue } from './dialogue.ts';
import type { PlanDocument } from './draft/document.ts';
import type { StateMachine } from './states.ts';

/** What the parts of a session share. */
export interface Conversation {
	readonly project: Project;
	readonly dialogue: Dialogue;
	readonly document: PlanDocument;
	readonly states: StateMachine;
	/** What the planner is told with its next message. */
	readonly notes: string[];
	/** The plan as the planner last saw it. */
	seen: string;
	/** Set when it has been sent a newer plan, and has not yet answered that. */
	isBehind: boolean;
	/** What the planner asked for in this turn, which Fuel takes up when the turn ends. */
	proposal: (() => Promise<Outcome>) | undefined;
}

/** What follows from a question. */
export type Outcome = { next: 'wait' | 'released' } | { next: 'tell'; from: 'user' | 'fuel'; text: string };

export const wait: Outcome = { next: 'wait' };
