// What the proof has to know of a language: the names that its grammar gives things, and how to write a few lines of it.
import { fieldOf, indentOf, leadOf, type Node, textOf } from '../syntax/tree.ts';

/** One place that reports when it runs, by making an entry named `id` in `folder`. */
export interface Probe {
	id: number;
	/** Of the function that the file gains for it. */
	helper: string;
	folder: string;
}

export type Around = [before: string, after: string];

export interface Language {
	grammar: string;
	isIndented?: boolean;
	/** Tells the statements outside functions that do something from those that declare. Unset if there are none. */
	isAction?: (statement: Node) => boolean;
	/** Such as a docstring, or an optional semicolon. */
	isSilent?: (node: Node) => boolean;
	/** Types, which do not run. */
	isErased?: (node: Node) => boolean;

	/** The name of a function, which is empty for a callback. Undefined for any other node. */
	functionName: (node: Node) => string | undefined;
	/** Whether another statement can go before it, it can go in braces with one, or it is an expression that may not run. */
	placeOf: (node: Node) => 'listed' | 'alone' | 'expression' | undefined;
	/** The types of the cases and handlers whose first statement stands for them. */
	clauses: readonly string[];
	/** Whether the compiler may run the function, which then cannot call a probe. */
	isConstant?: (definition: Node) => boolean;
	/** The name of a test. Undefined for any other node. */
	testName: (node: Node) => string | undefined;
	/** Whether it is a part of a source file that only holds tests. */
	isTestSection?: (node: Node) => boolean;

	/** An expression that reports, and gives 1. */
	report: (probe: Probe) => string;
	/** The same as a statement. */
	reportStatement: (probe: Probe) => string;
	/** What a file with up to `size` probes needs, after its header and at its end. */
	helper?: (probe: Omit<Probe, 'id'>, size: number) => { top?: string; end?: string };
	/** Quiets linters and formatters, which a check may run before its tests. */
	header?: string;
	/** The same, for tools that take it only before a function or a statement. */
	shield?: { text: string; isAround: (node: Node) => boolean };
	/** What has to stay above the header. */
	isPreamble?: (node: Node) => boolean;
	/** The text that puts a statement before another. */
	before: (statement: string, next: Node) => string;
	equals: (left: string, right: number) => string;
	when: (condition: string) => Around;
	/** Gives `value` in place of an expression if the condition holds. */
	instead?: (condition: string, value: string) => Around;
	/** Unset if the language gets no mutants but the emptied function. */
	logic?: { not: string; and: string; or: string };
	/** The default of what the function gives, as an expression. Empty if it gives nothing. */
	defaultResult: (definition: Node) => string;
	returning: (value: string) => string;
	throwing: { statement: string; expression?: string };
}

export function quote(text: string): string {
	return JSON.stringify(text);
}

/** Starts a new line for the next statement if it had its own. */
export function onItsLine(statement: string, next: Node, separator = ' '): string {
	return leadOf(next).trim() === '' ? `${statement}\n`.replaceAll('\n', `\n${indentOf(next)}`) : statement + separator;
}

export function isType(node: Node | undefined, ...types: string[]): boolean {
	return node !== undefined && types.includes(node.type);
}

export function nameOf(node: Node): string {
	return textOf(fieldOf(node, 'name'));
}

/** What C, C++, Java and JavaScript have in common. */
export const likeC = {
	before: onItsLine,
	equals: (left: string, right: number): string => `${left} == ${right}`,
	when: (condition: string): Around => [`if (${condition}) { `, ' }'],
	logic: { not: '!', and: '&&', or: '||' },
	returning: (value: string): string => `return ${value}`.trim().concat(';'),
};

/** The statement of an `if`, an `else` or a loop that has no braces. */
export function isUnbraced({ type, field = '', parent }: Node, block: string): boolean {
	if (type === block || type === 'else_clause') return false;
	if (parent?.type === 'else_clause' || field === 'alternative')
		return type.endsWith('_statement') && type !== 'if_statement';
	return (
		/^(if|for\w*|enhanced_for|while|do)_(statement|loop)$/.test(parent?.type ?? '') &&
		/^(consequence|body)$/.test(field)
	);
}
