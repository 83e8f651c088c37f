import { existsSync } from 'node:fs';
import type { Project } from '../../project/project.ts';
import { openTracker, withTracker } from './open.ts';

/** Settles a change that a killed command left half written. Every transaction begins by doing so. */
export function recoverJournals(project: Project): void {
	if (existsSync(project.databaseFile)) withTracker(openTracker(project), (tracker) => tracker.change(() => undefined));
}
