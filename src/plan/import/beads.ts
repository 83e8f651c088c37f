import * as z from 'zod';
import { isRecord } from '../../system/values.ts';
import { readPriority } from '../syntax/fields.ts';
import { taskTypes } from '../model.ts';
import { beadsTitle } from './formats.ts';
import { epicDetails, epicIdSchema, fromDetails, groupByEpic, taskDetails } from './fuel.ts';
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
	type SourceTask,
} from './source.ts';

const blockingLinks = ['blocks', 'conditional-blocks', 'waits-for'];
const linkSchema = z.object({ depends_on_id: idSchema, type: z.string().trim().toLowerCase().default('blocks') });
const issueSchema = z.object({
	id: idSchema,
	title: z.string(),
	description: textSchema,
	design: textSchema,
	acceptance_criteria: textSchema,
	notes: textSchema,
	comments: z.array(z.object({ text: textSchema })).nullish(),
	status: z.string().nullish(),
	priority: z.union([z.number(), z.string()]).nullish(),
	issue_type: z.string().nullish(),
	labels: z.array(z.string()).nullish(),
	updated_at: z.string().nullish(),
	dependencies: z.array(linkSchema).nullish(),
	// Any tool may put anything here.
	metadata: z
		.object({ fuel: taskDetails.and(epicDetails).and(z.object({ title: z.string().optional() })) })
		.optional()
		.catch(undefined),
});

type Issue = z.output<typeof issueSchema> & { line: number };

/** Beads' epics become parent tasks of one plan. Those that Fuel exported become epics again. */
export function readBeads(file: SourceFile): Source {
	const notes: ImportNote[] = [];
	const all = readIssues(file, notes);
	const issues = all.filter(({ status }) => status !== 'tombstone');
	const deleted = all.filter(({ status }) => status === 'tombstone').map(({ id }) => id);
	const epics = issues.flatMap(({ id, title, issue_type, metadata }) =>
		metadata && issue_type === 'epic' && epicIdSchema.safeParse(id).success ? [{ ...metadata.fuel, id, title }] : [],
	);
	const epicIds = new Set(epics.map(({ id }) => id));
	const members = new Map(
		issues
			.filter(({ id }) => !epicIds.has(id))
			.map((issue): [string, { issue: Issue; task: SourceTask; epicId?: string }] => [
				issue.id,
				{ issue, task: taskOf(issue, notes) },
			]),
	);
	const ignored: string[] = [];
	for (const member of members.values()) {
		const { issue, task } = member;
		for (const { type, depends_on_id: other } of issue.dependencies ?? []) {
			const parent = members.get(other)?.task;
			if (blockingLinks.includes(type)) task.after.push(other);
			else if (type !== 'parent-child') ignored.push(`${task.id} ${type} ${other}`);
			else if (epicIds.has(other)) member.epicId = other;
			else if (!parent)
				notes.push(noteOf('dangling', `the parent of ${task.id}, ${other}, is missing or deleted`, task.line));
			else if (task.parent) parent.after.push(task.id);
			else task.parent = parent;
		}
	}
	notes.push(
		...noteOfAll('skipped', 'deleted issues were skipped', deleted),
		...noteOfAll('ignored_link', 'links that block nothing were left out', ignored),
	);
	if (issues.some(({ metadata }) => metadata)) {
		const grouped = groupByEpic(epics, [...members.values()]);
		return { plans: grouped.plans, notes: [...notes, ...grouped.notes] };
	}
	const tasks = [...members.values()].map(({ task }) => task);
	return { plans: tasks.length > 0 ? [{ name: '', title: `${file.folder} backlog`, prose: '', tasks }] : [], notes };
}

function readIssues(file: SourceFile, notes: ImportNote[]): Issue[] {
	const byId = new Map<string, Issue>();
	const add = (part: JsonPart, value: unknown, at: number[]): void => {
		if (isRecord(value) && (value._type ?? 'issue') !== 'issue')
			return void notes.push(noteOf('skipped', 'this record is not an issue', part.line));
		const issue = { ...validate(issueSchema, part, value, at), line: part.line };
		// Fuel's export cuts a title that is too long for Beads, where it may have been changed since.
		const whole = issue.metadata?.fuel.title;
		if (whole && beadsTitle(whole) === issue.title) issue.title = whole;
		const twin = byId.get(issue.id);
		// A merge can leave two versions of an issue.
		if (twin) notes.push(noteOf('repeated', `${issue.id} is listed twice; the newer one was taken`, part.line));
		if (!(Date.parse(twin?.updated_at ?? '') > Date.parse(issue.updated_at ?? ''))) byId.set(issue.id, issue);
		return limitTasks(byId.size);
	};
	if (file.text.trimStart().startsWith('[')) {
		const part = parseJson(file);
		for (const [index, value] of validate(z.array(z.unknown()), part).entries()) add(part, value, [index]);
	} else {
		for (const [index, text] of file.text.split('\n').entries()) {
			const part = text.trim() === '' ? undefined : parseJson(file, text, index + 1);
			if (part) add(part, part.value, []);
		}
	}
	return [...byId.values()];
}

function taskOf(issue: Issue, notes: ImportNote[]): SourceTask {
	const { id, title, line, issue_type, metadata } = issue;
	const word = String(issue.priority ?? '');
	const priority = readPriority(word.toLowerCase());
	if (word && priority === undefined)
		notes.push(noteOf('unknown_value', `${id} has the unknown priority "${word}"`, line));
	const description = paragraphs(
		issue.description,
		['Design', issue.design],
		['Acceptance criteria', issue.acceptance_criteria],
		// Fuel's export keeps the state of the loop there, which is no part of the task.
		['Notes', metadata ? '' : issue.notes],
		['Comments', paragraphs(...(issue.comments ?? []).map(({ text }) => text))],
	);
	const common = { id, title, line, priority, description, labels: issue.labels ?? [], after: [] };
	const state = readState(issue.status);
	if (metadata) {
		const own = fromDetails(taskDetails.parse(metadata.fuel));
		// Beads has the last word, as the issue may have been closed or reopened there.
		return { ...own, ...common, ...(own.state === 'cancelled' && state.state === 'done' ? {} : state) };
	}
	const type = taskTypes.find((name) => name === issue_type);
	const labels = [...common.labels, ...(issue_type && !type ? [issue_type] : [])];
	return { ...common, ...state, type, labels, identity: `beads:${id}` };
}
