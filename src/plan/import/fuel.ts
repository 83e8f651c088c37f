// Fuel's own export. A Beads export carries the same details under `metadata.fuel`.
import * as z from 'zod';
import { complexities, goalKey, lanes, taskTypes } from '../model.ts';
import { parsePlan } from '../parse.ts';
import { backlogFormat } from './formats.ts';
import { idSchema, parseJson, validate } from './json.ts';
import { digest } from './origin.ts';
import {
	broken,
	limitTasks,
	noteOfAll,
	readState,
	type Source,
	type SourceFile,
	type SourcePlan,
	type SourceTask,
} from './source.ts';

const words = z.array(z.string()).default([]);

export const epicIdSchema = z.string().regex(/^e-[0-9a-f]{6}$/, 'expected an id such as e-3fa9c1');

export const epicDetails = z.object({
	self_guided: z.boolean().default(false),
	plan: z.string().default(''),
	criteria: z
		.array(
			z.object({
				key: z.string().regex(/^AC\d+[a-z]?(\.\d+)*$/, 'expected a key such as AC1'),
				text: z.string().trim().min(1),
				description: z.string().default(''),
				verify: words,
				met: z.boolean().default(false),
			}),
		)
		.refine((all) => new Set(all.map(({ key }) => key)).size === all.length, 'a key is used twice')
		.default([]),
});

export const taskDetails = z.object({
	plan_key: z.string().nullish(),
	status: z.string().optional(),
	type: z.enum(taskTypes).optional(),
	complexity: z.enum(complexities).optional(),
	lane: z.enum(lanes).optional(),
	verify: words,
	files: words,
	covers: z.array(z.string().regex(/^[\w.-]+$/, 'expected a key such as AC1')).default([]),
});

const epicSchema = epicDetails.extend({ id: epicIdSchema, title: z.string() });
const backlogSchema = z.object({
	epics: z
		.array(epicSchema)
		.refine((all) => new Set(all.map(({ id }) => id)).size === all.length, 'an id is used twice'),
	tasks: z.array(
		taskDetails.extend({
			id: idSchema,
			title: z.string(),
			description: z.string().default(''),
			priority: z.int().min(0).max(4).optional(),
			labels: words,
			blocked_by: words,
			epic_id: z.string().nullish(),
		}),
	),
});

export type ExportedEpic = z.output<typeof epicSchema>;

export function readFuel(file: SourceFile): Source {
	const part = parseJson(file);
	const { version } = validate(z.object({ version: z.int() }), part);
	if (version > backlogFormat.version)
		throw broken(file, 1, `a newer Fuel wrote this (version ${version}); upgrade Fuel to read it`);
	const { epics, tasks } = validate(backlogSchema, part);
	limitTasks(tasks.length);
	const members = tasks.map(({ id, title, description, priority, labels, blocked_by, epic_id, ...details }) => ({
		task: { ...fromDetails(details), id, title, description, priority, labels, after: blocked_by },
		epicId: epic_id ?? undefined,
	}));
	return groupByEpic(epics, members);
}

export function fromDetails(details: z.output<typeof taskDetails>): Omit<SourceTask, 'id' | 'title' | 'after'> {
	const { plan_key, status, files, ...fields } = details;
	return {
		...fields,
		...readState(status),
		key: plan_key ?? undefined,
		files: files.map((path) => ({ path, isNew: false })),
	};
}

/** A plan for each epic, under its own id, and one for the tasks that no epic's plan can hold. */
export function groupByEpic(epics: ExportedEpic[], members: { task: SourceTask; epicId?: string }[]): Source {
	const plans = new Map(epics.map((epic) => [epic.id, planOf(epic)]));
	const loose: SourceTask[] = [];
	const moved: string[] = [];
	for (const { task, epicId } of members) {
		const plan = plans.get(epicId ?? '');
		const isGoal = task.key === goalKey && plan?.tasks.length === 0 && plan.criteria?.length !== 0;
		const fits = plan && (plan.mode === 'pre-planned' || isGoal);
		if (plan && !fits) moved.push(task.id);
		(fits ? plan.tasks : loose).push(task);
	}
	// The id comes from the oldest task, so that a later export finds the same plan.
	const rest = loose.slice(0, 1).map(({ id }) => ({
		name: id,
		id: `e-${digest(id).slice(0, 6)}`,
		title: 'Tasks without an epic',
		prose: '',
		tasks: loose,
	}));
	return {
		plans: [...[...plans.values()].map(markNewFiles), ...rest],
		notes: noteOfAll('moved', 'tasks added to a self-guided epic join the tasks without an epic', moved),
	};
}

function planOf({ id, title, self_guided, plan: text, criteria }: ExportedEpic): SourcePlan {
	const { sections, titleAt, modeAt, created } = parsePlan(text);
	const taken = [...sections, titleAt ?? [], modeAt ?? []].flat();
	const lines = text.split(/\r\n?|\n/);
	for (const { line, endLine } of taken) lines.fill('', line - 1, endLine);
	return {
		name: id,
		id,
		title,
		created,
		mode: self_guided ? 'self-guided' : 'pre-planned',
		prose: lines.join('\n').replace(/^(Created: \S+|#+ Plan|={3,}|<!-- fuel-import .* -->)$/gm, ''),
		notesFrom: text,
		criteria: criteria.map(({ text: criterion, met, ...fields }) => ({ ...fields, title: criterion, done: met })),
		tasks: [],
	};
}

// Only the plan's text says which files are yet to be created.
function markNewFiles(plan: SourcePlan): SourcePlan {
	const mentions = parsePlan(plan.notesFrom ?? '').tasks.flatMap(({ key, files }) =>
		files.filter(({ isNew }) => isNew).map(({ path }) => `${key} ${path}`),
	);
	const created = new Set(mentions);
	for (const { key, files = [] } of plan.tasks)
		for (const file of files) file.isNew = created.has(`${key} ${file.path}`);
	return plan;
}
