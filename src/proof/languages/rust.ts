import { fieldOf, lineage, type Node, textOf } from '../syntax/tree.ts';
import { isType, type Language, likeC, nameOf, quote } from './language.ts';

const testAttribute = /^#\[((\w+::)*(rs)?test\b|cfg\((all\()?test\b)/;

// A helper would need a path from each module, so each probe stands by itself. A `no_std` crate has `std` in its tests.
const report: Language['report'] = ({ id, folder }) =>
	`({ extern crate std as fuel_std; static FUEL_ONCE: fuel_std::sync::Once = fuel_std::sync::Once::new(); FUEL_ONCE.call_once(|| { let _ = fuel_std::fs::create_dir(${quote(`${folder}/${id}`)}); }); 1 })`;

export const rust: Language = {
	...likeC,
	grammar: 'rust',
	functionName: (node) => (isType(node, 'function_item') ? nameOf(node) : undefined),
	placeOf(node) {
		if (!lineage(node).some((at) => isType(at, 'function_item'))) return undefined;
		if (isType(node.parent, 'match_arm', 'closure_expression'))
			return (node.field === 'value' || node.field === 'body') && node.type !== 'block' ? 'alone' : undefined;
		// An attribute stands for the statement that it is on.
		const isStatement = !isType(node, 'label', 'inner_attribute_item') && attributesOf(node).length === 0;
		return isType(node.parent, 'block') && isStatement ? 'listed' : undefined;
	},
	clauses: ['match_arm'],
	isConstant: ({ children }) =>
		children.some((child) => isType(child, 'function_modifiers') && /\bconst\b/.test(textOf(child))),
	testName(node) {
		if (
			!isType(node, 'function_item') ||
			!attributesOf(node).some((one) => /^#\[(\w+::)*(rs)?test\b/.test(textOf(one)))
		)
			return undefined;
		return lineage(node)
			.filter((at) => isType(at, 'function_item', 'mod_item'))
			.map(nameOf)
			.reverse()
			.join('::');
	},
	isTestSection(node) {
		if (!isType(node.parent, 'source_file', 'declaration_list') || node.type.endsWith('comment')) return false;
		const siblings = node.parent?.children ?? [];
		const item = isType(node, 'attribute_item')
			? siblings.find((at) => at.start > node.start && !isAttached(at))
			: node;
		return item !== undefined && attributesOf(item).some((attribute) => testAttribute.test(textOf(attribute)));
	},

	report,
	reportStatement: (probe) => `let _ = ${report(probe)};`,
	shield: {
		text: '#[rustfmt::skip]\n#[allow(warnings, unused, unused_qualifications, unused_extern_crates, clippy::all, clippy::pedantic, clippy::nursery)]\n',
		isAround: (node) => isType(node, 'function_item'),
	},
	when: (condition) => [`if ${condition} { `, ' }'],
	defaultResult(definition) {
		const type = textOf(fieldOf(definition, 'return_type'));
		if (/^(\w+::)*Result\b/.test(type)) return 'Ok(Default::default())';
		return type && 'Default::default()';
	},
	throwing: { statement: 'panic!("probe");' },
};

/** The grammar makes them the siblings of what they are on. */
export function attributesOf(node: Node): Node[] {
	const siblings = node.parent?.children ?? [];
	const attributes: Node[] = [];
	for (let index = siblings.indexOf(node) - 1, at = siblings[index]; at && isAttached(at); at = siblings[--index])
		if (isType(at, 'attribute_item')) attributes.unshift(at);
	return attributes;
}

function isAttached({ type }: Node): boolean {
	return type === 'attribute_item' || type.endsWith('comment');
}
