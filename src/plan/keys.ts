import { foldCase } from '../system/words.ts';
import { type ItemContent, isCrossEpic, type Plan, type PlanCriterion, type PlanTask } from './model.ts';

export type Keyed<Item> = Item & { key: string };

export interface KeyedPlan extends Plan {
	tasks: Keyed<PlanTask>[];
	criteria: Keyed<PlanCriterion>[];
}

/**
 * The plan with the keys that accepting would write. `known` has the titles of the keys that its epic has used:
 * an item that lost its key gets it back by its title, and a new item never takes an old one's.
 */
export function withKeys(plan: Plan, known: ReadonlyMap<string, string> = new Map()): KeyedPlan {
	return {
		...plan,
		tasks: giveKeys(plan.tasks, 'T', known).map((task) => withLocalKeys(task, plan)),
		criteria: giveKeys(plan.criteria, 'AC', known),
	};
}

/** Where no task has a key, `after: T1` means the first one. Beside written keys it could only be a mistake. */
export function forChecking(plan: Plan, keyed: KeyedPlan = withKeys(plan)): Plan {
	const hasKeys = (items: ItemContent[]): boolean => items.some(({ key }) => key !== undefined);
	return {
		...plan,
		tasks: hasKeys(plan.tasks) ? plan.tasks : keyed.tasks,
		criteria: hasKeys(plan.criteria) ? plan.criteria : keyed.criteria,
	};
}

/** In its own plan, `e-3fa9c1/T2` is `T2`. */
export function withLocalKeys<Task extends PlanTask>(task: Task, { id }: Plan): Task {
	if (!task.after.some(isCrossEpic)) return task;
	return { ...task, after: [...new Set(task.after.map((key) => key.replace(`${id}/`, '')))] };
}

function giveKeys<Item extends ItemContent>(
	items: readonly Item[],
	letters: string,
	known: ReadonlyMap<string, string>,
): Keyed<Item>[] {
	const written = new Set(items.flatMap(({ key }) => key ?? []));
	const free = new Map<string, string[]>();
	for (const [key, title] of known) {
		if (!key.startsWith(letters) || written.has(key)) continue;
		const keys = free.get(foldCase(title)) ?? [];
		keys.push(key);
		free.set(foldCase(title), keys);
	}
	const numberOf = (key: string): number =>
		key.startsWith(letters) ? Number.parseInt(key.slice(letters.length, letters.length + 12), 10) || 0 : 0;
	let last = [...written, ...known.keys()].reduce((highest, key) => Math.max(highest, numberOf(key)), 0);
	return items.map((item) => ({
		...item,
		key: item.key ?? free.get(foldCase(item.title))?.shift() ?? `${letters}${++last}`,
	}));
}
