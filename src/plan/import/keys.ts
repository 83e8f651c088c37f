import { foldCase } from '../../system/words.ts';
import { goalKey, type PlanTask } from '../model.ts';
import type { SourcePlan, SourceTask } from './source.ts';

const validKey = /^T\d{1,9}[a-z]?(\.\d+)*$/;

/**
 * A task's key is its own number where that can be one. A task that an earlier import gave a key keeps it, also when
 * the file was renumbered since: the key is what ties it to its row in the database.
 */
export function assignKeys({ tasks, mode }: SourcePlan, earlier: readonly PlanTask[] = []): Map<SourceTask, string> {
	if (mode === 'self-guided') return new Map(tasks.map((task) => [task, goalKey]));
	const keys = new Map<SourceTask, string>();
	const used = new Set<string>();
	const give = (choose: (task: SourceTask) => string | undefined): void => {
		for (const task of tasks) {
			const key = keys.has(task) ? undefined : choose(task);
			if (key === undefined || used.has(key) || !validKey.test(key)) continue;
			keys.set(task, key);
			used.add(key);
		}
	};
	const byLabel = new Map(earlier.flatMap(({ key, labels }) => labels.map((label) => [label, key] as const)));
	const titles = new Map(earlier.map(({ key, title }) => [key, foldCase(title)]));
	give(({ identity, key, title }) => {
		if (identity) return byLabel.get(identity);
		return titles.get(key) === foldCase(title) ? key : undefined;
	});
	const byTitle = new Map<string, (string | undefined)[]>();
	for (const [key, title] of [...titles].reverse())
		if (!used.has(key ?? '') && !byTitle.get(title)?.push(key)) byTitle.set(title, [key]);
	give(({ identity, title }) => (identity ? undefined : byTitle.get(foldCase(title))?.pop()));
	give(({ key }) => key);

	let last = [...used, ...titles.keys()].reduce(
		(highest, key = '') => Math.max(highest, Number.parseInt(key.slice(1, 10), 10) || 0),
		0,
	);
	for (const task of tasks) if (!keys.has(task)) keys.set(task, `T${++last}`);
	return keys;
}
