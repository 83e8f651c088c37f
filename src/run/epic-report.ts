// What an epic delivered: for its last check step, for the end of that run, and for its pull request.
import { prompt } from '../project/prompts.ts';
import { changedFiles, diffCharacters, diffOf } from '../repository/diff.ts';
import { revisionsOfEpic, commitsOf } from '../repository/epic-diff.ts';
import { clip } from '../system/words.ts';
import type { RunFacts } from '../tracker/runs/store.ts';
import { isRunning } from '../tracker/work/statuses.ts';
import type { Git } from '../system/git.ts';
import type { Database } from '../tracker/db/database.ts';
import { costOfEpic } from '../tracker/runs/costs.ts';
import { listRuns, loopStateOf } from '../tracker/runs/runs.ts';
import { landedCommits } from '../tracker/work/epic-branch.ts';
import { criteriaOf, getEpic } from '../tracker/work/epics.ts';
import { listTasks } from '../tracker/work/tasks.ts';
import { latestOutput } from './core/contracts.ts';
import { isSelfGuided } from './core/criteria.ts';
import type { EpicReport } from './events/events.ts';
import type { Input } from './steps/message.ts';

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
		missing: (last && latestOutput(loopStateOf(db, last.task_id), 'check')?.check_output?.missing) ?? [],
		seconds: runs.reduce((sum, { seconds }) => sum + seconds, 0),
		...costOfEpic(db, epicId),
	};
}

/** Whether this task's landing is the one that finished its epic. */
export function finishedEpic(db: Database, epicId: string, taskId: string): boolean {
	return getEpic(db, epicId).status === 'done' && landedCommits(db, epicId).at(-1)?.task_id === taskId;
}

/** Tasks that run side by side at the end each count as the last, since any of them may be. */
export async function wholeEpic(
	db: Database,
	git: Git,
	{ task, criteria, unfinished, merges }: RunFacts,
): Promise<Input> {
	const hasMoreGoals = isSelfGuided(task) && criteria.filter(({ met }) => !met).length > 1;
	if (task.epic_id === null || merges !== null || hasMoreGoals || !unfinished.every(({ status }) => isRunning(status)))
		return {};
	const change = await revisionsOfEpic(db, git, task.epic_id);
	const ranges =
		change?.[0] === 'diff'
			? [{ base: change[1], tip: change[2] }]
			: (change?.slice(1) ?? []).map((tip) => ({ base: `${tip}^`, tip }));
	const diffs: string[] = [];
	for (const range of ranges) {
		if (!(await git.commitOf(range.base))) continue;
		const files = (await changedFiles(git, range)).filter(({ path }) => !/(^|\/)\.fuel\/plans\//.test(path));
		diffs.push(await diffOf(git, range, files));
	}
	return { whole_epic: prompt('run/epic#whole-check'), earlier_diff: clip(diffs.join('\n'), diffCharacters) };
}
