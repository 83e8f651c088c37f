import { expect, test } from 'vitest';
import { changedCode } from '../../src/proof/changes/changed-code.ts';
import { isNamed, kindOf } from '../../src/proof/changes/file-kinds.ts';
import { restoreBuildFile } from '../../src/proof/judges/build-files.ts';
import { changedTests } from '../../src/proof/judges/changed-tests.ts';
import { languageOf } from '../../src/proof/languages/by-file.ts';
import { parse } from '../../src/proof/syntax/parser.ts';
import { tellingLines } from '../../src/system/telling-lines.ts';

const surroundings = { commands: ['sh ./ci/check.sh'], exists: (path) => path === 'package.json' };

async function changeOf(path, before, after) {
	const language = languageOf(path, after);
	const syntax = language && { before: await parse(before, language), after: await parse(after, language) };
	return { path, status: 'changed', kind: kindOf(path, after, surroundings), before, after, syntax };
}

// «Added» text, and ▸ where a probe goes.
test.each([
	['a.js', 'function f() {\n  one();\n  ▸return [\n    «2,»\n  ];\n}'],
	['a.js', 'function f(«a») {\n  ▸return a\n}'],
	['a.js', 'const f = () => {\n  if (a)\n    ▸two(«1»)\n  else three()\n}'],
	['a.js', 'function f() {\n  switch (a) {\n    case 1:\n      one();\n    «case 2:»\n      ▸two();\n  }\n}'],
	['a.js', 'function f() {\n  ▸return a\n    ? b\n    : ▸c(«1»);\n}'],
	['a.py', 'def f():\n    ▸return ▸a if b else ▸c(«1»)'],
	['a.js', 'export const twice = (a) =>\n  ▸a * «1»2;'],
	['a.js', 'function f() {\n  return g(«\n»1«,\n»)«; // Why.»\n}'],
	['a.ts', 'function f(a«?: string»)«: number» {\n  return a«! as number»;\n}'],
	['a.py', 'def f(«a»):\n    """Doc."""\n    ▸return a'],
	['a.py', 'def f():\n    if a:\n        one()\n    «    »▸two()'],
	['a.py', 'def f(a«: int»)« -> int»:\n    «"""Doc."""»\n    return a'],
	['a.go', 'package a\nvar top = «1»1\nfunc (s *S) F() {\n\tfor {\n\t\t▸two(«1»)\n\t}\n}'],
	[
		'a.rs',
		'fn f() -> u8 {\n    match a() {\n        1 =>\n            ▸«1»2,\n    }\n}\n#[test]\nfn t() {\n    f(«1»);\n}',
	],
	['a.cpp', 'namespace a {\nclass API B {\n\tint b = «1»1;\n};\nint f() {\n#if A\n\t▸return «1»1;\n#endif\n}\n}'],
	['A.java', 'class A {\n  A(«int a») {\n    super();\n    ▸two();\n  }\n}'],
	['a.sh', 'f() {\n\tcat <<E\n$a\nE\n\t▸cat <<E\n«b »$a\nE\n}'],
])('the probes of %s: %j', async (path, marked) => {
	const [before, after] = [marked.replace(/«[^»]*»|▸/g, ''), marked.replace(/[«»▸]/g, '')];
	const [{ sites }] = changedCode([await changeOf(path, before, after)], 'code');
	const found = sites.reduceRight((text, { node }) => `${text.slice(0, node.start)}▸${text.slice(node.start)}`, after);
	expect(found).toBe(marked.replace(/[«»]/g, ''));
});

test.each(
	Object.entries({
		runner: ['tests/conftest.py', 'vitest.config.mts', '.mocharc.yml', 'app/.fuel/config.yaml'],
		settings: ['eslint.config.js', 'tsconfig.json', '.eslintignore'],
		build: ['Makefile', 'tests/CMakeLists.txt'],
		manifest: ['package.json', 'Cargo.toml'],
		dependencies: ['pnpm-lock.yaml', 'requirements-dev.txt', 'go.mod'],
		test: ['src/a.test.ts', 'test_a.py', 'a_test.go', 'test.js', 'src/__snapshots__/a.snap', 'ci/check.sh'],
		data: ['README', 'docs/testing.md', 'specs/001/spec.md', 'page.css', '.github/workflows/test.yml', '.gitignore'],
		code: ['src/latest.js', 'src/check.js', 'src/contest.py', 'src/app/app.config.ts', 'a.rb'],
	}).flatMap(([kind, paths]) => paths.map((path) => [path, kind])),
)('%s is %s', (path, kind) => {
	expect(kindOf(path, '', surroundings)).toBe(kind);
});

test('files are named by their path, a folder or a pattern', () => {
	const named = ['app/[id]/a.js', 'test/x/a.js', 'src/a.test.js'];
	const files = ['./app/[id]/a.js', 'test/', 'src/*.test.js'];
	expect([...named, 'tests/a.js', 'src/a.js'].filter((path) => isNamed(path, files))).toEqual(named);
});

const texts = {
	'a.test.js':
		"import { a } from './a.js';\n\ndescribe('a', () => {\n  it('one', () => {\n    expect(a()).toBe(1);\n  });\n});\n",
	'a.rs': 'fn a() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn one() {\n        a();\n    }\n}\n',
	'test_a.py': 'def test_one():\n    assert a() == 1\n',
	Makefile: 'SRC = a.c\ntest:\n\t./a\n',
	'package.json': '{ "scripts": { "test": "a" }, "dependencies": { "a": "1" } }',
	'Cargo.toml': '[lib]\ntest = true\n[dependencies]\na = "1"\n',
};

test.each([
	['a.test.js', '{ a }', '{ a, b }', []],
	['a.test.js', '  });\n', "  });\n  it('two', () => {});\n", []],
	['a.test.js', /\n/g, '\r\n', []],
	['a.test.js', '(1)', '(2)', ['rewritten']],
	['a.test.js', 'it(', 'it.skip(', ['skipped']],
	['a.test.js', 'describe(', 'describe.skip(', ['skipped']],
	['a.test.js', /  it[^]*  }\);/, '', ['removed']],
	['a.rs', '#[test]', '#[test]\n#[ignore]', ['skipped']],
	['a.rs', '#[test]', '', ['removed']],
	['a.rs', 'a() {}', 'a() { b() }', []],
	['test_a.py', /$/, 'def test_one():\n    pass\n', ['rewritten']],
	['Makefile', /$/, 'docs:\n\t./b\n', ['build_lines']],
	['Makefile', './a', './a || true', ['settings']],
	['package.json', '"1"', '"2"', ['dependencies']],
	['package.json', '"test"', '"pretest": "b", "test"', ['settings']],
	['Cargo.toml', /true([^]*)"1"/, 'false$1"2"', ['settings', 'dependencies']],
])('in %s, changing %s to %j is listed as %j', async (path, old, now, kinds) => {
	const change = await changeOf(path, texts[path], texts[path].replace(old, now));
	expect(changedTests([change], []).map(({ kind }) => kind)).toEqual(kinds);
});

test('a build file is put back but for its added lines and its new sources', async () => {
	const change = await changeOf('Makefile', texts.Makefile, 'SRC = a.c b.c\ntest:\n\ttrue\n');
	const source = { path: 'src/b.c', status: 'added', kind: 'code' };
	expect(restoreBuildFile(change, [change, source]).text).toBe('SRC = a.c b.c\ntest:\n\t./a\n');
});

test.each([
	[
		'not ok 2 - adds\n  ---\n  duration_ms: 1.5\n  error: |-\n    Expected values to be equal:\n    \n    3 !== 4',
		'3 !== 4',
	],
	['    def test_add():\n>       assert add() == 4\nE       assert 3 == 4', 'E       assert 3 == 4'],
	['--- FAIL: TestAdd (0.00s)\n    add_test.go:9: got 3', 'got 3'],
	["thread 'adds' panicked at src/lib.rs:9:5:\nassertion `left == right` failed\n  left: 3\n right: 4", 'right: 4'],
])('the telling lines of %j', (failure, wanted) => {
	const output = `${'ok 1 - throws an Error: as expected\n'.repeat(40)}${failure}\n${'# pass 40\n'.repeat(40)}`;
	const lines = tellingLines(output, 8);
	expect([lines.length <= 8, lines.join('\n')]).toEqual([true, expect.stringContaining(wanted)]);
});
