// The judges are what the user approved the task against: the existing tests, and what decides how tests run.
import { basename } from 'node:path';
import { parse } from 'jsonc-parser';
import { type Change, type Hunk, hunksOf } from './changes.ts';

const packageKeys = ['scripts', 'jest', 'ava', 'mocha', 'tap', 'c8', 'nyc'];
const runnerSection = /^\[+(tool[.:])?(pytest|coverage|tox|poe|hatch\.envs|pdm\.scripts)\b/;

export const testDeclaration =
	/^\s*((await )?(t\.)?(it|test)\b[.(]|(async )?def test|func Test|(async )?fn |@Test|#\[test\])/;
const otherAddition = /^\s*($|\/\/|#|@|[)\]}]|(describe|suite|context)\b[.(]|[\w$]+$)/;
const importLine = /^\s*(import\b|from \S+ import\b|use |(const|let|var) .*\brequire\()/;
const declaration = /^\s*(?:(?:export|async) )*(?:def|class|func|function|const|let|var) (\w+)|^(\w+) = /;
const silencer =
	/\b(skip\w*|only|xfail|todo|_?exit|pytest(mark|_\w+)|collect_ignore\w*|autouse|TestMain|set_?up\w*|load_tests)\b/i;

/** Whether a judge changed, other than by gaining tests. */
export function changesJudge(change: Change): boolean {
	const { path, kind, status, before, after } = change;
	// New fixtures come with new tests.
	if (basename(path) === 'conftest.py' && after !== '')
		return !hunksOf(change).every((hunk) => addsTests(hunk, change));
	if (kind === 'judge') return true;
	if (kind === 'manifest') return withJudgeOf(path, before, after) !== undefined;
	if (kind !== 'test' || status === 'added') return false;
	return before === '' || !hunksOf(change).every((hunk) => addsTests(hunk, change));
}

/** The paths of what judged the work before, and is no longer the same. A test that only gained lines is left out. */
export function alteredJudges(changes: readonly Change[]): Record<'deleted' | 'tests' | 'settings', string[]> {
	const judges = changes.filter(changesJudge);
	const pathsOf = (test: (change: Change) => boolean): string[] => judges.filter(test).map(({ path }) => path);
	const losesLines = (change: Change): boolean => change.before === '' || !hunksOf(change).every(keepsLines);
	return {
		deleted: pathsOf(({ kind, status }) => kind === 'test' && status === 'deleted'),
		tests: pathsOf((change) => change.kind === 'test' && change.status === 'changed' && losesLines(change)),
		settings: pathsOf(({ kind }) => kind !== 'test'),
	};
}

/** The manifest `text` with the settings for running tests that `source` has. Undefined if it has them already. */
export function withJudgeOf(path: string, source: string, text: string): string | undefined {
	if (basename(path) === 'package.json') {
		const [from, into] = [source, text].map((json): Record<string, unknown> => ({ ...parse(json) }));
		const grafted = { ...into, ...Object.fromEntries(packageKeys.map((key) => [key, from?.[key]])) };
		const isSame = packageKeys.every((key) => JSON.stringify(from?.[key]) === JSON.stringify(into?.[key]));
		return isSame ? undefined : `${JSON.stringify(grafted, null, 2)}\n`;
	}
	if (!/^(pyproject\.toml|setup\.cfg)$/.test(basename(path))) return undefined;
	const sections = (toml: string, isRunner: boolean): string =>
		toml
			.split(/^(?=\[)/m)
			.filter((section) => runnerSection.test(section) === isRunner)
			.map((section) => `${section.trimEnd()}\n`)
			.join('\n');
	return sections(source, true) === sections(text, true)
		? undefined
		: `${sections(text, false)}\n${sections(source, true)}`;
}

// An import that gains a name is part of adding a test.
function keepsLines({ removed, added }: Hunk): boolean {
	const namesIn = (line: string): string[] => line.match(/[\w$./@-]+/g) ?? [];
	const imported = added.filter((line) => importLine.test(line)).flatMap(namesIn);
	return removed.every(
		(line) => line === '' || (importLine.test(line) && namesIn(line).every((name) => imported.includes(name))),
	);
}

// Added lines alone can also silence a test: a skip above it, a return inside it, a name that hides another.
function addsTests(hunk: Hunk, { path, before, after }: Change): boolean {
	if (!keepsLines(hunk)) return false;
	const added = hunk.added.filter((line) => line !== '');
	if (/\.(snap|ambr)$/.test(path)) return added.some((line) => /^(exports\[|# name:)/.test(line));
	const indent = Math.min(...added.map(indentOf));
	const known = new Set(before.match(/\w+/g));
	const isHarmless = (line: string): boolean => {
		const [, name = '', assigned = ''] = declaration.exec(line) ?? [];
		if (silencer.test(line.replace(/(["'`]).*?\1/g, ''))) return false;
		if (importLine.test(line)) return true;
		return name || assigned ? !known.has(name || assigned) : testDeclaration.test(line) || otherAddition.test(line);
	};
	const around = after
		.split('\n')
		.slice(0, hunk.line)
		.findLast((line) => line.trim() !== '' && indentOf(line) < indent);
	const isBetweenTests = around === undefined || /^\s*(describe|suite|context|class|mod|import|from)\b/.test(around);
	const decoratesOldTest = added.at(-1)?.trimStart().startsWith('@');
	return (
		added.length === 0 ||
		(isBetweenTests && !decoratesOldTest && added.filter((line) => indentOf(line) === indent).every(isHarmless))
	);
}

function indentOf(line: string): number {
	return line.search(/\S/);
}
