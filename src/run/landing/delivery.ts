// What a landing records: in the plan file, and in the database.
import { appendNotes } from '../../plan/edit.ts';
import { noteSections } from '../../plan/model.ts';
import { errorMessage, explainError } from '../../system/errors.ts';
import { oneLine } from '../../system/words.ts';
import { editEpicPlan, setCriteriaMet, withTicks } from '../../tracker/work/close.ts';
import { addDiscoveries, writeRunCommit } from '../../tracker/runs/rows.ts';
import { addLandedCommit } from '../../tracker/work/epic-branch.ts';
import { writeStatus } from '../../tracker/work/task-rows.ts';
import { getTask, type Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import { dueCriteria, isSelfGuided, unmetCriteria } from '../proof/criteria.ts';
import { advance } from '../loop.ts';
import { type Delivery, type Progress, storeProgress } from '../progress.ts';
import { nothingSpent } from '../steps/budget.ts';
import { latestOutput } from '../steps/contracts.ts';

export type Contents = Omit<Delivery, 'commit' | 'isPlanInCommit'>;

export function contentsOf(db: Database, task: Task, progress: Progress): Contents {
	const met = dueCriteria(db, task, progress.criterion).map(({ key }) => key);
	const summary = oneLine(latestOutput(db, task.id, 'act')?.summary ?? '').slice(0, 1000) || task.title;
	const name = progress.criterion ?? task.plan_key ?? task.id;
	const log = `${new Date().toISOString().slice(0, 10)} ${name}: ${summary}`;
	return {
		closesTask: !isSelfGuided(task) || unmetCriteria(db, task).every(({ key }) => met.includes(key)),
		met,
		summary,
		notes: [{ section: 'Progress Log', text: log }, ...progress.work.discoveries],
	};
}

/** The plan's text with the ticks and notes. */
export function enterInPlan(db: Database, text: string, { id }: Task, { met, notes, closesTask }: Contents): string {
	// Its key may have changed since the run began.
	const { epic_id, plan_key } = getTask(db, id);
	const keys = closesTask && plan_key !== null ? [plan_key, ...met] : met;
	return noteSections.reduce(
		(edited, name) =>
			appendNotes(
				edited,
				name,
				notes.filter(({ section }) => section === name).map((note) => note.text),
			),
		withTicks(db, epic_id ?? '', text, new Map(keys.map((key) => [key, true]))),
	);
}

/** Call once the target branch holds the commit. The stored progress is then ready for a next criterion. */
export function recordDelivery(
	db: Database,
	{ runId, task, progress }: { runId: string; task: Task; progress: Progress },
	delivery: Delivery,
): { warning?: string } {
	const { commit, closesTask, met, notes, summary } = delivery;
	// First and apart, so that it cannot hold up the rest. After a kill in between, doing it again changes nothing.
	const warning = delivery.isPlanInCommit ? undefined : enterInWorkingPlan(db, task, delivery);
	db.change(() => {
		if (closesTask) writeStatus(db, task.id, 'done', { verified: true, commit, reason: summary });
		if (task.epic_id !== null) setCriteriaMet(db, task.epic_id, met, true);
		addDiscoveries(db, task.id, notes);
		addLandedCommit(db, task.id, commit);
		writeRunCommit(db, runId, commit);
		storeProgress(db, runId, advance(progress, { type: 'landed', delivery }).progress, nothingSpent());
	});
	return { warning };
}

function enterInWorkingPlan(db: Database, task: Task, contents: Contents): string | undefined {
	try {
		if (task.epic_id !== null) editEpicPlan(db, task.epic_id, (text) => enterInPlan(db, text, task, contents));
		return undefined;
	} catch (error) {
		return `${task.id} landed, but its plan file could not be ticked. ${errorMessage(explainError(error) ?? error)}`;
	}
}
