import { isSettled, limitDependencies, type SourceTask } from '../source.ts';

export const optionalLabel = 'optional';

/**
 * Makes each stage wait for the one before it. A finished task blocks nothing, so an unfinished one also waits for
 * the last stage that still has work. No later stage waits for an optional task.
 */
export function putInOrder(stages: readonly (readonly SourceTask[])[]): void {
	let last: SourceTask[] = [];
	let lastUnfinished: SourceTask[] = [];
	let edges = 0;
	for (const stage of stages) {
		const both = [...new Set([...last, ...lastUnfinished])];
		for (const task of stage) task.follows = isSettled(task) ? last : both;
		edges += stage.length * both.length;
		limitDependencies(edges);
		const required = stage.filter(({ labels }) => !labels?.includes(optionalLabel));
		const unfinished = required.filter((task) => !isSettled(task));
		if (required.length > 0) last = required;
		if (unfinished.length > 0) lastUnfinished = unfinished;
	}
}

/** The order in which work is done: as written, but with each parent after its subtasks. */
export function subtasksFirst(tasks: readonly SourceTask[]): SourceTask[] {
	const children = childrenOf(tasks);
	const below = (parent?: SourceTask): SourceTask[] =>
		(children.get(parent) ?? []).flatMap((task) => [...below(task), task]);
	return below();
}

/** One task after another. */
export function inSequence(tasks: readonly SourceTask[]): SourceTask[] {
	const ordered = subtasksFirst(tasks);
	putInOrder(ordered.map((task) => [task]));
	return ordered;
}

export function childrenOf(tasks: readonly SourceTask[]): Map<SourceTask | undefined, SourceTask[]> {
	const children = new Map<SourceTask | undefined, SourceTask[]>();
	for (const task of tasks) if (!children.get(task.parent)?.push(task)) children.set(task.parent, [task]);
	return children;
}
