// Tests that live in the source file that they test, as in Rust.
import type { Source } from '../syntax/parser.ts';
import { descendants, type Node, textOf } from '../syntax/tree.ts';

export function testSections({ root, language }: Source): Node[] {
	const isSection = (node: Node): boolean => language.isTestSection?.(node) === true;
	return language.isTestSection ? descendants(root, isSection).filter(isSection) : [];
}

/** The text of `code` with the tests of `tests` in place of its own. Undefined if they have the same. */
export function withTestsOf(tests: Source | undefined, code: Source | undefined): string | undefined {
	if (!tests || !code) return undefined;
	const atTop = (source: Source): Node[] => testSections(source).filter(({ parent }) => parent === source.root);
	const textsOf = (source: Source): string =>
		atTop(source)
			.map((node) => `${textOf(node)}\n`)
			.join('');
	if (textsOf(tests) === textsOf(code)) return undefined;
	const own = atTop(code);
	const rest = [{ end: 0 }, ...own].map(({ end }, index) => code.root.file.slice(end, own[index]?.start).trim());
	return `${[...rest, textsOf(tests).trim()].filter(Boolean).join('\n\n')}\n`;
}
