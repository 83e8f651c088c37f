// What the check step of an epic's last task is given beyond that task.
import { prompt } from '../../project/prompts.ts';
import type { Git } from '../../system/git.ts';
import type { Database } from '../../tracker/db/database.ts';
import { isRunning, unfinishedStatuses } from '../../tracker/work/statuses.ts';
import { listTasks, type Task } from '../../tracker/work/tasks.ts';
import { isSelfGuided, unmetCriteria } from '../proof/criteria.ts';
import { changedFiles, diffCharacters, diffOf } from '../../repository/diff.ts';
import { clip } from '../../system/words.ts';
import { changeOfEpic } from '../../repository/epic-diff.ts';

/** Tasks that run side by side at the end each count as the last, since any of them may be. */
export async function wholeEpic(
	db: Database,
	git: Git,
	task: Task,
): Promise<{ whole_epic?: string; earlier_diff?: string }> {
	if (task.epic_id === null || (isSelfGuided(task) && unmetCriteria(db, task).length > 1)) return {};
	const unfinished = listTasks(db, { epicId: task.epic_id, statuses: unfinishedStatuses });
	if (!unfinished.every(({ status }) => isRunning(status))) return {};
	const change = await changeOfEpic(db, git, task.epic_id);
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
