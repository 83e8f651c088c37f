// The work that is measured. It enters Fuel as a user's would: as plan files, through `accept-plan`.
import { fuel, timed } from './measure.js';

export const range = (length) => Array.from({ length }, (_, index) => index + 1);

export const titleOf = (number) => `Handle case ${number} of the request pipeline`;
export const description = 'Read the setting, apply it to each request, and report a value that is out of range.';
/** Chains of five: a fifth of the tasks wait for nothing. */
export const inShortChains = (number) => (number % 5 === 1 ? [] : [number - 1]);

/** `blockersOf` gives, for a task's number, the numbers that it comes after. The first `done` tasks are ticked. */
export function planText(title, tasks, blockersOf, done = 0) {
	const items = range(tasks).map((number) => {
		const after = blockersOf(number).map((blocker) => `T${blocker}`);
		return [
			`- [${number <= done ? 'x' : ' '}] T${number} ${titleOf(number)}`,
			...(after.length > 0 ? [`  - after: ${after.join(', ')}`] : []),
			`  - files: \`src/case-${number}.txt\` (new)`,
			`  - verify: \`test -f src/case-${number}.txt\``,
			`  - priority: ${number % 4}`,
			`\n  ${description}\n`,
		].join('\n');
	});
	return `# Epic: ${title}\n\nMode: pre-planned\n\n## Plan\n\nOne module a case.\n\n## Tasks\n\n${items.join('\n')}`;
}

/** Tasks come in plans of 50, of which the first 10 are done. */
export const perPlan = { tasks: 50, done: 10 };

/** Its plans have ids, as in a fresh clone, so one command accepts them all. */
export async function projectWithTasks(bench, tasks) {
	const plans = range(tasks / perPlan.tasks).map((number) => {
		const id = `e-${number.toString(16).padStart(6, '0')}`;
		const text = planText(`Area ${number} (${id})`, perPlan.tasks, inShortChains, perPlan.done);
		return [`.fuel/plans/area-${number}-${id}.md`, text];
	});
	const repo = bench.project(Object.fromEntries(plans));
	await timed(repo, fuel('accept-plan', '--all'));
	return repo;
}
