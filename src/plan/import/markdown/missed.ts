// Lines that look like tasks and were not read as any. Each is reported, so that none is dropped in silence.
import { type Block, flatten } from '../../syntax/blocks.ts';
import type { SourceDocument } from './document.ts';
import { type ImportNote, noteOf, noteOfAll } from '../source.ts';

const leadingId = /^(?:[^\p{L}\p{N}(]|\[[xX]\]){0,12}(T\d{3,6}[a-z]?|\d{1,3}\.\d{1,3})(?![\w.%])/u;

/** Checkboxes that Markdown reads as something else. */
export function hiddenTasks({ blocks, lines }: SourceDocument): ImportNote[] {
	return blocks.flatMap(({ type, text, line, endLine }) => {
		const source = lines.slice(line - 1, endLine);
		const isOpenFence = type === 'fence' && (line === endLine || !/^\s*(```|~~~)/.test(source.at(-1) ?? ''));
		const isHtml = type === 'html_block' && !/^\s*<!--/.test(text);
		if (type !== 'paragraph' && type !== 'code_block' && !isOpenFence && !isHtml) return [];
		const offset = source.findIndex((words) => /^\s*[-*+]? ?\[[ xX]\] ?\S/.test(words.slice(0, 200)));
		return offset < 0
			? []
			: noteOf('kept_as_text', 'this looks like a task, but Markdown reads it as text or code', line + offset);
	});
}

/** Bullets, headings and table rows that open with a task's kind of number, which no task has. */
export function boxlessTasks(
	{ blocks, lines }: SourceDocument,
	ids: readonly string[],
	groups: ReadonlySet<Block | undefined>,
): ImportNote[] {
	const known = new Set(ids.flatMap((id) => [id, id.replace(/\.[^.]*$/, '')]));
	const shapes = new Set(ids.map((id) => id.startsWith('T')));
	const missed = new Map<string, number>();
	const look = (text: string, line: number): void => {
		const [, id] = leadingId.exec(text.slice(0, 40)) ?? [];
		if (id && shapes.has(id.startsWith('T')) && !known.has(id) && !missed.has(id)) missed.set(id, line);
	};
	for (const block of blocks.flatMap((top) => flatten(top))) {
		const { type, text, children, line, endLine } = block;
		if (type === 'list_item') look(children[0]?.text ?? '', line);
		else if (type === 'heading' && !groups.has(block)) look(text, line);
		else if (type !== 'fence' && children.length === 0)
			for (const [offset, row] of lines.slice(line - 1, endLine).entries())
				if (row.startsWith('|')) look(row, line + offset);
	}
	const names = [...missed].map(([id, line]) => `${id} on line ${line}`);
	return noteOfAll('kept_as_text', 'numbered items with no checkbox were kept as text', names);
}
