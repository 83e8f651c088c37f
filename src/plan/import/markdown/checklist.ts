// Checkboxes as Spec Kit, OpenSpec and Kiro write them.
import { oneLine } from '../../../system/words.ts';
import type { Block } from '../../syntax/blocks.ts';
import { unescapeText } from '../../syntax/inline.ts';
import { limits } from '../../model.ts';
import type { SourceDocument } from './document.ts';
import { boxlessTasks, hiddenTasks } from './missed.ts';
import { optionalLabel } from './order.ts';
import { plainNumber, resolve, statedDependencies, statedState, unreadDependencies } from './statements.ts';
import { limitDependencies, limitTasks, noteOfAll, paragraphs, type SourceTask } from '../source.ts';

export interface Checkbox {
	block: Block;
	head: Block;
	mark: string;
	isOptional: boolean;
	/** `1.2` or `T003`; empty when it has none. */
	id: string;
	text: string;
	within: Checkbox | undefined;
	/** The headings above it, outermost first. */
	headings: Block[];
}

export interface ListedTask {
	task: SourceTask;
	box: Checkbox;
}

const boxPattern = /^\\?\[(\S| {0,2})\\?\](?![(:])(\\?\*(?=\s))?\s*/u;
const idPattern =
	/^(\*\*|__)?[[`]?(\d{1,4}[a-z]?(?:\.\d{1,4}[a-z]?){1,8}|\d{1,4}[a-z]?(?=\\?[.)])|TXXX|T-?\d{1,6}[a-z]?(?:\.\d{1,4})?|[A-Z]{1,3}-?0\d{1,5}[a-z]?)[\]`]?\\?[.:)]?(\\?\*(?= ))?(\*\*|__)?:?(?: (?:[-–—] )?|$)/;
const numberedGroup = /^(?:phase \d|\d+\\?\. )/i;
// Spec Kit's marks belong after the id, and are sometimes put before it.
const marksFirst = /^((?:\[\w{1,8}\] ?){1,3})(T\d{3,6}[a-z]?) /;
const longestTitle = 200;

/** In source order. Those in code and comments are not among them. */
export function findCheckboxes({ blocks }: SourceDocument): Checkbox[] {
	const boxes: Checkbox[] = [];
	let headings: Block[] = [];
	const visit = (block: Block, within: Checkbox | undefined): void => {
		const [head] = block.children;
		const match = block.type === 'list_item' && head?.type !== 'fence' ? boxPattern.exec(head?.text ?? '') : null;
		let box = within;
		if (head && match) {
			const text = oneLine(head.text.slice(match[0].length)).replace(marksFirst, '$2 $1');
			const [label = '', opens, id = '', star, closes] = idPattern.exec(text) ?? [];
			const rest = text.slice(label.length);
			box = {
				block,
				head,
				mark: match[1]?.trim() ?? '',
				isOptional: Boolean(match[2] ?? star),
				id,
				text: opens && !closes ? rest.replace(opens, '') : rest,
				within,
				headings,
			};
			boxes.push(box);
		}
		for (const child of block.children) visit(child, box);
	};
	for (const block of blocks) {
		if (block.type === 'heading') headings = [...headings.filter(({ level }) => level < block.level), block];
		visit(block, undefined);
	}
	return boxes;
}

/** Takes the tasks out of the document, in source order. `refine` may read and remove a format's own marks. */
export function takeTasks(document: SourceDocument, refine?: (task: SourceTask, box: Checkbox) => void): ListedTask[] {
	const boxes = findCheckboxes(document).filter(({ id, text }) => id + text !== '');
	const numbered = boxes.filter(({ id }) => id !== '');
	const sections = new Set(numbered.map(({ headings }) => headings.at(-1)));
	const holdsTasks = (heading?: Block): boolean => sections.has(heading) || numberedGroup.test(heading?.text ?? '');
	// Beside numbered tasks, a bare checkbox below one is a detail of it, and an unnumbered section of them is a checklist.
	const isTask = (box: Checkbox): boolean =>
		box.id !== '' || numbered.length === 0 || (!box.within && holdsTasks(box.headings.at(-1)));
	const chosen = boxes.filter(isTask);
	limitTasks(chosen.length);
	const left = boxes.filter((box) => !isTask(box) && !box.within).map(({ block }) => `line ${block.line}`);
	document.notes.push(...noteOfAll('kept_as_text', 'checkboxes with no number were kept as text', left));
	document.notes.push(
		...hiddenTasks(document),
		...boxlessTasks(
			document,
			numbered.map(({ id }) => id),
			new Set(chosen.flatMap(({ headings }) => headings)),
		),
	);

	// Inner ones first, so that a parent's description is what its subtasks leave.
	const listed = chosen
		.toReversed()
		.map((box) => ({ box, task: takeTask(document, box, refine) }))
		.reverse();
	readStatements(document, listed);
	const byBox = new Map(listed.map(({ box, task }) => [box, task]));
	const latest = new Map<string, SourceTask>();
	const depths = new Map<SourceTask | undefined, number>();
	for (const { box, task } of listed) {
		// Subtasks are not always indented, so the number decides.
		const byNumber = task.id.includes('.') ? latest.get(task.id.replace(/\.[^.]*$/, '')) : undefined;
		const parent = byNumber ?? (box.within && byBox.get(box.within));
		const depth = (depths.get(parent) ?? 0) + 1;
		if (depth <= limits.nesting) task.parent = parent;
		depths.set(task, depth);
		latest.set(task.id, task);
	}
	return listed;
}

function readStatements({ notes }: SourceDocument, listed: readonly ListedTask[]): void {
	const ids = listed.map(({ task }) => task.id);
	const positions = new Map(ids.map((id, position) => [plainNumber(id), position] as const).reverse());
	const unread: SourceTask[] = [];
	const unticked: string[] = [];
	let edges = 0;
	for (const { task, box } of listed) {
		const { named = [], isRead = true } = statedDependencies(box.text, task.description ?? '') ?? {};
		let isClear = isRead;
		for (const reference of named) {
			// A phase or a chunk is a heading here, and its number is no task's.
			if (!['', 'task', 'step'].includes(reference.word)) {
				isClear = false;
				continue;
			}
			const { found, missing } = resolve(reference, ids, (number) => positions.get(plainNumber(number)));
			edges += found.length;
			limitDependencies(edges);
			const prefix = /^\D*/.exec(task.id)?.[0] ?? '';
			for (const id of [...found, ...missing.map((number) => prefix + number)]) task.after.push(id);
		}
		if (!isClear) unread.push(task);
		if (task.state !== 'done' && statedState(task.description ?? '')?.state === 'done')
			unticked.push(`line ${task.line}`);
	}
	notes.push(
		...unreadDependencies(unread),
		...noteOfAll('state', 'tasks whose text says done, but whose box is empty, stay open', unticked),
	);
}

function takeTask(
	document: SourceDocument,
	box: Checkbox,
	refine?: (task: SourceTask, box: Checkbox) => void,
): SourceTask {
	const { block, head, mark, id } = box;
	const isDone = /^[x✓✔✅]$/iu.test(mark);
	const task: SourceTask = {
		id: id === 'TXXX' ? '' : id,
		key: id.replace(/^(T-?)?/, 'T'),
		title: unescapeText(box.text),
		state: isDone ? 'done' : 'open',
		lostState: isDone || mark === '' ? undefined : `[${mark}]`,
		labels: box.isOptional ? [optionalLabel] : [],
		line: block.line,
		after: [],
	};
	refine?.(task, box);
	document.take({ line: block.line, endLine: head.endLine });
	const whole = task.title.length > longestTitle ? task.title : '';
	if (whole)
		task.title = `${Array.from(whole.slice(0, 400))
			.slice(0, 120)
			.join('')
			.replace(/ \S{0,30}$/, '')}…`;
	const place = box.headings
		.filter(({ level, text }) => level > 1 && !/^tasks$/i.test(text))
		.map(({ text }) => oneLine(text.slice(0, longestTitle)));
	task.description = paragraphs(whole, document.take(block), place.length > 0 ? `From "${place.join(' > ')}".` : '');
	return task;
}
