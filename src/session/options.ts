import type { Mode } from '../plan/model.ts';
import type { PlanFile } from '../plan/store.ts';
import type { SlashCommand } from './slash-commands.ts';

export interface PlanSessionOptions {
	/** A folder of the project. Paths in messages start here. */
	cwd: string;
	/** The whole environment of Claude Code. */
	env: NodeJS.ProcessEnv;
	/** The draft or epic to go on with, named as for `fuel plan`. */
	plan?: string;
	/** Answers the question of the mode in advance. */
	mode?: Mode;
	/** In place of the configured one. */
	model?: string;
	/** False when no person is there to try again, so that a failure ends the session. */
	isAttended?: boolean;
	/** True lets the planner use the web without asking, and false keeps it off. Otherwise a person is asked, if there is one. */
	web?: boolean;
}

export type Purpose = 'plan' | 'discuss';

/** What `fuel do` was asked for. One yes creates its epic and releases it. */
export interface SmallChange {
	/** The user's words. Without them, the issue says what to do. */
	text: string | undefined;
	issue: { title: string; text: string; preamble: string; content: string } | undefined;
	/** With a check of the user's, Fuel writes the plan itself. */
	verify: string[];
	branch: string | undefined;
	/** The user gave their yes in advance. */
	isApproved: boolean;
}

/** What only Fuel's own commands give a session. */
export interface HostOptions {
	smallChange?: SmallChange;
	purpose?: Purpose;
	/** In place of `plan`, for a command that finds it by other rules. */
	file?: PlanFile;
	/** For the plan of a running epic: the user is first asked to pause it. */
	asksToPause?: boolean;
	/** False when a program reads the output, so that the planner's calls are limited as if nobody attended. */
	isWatched?: boolean;
	/** The address of the issue that the plan's pull request will close. */
	issue?: string;
	/** Shown first. */
	notices?: string[];
	/** Leaves Claude Code unstarted until the first message. */
	startsLazily?: boolean;
	/** Listed before the session's own. */
	commands?: SlashCommand[];
	/** Opens a file in the user's editor, and resolves when that closes. */
	edit?: (path: string) => Promise<void>;
}
