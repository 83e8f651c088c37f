// Tree-sitter and each grammar are loaded when a file first needs them.
import { createRequire } from 'node:module';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { packagePath } from '../../system/package.ts';
import type { Language } from '../languages/language.ts';
import type { Node } from './tree.ts';

export interface Source {
	language: Language;
	root: Node;
	/** Where the grammar first lost its way. C's macros and a language's newest syntax cause that too. */
	errorLine: number | undefined;
}

let library: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<string, Promise<TreeSitter.Parser>>();

export async function parse(text: string, language: Language): Promise<Source> {
	const loading = parsers.get(language.grammar) ?? loadParser(language.grammar);
	parsers.set(language.grammar, loading);
	const tree = (await loading).parse(text);
	if (!tree) throw new Error(`The parser for ${language.grammar} gave no tree.`);
	const cursor = tree.walk();
	try {
		return { language, ...copy(cursor, text) };
	} finally {
		cursor.delete();
		tree.delete();
	}
}

async function loadParser(grammar: string): Promise<TreeSitter.Parser> {
	const { Parser, Language } = await (library ??= loadLibrary());
	return new Parser().setLanguage(await Language.load(packagePath(`dist/grammars/tree-sitter-${grammar}.wasm`)));
}

async function loadLibrary(): Promise<typeof TreeSitter> {
	const path = packagePath('dist/grammars/tree-sitter.cjs');
	const loaded: typeof TreeSitter = createRequire(path)(path);
	await loaded.Parser.init();
	return loaded;
}

function copy(cursor: TreeSitter.TreeCursor, file: string): Omit<Source, 'language'> {
	let errorLine: number | undefined;
	const read = (parent: Node | undefined): Node => {
		const node: Node = {
			type: cursor.nodeIsMissing ? 'MISSING' : cursor.nodeType,
			field: cursor.currentFieldName ?? undefined,
			isNamed: cursor.nodeIsNamed,
			start: cursor.startIndex,
			end: cursor.endIndex,
			line: cursor.startPosition.row + 1,
			file,
			parent,
			children: [],
		};
		if (node.type === 'ERROR' || node.type === 'MISSING') errorLine ??= node.line;
		parent?.children.push(node);
		return node;
	};
	const root = read(undefined);
	for (let node = root; ; ) {
		if (cursor.gotoFirstChild()) {
			node = read(node);
			continue;
		}
		while (!cursor.gotoNextSibling()) {
			if (!node.parent) return { root, errorLine };
			cursor.gotoParent();
			node = node.parent;
		}
		node = read(node.parent);
	}
}
