// What a landing records: in the plan file, and in the database.
import { appendNotes } from '../../plan/write/edit.ts';
import { noteSections } from '../../plan/model.ts';
import { errorMessage, explainError } from '../../system/errors.ts';
import { listSome, oneLine } from '../../system/words.ts';
import { editEpicPlan, setCriteriaMet, withTicks } from '../../tracker/changes/close.ts';
import { addDiscoveries, writeRunCommit } from '../../tracker/runs/rows.ts';
import { addLandedCommit } from '../../tracker/work/epic-branch.ts';
import { criteriaOf } from '../../tracker/work/epics.ts';
import { type Proof, weakestProof, writeCriteriaProof, writeProof } from '../../tracker/work/proofs.ts';
import { writeStatus } from '../../tracker/work/task-rows.ts';
import { getTask, type Task } from '../../tracker/work/tasks.ts';
import type { Database } from '../../tracker/db/database.ts';
import { dueCriteria, isSelfGuided, unmetCriteria } from '../proof/criteria.ts';
import { alreadyHeld } from '../proof/ruling.ts';
import { advance } from '../loop.ts';
import { type Delivery, type Progress, storeProgress } from '../progress.ts';
import { nothingSpent } from '../steps/budget.ts';
import { latestOutput } from '../steps/contracts.ts';

export type Contents = Omit<Delivery, 'commit' | 'isPlanInCommit' | 'proof' | 'isVerified'>;

export function contentsOf(db: Database, task: Task, progress: Progress): Contents {
	const met = dueCriteria(db, task, progress.criterion).map(({ key }) => key);
	const summary = oneLine(latestOutput(db, task.id, 'act')?.summary ?? '').slice(0, 1000) || task.title;
	const name = progress.criterion ?? task.plan_key ?? task.id;
	const held = progress.checked?.ruling?.note === alreadyHeld ? 'It already held. ' : '';
	const log = `${new Date().toISOString().slice(0, 10)} ${name}: ${held}${summary}`;
	return {
		closesTask: !isSelfGuided(task) || unmetCriteria(db, task).every(({ key }) => met.includes(key)),
		met,
		summary,
		notes: [{ section: 'Progress Log', text: log }, ...progress.work.discoveries],
	};
}

/** With the least that the Progress Log needs, for a project whose checks object to more. */
export function inBrief(contents: Contents): Contents {
	const logged = contents.notes.slice(0, 1).map((note) => ({ ...note, text: note.text.replace(/: .*/, ': Done.') }));
	return { ...contents, notes: logged };
}

export function standingOf({ level, note }: Proof, stillFailing: string[]): Pick<Delivery, 'proof' | 'isVerified'> {
	const failing = listSome(stillFailing.map((command) => `\`${command}\``));
	const waiver = stillFailing.length > 0 ? `; but ${failing} failed before the task and still does` : '';
	return { proof: { level, note: note + waiver }, isVerified: level !== 'none' && waiver === '' };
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
	const { commit, closesTask, met, notes, summary, proof, isVerified } = delivery;
	// First and apart, so that it cannot hold up the rest. After a kill in between, doing it again changes nothing.
	const warning =
		(delivery.editsCheckout ?? !delivery.isPlanInCommit) ? enterInWorkingPlan(db, task, delivery) : undefined;
	db.change(() => {
		// A self-guided task is as good as the weakest of its landings.
		const earlier = isSelfGuided(task) && closesTask ? criteriaOf(db, task.epic_id ?? '') : [];
		const weakest = weakestProof(proof, earlier);
		const verified = isVerified && weakest?.level !== 'none';
		if (closesTask) writeStatus(db, task.id, 'done', { verified, commit, reason: summary });
		writeProof(db, { runId, taskId: task.id }, weakest);
		if (task.epic_id !== null) writeCriteriaProof(db, task.epic_id, met, proof);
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
