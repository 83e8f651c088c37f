import type { Mode } from '../plan/model.ts';
import type { PlanFile } from '../plan/store.ts';
import type { Project } from '../project/project.ts';
import type { Purpose } from './planner/briefing.ts';
import type { PlannerSettings } from './planner/planner.ts';

export interface SessionOptions {
	project: Project;
	/** Paths in messages start here. */
	cwd: string;
	purpose: Purpose;
	settings: PlannerSettings;
	/** The plan to go on with. */
	file?: PlanFile;
	mode?: Mode;
	/** Shown first. */
	notices?: string[];
	/** Whether someone is there to try again after a failed reply. If not, a failure ends the session. */
	isAttended: boolean;
	/** Leaves Claude Code unstarted until the first message. */
	startsLazily?: boolean;
	/** Makes Ctrl+C keep what the planner wrote. */
	keepsOnInterrupt?: boolean;
	/** Opens a file in the user's editor, and resolves when that closes. */
	edit(path: string): Promise<void>;
}
