import { fieldOf, indentOf, leadOf, lineage, namedChildren, type Node, textOf } from '../syntax/tree.ts';
import { isType, type Language, nameOf, onItsLine, quote } from './language.ts';

const defaults: Record<string, string> = {
	str: '""',
	bytes: 'b""',
	int: '0',
	float: '0.0',
	bool: 'False',
	list: '[]',
	dict: '{}',
};

const report: Language['report'] = ({ id, helper }) => `${helper}(${id})`;

export const python: Language = {
	grammar: 'python',
	isIndented: true,
	isAction: (statement) => isType(statement, 'expression_statement') && isType(statement.children[0], 'call', 'await'),
	isSilent: isDocstring,
	isErased(node) {
		const { type, parent } = node;
		if (type === 'if_statement') return /^(\w+\.)?TYPE_CHECKING$/.test(textOf(fieldOf(node, 'condition')));
		if (type === 'import_from_statement') return /^typing(_extensions)?$/.test(textOf(fieldOf(node, 'module_name')));
		// The fields of a class are read at run time, as by `dataclass`.
		const isHint = isType(parent, 'typed_parameter', 'typed_default_parameter', 'function_definition');
		return isHint && (type === 'type' || type === '->' || (type === ':' && !isType(parent, 'function_definition')));
	},
	functionName(node) {
		if (isType(node, 'lambda') && node.isNamed)
			return node.field === 'right' ? textOf(fieldOf(node.parent, 'left')) : undefined;
		if (!isType(node, 'function_definition')) return undefined;
		const decorators = node.parent?.children.filter(({ type }) => type === 'decorator') ?? [];
		const isAbstract = decorators.some((decorator) => /(abstractmethod|overload)$/.test(textOf(decorator)));
		const isProtocol =
			textOf(namedChildren(fieldOf(node, 'body')).at(-1)) === '...' && isType(node.parent?.parent, 'class_definition');
		return isAbstract || isProtocol ? undefined : nameOf(node);
	},
	placeOf(node) {
		const { parent } = node;
		if (isType(parent, 'conditional_expression')) return namedChildren(parent)[1] === node ? undefined : 'expression';
		if (isType(parent, 'lambda')) return node.field === 'body' ? 'expression' : undefined;
		const owner = isType(parent, 'block') ? parent?.parent : parent;
		if (!owner || !isType(parent, 'block', 'module') || isType(owner, 'class_definition', 'match_statement'))
			return undefined;
		if (isType(owner, 'function_definition') && python.functionName(owner) === undefined) return undefined;
		return isPreamble(node) ? undefined : 'listed';
	},
	clauses: ['case_clause', 'except_clause'],
	testName(node) {
		const definition = isType(node, 'decorated_definition') ? fieldOf(node, 'definition') : node;
		if (!definition || node.field === 'definition' || !isType(definition, 'function_definition')) return undefined;
		const classes = lineage(node).filter((at) => isType(at, 'class_definition'));
		return nameOf(definition).startsWith('test') ? [definition, ...classes].map(nameOf).reverse().join('.') : undefined;
	},

	report,
	reportStatement: report,
	// Tests often replace `os` and `open`, and leave `posix` alone.
	helper: ({ helper, folder }) => ({
		top: `def ${helper}(id: int, seen={}) -> int:  # pragma: no cover
    if id not in seen:
        seen[id] = True
        try:
            __import__("posix").mkdir(${quote(`${folder}/`)} + "%d" % id)
        except BaseException:
            pass
    return 1
`,
	}),
	header: '# fmt: off\n# flake8: noqa\n# pylint: skip-file\n# isort: skip_file\n# mypy: ignore-errors\n',
	isPreamble,
	before(statement, next) {
		if (leadOf(next).trim() === '' || namedChildren(next.parent)[0] !== next) return onItsLine(statement, next, '; ');
		const newLine = `\n${indentOf(next)}    `;
		return newLine + statement + newLine;
	},
	equals: (left, right) => `${left} == ${right}`,
	when: (condition) => [`if ${condition}: `, ''],
	instead: (condition, value) => [`(${value || 'None'} if ${condition} else (`, '))'],
	logic: { not: 'not ', and: 'and', or: 'or' },
	defaultResult(definition) {
		const type =
			/^(?:\w+\.)?(\w+)(\[.*\])?$/.exec(textOf(fieldOf(definition, 'return_type')))?.[1]?.toLowerCase() ?? '';
		return Object.hasOwn(defaults, type) ? (defaults[type] ?? '') : '';
	},
	returning: (value) => `return ${value}`.trim(),
	throwing: { statement: 'raise AssertionError("probe")', expression: '1 // 0' },
};

function isDocstring(node: Node): boolean {
	return isType(node, 'expression_statement') && node.children.length === 1 && isType(node.children[0], 'string');
}

function isPreamble(node: Node): boolean {
	return isDocstring(node) || isType(node, 'future_import_statement');
}
