// What every step is told. It all comes from the database: the plan file may have changed since it was accepted.
import { withoutItems } from '../../plan/write/edit.ts';
import { parsePlan } from '../../plan/parse.ts';
import { prompt } from '../../project/prompts.ts';
import type { Database } from '../../tracker/db/database.ts';
import { userWordsOf } from '../../tracker/plans/user-words.ts';
import { discoveriesFor } from '../../tracker/runs/rows.ts';
import { type HistoryEntry, loopStateOf, messagesTo } from '../../tracker/runs/runs.ts';
import { acceptedPlan, criteriaOf } from '../../tracker/work/epics.ts';
import { blockersOf, listTasks } from '../../tracker/work/tasks.ts';
import { clip } from '../../system/words.ts';
import type { Input } from './message.ts';
import type { Step } from './step.ts';

const planCharacters = 60_000;
const historyEntries = 24;
const listLength = 150;

export function briefOf({ role, runId, db, task, progress, guard: { budget } }: Step): Input {
	const { title, description, type, complexity, labels, files, verify, covers, plan_key, epic_id } = task;
	const plan = epic_id === null ? '' : proseOf(acceptedPlan(db, epic_id));
	const others = epic_id === null ? [] : listTasks(db, { epicId: epic_id });
	const notes = discoveriesFor(db, task.id, epic_id).filter(
		({ section, text }) => section !== 'Progress Log' && !plan.includes(text),
	);
	return {
		accepted_plan: plan,
		user_words: epic_id === null ? '' : userWordsOf(db, epic_id),
		epic_criteria: (epic_id === null ? [] : criteriaOf(db, epic_id)).map(({ key, text }) => ({ id: key, text })),
		other_tasks: others
			.filter(({ id }) => id !== task.id && !task.blocked_by.includes(id))
			.slice(0, listLength)
			.map((other) => `${other.title} (${other.status})`),
		blockers: blockersOf(db, task.id).map((blocker) => ({
			id: blocker.id,
			title: blocker.title,
			status: blocker.status,
			commit: blocker.commit,
			delivered: blocker.close_reason,
		})),
		notes: notes.slice(-listLength),
		task: { id: task.id, title, description, type, complexity, labels, files, verify, covers, plan_key, epic_id },
		journal: (loopStateOf(db, task.id)?.journal ?? []).filter(isNews).slice(-historyEntries),
		user_advice: adviceTo(db, task.id),
		step: {
			role,
			run_id: runId,
			iteration: progress.iteration,
			iterations_left: Math.max(0, budget.limits.iterations - budget.spent.iterations),
			criterion: progress.criterion,
		},
	};
}

/** All that the user has said to the task, oldest first. */
export function adviceTo(db: Database, taskId: string): string[] {
	return messagesTo(db, taskId).map(({ text, question }) =>
		question === undefined ? text : prompt('run/notices#answer', { question, text }),
	);
}

// The tasks and criteria are told apart, as they stand in the database.
function proseOf(markdown: string): string {
	const { tasks, criteria } = parsePlan(markdown);
	return clip(withoutItems(markdown, [...tasks, ...criteria]), planCharacters);
}

// What Fuel answers for a plan or an act step follows from the other entries.
function isNews({ author, agent }: HistoryEntry): boolean {
	return author !== 'user' && (agent !== 'fuel' || author === 'check');
}
