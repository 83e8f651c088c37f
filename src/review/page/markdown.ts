// Markdown as elements. Blocks come from the plan's own parser, so the page shows the structure that Fuel reads.
import MarkdownIt from 'markdown-it';
import { type Block, flatten, parseBlocks } from '../../plan/syntax/blocks.ts';
import { type Child, h } from './dom.ts';

/** Gives the element for a block that needs its own look. */
export type Override = (block: Block) => HTMLElement | undefined;

const inlineParser = new MarkdownIt({ html: false, linkify: true });
inlineParser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });

const headings = ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'] as const;
const emphasis = ['strong', 'em', 's'] as const;
const containers: Record<string, keyof HTMLElementTagNameMap> = {
	bullet_list: 'ul',
	ordered_list: 'ol',
	list_item: 'li',
	blockquote: 'blockquote',
	table: 'table',
	thead: 'thead',
	tbody: 'tbody',
	tr: 'tr',
};

export function renderMarkdown(text: string): HTMLElement[] {
	const { blocks, lines } = parseBlocks(text);
	return blocks.map((block) => renderBlock(block, lines));
}

export function renderBlock(block: Block, lines: string[], override?: Override): HTMLElement {
	const element = override?.(block) ?? plainBlock(block, lines, override);
	element.dataset.line = String(block.line);
	return element;
}

export function renderInline(text: string): Child {
	const root = h('span');
	const open: HTMLElement[] = [];
	for (const token of inlineParser.parseInline(text, {})[0]?.children ?? []) {
		const parent = open.at(-1) ?? root;
		const address = String(token.attrGet(token.type === 'image' ? 'src' : 'href') ?? '');
		if (token.nesting === -1) open.pop();
		else if (token.type === 'link_open') open.push(parent.appendChild(link(address)));
		else if (token.nesting === 1) open.push(parent.appendChild(h(emphasis.find((tag) => tag === token.tag) ?? 'span')));
		else if (token.type === 'image') parent.append(imageNote(token.content, address));
		else if (token.type === 'code_inline') parent.append(h('code', {}, token.content));
		else if (token.type === 'hardbreak') parent.append(h('br'), '\n');
		else parent.append(token.type === 'softbreak' ? '\n' : token.content);
	}
	return [...root.childNodes];
}

function plainBlock(block: Block, lines: string[], override: Override | undefined): HTMLElement {
	const { type, text, level, line, children } = block;
	const container = containers[type];
	if (container) {
		const start = type === 'ordered_list' && /\d+/.exec(lines[line - 1] ?? '')?.[0];
		return h(
			container,
			{ start },
			children.map((child) => renderBlock(child, lines, override)),
		);
	}
	if (type === 'heading') return h(headings[level - 1] ?? 'h6', { dir: 'auto' }, renderInline(text));
	if (type === 'paragraph') return withTables(block, lines) ?? h('p', { dir: 'auto' }, renderInline(text));
	if (type === 'th' || type === 'td') return h(type, { dir: 'auto' }, renderInline(text));
	// HTML shows as its source, comments too: agents read all of a plan, so the reviewer should.
	return type === 'hr' ? h('hr') : h('pre', { class: type === 'html_block' ? 'source' : type }, text.trimEnd());
}

// Fuel reads a table as a paragraph, so it is found only here.
function withTables({ text, line }: Block, lines: string[]): HTMLElement | undefined {
	const blocks = text.includes('|') ? parseBlocks(text, { tables: true }).blocks : [];
	if (!blocks.some(({ type }) => type === 'table')) return undefined;
	for (const part of blocks.flatMap((block) => flatten(block))) part.line += line - 1;
	return h(
		'div',
		{},
		blocks.map((block) => renderBlock(block, lines)),
	);
}

function link(address: string): HTMLElement {
	return /^(https?:\/\/|mailto:)/i.test(address)
		? h('a', { href: address, title: address, target: '_blank', rel: 'noopener noreferrer' })
		: h('span', { class: 'inert-link', title: address });
}

function imageNote(description: string, address: string): HTMLElement {
	const source = address.startsWith('data:') ? 'embedded' : address;
	return h('span', { class: 'image-note', title: 'Images are not loaded' }, `Image: ${description} (${source})`);
}
