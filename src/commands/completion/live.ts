import type { Project } from '../../project/project.ts';
import { readTracker, withTracker } from '../../tracker/db/open.ts';
import { suggestEpics, suggestRuns, suggestTasks } from '../../tracker/views/suggest.ts';

export interface Candidate {
	value: string;
	title: string;
}

export function liveCandidates(
	project: Project,
	kind: 'task' | 'epic' | 'work' | 'run',
	typed: string,
	wantsFinished: boolean,
): Candidate[] {
	return withTracker(readTracker(project), (tracker) => [
		...(kind === 'run' ? suggestRuns(tracker, typed) : []),
		...(kind === 'epic' || kind === 'work' ? suggestEpics(tracker, typed) : []),
		...(kind === 'task' || kind === 'work' ? suggestTasks(tracker, typed, wantsFinished) : []),
	]).map(({ id, title }) => ({ value: id, title }));
}
