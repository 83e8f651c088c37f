// Which tasks the graph shows, and how they relate.
import { blockersAmong, shapeOf } from '../../../plan/graph.ts';
import type { PlanView, TaskView } from '../../protocol.ts';
import { reach } from './layout.ts';

export const scopes = { all: 'All tasks', critical: 'Critical path', related: 'Around the selection' };

export type Scope = keyof typeof scopes;

// More than this can neither be laid out in a moment nor be read.
const maxShown = 400;

export class TaskGraph {
	readonly tasks: ReadonlyMap<string, TaskView>;
	readonly criticalPath: readonly string[];
	/** Counts from 0. Tasks on or behind a cycle have none. */
	readonly depths: ReadonlyMap<string, number>;
	private readonly dependents = new Map<string, string[]>();

	constructor(plan: PlanView | null) {
		this.tasks = new Map(plan?.tasks.map((task) => [task.key, task]));
		this.criticalPath = plan && plan.summary.critical_path.length > 1 ? plan.summary.critical_path : [];
		const tasks = [...this.tasks.values()];
		const { waves } = shapeOf(tasks, blockersAmong(tasks));
		this.depths = new Map(waves.flatMap((wave, depth) => wave.map(({ key }) => [key, depth] as const)));
		for (const { key } of tasks) this.dependents.set(key, []);
		for (const { key, after } of tasks) for (const blocker of after) this.dependents.get(blocker)?.push(key);
	}

	before(key: string): string[] {
		return this.tasks.get(key)?.after.filter((other) => this.tasks.has(other)) ?? [];
	}

	after(key: string): string[] {
		return this.dependents.get(key) ?? [];
	}

	/** The task, all that it waits for and all that waits for it. */
	related(key: string): Set<string> {
		return new Set([...reach(key, (other) => this.before(other)), ...reach(key, (other) => this.after(other))]);
	}

	/** The tasks to draw, and how many the scope has. Of too many, those nearest to the selection are drawn. */
	within(scope: Scope, selected: string | undefined): { shown: TaskView[]; total: number } {
		let keys = new Set(this.tasks.keys());
		if (scope === 'critical' && this.criticalPath.length > 0) keys = new Set(this.criticalPath);
		else if (scope === 'related' && selected !== undefined) keys = this.related(selected);
		const near = selected === undefined ? [] : reach(selected, (key) => [...this.before(key), ...this.after(key)]);
		const kept = new Set([...new Set([...near, ...keys])].filter((key) => keys.has(key)).slice(0, maxShown));
		return { shown: [...this.tasks.values()].filter(({ key }) => kept.has(key)), total: keys.size };
	}

	find(query: string): string[] {
		const wanted = query.trim().toLowerCase();
		const tasks = wanted === '' ? [] : [...this.tasks.values()];
		const exact = tasks.filter(({ key, id }) => key.toLowerCase() === wanted || id === wanted);
		const matches =
			exact.length > 0
				? exact
				: tasks.filter(({ key, title, files }) => `${key} ${title} ${files.join(' ')}`.toLowerCase().includes(wanted));
		return matches.map(({ key }) => key);
	}
}
