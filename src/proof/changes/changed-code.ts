// The statements and functions that a change touches.
import { isType, type Language } from '../languages/language.ts';
import type { Source } from '../syntax/parser.ts';
import { addedTokens, isKeptIn, spell, tokensOf, wordOf } from '../syntax/tokens.ts';
import { descendants, fieldOf, lineage, type Node, textOf } from '../syntax/tree.ts';
import { type Change, hunksOf } from './changes.ts';

/** A place whose running shows that changed code runs. */
export interface Site {
	path: string;
	language: Language;
	node: Node;
	/** `empty` is a function's body with no statement. For the others, see `placeOf`. */
	form: 'listed' | 'alone' | 'expression' | 'empty';
	/** Unset for what only declares something outside functions. */
	unit: Unit | undefined;
}

/** A changed function, or the commands at the top level of a script. */
export interface Unit {
	path: string;
	name: string;
	line: number;
	/** Unset for the top level. */
	definition: Node | undefined;
	/** `rearranged`: it only lost statements, or came as it is from another file. */
	change: 'new' | 'changed' | 'rearranged';
}

export interface ChangedCode {
	change: Change;
	/** The most that changed. `unparsed` is for a file that Fuel cannot read as a program. */
	extent: 'comments' | 'types' | 'removal' | 'code' | 'unparsed';
	sites: Site[];
}

type Part = 'code' | 'tests';

const closers = [')', ']', '}', ';', ','];

/** With `tests`: the test files, and the tests inside source files. */
export function changedCode(changes: readonly Change[], part: Part): ChangedCode[] {
	const files = changes.filter(({ kind, syntax }) =>
		kind === 'code' ? part === 'code' || syntax : kind === 'test' && part === 'tests',
	);
	const oldFunctions = new Set(
		files.flatMap(({ syntax, kind }) =>
			syntax
				? [...functionsOf(read(syntax.before, part, kind), syntax.before.language).values()].map(({ key }) => key)
				: [],
		),
	);
	return files.map((change) => ({ change, ...compare(change, part, oldFunctions) }));
}

/** The first place in a function's body, or in a case. */
export function entryOf(node: Node, language: Language): Pick<Site, 'node' | 'form'> | undefined {
	const isFunction = language.functionName(node) !== undefined;
	const body = isFunction ? fieldOf(node, 'body') : node;
	if (!body) return undefined;
	if (isFunction && !/block$|^(compound_statement|constructor_body|subshell)$/.test(body.type))
		return { node: body, form: 'expression' };
	const isPlace = (inner: Node): boolean => inner !== body && formOf(inner, language) !== undefined;
	const first = descendants(body, isPlace).find(isPlace);
	const form = first && formOf(first, language);
	return form ? { node: first, form } : isFunction ? { node: body, form: 'empty' } : undefined;
}

function compare(change: Change, part: Part, oldFunctions: ReadonlySet<string>): Omit<ChangedCode, 'change'> {
	const { path, syntax, kind } = change;
	if (!syntax) return { extent: extentOfText(change), sites: [] };
	const { language } = syntax.after;
	const [before, after] = [read(syntax.before, part, kind), read(syntax.after, part, kind)];
	if (spell(before, language) === spell(after, language)) {
		const typed = (source: Source): string => spell(read(source, part, kind, true), language);
		return { extent: typed(syntax.before) === typed(syntax.after) ? 'comments' : 'types', sites: [] };
	}

	const [old, now] = [[...functionsOf(before, language).values()], functionsOf(after, language)];
	const [oldKeys, oldNames] = [new Set(old.map(({ key }) => key)), new Set(old.map(({ name }) => name))];
	const units = new Map<Node, Unit>();
	for (const [definition, { name, key }] of now) {
		if (oldKeys.has(key)) continue;
		const change = oldFunctions.has(key) ? 'rearranged' : oldNames.has(name) ? 'changed' : 'new';
		units.set(definition, {
			path,
			name: language.functionName(definition) ?? '',
			line: definition.line,
			definition,
			change,
		});
	}

	const sites = new Map<Node, Site>();
	let script: Unit | undefined;
	const added = addedTokens(before, after, language).filter(({ type }) => !closers.includes(type));
	let isDeclared = false;
	for (const token of added) {
		const owner = ownerOf(token, language);
		if (owner && !units.has(owner)) continue;
		isDeclared ||= !owner;
		const place = placeFor(token, owner, language);
		if (!place || sites.has(place.node) || (!owner && !language.isAction)) continue;
		const isAction = !owner && kind === 'code' && language.isAction?.(place.node);
		if (isAction)
			script ??= {
				path,
				name: '',
				line: place.node.line,
				definition: undefined,
				change: change.status === 'added' ? 'new' : 'changed',
			};
		sites.set(place.node, { path, language, ...place, unit: owner ? units.get(owner) : isAction ? script : undefined });
	}
	const placed = new Set([...sites.values()].map(({ unit }) => unit));
	for (const [definition, unit] of units) {
		const entry = placed.has(unit) ? undefined : entryOf(definition, language);
		if (!entry) continue;
		if (unit.change === 'changed') unit.change = 'rearranged';
		sites.set(entry.node, { path, language, ...entry, unit });
	}

	const all = [...sites.values()].sort((left, right) => left.node.start - right.node.start);
	const isWritten = all.some(({ unit }) => unit && unit.change !== 'rearranged');
	// A list of imports or exports that loses a name is a part of removing code.
	const loses = (): boolean => isKeptIn(after.map(wordOf), before.map(wordOf));
	const isRemoval = !isWritten && (!isDeclared || loses());
	return { extent: isRemoval ? 'removal' : 'code', sites: isRemoval ? all.filter(({ unit }) => unit) : all };
}

function read({ root, language }: Source, part: Part, kind: Change['kind'], withTypes = false): Node[] {
	const isErased = (node: Node): boolean => !withTypes && language.isErased?.(node) === true;
	const isTests = (node: Node): boolean => kind === 'code' && language.isTestSection?.(node) === true;
	if (part === 'code' || kind === 'test') return tokensOf(root, language, (node) => isErased(node) || isTests(node));
	return descendants(root, isTests)
		.filter(isTests)
		.flatMap((section) => tokensOf(section, language, isErased));
}

/** Each has the names around it, and a key that is equal only for the same name and the same code. */
function functionsOf(tokens: readonly Node[], language: Language): Map<Node, { name: string; key: string }> {
	const owned = new Map<Node, Node[]>();
	for (const token of tokens) {
		const owner = ownerOf(token, language);
		if (owner && !owned.get(owner)?.push(token)) owned.set(owner, [token]);
	}
	return new Map(
		[...owned].map(([definition, own]) => {
			const names = lineage(definition).map((at) => language.functionName(at) ?? textOf(fieldOf(at, 'name')));
			const name = names.filter(Boolean).join('.');
			return [definition, { name, key: `${name}\0${spell(own, language)}` }];
		}),
	);
}

const owners = new WeakMap<Node, Node | undefined>();

/** A callback belongs to the function around it, if there is one. */
function ownerOf(node: Node, language: Language): Node | undefined {
	const unknown: Node[] = [];
	let at: Node | undefined = node;
	for (; at && !owners.has(at); at = at.parent) unknown.push(at);
	let owner = at && owners.get(at);
	for (const inner of unknown.reverse()) {
		const name = language.functionName(inner);
		if (name || (name === '' && !owner)) owner = inner;
		owners.set(inner, owner);
	}
	return owner;
}

function placeFor(token: Node, owner: Node | undefined, language: Language): Pick<Site, 'node' | 'form'> | undefined {
	for (const node of lineage(token)) {
		const entry = node === owner || isType(node, ...language.clauses) ? entryOf(node, language) : undefined;
		if (entry || node === owner) return entry;
		const form = formOf(node, language);
		if (form) return { node, form };
	}
	return undefined;
}

function formOf(node: Node, language: Language): Site['form'] | undefined {
	return node.isNamed && !node.type.endsWith('comment') ? language.placeOf(node) : undefined;
}

function extentOfText(change: Change): ChangedCode['extent'] {
	if (change.status === 'deleted') return 'removal';
	if (change.after === '') return 'unparsed';
	const isCode = (line: string): boolean => !/^\s*((#|\/\/|--|\/?\*+\/?)(\s|$)|$)/.test(line);
	const hunks = hunksOf(change);
	if (hunks.some(({ added }) => added.some(isCode))) return 'unparsed';
	return hunks.some(({ removed }) => removed.some(isCode)) ? 'removal' : 'comments';
}
