import * as z from 'zod';
import { isRecord } from '../../system/values.ts';
import { readPriority } from '../syntax/fields.ts';
import { type Complexity, complexities, taskDefaults } from '../model.ts';
import { idSchema, type JsonPart, parseJson, textSchema, validate } from './json.ts';
import {
	type ImportNote,
	limitTasks,
	noteOf,
	noteOfAll,
	paragraphs,
	readState,
	type Source,
	type SourceFile,
	type SourcePlan,
	type SourceTask,
} from './source.ts';

const taskSchema = z.object({
	id: idSchema,
	title: z.string(),
	description: textSchema,
	details: textSchema,
	testStrategy: textSchema,
	acceptanceCriteria: textSchema.catch(undefined),
	status: z.string().nullish(),
	priority: z.union([z.string(), z.number()]).nullish(),
	complexity: z.unknown().optional(),
	dependencies: z.array(idSchema).nullish(),
	get subtasks(): z.ZodOptional<z.ZodNullable<z.ZodArray<typeof taskSchema>>> {
		return z.array(taskSchema).nullish();
	},
});
const aboutSchema = z.object({ projectName: textSchema, description: textSchema }).optional().catch(undefined);
const tagSchema = z.object({ tasks: z.array(taskSchema), metadata: aboutSchema, meta: aboutSchema });

const complexityWords = new Map<string, Complexity>([
	['low', 'simple'],
	['medium', 'moderate'],
	['high', 'complex'],
	['very high', 'complex'],
]);

type Task = z.output<typeof taskSchema>;

export function readTaskMaster(file: SourceFile): Source {
	const part = parseJson(file, quoteDottedIds(file.text));
	const top = validate(z.record(z.string(), z.unknown()), part);
	const isTag = (value: unknown): boolean => isRecord(value) && 'tasks' in value;
	const tags = Object.keys(top).filter((name) => isTag(top[name]));
	const notes: ImportNote[] = [];
	// A half-migrated file has tags beside the old list.
	const hasList = tags.length === 0 || Array.isArray(top.tasks);
	const plans = [
		...(hasList ? [readTag(part, top, [], tags.includes('master') ? 'untagged' : 'master', notes)] : []),
		...tags.map((tag) => readTag(part, top[tag], [tag], tag, notes)),
	];
	const empty = plans.filter(({ tasks }) => tasks.length === 0).map(({ name }) => name);
	return {
		plans: plans.filter(({ tasks }) => tasks.length > 0),
		notes: [...notes, ...noteOfAll('skipped', 'tags with no tasks were skipped', empty)],
	};
}

// As a number, subtask 10 of task 3 would be read as 3.1.
function quoteDottedIds(text: string): string {
	return text.replace(/"dependencies"\s*:\s*\[[\d\s.,"]*\]/g, (list) =>
		list.replace(/(?<![\d."])\d+\.[1-9]\d*(?![\d."])/g, '"$&"'),
	);
}

function readTag(part: JsonPart, value: unknown, at: string[], name: string, notes: ImportNote[]): SourcePlan {
	const { tasks, metadata, meta } = validate(tagSchema, part, value, at);
	const about = metadata ?? meta;
	const found: SourceTask[] = [];
	const add = (siblings: Task[], parent?: SourceTask): void => {
		const fullId = (id: string): string => (parent && !id.includes('.') ? `${parent.id}.${id}` : id);
		const numbers = new Set(siblings.map(({ id }) => fullId(id)));
		for (const task of siblings) {
			const id = fullId(task.id);
			const word = String(task.priority ?? '');
			const priority = readPriority(word.toLowerCase());
			if (word && priority === undefined)
				notes.push(noteOf('unknown_value', `${id} has the unknown priority "${word}"`));
			const complexity = complexityOf(task.complexity);
			if (task.complexity && !complexity)
				notes.push(
					noteOf('unknown_value', `${id} has the unknown complexity ${JSON.stringify(task.complexity).slice(0, 60)}`),
				);
			const entry: SourceTask = {
				...readState(task.status),
				id,
				key: `T${id}`,
				title: task.title,
				description: paragraphs(
					task.description,
					task.details,
					['Acceptance criteria', task.acceptanceCriteria],
					['Test strategy', task.testStrategy],
				),
				priority: priority ?? parent?.priority,
				complexity: complexity === taskDefaults.complexity ? undefined : complexity,
				// A subtask's plain number is its sibling's. With no such sibling it can only mean a task.
				after: (task.dependencies ?? []).map((other) => (numbers.has(fullId(other)) ? fullId(other) : other)),
				parent,
			};
			add(task.subtasks ?? [], entry);
			limitTasks(found.push(entry));
		}
	};
	add(tasks);
	const project = about?.projectName || part.file.folder;
	return {
		name,
		title: at.length > 0 ? `${project}: ${name}` : project,
		prose: about?.description ?? '',
		tasks: found,
	};
}

/** Task Master scores from 1 to 10, and models also write the score as text, or a word for it. */
function complexityOf(value: unknown): Complexity | undefined {
	const text = typeof value === 'string' || typeof value === 'number' ? String(value).trim().toLowerCase() : '';
	const score = Number.parseFloat(text);
	if (Number.isNaN(score)) return complexities.find((name) => name === text) ?? complexityWords.get(text);
	return score < 5 ? 'simple' : score < 8 ? 'moderate' : 'complex';
}
