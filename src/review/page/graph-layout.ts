import { Graph, layout } from '@dagrejs/dagre';
import type { TaskView } from '../protocol.ts';

export const nodeSize = { width: 196, height: 68 };

interface Point {
	x: number;
	y: number;
}

export interface Layout {
	width: number;
	height: number;
	/** Top left corners. */
	nodes: Map<string, Point>;
	edges: { from: string; to: string; path: string }[];
}

// An edge that passes a wave costs as much as a task, and dagre's time grows faster than their number.
const mostPassings = 700;

/** Left to right, with each task in the column of its wave. */
export function layOut(tasks: readonly TaskView[], depths: ReadonlyMap<string, number>): Layout {
	const graph = new Graph();
	// This ranker packs tasks against the far end of the edges, so they point backwards and the picture is mirrored.
	graph.setGraph({
		rankdir: 'RL',
		ranker: 'longest-path',
		nodesep: 14,
		edgesep: 8,
		ranksep: 56,
		marginx: 28,
		marginy: 28,
	});
	for (const { key } of tasks) graph.setNode(key, { ...nodeSize });
	const span = ({ from, to }: { from: string; to: string }): number =>
		Math.max(0, (depths.get(to) ?? 0) - (depths.get(from) ?? 0) - 1);
	const edges = directEdges(tasks).sort((left, right) => span(left) - span(right));
	let passings = 0;
	for (const edge of edges) {
		passings += span(edge);
		if (passings <= mostPassings) graph.setEdge(edge.to, edge.from, {});
	}
	layout(graph);

	const { width, height } = nodeSize;
	const centre = (key: string): Point => graph.node(key);
	return {
		width: graph.graph().width ?? 0,
		height: graph.graph().height ?? 0,
		nodes: new Map(tasks.map(({ key }) => [key, { x: centre(key).x - width / 2, y: centre(key).y - height / 2 }])),
		edges: edges.map(({ from, to }) => {
			// Every second point lies between two columns; the others are where the edge passes one.
			const points: Point[] = graph.edge(to, from)?.points ?? [];
			const passed = points.slice(1, -1).filter((_, index) => index % 2 === 1);
			return { from, to, path: curveThrough([centre(from), ...passed.reverse(), centre(to)]) };
		}),
	};
}

/** The tasks that can be reached from one, nearest first, starting with itself. */
export function reach(start: string, next: (key: string) => readonly string[]): Set<string> {
	const reached = new Set([start]);
	for (const key of reached) for (const other of next(key)) reached.add(other);
	return reached;
}

/** Without the edges that a longer chain implies: they change no order and only hide the rest. */
function directEdges(tasks: readonly TaskView[]): { from: string; to: string }[] {
	const keys = new Set(tasks.map(({ key }) => key));
	const blockers = new Map(
		tasks.map(({ key, after }) => [key, after.filter((other) => other !== key && keys.has(other))]),
	);
	const upstream = new Map([...keys].map((key) => [key, reach(key, (other) => blockers.get(other) ?? [])]));
	return [...blockers].flatMap(([to, all]) => {
		const implies = (other: string, from: string): boolean =>
			upstream.get(other)?.has(from) === true && !upstream.get(from)?.has(other) && !upstream.get(other)?.has(to);
		return all.filter((from) => !all.some((other) => implies(other, from))).map((from) => ({ from, to }));
	});
}

// Straight across each column and curved between them, so that no edge runs through a task.
function curveThrough(centres: Point[]): string {
	const half = nodeSize.width / 2;
	const steps = centres.map(({ x, y }, index) => {
		const previous = centres[index - 1];
		if (!previous) return `M${x + half},${y}`;
		const middle = (previous.x + x) / 2;
		return `C${middle},${previous.y} ${middle},${y} ${x - half},${y}${index < centres.length - 1 ? `H${x + half}` : ''}`;
	});
	return steps.join('');
}
