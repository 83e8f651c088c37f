// C is read with the grammar of C++.
import { descendants, fieldOf, lineage, namedChildren, type Node, textOf } from '../syntax/tree.ts';
import { isType, isUnbraced, type Language, likeC, quote } from './language.ts';

const lists = /^(compound_statement|case_statement|labeled_statement|preproc_(if|ifdef|else|elif|elifdef))$/;
const ignored = (warning: string): string => `#pragma GCC diagnostic ignored "-W${warning}"\n`;

const report: Language['report'] = ({ id, helper }) => `${helper}(${id})`;

export function c(dialect: 'c' | 'c++'): Language {
	return {
		...likeC,
		grammar: 'cpp',
		functionName: (node) => (isType(node, 'lambda_expression') ? '' : declaredName(node)),
		placeOf(node) {
			if (!lineage(node).some((at) => isType(at, 'compound_statement') && at.parent && isFunction(at.parent)))
				return undefined;
			if (isUnbraced(node, 'compound_statement')) return isMisread(node) ? undefined : 'alone';
			const isStatement = /_(statement|loop)$|^declaration$/.test(node.type) && !lists.test(node.type);
			if (!isStatement || !lists.test(node.parent?.type ?? '')) return undefined;
			// What follows a macro such as `FOR_EACH(item)` is its body.
			const siblings = namedChildren(node.parent);
			const previous = siblings[siblings.indexOf(node) - 1];
			return previous && isMisread(previous) ? undefined : 'listed';
		},
		clauses: ['case_statement', 'catch_clause'],
		isConstant: ({ children }) => children.some((child) => /^const(expr|eval)$/.test(textOf(child))),
		testName(node) {
			const name = declaredName(node) ?? '';
			if (/^(\w+_)?TEST(_\w+)?$/.test(name)) return textOf(fieldOf(node, 'declarator'));
			return /^test|_should_/i.test(name) ? name : undefined;
		},

		report,
		reportStatement: (probe) => `${report(probe)};`,
		// The includes come last, so that they cannot change what the file's own would declare.
		helper: ({ helper, folder }, size) => ({
			top: `#ifndef ${helper}_declared\n#define ${helper}_declared\nint ${helper}(int) __attribute__((weak));\n#endif\n`,
			end: `#ifndef ${helper}_defined
#define ${helper}_defined
#include <errno.h>
#include <stdio.h>
int ${helper}(int fuel_id) {
	static char fuel_seen[${size}];
	if (!fuel_seen[fuel_id]) {
		int fuel_errno = errno;
		char fuel_path[${Buffer.byteLength(folder) + 16}];
		FILE *fuel_file;
		fuel_seen[fuel_id] = 1;
		sprintf(fuel_path, "%s/%d", ${quote(folder)}, fuel_id);
		fuel_file = fopen(fuel_path, "w");
		if (fuel_file) fclose(fuel_file);
		errno = fuel_errno;
	}
	return 1;
}
#endif
`,
		}),
		header: `/* clang-format off */\n${['pragmas', 'unknown-warning-option', 'pedantic', 'declaration-after-statement', 'c90-c99-compat', 'misleading-indentation', 'missing-braces', 'missing-field-initializers', 'deprecated-declarations'].map(ignored).join('')}`,
		defaultResult(definition) {
			const body = descendants(definition, (node) => node !== definition && isType(node, 'lambda_expression'));
			if (!body.some((node) => isType(node, 'return_statement') && namedChildren(node).length > 0))
				return declaredName(definition) === 'main' ? '0' : '';
			if (dialect === 'c++') return '{}';
			const type = fieldOf(definition, 'type');
			const isPlain = isType(fieldOf(definition, 'declarator'), 'function_declarator');
			return isPlain && isType(type, 'type_identifier', 'struct_specifier') ? `(${textOf(type)}){0}` : '0';
		},
		throwing: { statement: '__builtin_trap();' },
	};
}

function isFunction(node: Node): boolean {
	return isType(node, 'lambda_expression') || declaredName(node) !== undefined;
}

// Macros make the grammar take some classes and loops for functions.
function declaredName(node: Node): string | undefined {
	if (!isType(node, 'function_definition') || !isType(fieldOf(node, 'body'), 'compound_statement')) return undefined;
	if (isType(node.parent, 'compound_statement') && node.parent?.parent && isFunction(node.parent.parent))
		return undefined;
	const head = fieldOf(node, 'declarator');
	const declarator = head && descendants(head).find((part) => isType(part, 'function_declarator', 'operator_cast'));
	return declarator && textOf(fieldOf(declarator, 'declarator'));
}

function isMisread(node: Node): boolean {
	return node.type === 'ERROR' || node.type === 'MISSING' || node.children.slice(-1).some(isMisread);
}
