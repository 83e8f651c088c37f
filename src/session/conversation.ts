import type { Project } from '../project/project.ts';
import type { TrialOutcome } from '../proof/trial.ts';
import type { Tracker } from '../tracker/tracker.ts';
import type { Epic } from '../tracker/work/epics.ts';
import type { Dialogue } from './dialogue.ts';
import type { PlanDocument } from './draft/document.ts';
import type { StoredConversation } from './draft/stored-conversation.ts';
import type { Purpose, SmallChange } from './options.ts';

/** What the parts of a session share. */
export interface Conversation {
	readonly project: Project;
	readonly tracker: Tracker;
	readonly cwd: string;
	readonly env: NodeJS.ProcessEnv;
	readonly purpose: Purpose;
	readonly smallChange: SmallChange | undefined;
	readonly isAttended: boolean;
	/** A person sees what the planner does, and can stop it. */
	readonly isWatched: boolean;
	readonly dialogue: Dialogue;
	readonly document: PlanDocument;
	readonly stored: StoredConversation;
	/** What the planner is told with its next message. */
	readonly notes: string[];
	/** How /try last found each command. */
	readonly tried: Map<string, TrialOutcome>;
	/** The plan's epic, as last looked up. */
	epic: Epic | undefined;
	/** The plan as the planner last saw it. */
	seen: string;
	/** Set when it has been sent a newer plan, and has not yet answered that. */
	isBehind: boolean;
	/** What the planner asked for in this turn, which Fuel takes up when the turn ends. */
	proposal: (() => Promise<Next>) | undefined;
}

/** What follows from a question: the end, a message to the planner, or nothing. */
export type Next = 'released' | { from: 'user' | 'fuel'; text: string } | undefined;
