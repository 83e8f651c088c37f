// What every step is told. It all comes from the database: the plan file may have changed since it was accepted.
import { acceptedPlan } from '../../tracker/work/epics.ts';
import { discoveriesFor } from '../../tracker/runs/rows.ts';
import { loopStateOf } from '../../tracker/runs/runs.ts';
import { blockersOf } from '../../tracker/work/tasks.ts';
import { clip } from '../workspace/commands.ts';
import type { Step } from './step.ts';

export type Input = Record<string, unknown>;

const planCharacters = 60_000;
const journalEntries = 24;
const noteCount = 150;

export function briefOf({ role, runId, db, task, progress, guard: { budget } }: Step): Input {
	const { title, description, type, complexity, labels, files, verify, covers, plan_key, epic_id } = task;
	const journal = loopStateOf(db, task.id)?.journal ?? [];
	const notes = discoveriesFor(db, task.id, epic_id).filter(({ section }) => section !== 'Progress Log');
	return {
		step: {
			role,
			run_id: runId,
			iteration: progress.iteration,
			iterations_left: Math.max(0, budget.limits.iterations - budget.spent.iterations),
			criterion: progress.criterion,
		},
		task: { id: task.id, title, description, type, complexity, labels, files, verify, covers, plan_key, epic_id },
		accepted_plan: epic_id === null ? '' : clip(acceptedPlan(db, epic_id), planCharacters),
		blockers: blockersOf(db, task.id).map((blocker) => ({
			id: blocker.id,
			title: blocker.title,
			status: blocker.status,
			commit: blocker.commit,
			delivered: blocker.close_reason,
		})),
		notes: notes.slice(-noteCount),
		user_advice: journal.filter(({ author }) => author === 'user').map(({ summary }) => summary),
		journal: journal
			.filter(({ author }) => author !== 'user')
			.slice(-journalEntries)
			.map(({ at: _at, ...entry }) => entry),
	};
}

/** Each part in an element of its own, so that a plan or a diff reads as text and not as one JSON string. */
export function renderInput(input: Input): string {
	return Object.entries(input)
		.filter(([, value]) => value !== undefined && value !== '' && !(Array.isArray(value) && value.length === 0))
		.map(([name, value]) => {
			const text = typeof value === 'string' ? value : JSON.stringify(value, null, 1);
			return `<${name}>\n${text.replaceAll(`</${name}>`, `<\\/${name}>`)}\n</${name}>`;
		})
		.join('\n\n');
}
