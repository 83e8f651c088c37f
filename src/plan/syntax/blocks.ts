import MarkdownIt from 'markdown-it';
import { type LineRange, limits } from '../model.ts';

/** A Markdown block with its place in the source. */
export interface Block extends LineRange {
	type: string;
	/** A heading's level. */
	level: number;
	/** The raw text of a paragraph, heading, code or HTML block. */
	text: string;
	/** The last line of that text: a heading's underline is not part of it. */
	textEndLine: number;
	children: Block[];
}

export interface Blocks {
	blocks: Block[];
	lines: string[];
	/** Where the text passes a limit, and which. The blocks are then incomplete. */
	excess?: { line: number; message: string };
}

const frontMatter =
	/^(---|\+\+\+)[ \t]*\n(?=\s*(?:#[^\n]*\n\s*)*["']?[\w$-]+["']?\s*[:=]|\1)(?:[^\n]*\n){0,200}?(?:\1|\.\.\.)[ \t]*(?:\n|$)/;
// What people mean as an item, though Markdown may not: `-[ ]`, `• [ ]`, or `1. [ ]` above fields indented by two.
const looseBullet = /^([ \t]*)(?:\d{1,9}[.)]|[-*+•])[ \t]*(?=\[[ xX]\](?![([:]))/gm;
const maxLevel = limits.nesting * 2;
// A paragraph is three tokens, and a list item or a list two.
const maxTokens = limits.blocks * 2.5;
const parsers = new Map<boolean, InstanceType<typeof MarkdownIt>>();

/** Parses the block structure alone: inline markup does not decide what is a task, and costs most of the time. */
export function parseBlocks(source: string, { tables = false } = {}): Blocks {
	const lines = source.split(/\r\n?|\n/, limits.lines + 2);
	if (lines.length > limits.lines + 1)
		return { blocks: [], lines, excess: { line: 1, message: `a plan may have at most ${limits.lines} lines` } };
	const body = withoutFrontMatter(lines.join('\n'))
		.replace(/[\u00a0\u202f]/g, ' ')
		.replace(/^[\u200b\ufeff]+/gm, '')
		.replace(looseBullet, '$1- ');
	const markdown = parsers.get(tables) ?? blockParser(tables);
	parsers.set(tables, markdown);
	const tokens = markdown.parse(body, {});
	if (tokens.length > maxTokens) {
		const message = `a plan may have at most about ${limits.blocks} paragraphs, lists and list items`;
		return { blocks: [], lines, excess: { line: 1, message } };
	}
	const root = emptyBlock('root', 1, lines.length);
	const open = [root];
	for (const token of tokens) {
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
			if (token.level > maxLevel)
				return {
					blocks: [],
					lines,
					excess: { line, message: `lists and quotes may nest at most ${limits.nesting} deep` },
				};
			parent.children.push(block);
			if (token.nesting === 1) open.push(block);
		}
	}
	return { blocks: root.children, lines };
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

function blockParser(tables: boolean): InstanceType<typeof MarkdownIt> {
	const parser = new MarkdownIt({ html: true, maxNesting: maxLevel + 4 });
	parser.core.ruler.enableOnly(['block']);
	// A line such as `[x]: done` must stay visible, and no link is ever resolved here. To a plan, a table is just text.
	parser.block.ruler.disable(tables ? ['reference'] : ['reference', 'table']);
	parser.block.ruler.before('code', 'give_up', (state, _line, endLine) => {
		if (state.tokens.length <= maxTokens) return false;
		state.line = endLine;
		return true;
	});
	return parser;
}

// Blanked, so that lines keep their numbers. A plan that merely opens with a rule must not lose its first part.
function withoutFrontMatter(text: string): string {
	const matter = frontMatter.exec(text.slice(0, 65_536))?.[0];
	if (!matter || /^(?:# Epic:|[-*+] \[[ x]\] )/im.test(matter)) return text;
	return matter.replace(/[^\n]/g, '') + text.slice(matter.length);
}

function emptyBlock(type: string, line: number, endLine: number): Block {
	return { type, line, endLine, textEndLine: endLine, level: 0, text: '', children: [] };
}
