// People and models renumber a list when they add to it, and a merge makes them when two clones gave out one key.
// Read by key alone, each later task would become its neighbour, and new work would inherit a finished task's tick.
import { withKeys } from '../../plan/keys.ts';
import { goalKey } from '../../plan/model.ts';
import { parsePlan } from '../../plan/parse.ts';
import type { TaskSpec } from '../../plan/specs.ts';
import { setTicks } from '../../plan/write/edit.ts';
import { setTicksUnparsed } from '../../plan/write/unparsed.ts';
import { acceptedPlan } from '../work/epics.ts';
import type { Task } from '../work/tasks.ts';
import type { Database } from '../db/database.ts';

/** What the database knows of an epic's plan, under the keys that the file now uses. */
export interface Renumbered {
	tasks: Task[];
	/** Each task as it was last accepted. */
	bases: Map<string, TaskSpec>;
	/** Old keys, with the new ones. */
	moves: Map<string, string>;
}

type Titled = Pick<TaskSpec, 'key' | 'title'>;

export function renumber(specs: readonly TaskSpec[], bases: readonly TaskSpec[], tasks: readonly Task[]): Renumbered {
	const moves = findMoves(
		bases,
		specs,
		tasks.flatMap(({ plan_key }) => plan_key ?? []),
	);
	const moved = (key: string): string => moves.get(key) ?? key;
	return {
		tasks: tasks.map((task) => ({ ...task, plan_key: task.plan_key && moved(task.plan_key) })),
		bases: new Map(
			bases.map((base) => [moved(base.key), { ...base, key: moved(base.key), after: base.after.map(moved) }]),
		),
		moves,
	};
}

export function writeKeys(db: Database, { tasks, moves }: Renumbered): void {
	const keys = new Set<string | null>(moves.values());
	const moved = tasks.filter(({ plan_key }) => keys.has(plan_key));
	// Cleared first, as no two tasks may share a key even for a moment.
	for (const { id } of moved) db.run('UPDATE tasks SET plan_key = NULL WHERE id = ?', id);
	for (const { id, plan_key } of moved) db.run('UPDATE tasks SET plan_key = ? WHERE id = ?', plan_key, id);
}

/** An epic's plan with boxes ticked or cleared, by their keys in the database. */
export function withTicks(db: Database, epicId: string, text: string, byKey: ReadonlyMap<string, boolean>): string {
	const accepted = acceptedPlan(db, epicId);
	return setTicksUnparsed(text, accepted, byKey) ?? setTicks(text, renumberTicks(text, accepted, byKey));
}

/** Ticks by the keys of the accepted plan, as the keys of a file that may have been renumbered since. */
function renumberTicks(text: string, accepted: string, ticks: ReadonlyMap<string, boolean>): Map<string, boolean> {
	const before = withKeys(parsePlan(accepted)).tasks;
	const now = withKeys(parsePlan(text), new Map(before.map(({ key, title }) => [key, title]))).tasks;
	const moves = findMoves(before, now);
	return new Map([...ticks].map(([key, isTicked]) => [moves.get(key) ?? key, isTicked]));
}

/** A task follows its title to another key, if only one task had that title and only one has it now. */
function findMoves(
	before: readonly Titled[],
	now: readonly Titled[],
	otherKeys: readonly string[] = [],
): Map<string, string> {
	const moves = new Map<string, string>();
	const keysNow = keysByTitle(now);
	for (const [title, from] of keysByTitle(before)) {
		const to = keysNow.get(title);
		if (from && to && from !== to && ![from, to].includes(goalKey)) moves.set(from, to);
	}
	// One that has left the plan makes way for the task that takes its key.
	const used = new Set([...before.map(({ key }) => key), ...otherKeys]);
	const written = new Set(now.map(({ key }) => key));
	let spare = now.length;
	for (const key of [...moves.values()].filter((taken) => used.has(taken) && !moves.has(taken))) {
		do spare++;
		while (used.has(`T${spare}`) || written.has(`T${spare}`));
		moves.set(key, `T${spare}`);
	}
	return moves;
}

/** A title that occurs twice names no key. */
function keysByTitle(specs: readonly Titled[]): Map<string, string | undefined> {
	const keys = new Map<string, string | undefined>();
	for (const { title, key } of specs) keys.set(title, keys.has(title) ? undefined : key);
	return keys;
}
