// What an epic delivered: for the end of its last run, and for its pull request.
import type { Git } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { addCost, type Cost, listRuns } from '../tracker/runs/runs.ts';
import { landedCommits } from '../tracker/work/epic-branch.ts';
import { type Criterion, criteriaOf, getEpic } from '../tracker/work/epics.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { latestOutput } from './steps/contracts.ts';
import { commitsOf } from '../repository/epic-diff.ts';

export interface EpicReport extends Cost {
	epic_id: string;
	title: string;
	/** Its own, if it has one. */
	branch: string | null;
	commits: { commit: string; subject: string }[];
	criteria: Criterion[];
	/** What the last check step found to be asked for and not there. */
	missing: string[];
	/** Of every run that is on record, the failed ones too. */
	seconds: number;
}

export async function reportOn(db: Database, git: Git, epicId: string): Promise<EpicReport> {
	const { title, branch } = getEpic(db, epicId);
	const runs = listTasks(db, { epicId }).flatMap(({ id }) => listRuns(db, { taskId: id }));
	const last = landedCommits(db, epicId).at(-1);
	return {
		epic_id: epicId,
		title,
		branch,
		commits: (await commitsOf(db, git, epicId)).map(({ commit, subject }) => ({ commit, subject })),
		criteria: criteriaOf(db, epicId),
		missing: (last && latestOutput(db, last.task_id, 'check')?.check_output?.missing) ?? [],
		seconds: runs.reduce((sum, { seconds }) => sum + seconds, 0),
		...runs.reduce<Cost>(addCost, { cost_usd: 0, input_tokens: 0, output_tokens: 0 }),
	};
}

/** Whether this task's landing is the one that finished its epic. */
export function finishedEpic(db: Database, epicId: string, taskId: string): boolean {
	return getEpic(db, epicId).status === 'done' && landedCommits(db, epicId).at(-1)?.task_id === taskId;
}
