import { flatten } from '../../syntax/blocks.ts';
import { type Checkbox, takeTasks } from './checklist.ts';
import type { SourceDocument } from './document.ts';
import { inSequence } from './order.ts';
import { limitDependencies, type Source, type SourceTask } from '../source.ts';

const mark = /^\*{0,2}\[(P|[A-Z][A-Za-z]{0,11}-?\d{0,3}[a-z]?(?:[,/+] ?US\d+){0,9})\]\*{0,2}(?: |(?=\[))/;
// An id is a dependency only right after these words: "the same rules as T011" names none.
const dependencyList =
	/\b(?:depends(?: on)?|dependencies|deps|blocked by|requires|after)[*:\s]{1,6}((?:T\d{1,6}[a-z]?\b(?:[-–—,+&/ ]|\.\.|and\b|to\b|through\b){0,6}){1,200})/gi;
const idOrRange = /(T\d+[a-z]?)(?: ?(?:[-–—]|\.\.|to|through) ?(T\d+[a-z]?))?/gi;

/** `- [ ] T001 [P] [US1] text (depends on T003)`. Neighbours marked [P] share a stage; all else goes in order. */
export function readSpecKit(document: SourceDocument): Source {
	const parallel = new Set<SourceTask>();
	const listed = takeTasks(document, (task, { headings }) => {
		for (let found = mark.exec(task.title); found; found = mark.exec(task.title)) {
			if (found[1] === 'P') parallel.add(task);
			else task.labels?.push(...(found[1] ?? '').split(/[,/+] ?/));
			task.title = task.title.slice(found[0].length);
		}
		const level = headings.map(({ text }) => /Priority: P([0-4])\b/i.exec(text)?.[1]).findLast(Boolean);
		if (level) task.priority = Number(level);
	});
	const tasks = listed.map(({ task }) => task);
	const positions = new Map(tasks.map(({ id }, position) => [id, position]));
	let edges = 0;
	for (const { task, box } of listed) {
		for (const [, first = '', last = first] of dependenciesIn(box)) {
			const [from, to] = [positions.get(first), positions.get(last)];
			const isRange = from !== undefined && to !== undefined && from < to;
			const ids = isRange ? tasks.slice(from, to + 1).map(({ id }) => id) : [...new Set([first, last])];
			edges += ids.length;
			limitDependencies(edges);
			for (const id of ids) task.after.push(id);
		}
	}

	const sections = new Map(listed.map(({ task, box }) => [task, box.headings.at(-1)]));
	const joins = (task: SourceTask, above: SourceTask): boolean =>
		parallel.has(above) && parallel.has(task) && sections.get(above) === sections.get(task);
	return document.toSource(inSequence(tasks, joins));
}

// Below the task's own line, only a detail that starts with the words counts.
function dependenciesIn({ text, block, head }: Checkbox): RegExpMatchArray[] {
	const details = flatten(block).filter((part) => part !== head && /^\W{0,3}(depend|deps|blocked by)/i.test(part.text));
	return [text, ...details.map((part) => part.text)]
		.flatMap((words) => [...words.matchAll(dependencyList)])
		.flatMap(([, list = '']) => [...list.matchAll(idOrRange)]);
}
