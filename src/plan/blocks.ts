import MarkdownIt from 'markdown-it';
import { type LineRange, limits } from './model.ts';

/** A Markdown block with its place in the source. */
export interface Block extends LineRange {
	type: string;
	/** A heading's level. */
	level: number;
	/** The raw text of a paragraph, heading, table cell, code or HTML block. */
	text: string;
	/** The last line of that text: a heading's underline is not part of it. */
	textEndLine: number;
	children: Block[];
}

export interface Blocks {
	blocks: Block[];
	lines: string[];
	/** The first line that nests past the limit. */
	tooDeepAt: number | undefined;
}

const frontMatter =
	/^(---|\+\+\+)[ \t]*\n(?=\s*(?:#[^\n]*\n\s*)*["']?[\w$-]+["']?\s*[:=]|\1)(?:[^\n]*\n){0,200}?(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
const maxLevel = limits.nesting * 2;
let markdown: InstanceType<typeof MarkdownIt> | undefined;

/** Parses the block structure alone: inline markup does not decide what is a task, and costs most of the time. */
export function parseBlocks(source: string): Blocks {
	if (!markdown) {
		markdown = new MarkdownIt({ html: true, maxNesting: maxLevel + 4 });
		markdown.core.ruler.enableOnly(['block']);
		// A line such as `[x]: done` must stay visible, and no link is ever resolved here.
		markdown.block.ruler.disable(['reference']);
	}
	const text = source.replace(/\r\n?/g, '\n');
	const lines = text.split('\n');
	const body = text.replace(frontMatter, (matter) => matter.replace(/[^\n]/g, ''));
	const root = emptyBlock('root', 1, lines.length);
	const open = [root];
	let tooDeepAt: number | undefined;
	for (const token of markdown.parse(body, {})) {
		const parent = open.at(-1) ?? root;
		if (token.nesting === -1) open.pop();
		else if (token.type === 'inline') {
			parent.text = token.content;
			parent.textEndLine = token.map?.[1] ?? parent.endLine;
		} else {
			const line = token.map ? token.map[0] + 1 : parent.line;
			let endLine = token.map?.[1] ?? line;
			while (endLine > line && lines[endLine - 1]?.trim() === '') endLine--;
			const block = emptyBlock(token.type.replace('_open', ''), line, endLine);
			block.text = token.content;
			if (block.type === 'heading') block.level = Number(token.tag.slice(1));
			if (token.level > maxLevel) tooDeepAt ??= line;
			parent.children.push(block);
			if (token.nesting === 1) open.push(block);
		}
	}
	return { blocks: root.children, lines, tooDeepAt };
}

export function isList({ type }: Block): boolean {
	return type === 'bullet_list' || type === 'ordered_list';
}

/** The block and everything in it, in source order. */
export function flatten(block: Block, into: Block[] = []): Block[] {
	into.push(block);
	for (const child of block.children) flatten(child, into);
	return into;
}

function emptyBlock(type: string, line: number, endLine: number): Block {
	return { type, line, endLine, textEndLine: endLine, level: 0, text: '', children: [] };
}
