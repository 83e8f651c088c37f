import type { Project } from '../../project/project.ts';
import type { Ending } from '../../session/events.ts';
import type { PlanSession } from '../../session/plan-session.ts';

/** Shows a session's events, and gives it what the user types. */
export interface FrontEnd {
	/** Lends the terminal to another program. */
	lend(use: () => Promise<void>): Promise<void>;
	close(): Promise<void>;
}

export interface FrontEndOptions {
	session: PlanSession;
	project: Project;
	exitCode: (reason: Ending['reason']) => number;
	/** Ends the session as that signal would. */
	signal: (name: 'SIGINT' | 'SIGHUP') => void;
	/** What to ask before the first message. */
	opening: string | undefined;
	readsInput: boolean;
	/** In place of quitting, when piped input ends. */
	onInputEnd?: () => void;
}
