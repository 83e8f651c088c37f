import { Graph, layout } from '@dagrejs/dagre';
import type { TaskView } from '../../protocol.ts';

export const nodeSize = { width: 196, height: 68 };
const gap = 14;
const margin = 28;

interface Point {
	x: number;
	y: number;
}

interface Edge {
	from: string;
	to: string;
}

/** The middle of a task, or a place where an edge passes a column. */
type Stop = Point & { height?: number };

export interface Layout {
	width: number;
	height: number;
	/** Top left corners. */
	nodes: Map<string, Point>;
	edges: (Edge & { path: string })[];
}

// Dagre's time grows faster than the number of steps that edges take from column to column. Past this many, edges are
// drawn without having a say in the layout.
const maxSteps = 900;

/** Left to right, with each task in the column of its wave. */
export function layOut(tasks: readonly TaskView[], depths: ReadonlyMap<string, number>): Layout {
	const graph = new Graph();
	// This ranker packs tasks against the far end of the edges, so they point backwards and the picture is mirrored.
	graph.setGraph({
		rankdir: 'RL',
		ranker: 'longest-path',
		nodesep: gap,
		edgesep: 8,
		ranksep: 56,
		marginx: margin,
		marginy: margin,
	});
	for (const { key } of tasks) graph.setNode(key, { ...nodeSize });
	const steps = ({ from, to }: Edge): number => Math.max(1, (depths.get(to) ?? 0) - (depths.get(from) ?? 0));
	const edges = directEdges(tasks).sort((left, right) => steps(left) - steps(right));
	const placed = new Set<string>();
	let taken = 0;
	for (const edge of edges) {
		taken += steps(edge);
		// A task's shortest edge is what puts it in its column.
		if (taken <= maxSteps || !placed.has(edge.to)) graph.setEdge(edge.to, edge.from, {});
		placed.add(edge.to);
	}
	layout(graph);

	const centre = (key: string): Stop => graph.node(key);
	const routes = edges.map(({ from, to }) => {
		// Every second point lies between two columns; the others are where the edge passes one.
		const points: Point[] = graph.edge(to, from)?.points ?? [];
		return { from, to, passed: points.slice(1, -1).filter((_, index) => index % 2 === 1) };
	});
	const { width = 0, height = 0 } = graph.graph();
	const centres = tasks.map(({ key }) => centre(key));
	const stops = [...centres, ...routes.flatMap(({ passed }) => passed)];
	if (isUpsideDown(centres)) for (const stop of stops) stop.y = height - stop.y;
	return {
		width,
		height: tighten(stops, height),
		nodes: new Map(
			tasks.map(({ key }) => [key, { x: centre(key).x - nodeSize.width / 2, y: centre(key).y - nodeSize.height / 2 }]),
		),
		edges: routes.map(({ from, to, passed }) => ({
			from,
			to,
			path: curveThrough([centre(from), ...passed.toReversed(), centre(to)]),
		})),
	};
}

/** The tasks that can be reached from one, nearest first, starting with itself. */
export function reach(start: string, next: (key: string) => readonly string[]): Set<string> {
	const reached = new Set([start]);
	for (const key of reached) for (const other of next(key)) reached.add(other);
	return reached;
}

/** Without the edges that a longer chain implies: they change no order and only hide the rest. */
function directEdges(tasks: readonly TaskView[]): Edge[] {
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

/** Whether the tasks of a column mostly run upwards, against the order of the plan. */
function isUpsideDown(centres: Point[]): boolean {
	const lastInColumn = new Map<number, number>();
	let downwards = 0;
	for (const { x, y } of centres) {
		downwards += Math.sign(y - (lastInColumn.get(x) ?? y));
		lastInColumn.set(x, y);
	}
	return downwards < 0;
}

/**
 * Dagre spends any amount of room on straight edges, until a screen shows few tasks. Where it has, this closes the gaps
 * in each column and keeps its order. Gives the height of the drawing.
 */
function tighten(stops: Stop[], height: number): number {
	const columns = new Map<number, Stop[]>();
	for (const stop of stops) columns.set(stop.x, [...(columns.get(stop.x) ?? []), stop]);
	const room = (stop: Stop): number => (stop.height ?? 0) + gap;
	const heightOf = (column: Stop[]): number => column.reduce((sum, stop) => sum + room(stop), 0);
	const tight = Math.max(...[...columns.values()].map(heightOf)) + 2 * margin;
	if (height < tight * 1.4) return height;
	for (const column of columns.values()) {
		let top = (tight - heightOf(column)) / 2;
		for (const stop of column.sort((left, right) => left.y - right.y)) {
			stop.y = top + room(stop) / 2;
			top += room(stop);
		}
	}
	return tight;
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
