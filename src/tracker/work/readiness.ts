// Taking a task that is ready, and saying why one, or every one, is not.
import { FuelError } from '../../system/errors.ts';
import { count, listSome } from '../../system/words.ts';
import { hasLanded } from './found.ts';
import { isFinished, needsHuman, unfinishedStatuses } from './statuses.ts';
import { writeStatus } from './task-rows.ts';
import { askingTasks, blockersOf, getTask, listTasks, type Task, type TaskQuestion } from './tasks.ts';
import type { Database } from '../db/database.ts';

interface NotReadyReason {
	/** Follows "is". */
	state: string;
	holds: (task: Task, db: Database) => boolean;
	nextStep: (task: Task) => string;
}

// What the user can best act on comes first.
const notReadyReasons: NotReadyReason[] = [
	{ state: 'waiting for an answer', holds: ({ question }) => question !== null, nextStep: adviceFor },
	{
		state: 'in the history already',
		holds: ({ id, status }, db) => status === 'open' && hasLanded(db, id),
		nextStep: ({ epic_id }) => `Close it with \`fuel accept-plan ${epic_id}\`.`,
	},
	{
		state: 'in review',
		holds: ({ status }) => status === 'review',
		nextStep: ({ id }) => `Land it with \`fuel land ${id}\`.`,
	},
	{
		state: 'failed',
		holds: ({ status }) => status === 'failed',
		nextStep: adviceFor,
	},
	{
		state: 'paused',
		holds: ({ status }) => status === 'paused',
		nextStep: ({ id, epic_id, paused_by }) =>
			`Release it with \`fuel unpause ${paused_by === 'epic' ? epic_id : id}\`.`,
	},
	{
		state: `labelled ${needsHuman}`,
		holds: ({ ready, labels }) => ready && labels.includes(needsHuman),
		nextStep: ({ id }) => `Do it yourself, then run \`fuel done ${id}\`.`,
	},
	{ state: 'in progress', holds: ({ status }) => status === 'in_progress', nextStep: () => 'See `fuel board`.' },
	{
		state: 'blocked',
		holds: ({ status, ready }) => status === 'open' && !ready,
		nextStep: () => 'See `fuel blocked`.',
	},
];

function whyNotReady(db: Database, task: Task): NotReadyReason | undefined {
	return notReadyReasons.find(({ holds }) => holds(task, db));
}

/** The one next step for a task that stopped or asks. */
export function adviceFor(task: Pick<Task, 'id' | 'epic_id' | 'stop_reason' | 'question'>): string {
	const { id, epic_id, question } = task;
	const retry = `\`fuel retry ${id}\``;
	if (question?.check)
		return `Say yes with \`fuel tell ${id} --yes\`, or else what to do with \`fuel tell ${id} TEXT\`.`;
	if (question) return `Answer with \`fuel tell ${id} ${question.choices.length > 0 ? 'NUMBER|TEXT' : 'TEXT'}\`.`;
	switch (task.stop_reason) {
		case 'replan_required':
			return epic_id === null
				? `Rewrite it with \`fuel update ${id} --description TEXT\`, then run ${retry}.`
				: `Reopen its planning with \`fuel pause ${epic_id}\` and \`fuel plan ${epic_id}\`.`;
		case 'verify_missing':
			return `Give it a check that runs here (\`fuel update ${id} --verify COMMAND\`, or \`verify\` and \`workspace.setup\` in .fuel/config.yaml), then run ${retry}.`;
		case 'dependency_blocked':
			return `Provide what it waits for, then run ${retry}.`;
		case 'budget_exceeded':
			return `Try again with a fresh budget: \`fuel retry ${id} [--note TEXT]\`. The limits are under \`budget.task\` in .fuel/config.yaml.`;
		default:
			return `See \`fuel runs ${id}\`, then \`fuel retry ${id}\`.`;
	}
}

export interface OpenQuestion {
	task_id: string;
	question: TaskQuestion;
	/** Names the command that answers it. */
	hint: string;
}

export function openQuestions(db: Database): OpenQuestion[] {
	return askingTasks(db).flatMap((task) =>
		task.question ? { task_id: task.id, question: task.question, hint: adviceFor(task) } : [],
	);
}

/** Moves a ready task to in_progress. Of several processes that try at once, one succeeds. */
export function claimTask(db: Database, id: string, { forAgent = false } = {}): Task {
	return db.change(() => {
		requireReady(db, getTask(db, id), { forAgent });
		writeStatus(db, id, 'in_progress');
		return getTask(db, id);
	});
}

export function requireReady(db: Database, task: Task, { forAgent = false } = {}): void {
	if (task.ready && !(forAgent && (task.labels.includes(needsHuman) || hasLanded(db, task.id)))) return;
	const hint = whyNotReady(db, task)?.nextStep(task) ?? `Reopen it with \`fuel reopen ${task.id}\`.`;
	throw new FuelError('not_ready', `${task.id} ${causeOf(db, task)}.`, { hint });
}

function causeOf(db: Database, { id, status, ready, epic_id, paused_by }: Task): string {
	if (paused_by === 'epic') return `belongs to the paused epic ${epic_id}`;
	if (status === 'in_progress') return 'is already in progress';
	if (status === 'review') return 'is waiting for review';
	if (status === 'failed') return 'has failed';
	if (status !== 'open') return `is ${status}`;
	if (hasLanded(db, id)) return 'has landed already';
	if (ready) return `is labelled ${needsHuman}`;
	const waitingFor = blockersOf(db, id).filter((blocker) => !isFinished(blocker.status));
	return `is blocked by ${listSome(waitingFor.map((blocker) => blocker.id))}`;
}

export function whyIdle(db: Database, epicId?: string): { message: string; hint: string | null; isAllDone: boolean } {
	const left = listTasks(db, { epicId, statuses: unfinishedStatuses });
	if (left.length === 0) {
		const has = (status: Task['status']): boolean => listTasks(db, { epicId, statuses: [status], limit: 1 }).length > 0;
		const end = has('cancelled') ? 'done or cancelled' : has('done') && 'done';
		return { message: end ? `All tasks are ${end}.` : 'There are no tasks.', hint: null, isAllDone: true };
	}
	const groups = notReadyReasons.flatMap((notReady) => {
		const { state, nextStep } = notReady;
		const tasks = left.filter((task) => whyNotReady(db, task) === notReady);
		const ids = tasks.map(({ id }) => id);
		const text = `${count(ids.length, 'task is', 'tasks are')} ${state} (${listSome(ids, 3)})`;
		return tasks[0] ? { text, hint: nextStep(tasks[0]) } : [];
	});
	const causes = groups.length > 0 ? `: ${groups.map(({ text }) => text).join(', ')}` : '';
	return { message: `No task is ready${causes}.`, hint: groups[0]?.hint ?? null, isAllDone: false };
}
