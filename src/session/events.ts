// What a conversation tells its front end. `fuel plan --json` prints these, one a line.
import type { Finding } from '../plan/model.ts';
import type { Item, TrialOutcome, Tried } from '../proof/trial.ts';
import type { AcceptanceSummary } from '../tracker/accept/summary.ts';
import type { Epic } from '../tracker/work/epics.ts';
import type { OpsPreview } from '../tracker/plans/ops.ts';
import type { CritiqueFinding } from './planner/critique.ts';
import type { Author } from './draft/stored-conversation.ts';

export interface Choice {
	label: string;
	description: string;
}

export interface Question {
	id: number;
	kind: 'mode' | 'create' | 'apply' | 'transition' | 'planner' | 'read' | 'web' | 'critique' | 'try' | 'quit' | 'pause';
	text: string;
	/** Empty for a question that takes yes or no. */
	options: Choice[];
	/** The index of the option to offer first. */
	recommended: number | null;
	multiple: boolean;
}

/** Yes or no, indexes of options, or the user's own words. Words are never a yes: at Fuel's questions they go to the planner. */
export type Answer =
	| { yes: boolean; choices?: undefined; text?: undefined }
	| { choices: number[]; yes?: undefined; text?: undefined }
	| { text: string; yes?: undefined; choices?: undefined };

export interface Ending {
	reason: 'released' | 'quit' | 'interrupted' | 'terminated' | 'failed';
	/** What became of the work, and the next step. */
	message: string;
	epic_id: string | null;
	plan_file: string | null;
}

export type SessionEvent =
	/** Claude Code is up. `payer` is null when nobody is logged in. */
	| { type: 'ready'; model: string; payer: string | null; claude_version: string | null }
	/** The session takes a message. */
	| { type: 'waiting' }
	| { type: 'question'; question: Question }
	| { type: 'answer'; kind: Question['kind']; asked: string; text: string }
	/** The session is busy, and the last question is no longer open. */
	| { type: 'working'; label: string }
	/** The user's message, as it goes to the planner. */
	| { type: 'message'; text: string }
	/** Where a resumed conversation left off. */
	| { type: 'earlier'; message: string; reply: string }
	/** What the user's own command printed. */
	| { type: 'output'; text: string }
	/** A piece of the reply. `reply` follows with the whole. */
	| { type: 'text'; text: string }
	| { type: 'reply'; text: string }
	/** A file read, or a search. */
	| { type: 'activity'; text: string }
	| { type: 'retry'; attempt: number; limit: number; delay_ms: number; status: number | null }
	| { type: 'revision'; number: number; author: Author; summary: string; plan_file: string; findings: Finding[] }
	| { type: 'plan'; plan_file: string; markdown: string }
	| { type: 'diff'; patch: string }
	| { type: 'findings'; plan_file: string; findings: Finding[] }
	| { type: 'critique'; findings: CritiqueFinding[] }
	/** `tried` has an entry for each of the preview's commands: null, or how /try found it. */
	| { type: 'preview'; preview: AcceptanceSummary; tried: (TrialOutcome | null)[]; suggested_verify: string | null }
	/** What /try is about to ask about. */
	| { type: 'to_try'; setup: string[]; items: Pick<Item, 'name' | 'verify'>[] }
	| { type: 'tried'; commit: string; results: Tried[] }
	/** `other_plans` are the files that it changes besides the one under discussion. */
	| { type: 'ops_preview'; preview: OpsPreview; other_plans: string[] }
	| { type: 'epic'; epic: Epic; created: boolean }
	| { type: 'notice'; text: string }
	| { type: 'error'; code: string; message: string; hint: string | null }
	/** What was dropped at the end. */
	| { type: 'discarded'; markdown: string }
	| ({ type: 'end' } & Ending);
