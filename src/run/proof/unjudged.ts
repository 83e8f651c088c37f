import { sameWording } from '../../plan/specs.ts';
import { listSome } from '../../system/words.ts';
import { takeUpRewording } from '../../tracker/accept/write-tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import { getTask } from '../../tracker/work/tasks.ts';
import type { Happened } from '../loop.ts';
import type { Progress } from '../progress.ts';
import { criteriaFor, dueCriteria, wordingOf } from './criteria.ts';

/** Says so if what is to be ticked is not what the check step judged. */
export function unjudged(
	db: Database,
	taskId: string,
	progress: Progress,
	projectChecks: string[],
): Happened | undefined {
	takeUpRewording(db, getTask(db, taskId));
	const task = getTask(db, taskId);
	const { checked, criterion, planned } = progress;
	const again = (reason: string): Happened => ({
		type: 'unjudged',
		findings: [{ summary: `${reason}, so it is checked again.` }],
	});
	// Other tasks have finished meanwhile, so this one may now be the last to cover a criterion.
	const due = dueCriteria(db, task, criterion).filter(
		({ key, met, verify }) => !met && verify.length === 0 && !checked?.criteria.includes(key),
	);
	if (due.length > 0) return again(`It is now the last task for ${listSome(due.map(({ key }) => key))}`);
	const judged = checked?.wordings;
	// 0.1.0 kept only what the plan step saw.
	if (!judged) return planned === wordingOf(db, task, projectChecks) ? undefined : again('The task was reworded');
	const reworded = Object.entries(criteriaFor(db, task, progress, projectChecks).wordings)
		.filter(([id, text]) => Object.hasOwn(judged, id) && !sameWording(judged[id] ?? '', text))
		.map(([id]) => (id === 'TASK' ? 'The task' : id));
	return reworded.length > 0 ? again(`${listSome(reworded)} changed after the check`) : undefined;
}
