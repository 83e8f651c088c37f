import { foldCase } from '../../system/words.ts';
import { stampPlan } from '../write/edit.ts';
import { withKeys } from '../keys.ts';
import type { PlanTask } from '../model.ts';
import { epicIdOf, type PlanFile, planFileOf } from '../store.ts';
import { editItems } from './items.ts';

export interface Item {
	/** The one that other tasks name it by, whether or not it is written. */
	key: string | undefined;
	title: string;
	after: string[];
	/** Undefined for an item that the batch adds. */
	source: PlanTask | undefined;
}

/** A plan as the actions so far have left it. Its text is edited once, at the end, so that a batch costs one parse. */
export class WorkingPlan {
	readonly file: PlanFile;
	readonly foldedTitle: string;
	readonly epicId: string | undefined;
	readonly items: Item[];
	private readonly usedKeys: ReadonlyMap<string, string>;
	private readonly hasKeys: boolean;

	/** `usedKeys` has the titles of the keys that its epic has had. */
	constructor(file: PlanFile, usedKeys: ReadonlyMap<string, string> = new Map()) {
		this.file = file;
		this.foldedTitle = foldCase(file.plan.title);
		this.epicId = epicIdOf(file);
		this.usedKeys = usedKeys;
		this.hasKeys = file.plan.tasks.some(({ key }) => key !== undefined);
		this.items = withKeys({ ...file.plan, id: this.epicId }, usedKeys).tasks.map(({ key, title, after }, index) => {
			const source = file.plan.tasks[index];
			return { key: this.hasKeys ? source?.key : key, title, after, source };
		});
	}

	/** The file with the changes, or why they cannot be written into it. */
	result(): PlanFile | string {
		const { path, text, plan } = this.file;
		const kept = new Set(this.items.map(({ source }) => source));
		const removed = new Set(plan.tasks.filter((task) => !kept.has(task)));
		const added = this.addedItems();
		if (removed.size + added.length === 0) return this.file;
		const keyed = removed.size > 0 ? stampPlan(text, plan, { keys: this.keysToPin() }) : text;
		const result = planFileOf(path, Buffer.from(editItems(keyed, plan, removed, added)));
		const refusal = result.plan.findings.find(({ code }) => code === 'unreadable');
		if (refusal) return refusal.message;
		return this.readsAsIntended(result)
			? result
			: 'the edit would change how its other tasks are parsed; look for a code fence or comment that is never closed';
	}

	// New items get keys only where the plan uses them, and never one that was another task's.
	private addedItems(): { key: string | undefined; title: string }[] {
		const added = this.items.filter(({ source }) => !source);
		const { plan } = this.file;
		const [model] = plan.tasks;
		if (!this.hasKeys || !model) return added;
		const tasks = [...plan.tasks, ...added.map((item) => ({ ...model, ...item }))];
		const keyed = withKeys({ ...plan, tasks }, this.usedKeys);
		return keyed.tasks.slice(plan.tasks.length).map(({ key, title }) => ({ key, title }));
	}

	// Where no task has a key, `after: T3` means the third, and must go on meaning that one.
	private keysToPin(): Map<PlanTask, string> {
		const named = new Set(this.hasKeys ? [] : this.items.flatMap(({ after }) => after));
		return new Map(this.items.flatMap(({ key, source }) => (source && key && named.has(key) ? [[source, key]] : [])));
	}

	private readsAsIntended({ plan }: PlanFile): boolean {
		const gist = (task: Pick<PlanTask, 'title'> & Partial<PlanTask>): unknown => [
			task.title,
			task.description ?? '',
			task.verify ?? [],
			task.after ?? [],
		];
		const before = this.file.plan;
		const intended = [before.title, before.criteria.map(gist), this.items.map((item) => gist(item.source ?? item))];
		return JSON.stringify([plan.title, plan.criteria.map(gist), plan.tasks.map(gist)]) === JSON.stringify(intended);
	}
}
