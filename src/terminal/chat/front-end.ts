import type { Project } from '../../project/project.ts';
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
	model: string;
	/** What to ask before the first message. */
	opening: string | undefined;
	/** In place of quitting, when piped input ends. */
	onInputEnd?: () => void;
}
