// What the server and the page say to each other. Types only: both sides import this file.
import type { TrialOutcome } from '../proof/trial.ts';
import type { Question } from '../session/events.ts';
import type { AcceptanceSummary } from '../tracker/accept/summary.ts';
import type { EpicStatus, TaskStatus } from '../tracker/work/statuses.ts';

/** `planned` is a task that the tracker does not have yet. */
export type TaskState = Exclude<TaskStatus, 'open'> | 'planned' | 'ready' | 'waiting';

/** A task as it is in the tracker, or will be once the plan is approved. */
export interface TaskView {
	key: string;
	id: string | null;
	title: string;
	line: number;
	state: TaskState;
	/** Why it stopped, and what to do next, as Markdown. */
	stop: string | null;
	/** The fields in which the plan's text says something else. */
	differs: ('title' | 'after' | 'verify')[];
	after: string[];
	covers: string[];
	files: string[];
	verify: string[];
}

export interface CriterionView {
	key: string;
	title: string;
	line: number;
	met: boolean;
	verify: string[];
}

/** One that the check step took. */
export interface Screenshot {
	/** The key of the task. */
	task: string;
	/** A key of the plan's, or another id such as `TASK`. */
	criterion: string;
	/** From the folder of runs. The page gets it at `screenshot?path=…`. */
	path: string;
}

export interface RevisionView {
	number: number;
	author: string;
	summary: string;
	/** Whether it is the text that was last accepted. */
	isAccepted: boolean;
}

export interface PlanView {
	revision: number;
	revisions: RevisionView[];
	/** The revision that the latest changes are compared with. */
	since: number;
	/** What has changed since the user last read the plan, if anything. */
	unread: string | null;
	text: string;
	/** `accepted` stands for the text that was last accepted. */
	epic: { id: string; status: EpicStatus; accepted: string } | null;
	summary: AcceptanceSummary;
	tasks: TaskView[];
	criteria: CriterionView[];
	screenshots: Screenshot[];
}

/** What the approval dialog shows. Its token stands for exactly this. */
export interface Approval {
	revision: number;
	token: string;
	summary: AcceptanceSummary;
	/** For each of the summary's commands: null, or how /try found it. */
	tried: (TrialOutcome | null)[];
	/** What the user wrote and the planner has not seen, saved or not. */
	unsent: Comment[];
}

export interface Comment {
	id: string;
	/** Empty for a comment on the whole plan. */
	quote: string;
	/** Where the quotation stood in `revision`. */
	line: number | null;
	revision: number;
	text: string;
}

export type Message =
	| { author: 'user'; comments: Pick<Comment, 'quote' | 'text'>[]; isWaiting?: boolean }
	| { author: 'planner' | 'fuel'; text: string };

export interface Talk {
	messages: Message[];
	isBusy: boolean;
	question: Question | null;
	/** Why nothing can be sent or approved just now. */
	obstacle: string | null;
	/** False in a conversation that only discusses the plan. */
	canApprove: boolean;
}

/** Each part is sent whole, whenever it changes. */
export interface PageState {
	plan: PlanView | null;
	comments: Comment[];
	/** Text that was typed in any tab and not saved. */
	typed: Comment[];
	/** The ids of deleted comments. */
	deleted: string[];
	talk: Talk;
	hasEnded: boolean;
}

export interface DiffRow {
	kind: 'same' | 'added' | 'removed';
	before: number | null;
	after: number | null;
	parts: { text: string; isChanged: boolean }[];
}

export interface Comparison {
	summary: string;
	hunks: { heading: string; rows: DiffRow[] }[];
}
