import { fieldOf, textOf } from '../syntax/tree.ts';
import { isType, isUnbraced, type Language, likeC, nameOf, quote } from './language.ts';

const definitions = ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration'];
const defaults: Record<string, string> = {
	void_type: '',
	boolean_type: 'false',
	integral_type: '0',
	floating_point_type: '0',
};

const report: Language['report'] = ({ id, helper }) => `${helper}.at(${id})`;

export const java: Language = {
	...likeC,
	grammar: 'java',
	functionName(node) {
		if (!isType(fieldOf(node, 'body'), 'block', 'constructor_body')) return undefined;
		return isType(node, 'lambda_expression') ? '' : definitions.includes(node.type) ? nameOf(node) : undefined;
	},
	placeOf(node) {
		if (isUnbraced(node, 'block')) return 'alone';
		const isListed = isType(node.parent, 'block', 'constructor_body', 'switch_block_statement_group');
		return isListed && !isType(node, 'switch_label', 'explicit_constructor_invocation') ? 'listed' : undefined;
	},
	clauses: ['switch_block_statement_group', 'switch_rule', 'catch_clause'],
	testName(node) {
		const annotations = isType(node.children[0], 'modifiers') ? textOf(node.children[0]) : '';
		const isTest = /@[\w.]*Test\b/.test(annotations) || nameOf(node).startsWith('test');
		return isType(node, 'method_declaration') && isTest ? nameOf(node) : undefined;
	},

	report,
	reportStatement: (probe) => `${report(probe)};`,
	helper: ({ helper, folder }, size) => ({
		end: `final class ${helper} {
	private static final boolean[] SEEN = new boolean[${size}];
	static int at(int id) {
		if (!SEEN[id]) new java.io.File(${quote(`${folder}/`)} + id).mkdir();
		SEEN[id] = true;
		return 1;
	}
}
`,
	}),
	header: '// spotless:off\n// CHECKSTYLE:OFF\n',
	defaultResult(definition) {
		const type = fieldOf(definition, 'type');
		return type ? (defaults[type.type] ?? (textOf(type) === 'String' ? '""' : 'null')) : '';
	},
	throwing: { statement: 'throw new Error("probe");' },
};
