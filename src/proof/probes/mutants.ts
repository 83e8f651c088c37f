// Ways to break changed code. A mutant reports when it acts, so a compiler's or a linter's complaint is never taken for
// a check that noticed it.
import { entryOf, type Site, type Unit } from '../changes/changed-code.ts';
import { isType, type Language, type Probe } from '../languages/language.ts';
import { contains, descendants, fieldOf, indentOf, leadOf, namedChildren, type Node, textOf } from '../syntax/tree.ts';
import { type Alteration, instead, runFirst, type Wrap } from './instrument.ts';

export interface Mutant {
	kind: 'emptied' | 'small';
	/** Whatever runs this, runs the mutant. */
	sites: [Site, ...Site[]];
	unit: Unit;
	line: number;
	/** What it does, to follow "No check fails when". */
	effect: string;
	/** It acts where `condition` holds. */
	wraps(condition: string): Wrap[];
}

type Logic = NonNullable<Language['logic']>;

const moved: Record<string, string> = { '<': '<=', '<=': '<', '>': '>=', '>=': '>' };
const effects = /^(call|await|assignment|augmented_assignment|compound_assignment|update|inc|dec|method_invocation)/;
const logging = /^(\w+\.)?_?(log|logger|logging|console)\./i;

/** Unarmed, it is the same text but for one digit. */
export function alterationOf(mutant: Mutant, isArmed: boolean): Alteration {
	const [site] = mutant.sites;
	const { equals, report } = site.language;
	return { site, wraps: (probe: Probe) => mutant.wraps(equals(report(probe), Number(isArmed))) };
}

/** `sites` are those of the unit that ran. */
export function emptied(unit: Unit, sites: [Site, ...Site[]]): Mutant | undefined {
	const [{ language }] = sites;
	const { definition, line } = unit;
	const common = { kind: 'emptied', sites, unit, line } as const;
	const leaving = (value: string, entry: Pick<Site, 'node' | 'form'>) => (condition: string) =>
		entry.form === 'expression'
			? instead({ language, ...entry }, condition, value)
			: [runFirst(language.when(condition).join(language.returning(value)), { language, ...entry })];
	if (!definition) {
		const wraps = language.logic
			? (condition: string) => sites.flatMap((site) => dropped(site, condition))
			: leaving('0', sites[0]);
		return { ...common, effect: "the script's changed commands are left out", wraps };
	}
	const entry = entryOf(definition, language);
	if (!entry || entry.form === 'empty') return undefined;
	return {
		...common,
		effect: `${nameOfUnit(unit)} does nothing`,
		wraps: leaving(language.defaultResult(definition), entry),
	};
}

/** At most one for each line. `unrun` are the sites that no check ran. */
export function smallBreaks(sites: readonly Site[], unrun: readonly Site[]): Mutant[] {
	const mutants = sites.flatMap((site): Mutant[] => {
		const { unit, node, language } = site;
		if (!unit?.definition || unit.change === 'rearranged' || !language.logic || site.form === 'empty') return [];
		const found =
			boundary(site, language.logic) ?? fixedCondition(site, language.logic, unrun) ?? droppedStatement(site);
		return found ? [{ kind: 'small', sites: [site], unit, line: node.line, ...found }] : [];
	});
	return [
		...new Map(mutants.toReversed().map((mutant) => [`${mutant.unit.path}:${mutant.line}`, mutant])).values(),
	].reverse();
}

export function nameOfUnit({ name, definition }: Unit): string {
	return name ? `\`${name}\`` : definition ? 'this function' : "this script's changed commands";
}

type Break = Pick<Mutant, 'effect' | 'wraps'> | undefined;

function boundary({ node, language }: Site, { not, and, or }: Logic): Break {
	const isInner = (part: Node): boolean =>
		part !== node &&
		(part.line !== node.line || language.placeOf(part) !== undefined || language.functionName(part) !== undefined);
	const comparison = descendants(node, isInner).find(
		(part) =>
			isType(part, 'binary_expression', 'comparison_operator') &&
			!isInner(part) &&
			part.children.length === 3 &&
			textOf(part.children[1]) in moved,
	);
	if (!comparison) return undefined;
	const [left, operator = '', right] = comparison.children.map(textOf);
	const other = `${left} ${moved[operator]} ${right}`;
	// gofmt refuses brackets around a whole condition.
	const [open, close] = comparison.field === 'condition' ? ['', ''] : ['(', ')'];
	return {
		effect: `\`${operator}\` becomes \`${moved[operator]}\``,
		wraps: (condition) => [
			{
				node: comparison,
				around: [`${open}(${condition} ${and} ${other}) ${or} (${not}(${condition}) ${and} `, `)${close}`],
			},
		],
	};
}

function fixedCondition({ node }: Site, { not, and, or }: Logic, unrun: readonly Site[]): Break {
	const choice = [node, node.children[0]].find((part) => isType(part, 'if_statement', 'if_expression'));
	const written = fieldOf(choice, 'condition');
	const test = isType(written, 'parenthesized_expression', 'condition_clause')
		? namedChildren(written).at(-1)
		: written;
	const consequence = fieldOf(choice, 'consequence');
	if (!test || !consequence || isType(test, 'let_condition', 'let_chain', 'declaration')) return undefined;
	// A branch that never runs is a gap already, and making it never run changes nothing.
	const isAlways = unrun.some((site) => site.node.file === node.file && contains(consequence, site.node));
	return {
		effect: `this condition is ${isAlways ? 'always' : 'never'} true`,
		wraps: (condition) => [
			{ node: test, around: [isAlways ? `${condition} ${or} (` : `${not}(${condition}) ${and} (`, ')'] },
		],
	};
}

function droppedStatement(site: Site): Break {
	const { node, form, language } = site;
	const inner = isType(node, 'expression_statement') ? node.children[0] : node;
	// Python's first assignment to a name declares it, and without that any use fails.
	const mayDeclare = isType(inner, 'assignment') && !isType(fieldOf(inner, 'left'), 'attribute', 'subscript');
	const isStatement = form !== 'expression' && node.type.endsWith('_statement');
	if (!isStatement || !effects.test(inner?.type ?? '') || mayDeclare || logging.test(textOf(node))) return undefined;
	if (language.isIndented && leadOf(node).trim() !== '') return undefined;
	return { effect: 'this statement is left out', wraps: (condition) => dropped(site, condition) };
}

function dropped({ node, form, language }: Site, condition: string): Wrap[] {
	const [before = '', after = ''] = language
		.when(`${language.logic?.not}(${condition})`)
		.map((text) => text.replaceAll('\n', `\n${indentOf(node)}`));
	// An `else` that follows must stay with its own `if`.
	return [{ node, around: form === 'alone' ? [`{ ${before}`, `${after} }`] : [before, after] }];
}
