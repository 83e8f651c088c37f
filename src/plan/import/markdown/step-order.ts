// The order of a plan's numbered headings: as each one states it, or else from top to bottom.
import { limitDependencies, type SourceTask } from '../source.ts';
import type { SourceDocument } from './document.ts';
import { childrenOf, dropImpliedOrder, putInOrder, subtasksFirst } from './order.ts';
import { plainNumber, type Reference, resolve, statedDependencies, unreadDependencies } from './statements.ts';
import type { StepHeading } from './step-headings.ts';

export function nameOf({ word, number }: Pick<Reference, 'word' | 'number'>): string {
	return `${word} ${plainNumber(number)}`;
}

/** Gives the tasks without the groups. What a group waits for, its steps wait for, and likewise the other way. */
export function orderSteps(
	document: SourceDocument,
	tasks: ReadonlyMap<StepHeading, SourceTask>,
	groupSteps: ReadonlySet<StepHeading>,
): SourceTask[] {
	const all = [...tasks.values()];
	const groups = new Set([...groupSteps].map((step) => tasks.get(step)));
	const children = childrenOf(all);
	const workOf = (task: SourceTask): SourceTask[] =>
		groups.has(task) ? (children.get(task) ?? []).flatMap(workOf) : [task];
	const find = finder([...tasks.keys()], all);
	const stating = new Set<SourceTask>();
	const unread: SourceTask[] = [];
	let edges = 0;
	for (const [step, task] of tasks) {
		const stated = statedDependencies(step.title, task.description ?? '');
		const blockers = (stated?.named ?? []).map((reference) => {
			const { found, missing } = resolve(reference, all, (number) => find({ ...reference, number }, step));
			const ids = found.flatMap((other) => (other === task.parent && groups.has(other) ? [] : workOf(other)));
			edges += ids.length;
			limitDependencies(edges);
			return { ids: ids.map(({ id }) => id), missing: missing.map((number) => `${reference.word} ${number}`.trim()) };
		});
		const inherited = task.parent && groups.has(task.parent) ? task.parent.after : [];
		edges += inherited.length;
		limitDependencies(edges);
		task.after = [...inherited, ...blockers.flatMap(({ ids, missing }) => [...ids, ...missing])];
		// Only a statement that was understood in full replaces the order of the text.
		if (stated && !stated.isRead) unread.push(task);
		else if (stated && blockers.every(({ ids, missing }) => ids.length > 0 && missing.length === 0)) stating.add(task);
	}
	document.notes.push(...unreadDependencies(unread));

	const ordered = subtasksFirst(all).filter((task) => !groups.has(task));
	putInOrder(ordered.map((task) => [task]));
	dropImpliedOrder(ordered, stating);
	for (const task of all) if (groups.has(task.parent)) task.parent = task.parent?.parent;
	return ordered;
}

/** Finds the position of the step that is meant: a sibling by that name, any step by that name, or one by its number. */
function finder(
	steps: readonly StepHeading[],
	tasks: readonly SourceTask[],
): (reference: Reference, from: StepHeading) => number | undefined {
	const positions = new Map<string, number>();
	for (const [position, step] of [...steps.entries()].reverse()) {
		const names = [`${step.parent?.block.line}/${nameOf(step)}`, nameOf(step), plainNumber(tasks[position]?.id ?? '')];
		for (const name of names) positions.set(name, position);
	}
	const words = new Set(steps.map(({ word }) => word));
	return ({ word, number }, from) => {
		const isKnownWord = word !== '' && words.has(word);
		const name = nameOf({ word: isKnownWord ? word : from.word, number });
		const named = positions.get(`${from.parent?.block.line}/${name}`) ?? positions.get(name);
		return named ?? (isKnownWord && !number.includes('.') ? undefined : positions.get(plainNumber(number)));
	};
}
