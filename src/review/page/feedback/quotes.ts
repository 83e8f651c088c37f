// From what is selected to a quotation, and from a quotation back to its place in a newer revision.
import type { Comment } from '../../protocol.ts';
import { closest } from '../dom.ts';

export type Passage = Pick<Comment, 'quote' | 'line' | 'revision'>;

const blocks = 'p, li, pre, tr, h1, h2, h3, h4, h5, h6, div';

export function selectedRange(): Range | undefined {
	const selection = getSelection();
	return selection && !selection.isCollapsed ? selection.getRangeAt(0) : undefined;
}

export function rangeOver(element: Element): Range {
	const range = new Range();
	range.selectNodeContents(element);
	return range;
}

/** Undefined when the range does not start in the plan, or holds no text. */
export function passageOf(range: Range): Passage | undefined {
	const root = closest(range.startContainer, '.quotable');
	if (!root) return undefined;
	let quote = '';
	let first: [Text, number] | undefined;
	let previous: Text | undefined;
	for (const node of textsIn(root).filter((text) => range.intersectsNode(text))) {
		const start = node === range.startContainer ? range.startOffset : 0;
		const text = node.data.slice(start, node === range.endContainer ? range.endOffset : undefined);
		if (previous && closest(previous, blocks) !== closest(node, blocks)) quote += '\n';
		else if (previous && closest(previous, 'td, th') !== closest(node, 'td, th')) quote += ' ';
		quote += text;
		if (text.trim() !== '') first ??= [node, start + text.search(/\S/)];
		previous = node;
	}
	const revision = closest(first?.[0] ?? null, '[data-revision]');
	const line = first && lineAt(...first);
	if (!line || !revision) return undefined;
	return { quote: quote.trim(), line, revision: Number(revision.dataset.revision) };
}

/** The plan's line at a place in the rendered text, which keeps a block's line ends. */
export function lineAt(node: Node, offset: number): number | undefined {
	const block = closest(node, '[data-line]');
	if (!block) return undefined;
	const before = rangeOver(block);
	before.setEnd(node, offset);
	return Number(block.dataset.line) + Number(block.matches('.fence')) + before.toString().split('\n').length - 1;
}

/** Finds quotations in the rendered plan, whatever their white space. Of several, the one nearest its line. */
export function quoteFinder(root: Element): (passage: Passage) => Range | undefined {
	const squeeze = (text: string): string => text.replace(/\s/g, '');
	let whole = '';
	const texts = textsIn(root).map((node) => {
		const start = whole.length;
		whole += squeeze(node.data);
		return { node, start };
	});
	const locate = (index: number): [Node, number] => {
		const { node = new Text(), start = 0 } = texts.findLast((text) => text.start <= index) ?? {};
		return [node, [...node.data.matchAll(/\S/g)][index - start]?.index ?? 0];
	};
	return ({ quote, line }) => {
		const wanted = squeeze(quote);
		const distance = (index: number): number => Math.abs((lineAt(...locate(index)) ?? 0) - (line ?? 0));
		let best = wanted === '' ? -1 : whole.indexOf(wanted);
		if (best < 0) return undefined;
		for (let next = whole.indexOf(wanted, best + 1); next >= 0; next = whole.indexOf(wanted, next + 1)) {
			if (distance(next) > distance(best)) break;
			if (distance(next) < distance(best)) best = next;
		}
		const range = new Range();
		const [lastNode, lastOffset] = locate(best + wanted.length - 1);
		range.setStart(...locate(best));
		range.setEnd(lastNode, lastOffset + 1);
		return range;
	};
}

export function highlight(name: 'commented' | 'commenting', ranges: Range[]): void {
	// Older browsers do without the colour.
	if ('highlights' in CSS) CSS.highlights.set(name, new Highlight(...ranges));
}

// What the page adds beside the plan's text is marked `aside`.
function textsIn(root: Element): Text[] {
	const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
	const texts: Text[] = [];
	for (let node = walker.nextNode(); node; node = walker.nextNode()) {
		if (node instanceof Text && !closest(node, '.aside')) texts.push(node);
	}
	return texts;
}
