// Turns what a file says and implies into dependencies that a plan may have, and reports the rest.
import { describeCycle } from '../graph.ts';
import { limits } from '../model.ts';
import {
	type ImportNote,
	importLimits,
	limitDependencies,
	noteOf,
	noteOfAll,
	type SourcePlan,
	type SourceTask,
	importLimitError,
} from './source.ts';

/** In a cycle, the weakest gives way. */
const strengths = { implied: 0, inherited: 1, stated: 2, subtask: 3 };

/** Each task's blockers, with how strongly the file asks for each. */
type Edges = Map<SourceTask, Map<SourceTask, number>>;

export interface Links {
	blockersOf: (task: SourceTask) => SourceTask[];
	/** How many of them the file lists. */
	statedBy: (task: SourceTask) => number;
	notes: ImportNote[];
}

export function linkTasks(plans: readonly SourcePlan[]): Links {
	const all = plans.flatMap(({ tasks }) => tasks);
	const edges: Edges = new Map(all.map((task) => [task, new Map()]));
	const notes: ImportNote[] = [];
	const prefixes = new Map(
		plans.flatMap(({ name, id, tasks }) => tasks.map((task) => [task, plans.length > 1 && !id ? `${name}/` : ''])),
	);
	const nameOf = (task: SourceTask): string => `${prefixes.get(task)}${task.id || `"${task.title.slice(0, 60)}"`}`;
	const note = (code: string, task: SourceTask, text: string): void =>
		void notes.push(noteOf(code, `${nameOf(task)} ${text}`, task.line));
	let total = 0;
	const add = (task: SourceTask, blocker: SourceTask, strength: number): void => {
		const own = edges.get(task);
		limitDependencies(++total / 2);
		own?.set(blocker, Math.max(strength, own.get(blocker) ?? 0));
	};

	for (const task of all) {
		if (!ancestorsOf(task).includes(task)) continue;
		note('cycle', task, 'is its own ancestor; its parent was dropped');
		task.parent = undefined;
	}
	// Only epics that have ids can refer to each other.
	const shared = new Map(plans.flatMap(({ id, tasks }) => (id ? tasks.map((task) => [task.id, task] as const) : [])));
	const stated = new Map<SourceTask, SourceTask[]>();
	for (const { tasks } of plans) {
		const byId = new Map<string, SourceTask>();
		for (const task of tasks.filter(({ id }) => id !== '')) {
			if (byId.has(task.id)) note('repeated', task, 'is used twice; both are kept, and the number means the first');
			else byId.set(task.id, task);
		}
		for (const task of tasks) {
			const ancestors = ancestorsOf(task);
			if (ancestors.length > limits.nesting) throw importLimitError(`${limits.nesting} levels of subtasks`);
			const blockers = [...new Set(task.after)].flatMap((id) => {
				const blocker = byId.get(id) ?? shared.get(id);
				if (!blocker) note('dangling', task, `depends on ${id}, which is missing or deleted; dropped`);
				else if (blocker === task) note('cycle', task, 'depends on itself; dropped');
				else if (ancestors.includes(blocker)) note('cycle', task, `depends on its own parent ${id}; dropped`);
				else return [blocker];
				return [];
			});
			stated.set(task, blockers);
		}
	}
	for (const task of all) {
		for (const blocker of task.follows ?? []) add(task, blocker, strengths.implied);
		const ancestors = ancestorsOf(task);
		for (const [level, owner] of [task, ...ancestors].entries()) {
			for (const blocker of stated.get(owner) ?? []) {
				// A parent that lists its own subtask hands nothing down.
				if (level === 0) add(task, blocker, strengths.stated);
				else if (!ancestorsOf(blocker).includes(owner)) add(task, blocker, strengths.inherited);
			}
		}
		if (task.parent) add(task.parent, task, strengths.subtask);
	}
	limitDependencies([...edges.values()].reduce((sum, { size }) => sum + size, 0));
	for (const { cycle, task, blocker } of breakCycles(edges))
		note(
			'cycle',
			task,
			`no longer waits for ${nameOf(blocker)}, which made a cycle: ${describeCycle(cycle.map(nameOf))}`,
		);

	const early = new Set(
		all.flatMap(({ state, parent }) => (state === 'open' && parent?.state === 'done' ? [parent] : [])),
	);
	const started = all.flatMap((task) =>
		task.lostState && task.state === 'open' ? [`${nameOf(task)} ${task.lostState}`] : [],
	);
	return {
		blockersOf: (task) => [...(edges.get(task)?.keys() ?? [])],
		statedBy: (task) => (stated.get(task) ?? []).filter((blocker) => edges.get(task)?.has(blocker)).length,
		notes: [
			...notes,
			...noteOfAll('open_subtasks', 'done tasks have subtasks that stay open', [...early].map(nameOf)),
			...noteOfAll('state', 'tasks with a status that plans do not have were imported as open', started),
		],
	};
}

/** Nearest first. It stops one past the limit, as parents may form a ring. */
function ancestorsOf(task: SourceTask): SourceTask[] {
	const ancestors: SourceTask[] = [];
	for (let { parent } = task; parent && ancestors.length <= limits.nesting; { parent } = parent) ancestors.push(parent);
	return ancestors;
}

// One depth-first walk. After an edge is dropped it backs up to that edge, and each task resumes where it was.
function* breakCycles(edges: Edges): Generator<{ cycle: SourceTask[]; task: SourceTask; blocker: SourceTask }> {
	const pending = new Map([...edges].map(([task, blockers]) => [task, [...blockers.keys()]]));
	const closed = new Set<SourceTask>();
	let broken = 0;
	for (const start of edges.keys()) {
		const path = closed.has(start) ? [] : [start];
		const depths = new Map([[start, 0]]);
		for (let top = path.at(-1); top; top = path.at(-1)) {
			const next = pending.get(top)?.at(-1);
			const depth = next && depths.get(next);
			if (!next) {
				closed.add(top);
				depths.delete(top);
				path.pop();
			} else if (closed.has(next)) pending.get(top)?.pop();
			else if (depth === undefined) depths.set(next, path.push(next) - 1);
			else {
				if (++broken > importLimits.cycles) throw importLimitError(`${importLimits.cycles} dependency cycles`);
				const ring = path.slice(depth);
				const links = ring.map((task, index) => ({ task, blocker: ring[index + 1] ?? next }));
				const strengthOf = (link: (typeof links)[number]): number => edges.get(link.task)?.get(link.blocker) ?? 0;
				const weakest = links.reduce((least, link) => (strengthOf(link) <= strengthOf(least) ? link : least));
				yield { cycle: [...ring, next], ...weakest };
				edges.get(weakest.task)?.delete(weakest.blocker);
				pending.get(weakest.task)?.pop();
				for (const task of path.splice((depths.get(weakest.task) ?? 0) + 1)) depths.delete(task);
			}
		}
	}
}
