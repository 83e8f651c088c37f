import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ended, fingerprint, toolchainProject } from './support.js';

// In front of a compiler, it notes each call.
const counter = { 'count.sh': '#!/bin/sh\necho "$*" >> ~/compiled\nexec "$@"\n' };
const placeCounter = 'chmod +x count.sh; mv count.sh ~';
const sandbox = { read: ['~/count.sh'], write: ['~/compiled'] };
const timesCompiled = (repo, pattern) => readFileSync(join(repo.home, 'compiled'), 'utf8').match(pattern).length;

const configure = (generator) => `cmake -S . -B build -G "${generator}" -DCMAKE_C_COMPILER_LAUNCHER=$HOME/count.sh`;
const buildAndTest = 'cmake --build build && ctest --test-dir build --output-on-failure';

test.each([
	["the user's build folder", 'Unix Makefiles', { verify: buildAndTest }],
	['link: [build]', 'Ninja', { verify: buildAndTest, workspace: { link: ['build'] } }],
	['a check that configures', 'Unix Makefiles', { verify: `${configure('Unix Makefiles')} && ${buildAndTest}` }],
	[
		'a setup that builds',
		'Ninja',
		{
			verify: 'ctest --test-dir build --output-on-failure',
			workspace: { setup: [configure('Ninja'), 'cmake --build build'] },
		},
	],
])(
	'CMake with %s: a break fails, and an untouched source is compiled once in a workspace',
	async (_, generator, config) => {
		const repo = await toolchainProject({
			sandbox,
			config,
			files: {
				...counter,
				'.gitignore': 'build\n',
				'CMakeLists.txt':
					'cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_executable(app main.c untouched.c)\nenable_testing()\nadd_test(NAME app COMMAND app)\n',
				'main.c': 'int one(void);\nint main(void) {\n\treturn one() - 1;\n}\n',
				'untouched.c': 'int one(void) { return 1; }\n',
			},
			install: `${placeCounter}; ${configure(generator)}; ${buildAndTest}; : > ~/compiled`,
			tasks: {
				Break: { files: { 'main.c': 'not C\n' } },
				Change: { files: { 'main.c': 'int one(void);\nint main(void) {\n\treturn 1 - one();\n}\n' } },
			},
		});
		const before = fingerprint(repo.path('build'));

		expect(ended(await repo.attempt('Break'), 'stop')).toMatch(/main\.c:1:1: error/);
		ended(await repo.attempt('Change'), 'landed');

		expect([timesCompiled(repo, /-c \S+check\/tree\/untouched\.c$/gm), fingerprint(repo.path('build'))]).toEqual([
			1,
			before,
		]);
		expect(repo.git('show', '--format=', '--name-only')).toBe('main.c');
	},
);

test.each([
	['no configuration', {}],
	['link: [target]', { link: ['target'] }],
	['a setup that builds', { setup: ['cargo build --tests'] }],
])('Cargo with %s: a break fails, and an untouched crate is compiled once in a workspace', async (_, workspace) => {
	const crate = (name, more = '') =>
		`[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n[lib]\ndoctest = false\n${more}`;
	const repo = await toolchainProject({
		sandbox,
		tools: ['cargo', 'rustc'],
		env: { CARGO_NET_OFFLINE: 'true' },
		config: { verify: 'cargo test', workspace },
		files: {
			...counter,
			'.gitignore': 'target\n',
			'Cargo.toml': crate('app', '[dependencies]\nuntouched = { path = "untouched" }\n'),
			'src/lib.rs': 'pub fn one() -> i32 {\n    untouched::one()\n}\n',
			'tests/one.rs': '#[test]\nfn one() {\n    assert_eq!(app::one(), 1);\n}\n',
			'untouched/Cargo.toml': crate('untouched'),
			'untouched/src/lib.rs': 'pub fn one() -> i32 { 1 }\n',
		},
		install: `${placeCounter}; touch ~/compiled; cargo test`,
		tasks: {
			Break: { files: { 'src/lib.rs': 'pub fn one() -> i32 { 2 }\n' } },
			Extend: {
				run: `printf 'pub fn two() -> i32 {\\n    2\\n}\\n' >> src/lib.rs; printf '#[test]\\nfn two() {\\n    assert_eq!(app::two(), 2);\\n}\\n' > tests/two.rs; cargo test`,
			},
		},
	});
	repo.env.RUSTC_WRAPPER = join(repo.home, 'count.sh');
	const before = fingerprint(repo.path('target'));

	expect(ended(await repo.attempt('Break'), 'stop')).toContain('left: 2');
	ended(await repo.attempt('Extend'), 'landed');

	expect([timesCompiled(repo, /--crate-name untouched.*check\/tree/g), fingerprint(repo.path('target'))]).toEqual([
		1,
		before,
	]);
});

test('Go: a break fails, and correct work lands', async () => {
	const testOf = (name, value) =>
		`package app\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${name}() != ${value} {\n\t\tt.Fatal("wrong ${name}")\n\t}\n}\n`;
	const codeOf = (name, value) => `package app\n\nfunc ${name}() int {\n\treturn ${value}\n}\n`;
	const repo = await toolchainProject({
		sandbox,
		tools: ['go'],
		env: { GOPROXY: 'off', CGO_ENABLED: '0', GOTOOLCHAIN: 'local' },
		config: { verify: 'go test -vet=off ./...' },
		files: {
			'go.mod': 'module example.com/app\n\ngo 1.19\n',
			'one.go': codeOf('One', 1),
			'one_test.go': testOf('One', 1),
		},
		tasks: {
			Break: { files: { 'one.go': codeOf('One', 2) } },
			Extend: { files: { 'two.go': codeOf('Two', 2), 'two_test.go': testOf('Two', 2) } },
		},
	});

	expect(ended(await repo.attempt('Break'), 'stop')).toContain('wrong One');
	ended(await repo.attempt('Extend'), 'landed');
});
