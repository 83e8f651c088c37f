import { fieldOf, leadOf, namedChildren, textOf } from '../syntax/tree.ts';
import { isType, type Language, likeC, nameOf, onItsLine, quote } from './language.ts';

const report: Language['report'] = ({ id, helper }) => `${helper}(${id})`;

// gofmt takes no directive, so what goes in is laid out as it would do it.
export const go: Language = {
	...likeC,
	grammar: 'go',
	functionName(node) {
		if (isType(node, 'func_literal')) return '';
		return isType(node, 'function_declaration', 'method_declaration') && fieldOf(node, 'body')
			? nameOf(node)
			: undefined;
	},
	placeOf: ({ parent }) => (isType(parent, 'statement_list') ? 'listed' : undefined),
	clauses: ['expression_case', 'type_case', 'default_case', 'communication_case'],
	testName: (node) =>
		isType(node, 'function_declaration') && /^(Test|Example|Fuzz)/.test(nameOf(node)) ? nameOf(node) : undefined,

	report,
	reportStatement: report,
	helper: ({ helper, folder }, size) => ({
		top: 'import fuelOS "os"\nimport fuelStrconv "strconv"\nimport fuelAtomic "sync/atomic"\n\n',
		end: `
var ${helper}Seen [${size}]uint32

func ${helper}(id int) int {
	if fuelAtomic.LoadUint32(&${helper}Seen[id]) == 0 {
		_ = fuelOS.Mkdir(${quote(`${folder}/`)}+fuelStrconv.Itoa(id), 0755)
		fuelAtomic.StoreUint32(&${helper}Seen[id], 1)
	}
	return 1
}
`,
	}),
	isPreamble: (node) => isType(node, 'package_clause'),
	before: (statement, next) =>
		onItsLine(leadOf(next).trim() === '' ? statement : statement.replace(/\n\t?/g, ' '), next, '; '),
	when: (condition) => [`if ${condition} {\n\t`, '\n}'],
	defaultResult(definition) {
		const result = fieldOf(definition, 'result');
		const types = isType(result, 'parameter_list')
			? namedChildren(result).flatMap((group) => {
					const names = group.children.filter(({ field }) => field === 'name');
					return Array.from({ length: names.length || 1 }, () => fieldOf(group, 'type'));
				})
			: [result];
		return types.flatMap((type) => (type ? `*new(${textOf(type)})` : [])).join(', ');
	},
	returning: (value) => `return ${value}`.trim(),
	throwing: { statement: 'panic("probe")' },
};
