import { planDrafts } from '../../src/plan/import/drafts.ts';
import { readSource } from '../../src/plan/import/read.ts';

/** What importing the text into an empty project would write. Nothing is written. */
export function imported(text, { name = 'tasks.md', format } = {}) {
	const source = readSource(
		{ name, folder: 'shop', text: typeof text === 'string' ? text : JSON.stringify(text, null, 2) },
		format,
	);
	const nowhere = { root: '/no-such-project', plansDir: '/no-such-project/.fuel/plans' };
	const { drafts, notes } = planDrafts(nowhere, source, { name, path: name, overwrite: false });
	const plans = drafts.map(({ file }) => file.plan);
	const tasks = plans[0]?.tasks ?? [];
	return {
		format: source.format,
		plans,
		plan: plans[0],
		text: drafts[0]?.file.text,
		notes: notes.map(({ message }) => message),
		task: (key) => tasks.find((task) => task.key === key),
		/** Each key with the keys that it comes after. */
		after: Object.fromEntries(tasks.map(({ key, after }) => [key, after.toSorted().join(' ')])),
		done: tasks.filter(({ done }) => done).map(({ key }) => key),
	};
}

export const lines = (...texts) => `${texts.join('\n')}\n`;
export const jsonLines = (...values) => lines(...values.map((value) => JSON.stringify(value)));
