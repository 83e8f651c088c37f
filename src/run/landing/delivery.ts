// What a landing records: in the plan file, and in the database.
import { appendNotes } from '../../plan/edit.ts';
import { noteSections } from '../../plan/model.ts';
import { errorMessage, explainError } from '../../system/errors.ts';
import { oneLine } from '../../system/words.ts';
import { editEpicPlan, setCriteriaMet, withTicks } from '../../tracker/work/close.ts';
import { addDiscoveries, writeProgress, writeRunCommit } from '../../tracker/runs/rows.ts';
import { writeStatus } from '../../tracker/work/task-rows.ts';
import { getTask, type Task } from '../../tracker/work/tasks.ts';
import type { Tracker } from '../../tracker/db/database.ts';
import { dueCriteria, isSelfGuided, unmetCriteria } from '../proof/criteria.ts';
import { type Delivery, freshProgress } from '../progress.ts';
import type { Run } from '../run.ts';

export type Contents = Omit<Delivery, 'commit' | 'isPlanInCommit'>;

export function contentsOf(run: Run): Contents {
	const { tracker, task, progress } = run;
	const met = dueCriteria(run).map(({ key }) => key);
	const summary = oneLine(run.latest('act')?.summary ?? '').slice(0, 1000) || task.title;
	const name = progress.criterion ?? task.plan_key ?? task.id;
	const log = `${new Date().toISOString().slice(0, 10)} ${name}: ${summary}`;
	return {
		closesTask: !isSelfGuided(task) || unmetCriteria(tracker, task).every(({ key }) => met.includes(key)),
		met,
		summary,
		notes: [{ section: 'Progress Log', text: log }, ...progress.work.discoveries],
	};
}

/** The plan's text with the ticks and notes. */
export function enterInPlan(
	tracker: Tracker,
	text: string,
	{ id }: Task,
	{ met, notes, closesTask }: Contents,
): string {
	// Its key may have changed since the run began.
	const { epic_id, plan_key } = getTask(tracker, id);
	const keys = closesTask && plan_key !== null ? [plan_key, ...met] : met;
	return noteSections.reduce(
		(edited, name) =>
			appendNotes(
				edited,
				name,
				notes.filter(({ section }) => section === name).map((note) => note.text),
			),
		withTicks(tracker, epic_id ?? '', text, new Map(keys.map((key) => [key, true]))),
	);
}

/** Call once the target branch holds the commit. Leaves `progress` ready for a next criterion. */
export function recordDelivery(
	tracker: Tracker,
	{ id, target, task, progress }: Pick<Run, 'id' | 'target' | 'task' | 'progress'>,
	delivery: Delivery,
): { warning?: string } {
	const { commit, closesTask, met, notes, summary } = delivery;
	// First and apart, so that it cannot hold up the rest. After a kill in between, doing it again changes nothing.
	const warning = delivery.isPlanInCommit ? undefined : enterInWorkingPlan(tracker, task, delivery);
	const next = {
		...freshProgress(),
		iteration: progress.iteration,
		work: { base: commit, tip: commit, discoveries: [] },
	};
	tracker.change(() => {
		if (closesTask) writeStatus(tracker, task.id, 'done', { verified: true, commit, reason: summary });
		if (task.epic_id !== null) setCriteriaMet(tracker, task.epic_id, met, true);
		addDiscoveries(tracker, task.id, notes);
		writeRunCommit(tracker, id, commit);
		writeProgress(tracker, id, target, next);
	});
	// Only now, or a transaction that failed would leave the run believing that nothing had landed.
	Object.assign(progress, next, { spent: Object.assign(progress.spent, next.spent) });
	return { warning };
}

function enterInWorkingPlan(tracker: Tracker, task: Task, contents: Contents): string | undefined {
	try {
		if (task.epic_id !== null)
			editEpicPlan(tracker, task.epic_id, (text) => enterInPlan(tracker, text, task, contents));
		return undefined;
	} catch (error) {
		return `${task.id} landed, but its plan file could not be ticked. ${errorMessage(explainError(error) ?? error)}`;
	}
}
