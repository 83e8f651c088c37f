// A syntax tree as plain objects, which outlive the parser's memory.
export interface Node {
	type: string;
	/** Its role in its parent, such as `body`. */
	field: string | undefined;
	/** False for punctuation and keywords. */
	isNamed: boolean;
	start: number;
	end: number;
	line: number;
	/** The whole file's text. */
	file: string;
	parent: Node | undefined;
	children: Node[];
}

export function textOf(node: Node | undefined): string {
	return node ? node.file.slice(node.start, node.end) : '';
}

export function fieldOf(node: Node | undefined, field: string): Node | undefined {
	return node?.children.find((child) => child.field === field);
}

export function namedChildren(node: Node | undefined): Node[] {
	return node?.children.filter(({ isNamed, type }) => isNamed && !type.endsWith('comment')) ?? [];
}

/** The nearest first, starting with the node itself. */
export function lineage(node: Node): Node[] {
	const nodes: Node[] = [];
	for (let at: Node | undefined = node; at; at = at.parent) nodes.push(at);
	return nodes;
}

/** In the order of the text, starting with the node itself. What `isClosed` holds for is given without its parts. */
export function descendants(root: Node, isClosed: (node: Node) => boolean = () => false): Node[] {
	const nodes: Node[] = [];
	const stack = [root];
	for (let node = stack.pop(); node; node = stack.pop()) {
		nodes.push(node);
		if (!isClosed(node)) for (const child of node.children.toReversed()) stack.push(child);
	}
	return nodes;
}

export function contains(outer: Node, inner: Node): boolean {
	return outer.start <= inner.start && inner.end <= outer.end;
}

/** What stands before it on its line. */
export function leadOf({ file, start }: Node): string {
	return file.slice(start === 0 ? 0 : file.lastIndexOf('\n', start - 1) + 1, start).replace(/^\uFEFF/, '');
}

export function indentOf(node: Node): string {
	return /^[ \t]*/.exec(leadOf(node))?.[0] ?? '';
}
