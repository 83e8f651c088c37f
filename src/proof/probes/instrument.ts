// Writes probes, throws and mutants into source files. All of them only add text, so any can stand together.
import type { Site } from '../changes/changed-code.ts';
import type { Around, Language, Probe } from '../languages/language.ts';
import { indentOf, lineage, namedChildren, type Node } from '../syntax/tree.ts';

export interface Wrap {
	node: Pick<Node, 'start' | 'end'>;
	around: Around;
}

export interface Alteration {
	site: Site;
	/** `probe` reports under this alteration's index in its list. */
	wraps(probe: Probe): Wrap[];
}

export function probeAt(site: Site): Alteration {
	const { language, node, form } = site;
	return {
		site,
		wraps: (probe) =>
			form === 'expression'
				? instead(site, language.equals(language.report(probe), 0), '')
				: [runFirst(language.reportStatement(probe), { language, node, form })],
	};
}

/** Unarmed, it is the same text but for one digit, and so shows whether a failure came from the throw. */
export function throwAt(site: Site, isArmed: boolean): Alteration {
	const { language, form } = site;
	const { statement, expression = '' } = language.throwing;
	const condition = language.equals('1', Number(isArmed));
	return {
		site,
		wraps: () =>
			form === 'expression'
				? instead(site, condition, expression)
				: [runFirst(language.when(condition).join(statement), site)],
	};
}

export function instead({ language, node }: Pick<Site, 'language' | 'node'>, condition: string, value: string): Wrap[] {
	return language.instead ? [{ node, around: language.instead(condition, value) }] : [];
}

export function runFirst(statement: string, { language, node, form }: Pick<Site, 'language' | 'node' | 'form'>): Wrap {
	if (form === 'alone') return { node, around: [`{ ${statement} `, ' }'] };
	if (form !== 'empty') return { node, around: [language.before(statement, node), ''] };
	// After the docstring, or before the closing brace.
	const lead = language.isIndented ? `\n${indentOf(node)}` : ' ';
	const end = language.isIndented ? node.end : node.end - 1;
	return { node: { start: end, end }, around: [lead + statement + (language.isIndented ? '' : ' '), ''] };
}

/** The files' new texts. Without a `folder` to report to, they get no helper. */
export function instrument(alterations: readonly Alteration[], folder?: string): Map<string, string> {
	const files = new Map<string, string>();
	for (const [path, { language, node }] of new Map(alterations.map(({ site }) => [site.path, site]))) {
		const common = { helper: `fuelProbe${files.size}`, folder: folder ?? '' };
		const own = [...alterations.entries()].filter(([, { site }]) => site.path === path);
		const { top = '', end = '' } = (folder && language.helper?.(common, alterations.length)) || {};
		const wraps = [
			header(node, language, (language.header ?? '') + top),
			...shields(
				own.map(([, { site }]) => site.node),
				language,
			),
			...own.flatMap(([id, alteration]) => alteration.wraps({ ...common, id })),
		];
		const lineEnd = node.file.includes('\r\n') ? '\r\n' : '\n';
		const text = apply(node.file, wraps, lineEnd);
		files.set(path, text + `${text.endsWith('\n') ? '' : '\n'}${end}`.replaceAll('\n', lineEnd));
	}
	return files;
}

function header(node: Node, { isPreamble }: Language, text: string): Wrap {
	const root = lineage(node).at(-1);
	const statements = namedChildren(root);
	const first = statements.findIndex((statement) => !isPreamble?.(statement));
	const preamble = statements[first - 1];
	// A comment may belong to what follows it, as in cgo.
	const next = preamble
		? root?.children.find(({ start }) => node.file.slice(preamble.end, start).includes('\n'))
		: statements[first];
	return { node: { start: next?.start ?? 0, end: Infinity }, around: [text, ''] };
}

function shields(nodes: readonly Node[], { shield }: Language): Wrap[] {
	if (!shield) return [];
	const shielded = new Set(nodes.flatMap((node) => lineage(node).findLast(shield.isAround) ?? []));
	return [...shielded].map((node) => ({ node, around: [shield.text.replaceAll('\n', `\n${indentOf(node)}`), ''] }));
}

// At one offset, what ends there goes first, the innermost leading, and then what begins there, the outermost leading.
function apply(text: string, wraps: readonly Wrap[], lineEnd: string): string {
	const opening = wraps.toSorted((left, right) => left.node.start - right.node.start || right.node.end - left.node.end);
	const insertions = [
		...opening.toReversed().flatMap(({ node, around }) => (around[1] ? { at: node.end, added: around[1] } : [])),
		...opening.map(({ node, around }) => ({ at: node.start, added: around[0] })),
	].sort((left, right) => left.at - right.at);
	const pieces = insertions.map(
		({ at, added }, index) => added.replaceAll('\n', lineEnd) + text.slice(at, insertions[index + 1]?.at),
	);
	return text.slice(0, insertions[0]?.at) + pieces.join('');
}
