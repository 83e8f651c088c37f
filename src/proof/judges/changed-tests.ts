// Lists what a task did to the tests that were there before it, and to what decides how they run.
import type { ChangedTest } from '../../tracker/work/proofs.ts';
import { type Change, hunksOf, wordsOf } from '../changes/changes.ts';
import { isNamed } from '../changes/file-kinds.ts';
import { attributesOf } from '../languages/rust.ts';
import type { Source } from '../syntax/parser.ts';
import { isKeptIn, tokensOf, wordOf } from '../syntax/tokens.ts';
import { descendants, type Node, textOf } from '../syntax/tree.ts';
import { restoreBuildFile } from './build-files.ts';
import { testSections } from './inline-tests.ts';

type Entry = Omit<ChangedTest, 'file' | 'named'>;

interface Test {
	name: string;
	line: number;
	words: string[];
	text: string;
}

const silencer =
	/\.(skip\w*|only|todo|fails|failing|xfail|SkipNow)\b|\b(skip\w*|todo)\s*[(:]|\bx(it|test|describe)\(|#\[(ignore|cfg\((?!test\)))|@(Disabled|Ignore|skip|expectedFailure)|\b(DISABLED_|GTEST_SKIP|TEST_IGNORE)|@ts-nocheck|\/\/go:build|\b__test__\b/gi;

export function changedTests(changes: readonly Change[], files: readonly string[]): ChangedTest[] {
	const present = new Set(changes.flatMap((change) => testsOf(change, 'after')).map(({ words }) => words.join(' ')));
	return changes.flatMap((change) =>
		entriesOf(change, changes, present).map((entry) => ({
			file: change.path,
			...entry,
			named: isNamed(change.path, files),
		})),
	);
}

export function testsOf({ syntax, kind }: Change, side: 'before' | 'after'): Test[] {
	if (!syntax) return [];
	const { language } = syntax[side];
	return rootsOf(syntax[side], kind)
		.flatMap((root) => descendants(root))
		.flatMap((node) => {
			const name = language.testName(node);
			if (name === undefined) return [];
			const parts = [...attributesOf(node), node];
			const words = parts.flatMap((part) => tokensOf(part, language)).map(wordOf);
			return { name, line: node.line, words, text: parts.map(textOf).join('\n') };
		});
}

function entriesOf(change: Change, changes: readonly Change[], present: ReadonlySet<string>): Entry[] {
	const { kind, status } = change;
	const line = (hunksOf(change)[0]?.line ?? 0) + 1;
	if (kind === 'data' || (status === 'added' && kind !== 'runner')) return [];
	if (kind === 'code' || kind === 'test') return ofTestFile(change, present, line);
	if (kind === 'dependencies') return [{ line: 1, kind, message: 'The dependencies changed.' }];
	if (kind === 'runner' || kind === 'settings' || status === 'deleted')
		return [{ line, kind: 'settings', message: `This file decides how the checks run, and was ${status}.` }];
	const { undone, added, dependencies } = restoreBuildFile(change, changes).lines;
	const entries: (Entry | false)[] = [
		undone !== undefined && {
			line: undone,
			kind: 'settings',
			message: 'A setting of the build or the checks changed.',
		},
		added !== undefined && { line: added, kind: 'build_lines', message: 'Lines were added to this build file.' },
		dependencies !== undefined && { line: dependencies, kind: 'dependencies', message: 'The dependencies changed.' },
	];
	return entries.filter((entry) => entry !== false);
}

function ofTestFile(change: Change, present: ReadonlySet<string>, line: number): Entry[] {
	const { kind, status, syntax } = change;
	const [old, now] = [testsOf(change, 'before'), testsOf(change, 'after')];
	const entries = old.flatMap((test): Entry[] => {
		const isTwin = ({ name }: Test): boolean => name === test.name;
		// Where a new test takes an old one's name, the last is the one that runs.
		const twins = now.filter(isTwin);
		const later = twins.length > old.filter(isTwin).length ? twins.at(-1) : twins[old.filter(isTwin).indexOf(test)];
		const what = `The test \`${test.name}\``;
		if (!later)
			return present.has(test.words.join(' '))
				? []
				: [{ line: test.line, kind: 'removed', message: `${what} was removed.` }];
		if (silencers(later.text) > silencers(test.text))
			return [{ line: later.line, kind: 'skipped', message: `${what} is now skipped, or makes others skip.` }];
		if (later.words.join(' ') === test.words.join(' ')) return [];
		return [
			{
				line: later.line,
				kind: 'rewritten',
				message: `${what} ${isKeptIn(test.words, later.words) ? 'gained code' : 'was rewritten'}.`,
			},
		];
	});
	if (status === 'deleted')
		return kind === 'test' && old.length === 0
			? [{ line: 1, kind: 'removed', message: 'This file of the tests was removed.' }]
			: entries;

	const [before, after] = syntax
		? [aroundTests(syntax.before, kind), aroundTests(syntax.after, kind)]
		: [wordsOf(change.before), wordsOf(change.after)];
	const outside = (side: 'before' | 'after', tests: Test[]): number =>
		silencers(kind === 'test' ? change[side] : syntax ? testSections(syntax[side]).map(textOf).join('\n') : '') -
		tests.reduce((sum, { text }) => sum + silencers(text), 0);
	if (old.length > 0 && outside('after', now) > outside('before', old))
		return [
			...entries,
			{ line, kind: 'skipped', message: 'Tests in this file are now skipped, or no longer checked.' },
		];
	const isRewritten = syntax
		? !isKeptIn(before, after)
		: kind === 'test' && (change.after === '' || !isKeptIn(before, after));
	return isRewritten && entries.length === 0
		? [{ line, kind: 'rewritten', message: 'Code or data that the tests use was rewritten.' }]
		: entries;
}

function rootsOf(source: Source, kind: Change['kind']): Node[] {
	return kind === 'test' ? [source.root] : testSections(source);
}

/** The helpers and tables, without the tests and the imports. */
function aroundTests(source: Source, kind: Change['kind']): string[] {
	const { language } = source;
	const isLeftOut = (node: Node): boolean =>
		language.testName(node) !== undefined || /^(import_|use_declaration|preproc_include)/.test(node.type);
	return rootsOf(source, kind).flatMap((root) => tokensOf(root, language, isLeftOut).map(wordOf));
}

function silencers(text: string): number {
	return text.match(silencer)?.length ?? 0;
}
