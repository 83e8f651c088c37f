// What every step is told. It all comes from the database: the plan file may have changed since it was accepted.
import { withoutItems } from '../../plan/write/edit.ts';
import { parsePlan } from '../../plan/parse.ts';
import { prompt } from '../../project/prompts.ts';
import { clip } from '../../system/words.ts';
import type { HistoryEntry } from '../../tracker/runs/runs.ts';
import type { Background, RunFacts } from '../../tracker/runs/store.ts';
import type { Input } from './message.ts';

const planCharacters = 60_000;
const historyEntries = 24;
const listLength = 150;
const ownedFiles = 8;

export function briefOf({ task, criteria, journal, messages }: RunFacts, background: Background): Input {
	const { id, title, description, type, complexity, labels, files, verify, covers, plan_key, epic_id } = task;
	const plan = proseOf(background.plan);
	return {
		accepted_plan: plan,
		user_words: background.userWords,
		epic_criteria: criteria.map(({ key, text }) => ({ id: key, text })),
		other_tasks: background.others
			.filter((other) => !task.blocked_by.includes(other.id))
			.slice(0, listLength)
			.map(({ title, status, files }) => `${title} (${[status, ...files.slice(0, ownedFiles)].join(', ')})`),
		blockers: background.blockers.map((blocker) => ({
			id: blocker.id,
			title: blocker.title,
			status: blocker.status,
			commit: blocker.commit,
			delivered: blocker.close_reason,
		})),
		notes: background.notes
			.filter(({ section, text }) => section !== 'Progress Log' && !plan.includes(text))
			.slice(-listLength),
		task: { id, title, description, type, complexity, labels, files, verify, covers, plan_key, epic_id },
		journal: journal.filter(isNews).slice(-historyEntries),
		user_advice: adviceIn(messages),
	};
}

/** All that the user has said to the task, oldest first. */
export function adviceIn(messages: RunFacts['messages']): string[] {
	return messages.map(({ text, question }) =>
		question === undefined ? text : prompt('run/notices#answer', { question, text }),
	);
}

// The tasks and criteria are told apart, as they stand in the database. Headings that are left empty go too.
function proseOf(markdown: string): string {
	const { tasks, criteria } = parsePlan(markdown);
	const prose = withoutItems(markdown, [...tasks, ...criteria]).replace(/^## .*\n\s*(?=^## |$(?![^]))/gm, '');
	return clip(prose.trimEnd(), planCharacters);
}

// What Fuel answers for a plan or an act step follows from the other entries.
function isNews({ author, agent }: HistoryEntry): boolean {
	return author !== 'user' && (agent !== 'fuel' || author === 'check');
}
