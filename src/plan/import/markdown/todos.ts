// Cursor keeps a plan's tasks in its front matter. The headings below are only the plan's text.
import { type Document, LineCounter, parseDocument } from 'yaml';
import * as z from 'zod';
import { errorMessage } from '../../../system/errors.ts';
import { idSchema, textSchema } from '../json.ts';
import { broken, limitTasks, paragraphs, readState, type Source, type SourceTask } from '../source.ts';
import type { SourceDocument } from './document.ts';
import { inSequence } from './order.ts';

const todosSchema = z
	.array(
		z.object({
			id: idSchema.default(''),
			content: z.string(),
			status: z.string().optional(),
			dependencies: z.union([z.array(idSchema), z.literal('')]).optional(),
		}),
	)
	.default([]);
const matterSchema = z.object({
	name: textSchema,
	overview: textSchema,
	todos: todosSchema,
	phases: z.array(z.object({ todos: todosSchema })).default([]),
});

/** The front matter from the file's second line on, if it lists todos. */
export function matterWithTodos({ lines }: SourceDocument): string[] | undefined {
	const start = lines.findIndex((line) => line.trim() !== '');
	const end = lines.findIndex((line, index) => index > start && line.trimEnd() === '---');
	if (lines[start]?.trimEnd() !== '---' || end < 0) return undefined;
	const matter = lines.slice(1, end).fill('', 0, start);
	return /^ *todos: *\n\s*- /m.test(matter.join('\n')) ? matter : undefined;
}

export function readTodos(document: SourceDocument, matter: string[]): Source {
	const lineCounter = new LineCounter();
	// Every value is text, so that an id such as 1.10 stays as it was written.
	const yaml = parseDocument(matter.join('\n'), { lineCounter, prettyErrors: false, schema: 'failsafe' });
	const [error] = yaml.errors;
	if (error) throw broken(document.file, lineCounter.linePos(error.pos[0]).line + 1, `front matter: ${error.message}`);
	const { data, error: invalid } = matterSchema.safeParse(valueOf(yaml, document));
	if (!data) {
		const [issue] = invalid.issues;
		throw broken(document.file, 1, `front matter: ${z.core.toDotPath(issue?.path ?? [])}: ${issue?.message}`);
	}
	const todos = [data, ...data.phases].flatMap((part) => part.todos);
	limitTasks(todos.length);
	const tasks = todos.map(
		({ id, content, status, dependencies }): SourceTask => ({
			...readState(status),
			id,
			title: content,
			after: dependencies || [],
		}),
	);
	document.take({ line: 1, endLine: matter.length + 2 });
	const { plans, notes } = document.toSource(inSequence(tasks));
	return {
		plans: plans.map((plan) => ({
			...plan,
			title: plan.name || data.name || plan.title,
			prose: paragraphs(data.overview, plan.prose),
		})),
		notes,
	};
}

// Text that starts with `*` is an alias, which is looked up only now.
function valueOf(yaml: Document, { file }: SourceDocument): unknown {
	try {
		return yaml.toJS();
	} catch (error) {
		throw broken(file, 1, `front matter: ${errorMessage(error)}`);
	}
}
