// What a file says, whatever its layout, comments and quotes.
import { diffArrays } from 'diff';
import type { Language } from '../languages/language.ts';
import { descendants, leadOf, type Node, textOf } from './tree.ts';

const maxEdits = 2000;

/** Leaves out what `isLeftOut` holds for, with its parts. */
export function tokensOf(root: Node, language: Language, isLeftOut: (node: Node) => boolean = () => false): Node[] {
	const isSilent = (node: Node): boolean =>
		node.type.endsWith('comment') || isTrailingComma(node) || language.isSilent?.(node) === true || isLeftOut(node);
	return descendants(root, (node) => isSilent(node) || isToken(node)).filter(
		(node) => isToken(node) && !isSilent(node) && (node.isNamed || textOf(node).trim() !== ''),
	);
}

/** Equal for two runs of tokens that mean the same. */
export function spell(tokens: readonly Node[], language: Language): string {
	const margin = tokens[0]?.parent ? depthOf(tokens[0]) : 0;
	return tokens.map((token) => `${language.isIndented ? depthOf(token) - margin : ''}${wordOf(token)}`).join('\0');
}

/** The tokens of `after` on the lines that `before` lacks. */
export function addedTokens(before: readonly Node[], after: readonly Node[], language: Language): Node[] {
	const [old, now] = [linesOf(before), linesOf(after)];
	const keyOf = (line: Node[]): string =>
		(language.isIndented && line[0] ? leadOf(line[0]) : '') + line.map(wordOf).join('\0');
	const parts = diffArrays(old.map(keyOf), now.map(keyOf), { maxEditLength: maxEdits });
	if (!parts) return [...after];
	let line = 0;
	return parts.flatMap(({ added, removed, count }) => {
		if (!removed) line += count;
		return added ? now.slice(line - count, line).flat() : [];
	});
}

/** Whether the second list has all of the first, in its order. */
export function isKeptIn(some: readonly string[], all: readonly string[]): boolean {
	return all.reduce((found, word) => found + Number(word === some[found]), 0) === some.length;
}

export function wordOf(token: Node): string {
	const text = textOf(token);
	return text === "'" ? '"' : text.replaceAll('\r\n', '\n');
}

function linesOf(tokens: readonly Node[]): Node[][] {
	const lines: Node[][] = [];
	for (const token of tokens) {
		if (lines.at(-1)?.[0]?.line === token.line) lines.at(-1)?.push(token);
		else lines.push([token]);
	}
	return lines;
}

// A grammar gives no node to the plain text between the escapes or variables of some strings.
function isToken({ type, children, parent }: Node): boolean {
	return parent !== undefined && (children.length === 0 || /_content$|^heredoc_body$/.test(type));
}

function isTrailingComma(node: Node): boolean {
	const { type = '', children = [] } = node.parent ?? {};
	return (
		node.type === ',' && children.at(-2) === node && children.at(-1)?.isNamed === false && !/tuple|subscript/.test(type)
	);
}

function depthOf(token: Node): number {
	let depth = 0;
	for (let node = token.parent; node; node = node.parent) if (node.type === 'block') depth++;
	return depth;
}
