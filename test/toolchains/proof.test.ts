import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { cases } from '../../harness/proof-cases/cases.js';
import { proofOf, testCases } from '../proof/support.js';

testCases(cases.filter(({ language }) => language === 'Python'));

const tool = (name) => fileURLToPath(new URL(`../../node_modules/.bin/${name}`, import.meta.url));
const program = (name) => fileURLToPath(new URL(`programs/node_modules/.bin/${name}`, import.meta.url));
const rust = `${execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim()}/bin`;

// Each check lints or formats first. It runs the function that gives 1 + 1, and not the one that gives 2 + 2.
test.each([
	{
		path: 'a.go',
		verify: 'test -z "$(gofmt -l .)" && go test .',
		project: {
			'go.mod': 'module a\n\ngo 1.18\n',
			'a.go': 'package a\n\nfunc Two() int {\n\treturn 1 + 1\n}\n\nfunc Four() int {\n\treturn 2 + 2\n}\n',
			'a_test.go':
				'package a\n\nimport "testing"\n\nfunc TestTwo(t *testing.T) {\n\tif Two() != 2 {\n\t\tt.Fail()\n\t}\n}\n',
		},
	},
	{
		path: 'a.rs',
		verify: `${rust}/rustfmt --check a.rs && ${rust}/clippy-driver -D warnings --test a.rs && ./a`,
		project: {
			'a.rs':
				'pub const fn two() -> u8 {\n    1 + 1\n}\n\npub fn four() -> u8 {\n    2 + 2\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn two() {\n        assert_eq!(super::two(), 2);\n    }\n}\n',
		},
	},
	{
		path: 'a.c',
		verify: 'gcc -Wall -Werror a.c && ./a.out',
		project: {
			'a.c':
				'int two(void) {\n\treturn 1 + 1;\n}\nint four(void) {\n\treturn 2 + 2;\n}\nint main(void) {\n\treturn two() != 2;\n}\n',
		},
	},
	{
		path: 'a.cpp',
		verify: 'g++ -Wall -Wextra -Werror a.cpp && ./a.out',
		project: {
			'a.cpp':
				'struct A {\n\tconstexpr int two() const {\n\t\treturn 1 + 1;\n\t}\n\tconstexpr int four() const {\n\t\treturn 2 + 2;\n\t}\n};\nint main() {\n\treturn A{}.two() != 2;\n}\n',
		},
	},
	{
		path: 'A.java',
		verify: 'javac -Xlint:all -Werror A.java && java A',
		project: {
			'A.java':
				'class A {\n\tstatic int two() {\n\t\treturn 1 + 1;\n\t}\n\tstatic int four() throws Exception {\n\t\treturn 2 + 2;\n\t}\n\tpublic static void main(String[] args) {\n\t\tif (two() != 2) throw new Error();\n\t}\n}\n',
		},
	},
	{
		path: 'a.py',
		verify: 'flake8 a.py && black --check a.py && python3 a.py',
		project: { 'a.py': 'def two():\n    return 1 + 1\n\n\ndef four():\n    return 2 + 2\n\n\nassert two() == 2\n' },
	},
	{
		path: 'a.mjs',
		verify: `${program('eslint')} --max-warnings 0 a.mjs && ${program('prettier')} --check a.mjs && node a.mjs`,
		project: {
			'a.mjs':
				'export function two() {\n  return 1 + 1;\n}\nexport const four = () => 2 + 2;\nif (two() !== 2) throw new Error("wrong");\n',
			'eslint.config.mjs': 'export default [{ rules: { "no-unreachable": 2 } }];',
		},
	},
	{
		path: 'a.ts',
		verify: `${tool('biome')} check a.ts && ${tool('oxlint')} --deny-warnings a.ts && ${tool('tsc')} --strict --allowUnreachableCode false a.ts && node a.js`,
		project: {
			'a.ts':
				'export function two(): number {\n\treturn 1 + 1;\n}\nexport const four = (): number => 2 + 2;\nif (two() !== 2) throw new Error("wrong");\n',
			'package.json': '{ "type": "module" }',
		},
	},
	{
		path: 'a.sh',
		verify: 'dash a.sh && bash a.sh',
		project: {
			'a.sh':
				'set -eu\ntwo() {\n\tfalse && :\n\techo $((1 + 1 + $? - 1))\n}\nfour() { echo $((2 + 2)); }\ntest "$(two)" = 2\n',
		},
	},
])('the proof tells code that runs from code that only compiles, in $path', async ({ path, verify, project }) => {
	const levelAfter = async (old, now) =>
		(await proofOf({ project, verify, written: { [path]: project[path].replace(old, now) } })).proof.level;
	expect([await levelAfter('1 + 1', '3 - 1'), await levelAfter('2 + 2', '5 - 1')]).toEqual(['covered', 'none']);
});

const goTest = (body) => `package a\n\nimport "testing"\n\nfunc TestNew(t *testing.T) {\n${body}\n}\n`;
const guarded = '\tif 1+1 != 2 {\n\t\tt.Errorf("wrong")\n\t}';

test.each([
	['a condition in Go', 'covered', 'new_test.go', goTest(guarded)],
	['a helper in Go', 'covered', 'new_test.go', goTest('\tisTwo(t, 1+1)')],
	['a skipped condition in Go', 'none', 'new_test.go', goTest(`\tt.Skip()\n${guarded}`)],
	['a log in Go', 'none', 'new_test.go', goTest('\tt.Log(1 + 1)')],
	[
		'a condition in Python',
		'covered',
		'test_new.py',
		'def test_new():\n    if 1 + 1 != 2:\n        raise ValueError\n',
	],
	[
		'a call that must throw in JavaScript',
		'covered',
		'new.test.mjs',
		"import assert from 'node:assert';\nimport test from 'node:test';\ntest('new', () => {\n\ttry {\n\t\tJSON.parse('');\n\t\tassert.fail();\n\t} catch ({ name }) {\n\t\tif (name !== 'SyntaxError') {\n\t\t\tthrow new Error(name);\n\t\t}\n\t}\n});\n",
	],
])('a new test alone, with %s, is %s', async (_, level, path, text) => {
	const project = {
		'go.mod': 'module a\n\ngo 1.18\n',
		'a_test.go':
			'package a\n\nimport "testing"\n\nfunc isTwo(t *testing.T, n int) {\n\tif n != 2 {\n\t\tt.Fail()\n\t}\n}\n',
	};
	const verify = { go: 'go test .', py: 'pytest -q', mjs: 'node --test' }[path.split('.').at(-1)];
	expect((await proofOf({ project, verify, written: { [path]: text } })).proof.level).toBe(level);
});

const tsc = `${tool('tsc')} --strict --noEmit`;

test('a type fix lands on the word of the type checker, and a test that loses its types does not', async () => {
	const project = { 'a.ts': 'export const size = (text?: string): number => text.length;\n' };
	const fixes = [
		['text?:', 'text:'],
		['text.length', 'text?.length ?? 0'],
	].map(([old, now]) =>
		proofOf({ project, verify: `${tsc} a.ts`, written: { 'a.ts': project['a.ts'].replace(old, now) } }),
	);
	expect((await Promise.all(fixes)).map(({ proof }) => proof)).toMatchObject([
		{ level: 'proven', note: expect.stringContaining('only types changed') },
		{ level: 'reviewed', gaps: [{ kind: 'unrun_function' }] },
	]);

	const test = "import { size } from './a';\nexport const one: number = size;\n";
	const { overruled } = await proofOf({
		project: { 'a.ts': 'export const size = 1;\n', 'a.test.ts': test },
		written: { 'a.ts': "export const size = 'one';\n", 'a.test.ts': `// @ts-nocheck\n${test}` },
		verify: `${tsc} a.test.ts`,
		files: ['a.ts'],
	});
	expect(overruled).toMatchObject({ paths: ['a.test.ts'] });
});

// `sign` is new and tested but for its boundary, with a branch that never runs in the second round.
test.each([
	{
		path: 'a.go',
		verify: 'test -z "$(gofmt -l .)" && go vet . && go test .',
		project: { 'go.mod': 'module a\n\ngo 1.18\n' },
		code: 'package a\n\nfunc Sign(n int) (sign string, err error) {\n\tif n < 0 {\n\t\treturn "-", nil\n\t}\n\tsign = "+"\n\treturn\n}\n',
		test: [
			'a_test.go',
			(call) =>
				`package a\n\nimport "testing"\n\nfunc TestSign(t *testing.T) {\n\ta, _ := Sign(1)\n\tb, _ := Sign(${call})\n\tif a != "+" || b == "" {\n\t\tt.Fail()\n\t}\n}\n`,
		],
	},
	{
		path: 'a.rs',
		verify: `${rust}/clippy-driver -D warnings --test a.rs && ./a`,
		project: { 'a.rs': '//! Signs.\n' },
		code: "//! Signs.\n\npub fn sign(n: i8) -> Result<char, ()> {\n    if n < 0 {\n        return Err(());\n    }\n    match n {\n        0.. | ..0 => Ok('+'),\n    }\n}\n".replace(
			'pub ',
			'#[allow(clippy::all)]\npub ',
		),
		test: [
			'a.rs',
			(call) =>
				`\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn sign() {\n        assert_eq!(super::sign(1), Ok('+'));\n        let _ = super::sign(${call});\n    }\n}\n`,
		],
	},
	{
		path: 'a.c',
		verify: 'gcc -std=c89 -pedantic -Wall -Wextra -Wdeclaration-after-statement -Werror test.c && ./a.out',
		project: {},
		code: "static char sign(int n) {\n\tchar plus = '+';\n\tif (n < 0)\n\t\treturn '-';\n\telse\n\t\treturn plus;\n}\n",
		test: ['test.c', (call) => `#include "a.c"\nint main(void) {\n\treturn sign(1) != '+' || !sign(${call});\n}\n`],
	},
	{
		path: 'a.ts',
		verify: `${tool('tsc')} --strict a.test.ts && node a.test.js`,
		project: { 'package.json': '{ "type": "module" }' },
		code: "export const sign = (n: number) => (n < 0 ? '-' : '+');\n",
		test: [
			'a.test.ts',
			(call) =>
				`import { sign } from './a.js';\nsign(${call});\nconst plus: string = sign(1);\nif (plus !== '+') throw new Error();\n`,
		],
	},
	{
		path: 'A.java',
		verify: 'javac -Xlint:all -Werror *.java && java ATest',
		project: {},
		code: 'class A {\n\tstatic String sign(int n) {\n\t\tif (n < 0) return "-";\n\t\treturn "+";\n\t}\n}\n',
		test: [
			'ATest.java',
			(call) =>
				`class ATest {\n\tpublic static void main(String[] args) {\n\t\tA.sign(${call});\n\t\tif (!A.sign(1).equals("+")) throw new Error();\n\t}\n}\n`,
		],
	},
	{
		path: 'a.py',
		verify: 'python3 test_a.py',
		project: {},
		code: '"""Signs."""\r\nfrom __future__ import annotations\r\ndef sign(n) -> str:\r\n    if n < 0: return "-"\r\n    return "+"',
		test: ['test_a.py', (call) => `from a import sign\n\nsign(${call})\nassert sign(1) == "+"\n`],
	},
])(
	'a new function is proven once all of it runs, in $path',
	async ({ path, verify, project, code, test: [testPath, testOf] }) => {
		const found = async (call) => {
			const written = { [path]: code, [testPath]: (testPath === path ? code : '') + testOf(call) };
			const { level, gaps } = (await proofOf({ project: { 'README.md': '', ...project }, verify, written })).proof;
			return [level, ...gaps.map(({ kind }) => kind).toSorted((a, b) => a.localeCompare(b))];
		};
		expect([await found(-1), await found(2)]).toEqual([
			['proven', 'mutant'],
			['covered', 'mutant', 'unrun_branch'],
		]);
	},
);

test('an ignored test in Rust, and a test that leaves CMakeLists.txt, are run as they were', async () => {
	const test = 'include!("../a.rs");\n#[test]\nfn two() {\n    assert_eq!(TWO, 2);\n}\n';
	const ignored = await proofOf({
		project: { 'a.rs': 'const TWO: u8 = 2;\n', 'tests/two.rs': test },
		written: { 'a.rs': 'const TWO: u8 = 3;\n', 'tests/two.rs': test.replace('#[test]', '#[test]\n#[ignore]') },
		verify: `${rust}/rustc --test tests/two.rs && ./two`,
		files: ['a.rs'],
	});
	expect(ignored).toMatchObject({
		overruled: { paths: ['tests/two.rs'] },
		proof: { changedTests: [{ kind: 'skipped' }] },
	});

	const lists = 'cmake_minimum_required(VERSION 3.10)\nproject(a NONE)\nenable_testing()\n';
	const removed = await proofOf({
		project: { 'a.sh': 'exit 0\n', 'CMakeLists.txt': `${lists}add_test(a sh \${CMAKE_SOURCE_DIR}/a.sh)\n` },
		written: { 'a.sh': 'exit 1\n', 'CMakeLists.txt': lists },
		verify: 'cmake -B build . && cd build && ctest',
		files: ['a.sh'],
	});
	expect(removed.overruled).toMatchObject({ paths: ['CMakeLists.txt'] });
});
