import { describe, expect, test } from 'vitest';
import { isNamed, kindOf } from '../../src/proof/experiments/file-kinds.ts';
import { alteredJudges, changesJudge } from '../../src/proof/experiments/judges.ts';
import { languageOf } from '../../src/proof/experiments/languages.ts';
import { sitesIn } from '../../src/proof/experiments/statements.ts';
import { enforceVerdict } from '../../src/run/core/verdict.ts';

// A line that ends in § changed. ▸ is where a throw goes inside a function, and ▹ outside one.
test.each([
	['a.js', 'function f() {\n  one();\n  ▸return [\n    2,§\n  ];\n}'],
	['a.js', '▹function f(a) {§\n  ▸return a\n}'],
	['a.js', 'const f = () => {\n  ▸if (a)\n    two()§\n  else three()\n}'],
	['a.js', 'function f() {\n  const s = `{${"}"}`, r = /[{]/ // {\n  ▸two()§\n}'],
	['a.js', 'function f() {\n  switch (a) {\n    case 1:\n      one();\n    case 2:§\n      ▸two();\n  }\n}'],
	['a.js', '▹export const table = {\n  a: 1,§\n  b() { return 2 },\n};'],
	['a.js', 'export const twice = (a) =>\n  ▸a * 2;§'],
	['a.ts', 'class A extends B {\n  async f<T>(a: T): Promise<Map<T, string>> {\n    ▸return two;§\n  }\n}'],
	['a.ts', 'export type F = (a: string) => {\n  b(): void;§\n};'],
	['a.py', 'def f(a):§\n    """Doc."""\n    ▸return a'],
	['a.py', 'class A:\n    @cache§\n    def f(self):\n        ▸return (\n            1\n        )'],
	['a.py', 'def f():\n    if a:\n        one()\n    else:§\n        ▸two()'],
	['a.py', 'def f(a: int) -> int: ▸return a§'],
	['a.py', 'from __future__ import annotations§\n▹LIMIT = {\n    "a": 1,§\n}'],
	['a.go', 'var top = 1§\nfunc (s *S) F(a int) (int, error) {\n\tfor i := 0; i < a; i++ {\n\t\t▸two()§\n\t}\n}'],
	[
		'a.rs',
		"impl<'a> S<'a> {\n    fn f(&'a self) -> Option<u8> {\n        ▸match self.a() {\n            1 => None,§\n        }\n    }\n}",
	],
	['a.rs', 'unsafe fn f() -> Result<(), Error> {\n    ▸two()§\n}'],
	['a.rs', 'fn f<T>(a: T)\nwhere\n    T: Copy,\n{\n    a.each(|b| {\n        ▸two();§\n    });\n}'],
	[
		'A.java',
		'class A {\n  @Old\n  static class B {}\n  int f() throws E, F {\n    @Quiet\n    int a = 1;\n    ▸return a;§\n  }\n}',
	],
	['a.ts', 'class A {\n  f(): () => void {\n    ▸return two;§\n  }\n}'],
	['a.rs', 'pub(crate) struct S {§\n    a: u8,§\n}\nfn f() {\n    ▸match a::b() {§\n        None => 2,§\n    }\n}'],
	['a.rs', 'fn f() {\n    ▸if let S { a } = s {§\n        ▸two(a);\n    }\n}'],
	['a.go', 'func f() {\n\t▸for _, c := range []struct {§\n\t\ta int§\n\t}{§\n\t\t{1},§\n\t} {\n\t\ttwo(c)\n\t}\n}'],
	[
		'A.java',
		'class A {\n  Task f() {\n    ▸return new Task() {§\n      void run() {\n        ▸two();§\n      }\n    };\n  }\n}',
	],
	['a.js', 'function match(a) {\n  ▸two();§\n}'],
	['a.c', '#include <a.h>§\nstatic struct s *f(void)\n{\n\t▸return 0;§\n}'],
	['A.java', 'class A {\n  A() throws E {\n    super();\n    ▸two();§\n  }\n}'],
])('a throw fits in %s: %j', (path, marked) => {
	const text = marked.replace(/[§▸▹]/g, '');
	const lines = new Set(marked.split('\n').flatMap((line, index) => (line.endsWith('§') ? index : [])));
	const found = sitesIn(text, languageOf(path, text), lines)
		.toSorted((a, b) => b.offset - a.offset)
		.reduce(
			(rest, { offset, isInFunction }) => rest.slice(0, offset) + (isInFunction ? '▸' : '▹') + rest.slice(offset),
			text,
		);
	expect(found).toBe(marked.replaceAll('§', ''));
});

test.each(
	Object.entries({
		judge: ['tests/conftest.py', 'vitest.config.mts', '.mocharc.yml', 'app/.fuel/config.yaml', 'Makefile'],
		test: ['src/a.test.ts', 'test_a.py', 'a_test.go', 'test.js', 'src/__snapshots__/a.snap', 'ci/check.sh'],
		manifest: ['package.json', 'pnpm-lock.yaml', 'requirements-dev.txt', 'go.mod'],
		prose: ['README', 'docs/testing.md', 'specs/001/spec.md', 'logo.png'],
		configuration: ['.github/workflows/test.yml', 'CMakeLists.txt', 'eslint.config.js', 'data.json'],
		code: ['src/latest.js', 'src/check.js', 'src/contest.py', 'page.css', 'src/clock.ts'],
	}).flatMap(([kind, paths]) => paths.map((path) => [path, kind])),
)('%s is %s', (path, kind) => {
	expect(kindOf(path, ['make test', 'sh ./ci/check.sh'])).toBe(kind);
});

test('files are named by their path, a folder or a pattern', () => {
	const named = ['app/[id]/a.js', 'test/x/a.js', 'src/a.test.js'];
	const files = ['./app/[id]/a.js', 'test/', 'src/*.test.js'];
	expect([...named, 'tests/a.js', 'src/a.js'].filter((path) => isNamed(path, files))).toEqual(named);
});

describe('an existing test', () => {
	const before =
		"import { a } from './a.js';\n\ndescribe('a', () => {\n  it('one', () => {\n    expect(a()).toBe(1);\n  });\n});\n";
	test.each([
		[
			'gains a test and an import',
			(text) =>
				text
					.replace('{ a }', '{ a, b }')
					.replace('  });\n', "  });\n\n  it('skips', () => {\n    return b();\n  });\n"),
			false,
			false,
		],
		['gets other line ends', (text) => text.replaceAll('\n', '\r\n'), false, false],
		['gains a test that runs alone', (text) => `${text}it.only('two', () => {});\n`, true, false],
		['gains a mock', (text) => `vi.mock('./a.js');\n${text}`, true, false],
		['imports something else', (text) => text.replace('./a.js', './fake.js'), true, true],
		['expects something else', (text) => text.replace('(1)', '(2)'), true, true],
	])('that %s', (_name, edit, isRunAsItWas, isWarnedOf) => {
		const change = { path: 'a.test.js', kind: 'test', status: 'changed', before, after: edit(before) };
		expect({ isRunAsItWas: changesJudge(change), isWarnedOf: alteredJudges([change]).tests.length > 0 }).toEqual({
			isRunAsItWas,
			isWarnedOf,
		});
	});
});

test('an overruled PASS has its reasons', () => {
	const criteria = [
		{ id: 'TASK', checks: ['make'] },
		{ id: 'AC1', checks: [] },
	];
	const claimed = { acceptance_results: [{ ac_id: 'task', result: 'PASS', notes: '' }], verdict: { status: 'PASS' } };
	expect(enforceVerdict(claimed, criteria, [{ command: 'make', passed: false, result: 'exit 2' }])).toMatchObject({
		enforced: { verdict: { status: 'FAIL' } },
		reasons: ['`make` failed (exit 2)', 'AC1 was left out'],
	});
});
