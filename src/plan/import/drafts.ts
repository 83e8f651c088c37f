// What an import does to the plan files. It only decides: the caller writes.
import { existsSync } from 'node:fs';
import { FuelError } from '../../system/errors.ts';
import { type Project, projectPath } from '../../project/project.ts';
import { foldCase, listSome, oneLine } from '../../system/words.ts';
import { codeSpan } from '../syntax/inline.ts';
import { goalKey, statusLabels } from '../model.ts';
import { type ItemDraft, plainLine } from '../write/render.ts';
import { epicIdOf, newDraftPath, type PlanFile, planFileOf, readPlanFiles } from '../store.ts';
import { formatNames } from './formats.ts';
import { assignKeys } from './keys.ts';
import { linkTasks } from './link.ts';
import { digest, type Origin, readOrigin, stateOf } from './origin.ts';
import type { ReadSource } from './read.ts';
import { type ImportNote, isSettled, paragraphs, type SourcePlan, type SourceTask } from './source.ts';
import { writeDraft } from './write.ts';

export interface ImportOptions {
	/** The file as the plan's text names it. */
	name: string;
	/** The file as it is known again. */
	path: string;
	overwrite: boolean;
}

export interface Draft {
	source: SourcePlan;
	file: PlanFile;
	outcome: 'created' | 'updated' | 'unchanged';
	/** The tasks with their keys and all their dependencies, whether or not the file is written. */
	tasks: ItemDraft[];
	/** How many of those dependencies the file lists. */
	stated: number;
}

interface DraftDestination {
	plan: SourcePlan;
	origin: Pick<Origin, 'from' | 'content'>;
	earlier: PlanFile | undefined;
	keys: Map<SourceTask, string>;
}

export function planDrafts(
	project: Project,
	source: ReadSource,
	options: ImportOptions,
): { drafts: Draft[]; notes: ImportNote[] } {
	const { blockersOf, statedBy, notes } = linkTasks(source.plans);
	const destinations = findDestinations(project, source.plans, options.path);
	const homes = new Map(
		destinations.flatMap((destination) => destination.plan.tasks.map((task) => [task, destination])),
	);
	const paths = new Set<string>();
	const edited: string[] = [];
	const drafts = destinations.map((destination, index): Draft => {
		const { plan, origin, earlier, keys } = destination;
		const referenceTo = (task: SourceTask): string => {
			const home = homes.get(task);
			return home === destination
				? `${keys.get(task)}`
				: `${home?.plan.id}/${home?.keys.get(task)?.replace(goalKey, 'goal')}`;
		};
		const tasks = plan.tasks.map((task) => itemOf(task, keys, blockersOf(task).map(referenceTo)));
		const read = { source: plan, tasks, stated: plan.tasks.reduce((sum, task) => sum + statedBy(task), 0) };
		const before = earlier && readOrigin(earlier.text);
		if (earlier && !options.overwrite) {
			if (before ? before.content === origin.content : holds(earlier, plan, tasks))
				return { ...read, file: earlier, outcome: 'unchanged' };
			if (!before || isEdited(earlier, before)) edited.push(projectPath(project, earlier.path));
		}
		const id = earlier ? epicIdOf(earlier) : plan.id;
		// What was finished in Fuel stays finished.
		const ticked = new Set(id && earlier?.plan.tasks.filter(({ done }) => done).map(({ key }) => key));
		const credit = plan.id ? '' : `Imported from ${codeSpan(oneLine(options.name))} (${formatNames[source.format]}).`;
		const draft = {
			...plan,
			id,
			title: plainLine(plan.title) || 'Imported plan',
			mode: plan.mode ?? 'pre-planned',
			created: earlier?.plan.created ?? plan.created ?? new Date(Date.now() + index).toISOString(),
			body: paragraphs(credit, plan.prose),
			tasks:
				plan.mode === 'self-guided' ? [] : tasks.map((task) => ({ ...task, done: task.done || ticked.has(task.key) })),
		};
		const path = earlier?.path ?? newDraftPath(project, draft.title, (other) => paths.has(other) || existsSync(other));
		paths.add(path);
		const file = planFileOf(path, Buffer.from(writeDraft(draft, origin, earlier?.text ?? plan.notesFrom)));
		return { ...read, file, outcome: earlier ? 'updated' : 'created' };
	});
	if (edited.length > 0) {
		throw new FuelError(
			'edited_import',
			`Importing ${options.name} would overwrite changes made to ${listSome(edited)}.`,
			{
				hint: 'Nothing was imported. Make the new changes there by hand, or pass --overwrite to replace yours.',
			},
		);
	}
	return { drafts, notes: [...source.notes, ...notes] };
}

/** A plan is known again by its epic's id, by where it came from, or by having the very same content. */
function findDestinations(project: Project, plans: readonly SourcePlan[], path: string): DraftDestination[] {
	const files = readPlanFiles(project).map((file) => ({ file, origin: readOrigin(file.text) }));
	const origins = plans.map((plan) => ({ plan, from: digest([path, plan.name]), content: contentOf(plan) }));
	const byId = new Map(plans.some(({ id }) => id) ? files.map(({ file }) => [epicIdOf(file), file]) : []);
	const byContent = new Map(files.map(({ file, origin }) => [origin?.content, file]));
	return origins.map(({ plan, ...origin }) => {
		const byPlace = (): PlanFile | undefined =>
			files.find((other) => other.origin?.from === origin.from && isSameWork(other.file, plan))?.file;
		const earlier = plan.id ? byId.get(plan.id) : (byContent.get(origin.content) ?? byPlace());
		return { plan, origin, earlier, keys: assignKeys(plan, earlier?.plan.tasks) };
	});
}

// A file name, and a pipe all the more, gets used again for other work, which must not replace the first.
function isSameWork({ plan }: PlanFile, { tasks }: SourcePlan): boolean {
	const known = new Set(plan.tasks.flatMap(({ title, labels }) => [foldCase(title), ...labels]));
	return plan.tasks.length < 2 || tasks.some(({ title, identity }) => known.has(identity ?? foldCase(title)));
}

// Without what differs between two copies of a file: line numbers, and a title that may come from the folder.
function contentOf({ title, id, name, mode, criteria, prose, tasks }: SourcePlan): string {
	const rows = tasks.map(({ line: _line, follows, parent, ...task }) => [
		task,
		follows?.map((other) => other.id),
		parent?.id,
	]);
	return digest([id && title, name, mode, criteria, prose, rows]);
}

function isEdited(file: PlanFile, origin: Origin): boolean {
	const { wording, ticks } = stateOf(file.plan);
	return wording !== origin.wording || (epicIdOf(file) === undefined && ticks !== origin.ticks);
}

/** Whether an epic's own plan file has the work that its export has. */
function holds({ plan }: PlanFile, source: SourcePlan, tasks: ItemDraft[]): boolean {
	const shape = (items: readonly ItemDraft[]): string =>
		items
			.map(({ key, title, done, after = [] }) => JSON.stringify([key, title, done, after.toSorted()]))
			.sort()
			.join('\n');
	return (
		shape([...plan.criteria, ...plan.tasks]) ===
		shape([...(source.criteria ?? []), ...tasks.filter(({ key }) => key !== goalKey)])
	);
}

function itemOf(task: SourceTask, keys: Map<SourceTask, string>, after: string[]): ItemDraft {
	const { state, parent, identity } = task;
	const status = state === 'cancelled' || state === 'paused' ? statusLabels[state] : '';
	const partOf =
		parent && keys.has(parent) ? `Part of ${keys.get(parent)}: ${plainLine(parent.title).slice(0, 200)}` : '';
	return {
		...task,
		key: keys.get(task),
		title: plainLine(task.title) || plainLine(`Task ${task.id}`),
		description: paragraphs(task.description, partOf),
		done: isSettled(task),
		labels: [...new Set([...(task.labels ?? []), identity ?? '', status].map(plainLine))].filter(Boolean),
		verify: task.verify?.map((command) => command.replaceAll('\0', '')),
		files: task.files?.map((file) => ({ ...file, path: plainLine(file.path) })).filter(({ path }) => path !== ''),
		after,
	};
}
