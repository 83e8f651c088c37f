import * as z from 'zod';
import { takeTasks } from './checklist.ts';
import type { SourceDocument } from './document.ts';
import { idSchema, parseJson, validate } from '../json.ts';
import { childrenOf, inSequence, putInOrder, subtasksFirst } from './order.ts';
import { noteOf, type Source, type SourceTask } from '../source.ts';

const wavesSchema = z.object({
	waves: z.array(z.union([z.object({ tasks: z.array(idSchema) }).transform(({ tasks }) => tasks), z.array(idSchema)])),
});

const parallelMark = /^\(P\) | \(P\)$/;

/** `- [ ] 1. Task` and `- [ ]* 1.1 Optional subtask`, in order unless `(P)` or a `waves` block gives another. */
export function readKiro(document: SourceDocument): Source {
	const parallel = new Set<SourceTask>();
	const sections = new Map<SourceTask, unknown>();
	const tasks = takeTasks(document, (task, { headings }) => {
		sections.set(task, headings.at(-1));
		if (parallelMark.test(task.title)) parallel.add(task);
		task.title = task.title.replace(parallelMark, '');
	}).map(({ task }) => task);
	const block = document.blocks.findLast(({ type, text }) => type === 'fence' && /^\s*\{\s*"waves"/.test(text));
	// A task marked (P) does not wait for the siblings just above it.
	const joins = (task: SourceTask, above: SourceTask): boolean =>
		parallel.has(task) && task.parent === above.parent && sections.get(task) === sections.get(above);
	if (!block) return document.toSource(inSequence(tasks, joins));

	const { waves } = validate(wavesSchema, parseJson(document.file, block.text, block.line + 1));
	const ids = new Set(tasks.map(({ id }) => id));
	for (const id of waves.flat().filter((named) => !ids.has(named)))
		document.notes.push(noteOf('dangling', `the waves name ${id}, which is not a task`, block.line));
	orderByWaves(tasks, waves);
	return document.toSource(subtasksFirst(tasks));
}

// The waves leave checkpoints out. One comes after all that is written above it, and holds back the waves after that.
function orderByWaves(tasks: SourceTask[], waves: string[][]): void {
	const waveOfId = new Map(waves.flatMap((ids, wave) => ids.map((id) => [id, wave] as const)));
	const waveOf = (task?: SourceTask): number | undefined => task && (waveOfId.get(task.id) ?? waveOf(task.parent));
	const children = childrenOf(tasks);
	const inWave = waves.map((): SourceTask[] => []);
	const afterWave = new Map<number, SourceTask[][]>();
	const parentsAbove = new Map<SourceTask, SourceTask[]>();
	let parents: SourceTask[] = [];
	let latest = -1;
	for (const task of subtasksFirst(tasks)) {
		const wave = waveOf(task);
		if (children.has(task)) parents.push(task);
		else if (wave === undefined) {
			if (!afterWave.get(latest)?.push([task])) afterWave.set(latest, [[task]]);
			parentsAbove.set(task, parents);
			parents = [];
		} else {
			inWave[wave]?.push(task);
			latest = Math.max(latest, wave);
		}
	}
	putInOrder([
		...(afterWave.get(-1) ?? []),
		...inWave.flatMap((stage, wave) => [stage, ...(afterWave.get(wave) ?? [])]),
	]);
	for (const [task, above] of parentsAbove) task.follows = [...(task.follows ?? []), ...above];
}
