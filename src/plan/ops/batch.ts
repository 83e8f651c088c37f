// Runs a batch of operations in memory. Whatever would stop it is found here, before anything is written.
import { existsSync } from 'node:fs';
import { FuelError } from '../../system/errors.ts';
import { sameBytes } from '../../system/files.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { count, foldCase, listSome } from '../../system/words.ts';
import { itemName } from '../model.ts';
import { plainLine, renderPlan } from '../write/render.ts';
import { comparePlans, createdAt, epicIdOf, freeDraftPaths, type PlanFile, planFileOf, slugOf } from '../store.ts';
import { type Action, actionLabel, type PlanOps, quote, type Selector } from './schema.ts';
import { WorkingPlan } from './working-plan.ts';

/** What operations need to know about the tracker. */
export interface OpsFacts {
	/** In the order of `fuel plan list`. */
	plans: PlanFile[];
	/** The titles of the keys that an epic has had. */
	usedKeys(epicId: string): Map<string, string>;
	/** How many tasks are unfinished in the epic whose plan this is. Undefined when no known epic has it. */
	unfinishedTasks(file: PlanFile): number | undefined;
}

export interface FileChange {
	path: string;
	title: string;
	epicId: string | undefined;
	before: Buffer | undefined;
	after: Buffer | undefined;
}

export interface OpsPreview {
	files: FileChange[];
	commentary: string[];
	/** Effects that the diffs do not show. */
	warnings: string[];
	/** Drafts that are deleted, even if a new one takes the path. */
	deletedDrafts: string[];
	/** When the batch counts as run, which dates the plans it creates. */
	time: number;
}

// Dates this far ahead come from the last batch, whose plans are a millisecond apart, and not from a wrong clock.
const recentMs = 60_000;

export function runOps(project: Project, ops: PlanOps, facts: OpsFacts, time: number): OpsPreview {
	const batch = new Batch(project, facts, time);
	for (const [index, action] of ops.actions.entries()) batch.run(action, actionLabel(index, action.action));
	return batch.finish();
}

class Batch {
	private readonly project: Project;
	private readonly facts: OpsFacts;
	private readonly preview: OpsPreview;
	private readonly onDisk: Map<string, PlanFile>;
	/** In the order of `fuel plan list`. */
	private readonly plans: WorkingPlan[];
	/** By path, with the last action on it. A deleted plan is left out of its entry. */
	private readonly touched = new Map<string, { label: string; plan?: WorkingPlan }>();
	/** By slug, so that many titles with one slug do not each search from the start. */
	private readonly freePaths = new Map<string, Generator<string, never>>();
	private lastCreated: number;
	private label = '';

	constructor(project: Project, facts: OpsFacts, time: number) {
		const files = facts.plans;
		this.project = project;
		this.facts = facts;
		this.preview = { files: [], commentary: [], warnings: [], deletedDrafts: [], time };
		this.onDisk = new Map(files.map((file) => [file.path, file]));
		this.plans = files.map((file) => {
			const epicId = epicIdOf(file);
			return new WorkingPlan(file, epicId ? facts.usedKeys(epicId) : undefined);
		});
		const ages = files.map(createdAt).filter((age) => age < time + recentMs);
		this.lastCreated = Math.max(time - 1, ages.at(-1) ?? 0);
	}

	run(action: Action, label: string): void {
		this.label = label;
		if (action.action === 'commentary') this.preview.commentary.push(action.text);
		else if (action.action === 'plan_create') this.create(plainLine(action.title));
		else if (action.action === 'plan_delete') this.delete(this.select(action.selector));
		else if (action.action === 'plan_item_remove') this.removeItem(this.edit(action.selector), action.item_index);
		else {
			const item = { key: undefined, title: plainLine(action.text), after: [], source: undefined };
			this.edit(action.selector).items.push(item);
		}
	}

	finish(): OpsPreview {
		for (const [path, { label, plan }] of this.touched) {
			this.label = label;
			const before = this.onDisk.get(path);
			const after = plan?.result();
			if (typeof after === 'string')
				throw this.stop('uneditable_plan', `${this.nameOf(path)} cannot be changed: ${after}`, 'Fix the file first.');
			const file = after ?? before;
			if (!file || sameBytes(before?.bytes, after?.bytes)) continue;
			const { title } = file.plan;
			this.preview.files.push({ path, title, epicId: epicIdOf(file), before: before?.bytes, after: after?.bytes });
			if (after?.plan.mode === 'self-guided' && after.plan.tasks.length > 0)
				this.preview.warnings.push(`${quote(title)} is self-guided, so accepting it will not create its tasks.`);
			else if (before && after && before.plan.mode !== after.plan.mode)
				this.preview.warnings.push(`${quote(title)} has no Mode line, so this makes it ${after.plan.mode}.`);
		}
		return this.preview;
	}

	private create(title: string): void {
		const [twin] = this.titled(title);
		if (twin) {
			const cause = `duplicate title: ${this.nameOf(twin.file.path)} is already called ${quote(twin.file.plan.title)}`;
			throw this.stop('duplicate_title', cause, 'Choose another title.');
		}
		const path = this.freePath(title);
		const created = new Date(++this.lastCreated).toISOString();
		const plan = new WorkingPlan(planFileOf(path, Buffer.from(renderPlan({ title, created }))));
		this.plans.splice(this.plans.findLastIndex(({ file }) => comparePlans(file, plan.file) <= 0) + 1, 0, plan);
		this.touched.set(path, { label: this.label, plan });
	}

	private freePath(title: string): string {
		const isTaken = (path: string): boolean =>
			this.touched.has(path) ? this.touched.get(path)?.plan !== undefined : this.onDisk.has(path) || existsSync(path);
		const paths = this.freePaths.get(slugOf(title)) ?? freeDraftPaths(this.project, title, isTaken);
		this.freePaths.set(slugOf(title), paths);
		return paths.next().value;
	}

	private delete(plan: WorkingPlan): void {
		const { file, epicId, items } = plan;
		const name = quote(file.plan.title);
		const unfinished = this.facts.unfinishedTasks(file);
		if (unfinished) {
			const cause = `${name} is the plan of epic ${epicId}, which has ${count(unfinished, 'unfinished task')}`;
			throw this.stop('unfinished_epic', cause, `Finish or cancel them first: see \`fuel tasks --epic ${epicId}\`.`);
		}
		if (epicId && unfinished === undefined && items.some(({ source }) => !source?.done))
			this.preview.warnings.push(`${name} has unticked tasks of ${epicId}, but is not the plan of an epic here.`);
		if (!epicId) this.preview.deletedDrafts.push(file.path);
		this.plans.splice(this.plans.indexOf(plan), 1);
		this.touched.set(file.path, { label: this.label });
	}

	private removeItem(plan: WorkingPlan, position: number): void {
		const { items, epicId } = plan;
		const item = items[position - 1];
		const name = quote(plan.file.plan.title);
		if (!item) {
			const cause = `item_index ${position} is out of range: ${name} has ${count(items.length, 'item')}`;
			throw this.stop('out_of_range', cause, '`fuel plan show` numbers the items, and a removal renumbers later ones.');
		}
		// With a duplicate key, the other holder still answers to it.
		const isSoleHolder = item.key !== undefined && !items.some((other) => other !== item && other.key === item.key);
		const dependents = (isSoleHolder ? this.plans : []).flatMap((other) => {
			const reference = other === plan ? item.key : `${epicId}/${item.key}`;
			return other.items
				.filter((candidate) => candidate !== item && reference && candidate.after.includes(reference))
				.map((dependent) => itemName(dependent) + (other === plan ? '' : ` of ${quote(other.file.plan.title)}`));
		});
		if (dependents.length > 0) {
			const others = `${listSome(dependents)} ${dependents.length === 1 ? 'comes' : 'come'} after it`;
			const cause = `item ${position} (${item.key}) of ${name} cannot be removed: ${others}`;
			throw this.stop('has_dependents', cause, 'Remove those first, or edit their "after" lines.');
		}
		items.splice(position - 1, 1);
	}

	private edit(selector: Selector): WorkingPlan {
		const plan = this.select(selector);
		const [finding] = plan.file.plan.findings;
		if (finding?.code === 'unreadable' || finding?.code === 'conflict_markers') {
			const cause = `${this.nameOf(plan.file.path)}:${finding.line}: ${finding.message}`;
			throw this.stop('uneditable_plan', cause, 'Fix the file first.');
		}
		this.touched.set(plan.file.path, { label: this.label, plan });
		return plan;
	}

	private select({ title, index = 0 }: Selector): WorkingPlan {
		const matches = title === undefined ? this.plans.slice(index - 1, index) : this.titled(plainLine(title));
		const [plan] = matches;
		const hint = 'See `fuel plan list`.';
		if (!plan && title !== undefined) throw this.stop('no_plan', `no plan matches the title ${quote(title)}`, hint);
		if (!plan)
			throw this.stop(
				'out_of_range',
				`index ${index} is out of range: the list has ${count(this.plans.length, 'plan')}`,
				hint,
			);
		if (matches.length > 1) {
			const names = matches.map((match) => `${this.plans.indexOf(match) + 1} (${this.nameOf(match.file.path)})`);
			const cause = `the title ${quote(title)} matches several plans: ${listSome(names)}`;
			throw this.stop('ambiguous_plan', cause, 'Select one by its index.');
		}
		const { path, problem } = plan.file;
		if (problem)
			throw this.stop('uneditable_plan', `${this.nameOf(path)} cannot be read: ${problem}`, 'Fix the file first.');
		return plan;
	}

	private titled(title: string): WorkingPlan[] {
		const folded = foldCase(title);
		return this.plans.filter(({ foldedTitle }) => foldedTitle === folded);
	}

	private nameOf(path: string): string {
		return projectPath(this.project, path);
	}

	private stop(code: string, cause: string, hint: string): FuelError {
		return new FuelError(code, `${this.label}: ${cause}.`, { hint: `Nothing was changed. ${hint}` });
	}
}
