// Dependency graphs of any kind of node. Nothing here recurses: a chain may be tens of thousands long.

export type BlockersOf<Node> = (node: Node) => readonly Node[];

export interface Shape<Node> {
	/** Each wave needs only the ones before it. Nodes on or behind a cycle are in none. */
	waves: Node[][];
	/** A longest chain, first to last. */
	criticalPath: Node[];
	/** The size of the widest wave. */
	parallelism: number;
}

/** Blockers that are not among the nodes are ignored. */
export function shapeOf<Node>(nodes: readonly Node[], blockersOf: BlockersOf<Node>): Shape<Node> {
	const entries = new Map(nodes.map((node, order) => [node, { order, waiting: 0, dependents: [] as Node[] }]));
	for (const [node, entry] of entries) {
		for (const blocker of blockersOf(node)) {
			if (entries.get(blocker)?.dependents.push(node)) entry.waiting++;
		}
	}
	const waves: Node[][] = [];
	const releasedBy = new Map<Node, Node>();
	for (let wave = nodes.filter((node) => entries.get(node)?.waiting === 0); wave.length > 0; ) {
		waves.push(wave);
		const next: Node[] = [];
		for (const node of wave) {
			for (const dependent of entries.get(node)?.dependents ?? []) {
				const entry = entries.get(dependent);
				if (!entry || --entry.waiting > 0) continue;
				releasedBy.set(dependent, node);
				next.push(dependent);
			}
		}
		wave = next.sort((left, right) => (entries.get(left)?.order ?? 0) - (entries.get(right)?.order ?? 0));
	}
	const criticalPath: Node[] = [];
	for (let node = waves.at(-1)?.[0]; node !== undefined; node = releasedBy.get(node)) criticalPath.push(node);
	return {
		waves,
		criticalPath: criticalPath.reverse(),
		parallelism: waves.reduce((widest, { length }) => Math.max(widest, length), 0),
	};
}

/** A cycle that can be reached from the nodes, with its first node repeated at the end. */
export function findCycle<Node>(nodes: Iterable<Node>, blockersOf: BlockersOf<Node>): Node[] | undefined {
	const state = new Map<Node, 'open' | 'closed'>();
	const path: { node: Node; pending: Node[] }[] = [];
	const enter = (node: Node): void => {
		state.set(node, 'open');
		path.push({ node, pending: blockersOf(node).toReversed() });
	};
	for (const start of nodes) {
		if (!state.has(start)) enter(start);
		for (let top = path.at(-1); top; top = path.at(-1)) {
			const next = top.pending.pop();
			if (next === undefined) {
				state.set(top.node, 'closed');
				path.pop();
			} else if (state.get(next) === 'open') {
				const trail = path.map(({ node }) => node);
				return [...trail.slice(trail.indexOf(next)), next];
			} else if (!state.has(next)) enter(next);
		}
	}
	return undefined;
}

/** Of pairs of nodes, those whose second does not wait for the first. In `order`, blockers come before what they block. */
export function unorderedPairs<Node>(
	order: readonly Node[],
	blockersOf: BlockersOf<Node>,
	pairs: readonly (readonly [Node, Node])[],
): Set<readonly [Node, Node]> {
	const places = new Map(order.map((node, place) => [node, place]));
	const blockers = order.map((node) => blockersOf(node).flatMap((blocker) => places.get(blocker) ?? []));
	const open = pairs
		.map((pair) => ({ pair, from: places.get(pair[0]) ?? 0, to: places.get(pair[1]) ?? 0 }))
		.sort((left, right) => left.from - right.from);
	const unordered = new Set<readonly [Node, Node]>();
	// One sweep answers 32 pairs, a bit each: a search for every pair would be quadratic on a long chain.
	const reached = new Int32Array(order.length);
	for (let start = 0; start < open.length; start += 32) {
		const group = open.slice(start, start + 32);
		const first = group[0]?.from ?? 0;
		const last = Math.max(...group.flatMap(({ from, to }) => [from, to]));
		for (const [bit, { from }] of group.entries()) reached[from] = (reached[from] ?? 0) | (1 << bit);
		for (let place = first; place <= last; place++) {
			for (const blocker of blockers[place] ?? []) reached[place] = (reached[place] ?? 0) | (reached[blocker] ?? 0);
		}
		for (const [bit, { pair, to }] of group.entries()) if (!((reached[to] ?? 0) & (1 << bit))) unordered.add(pair);
		reached.fill(0, first, last + 1);
	}
	return unordered;
}

/** The edges among a plan's own tasks. */
export function blockersAmong<Task extends { key: string | undefined; after: string[] }>(
	tasks: readonly Task[],
): BlockersOf<Task> {
	const byKey = new Map(tasks.map((task) => [task.key, task]));
	return (task) => task.after.flatMap((key) => byKey.get(key) ?? []).filter((blocker) => blocker !== task);
}

export function describeCycle(names: readonly string[]): string {
	return (names.length > 24 ? [...names.slice(0, 12), `(${names.length - 16} more)`, ...names.slice(-4)] : names).join(
		' → ',
	);
}
