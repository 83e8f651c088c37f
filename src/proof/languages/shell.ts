import { shellWord } from '../../system/words.ts';
import { fieldOf, lineage, textOf } from '../syntax/tree.ts';
import { isType, type Language, nameOf, type Probe } from './language.ts';

const lists = [
	'program',
	'compound_statement',
	'subshell',
	'do_group',
	'if_statement',
	'elif_clause',
	'else_clause',
	'case_item',
];
const statements =
	/^(command|pipeline|list|subshell|variable_assignments?|function_definition|(test|negated|declaration|unset)_command|(?!compound)\w+_statement)$/;

const touch = ({ id, folder }: Probe): string => `true 2>/dev/null >${shellWord(`${folder}/${id}`)}`;

export const shell: Language = {
	grammar: 'bash',
	isAction: (statement) =>
		isType(statement, 'command', 'pipeline', 'list', 'redirected_statement') &&
		!/^(set|source|\.|shopt)\s/.test(textOf(statement)),
	functionName: (node) =>
		isType(node, 'function_definition') && isType(fieldOf(node, 'body'), 'compound_statement', 'subshell')
			? nameOf(node)
			: undefined,
	placeOf(node) {
		const isListed = isType(node.parent, ...lists) && node.field === undefined && statements.test(node.type);
		// No command can run before this one without changing what it reads.
		const isFragile = textOf(node).includes('PIPESTATUS') && !isType(node, 'function_definition');
		return isListed && !isFragile && !lineage(node).some((at) => isType(at, 'heredoc_body')) ? 'listed' : undefined;
	},
	clauses: ['case_item'],
	testName: (node) =>
		isType(node, 'function_definition') && nameOf(node).startsWith('test') ? nameOf(node) : undefined,

	report: (probe) => `"$(${touch(probe)} || :; echo 1)"`,
	// It keeps `$?`, and `&& :` keeps `set -e` from acting on that.
	reportStatement: (probe) => `(set -- $?; ${touch(probe)} || :; exit "$1") && :`,
	header: '# shellcheck disable=all\n',
	before: (statement) => ` ${statement}; `,
	equals: (left, right) => `[ ${left} = ${right} ]`,
	when: (condition) => [`if ${condition}; then `, '; fi'],
	defaultResult: () => '0',
	// Outside a function, `return` fails unless the file is sourced.
	returning: (value) => `return ${value} 2>/dev/null || exit ${value}`,
	throwing: { statement: 'exit 70' },
};
