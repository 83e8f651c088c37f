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

/** One task after another, but for those that `join` the stage of the one above. */
export function inSequence(
	tasks: readonly SourceTask[],
	joins?: (task: SourceTask, above: SourceTask) => boolean,
): SourceTask[] {
	const ordered = subtasksFirst(tasks);
	const stages: SourceTask[][] = [];
	for (const [index, task] of ordered.entries()) {
		const above = ordered[index - 1];
		if (above && joins?.(task, above)) stages.at(-1)?.push(task);
		else stages.push([task]);
	}
	putInOrder(stages);
	return ordered;
}

/**
 * A task that says what it depends on does not also wait for what is written above it, nor do its subtasks.
 * The next task that says nothing waits for that work instead.
 */
export function dropImpliedOrder(ordered: readonly SourceTask[], stating: ReadonlySet<SourceTask>): void {
	const lineage = (task?: SourceTask): SourceTask[] => (task ? [task, ...lineage(task.parent)] : []);
	const passed = new Set<SourceTask>();
	for (const task of ordered) {
		const owner = lineage(task).find((above) => stating.has(above));
		const implied = task.follows ?? [];
		task.follows = owner ? implied.filter((other) => lineage(other).includes(owner)) : [...implied, ...passed];
		if (!owner) passed.clear();
		for (const other of implied)
			if (!task.follows.includes(other) && !owner?.after.includes(other.id)) passed.add(other);
	}
}

export function childrenOf(tasks: readonly SourceTask[]): Map<SourceTask | undefined, SourceTask[]> {
	const children = new Map<SourceTask | undefined, SourceTask[]>();
	for (const task of tasks) if (!children.get(task.parent)?.push(task)) children.set(task.parent, [task]);
	return children;
}
