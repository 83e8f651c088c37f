import { descendants, fieldOf, lineage, namedChildren, type Node, textOf } from '../syntax/tree.ts';
import { isType, isUnbraced, type Language, likeC, nameOf, quote } from './language.ts';

const declared = ['function_declaration', 'generator_function_declaration', 'method_definition'];
const literals = ['arrow_function', 'function_expression', 'generator_function'];
const types =
	/^(type_(annotation|arguments|parameters|alias_declaration|predicate_annotation)|(interface|ambient)_declaration|(function|method|abstract_method|index)_signature|implements_clause|(accessibility|override)_modifier|asserts_annotation)$/;
const defaults: [RegExp, string][] = [
	[/^string$/, "''"],
	[/^number$/, '0'],
	[/^boolean$/, 'false'],
	[/^[\w. ]+\[\]$|^(Readonly)?Array<[^|]*>$/, '[]'],
];

const report: Language['report'] = ({ id, helper }) => `(typeof ${helper} === 'function' && ${helper}(${id}))`;

export function javascript(grammar: 'javascript' | 'typescript' | 'tsx'): Language {
	// The types that other files infer from this one have to stay as they are.
	const untyped = (value: string): string => (value || 'undefined') + (grammar === 'javascript' ? '' : ' as never');
	return {
		...likeC,
		grammar,
		isAction: (statement) =>
			isType(statement, 'expression_statement') &&
			isType(namedChildren(statement)[0], 'call_expression', 'await_expression') &&
			!/^(require|Object\.\w+)\(/.test(textOf(statement)) &&
			!descendants(statement).some((node) => literals.includes(node.type)),
		isSilent: ({ type, parent }) => type === ';' && !isType(parent, 'for_statement', 'empty_statement'),
		isErased,
		functionName,
		placeOf(node) {
			if (isUnbraced(node, 'statement_block')) return 'alone';
			if (isType(node.parent, 'ternary_expression') && node.field !== 'condition') return 'expression';
			if (isType(node.parent, 'arrow_function') && node.field === 'body' && node.type !== 'statement_block')
				return 'expression';
			const isDirective = isType(node, 'expression_statement') && isType(node.children[0], 'string');
			const isListed = isType(node.parent, 'program', 'statement_block', 'switch_case', 'switch_default');
			const isStatement = /_(statement|declaration)$/.test(node.type) && !isDirective && !isSuperCall(node);
			return isListed && isStatement ? 'listed' : undefined;
		},
		clauses: ['switch_case', 'switch_default', 'catch_clause'],
		testName(node) {
			if (!titleOf(node, /^[xf]?(it|test|specify|(t|Deno)\.test)\b/)) return undefined;
			const titles = lineage(node).flatMap(
				(at) => titleOf(at, /^[xf]?(it|test|specify|describe|suite|context|t|Deno)\b/) ?? [],
			);
			return titles.reverse().join(' > ');
		},
		isTestSection: (node) =>
			isType(node, 'if_statement') && textOf(fieldOf(node, 'condition')) === '(import.meta.vitest)',

		// A function that is sent to a browser as text has no helper there.
		report,
		reportStatement: (probe) => `void ${report(probe)};`,
		helper: ({ helper, folder }) => ({
			end: `// prettier-ignore
function ${helper}(id) { if (!${helper}[id]) { ${helper}[id] = true; try { globalThis.process.getBuiltinModule('fs').mkdirSync(${quote(`${folder}/`)} + id); } catch (error) {} } return 1; }
`,
		}),
		// ESLint warns of a directive that disables nothing, so it gets a rule that every file breaks.
		header: `// @ts-nocheck
/* eslint-disable */
/* eslint max-lines: [2, 1] */
// biome-ignore-all lint: probes
// biome-ignore-all format: probes
// biome-ignore-all assist: probes
/* istanbul ignore file */
/* c8 ignore start */
`,
		shield: { text: '// prettier-ignore\n', isAround: ({ parent }) => isType(parent, 'program') },
		isPreamble: (node) => isType(node, 'hash_bang_line'),
		instead: (condition, value) => [`(${condition} ? ${untyped(value)} : `, ')'],
		returning: (value) => `return ${untyped(value)};`,
		defaultResult(definition) {
			const written = textOf(fieldOf(definition, 'return_type')).replace(/^:\s*/, '');
			const isAsync = definition.children.some(({ type }) => type === 'async');
			const type = isAsync ? written.replace(/^Promise<(.*)>$/, '$1') : written;
			return defaults.find(([pattern]) => pattern.test(type))?.[1] ?? '';
		},
		throwing: { statement: "throw new Error('probe');", expression: 'null.probe' },
	};
}

function functionName(node: Node): string | undefined {
	if (declared.includes(node.type)) return nameOf(node);
	if (!literals.includes(node.type)) return undefined;
	const isAssigned = (node.field === 'value' || node.field === 'right') && !isType(node.parent, 'pair');
	const isMember = isType(node.parent, 'pair') && !lineage(node).some((at) => isType(at, 'statement_block'));
	const holder = ['name', 'left', 'key', 'property'].flatMap((field) => fieldOf(node.parent, field) ?? [])[0];
	return nameOf(node) || (isAssigned || isMember ? textOf(holder) : '');
}

function isErased(node: Node): boolean {
	const { type, parent, children } = node;
	if (isType(parent, 'as_expression', 'satisfies_expression', 'non_null_expression'))
		return parent?.children[0] !== node;
	if (type === '?') return !isType(parent, 'ternary_expression');
	if (!isType(node, 'import_statement', 'export_statement', 'import_specifier')) return types.test(type);
	return children.some((child) => child.type === 'type' || types.test(child.type));
}

function isSuperCall(statement: Node): boolean {
	return isType(fieldOf(statement.children[0], 'function'), 'super');
}

function titleOf(node: Node, callee: RegExp): string | undefined {
	if (!isType(node, 'call_expression') || !callee.test(textOf(fieldOf(node, 'function')))) return undefined;
	const [title, ...rest] = namedChildren(fieldOf(node, 'arguments'));
	const hasBody = rest.some(({ type }) => literals.includes(type));
	return hasBody && isType(title, 'string', 'template_string') ? textOf(title).slice(1, -1) : undefined;
}
