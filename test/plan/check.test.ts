import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { example, planText } from '../../harness/plans.js';

const proof = '  - verify: `true`';
// The line that a finding belongs to ends in a space.
const cases = {
	no_title: [
		'error',
		'## Tasks \n\n- [ ] A\n  - verify: `true`\n',
		'the plan has no title; start it with "# Epic: <title>"',
	],
	duplicate_key: ['error', ['- [ ] T1 A', proof, '- [ ] **t1** B ', proof], 'duplicate key T1, first used on line 7'],
	unknown_dependency: [
		'error',
		['- [ ] T1 A', proof, '- [ ] T2 B', '  - after: T1', proof, '  - after: T9 '],
		'T2 comes after unknown task T9',
	],
	self_dependency: ['error', ['- [ ] T1 A', proof, '  - after: T1 '], 'T1 depends on itself'],
	cycle: [
		'error',
		['- [ ] T1 A', proof, '  - after: T3 ', '- [ ] T2 B | Dep:T1', proof, '- [ ] T3 C', '  - after: T2', proof],
		'dependency cycle: T1 → T3 → T2 → T1',
	],
	conflict_markers: [
		'error',
		['- [ ] T1 A', '<<<<<<< HEAD ', '- [ ] T2 B', '=======', '- [ ] T2 C', '>>>>>>> theirs'],
		'unresolved merge conflict markers',
	],
	bad_field: [
		'error',
		['- [ ] A', proof, '  - lane: ops '],
		'lane must be one of backend, frontend, qa, librarian, not "ops"',
	],
	dependency_in_text: [
		'warning',
		['- [ ] T1 A', proof, '- [ ] T2 B (depends on T1) ', proof],
		'T2 says that it depends on T1, but only "- after: T1" makes it wait',
	],
	uncovered_criterion: [
		'warning',
		['- [ ] A', proof, '## Acceptance Criteria', '- [ ] AC1 Fast '],
		'no task covers AC1',
	],
	unknown_criterion: ['warning', ['- [ ] T1 A', proof, '  - covers: AC7 '], 'T1 covers unknown criterion AC7'],
	no_verify: [
		'warning',
		['- [x] T1 A', '- [ ] T2 B '],
		'T2 has no verify command, and covers no criterion that has one',
	],
	missing_file: [
		'warning',
		['- [ ] T1 A', proof, '  - files: `README.md`, `a.ts` (new)', '  - files: `./b.ts` '],
		'T1 names b.ts, which does not exist and is not marked (new)',
	],
	unordered_file: [
		'warning',
		['- [ ] T1 A', proof, '  - files: `README.md`', '- [ ] T2 B', proof, '  - files: `./README.md` '],
		'T1 and T2 both change README.md, and neither comes after the other',
	],
};

test('each finding has its file, line and message, in any encoding and below front matter', async () => {
	const [files, expected] = [{ 'README.md': '' }, {}];
	for (const [code, [severity, source, message]] of Object.entries(cases)) {
		const text = typeof source === 'string' ? source : planText(code, source);
		const line = text.split('\n').findIndex((words) => words.endsWith(' ')) + 1;
		files[`.fuel/plans/${code}.md`] = text;
		expected[`.fuel/plans/${code}.md`] = [{ severity, code, line, message }];
		if (code === 'no_title') continue;
		const saved = `\uFEFF---\nowner: ada\n---\n${text}`.replaceAll('\n', '\r\n');
		files[`.fuel/plans/${code}-saved.md`] = Buffer.from(saved, 'utf16le');
		expected[`.fuel/plans/${code}-saved.md`] = [
			{ severity, code, line: line + 3, message: message.replace('line 7', 'line 10') },
		];
	}
	const repo = project(files);
	const before = repo.tree();
	const { code, stdout } = await repo.fuel('plan', 'check', '--json');
	expect(Object.fromEntries(JSON.parse(stdout).map(({ plan_file, findings }) => [plan_file, findings]))).toEqual(
		expected,
	);
	expect(code).toBe(1);
	expect(await repo.fuel('plan', 'check', 'cycle.md')).toMatchObject({
		code: 1,
		stdout:
			'.fuel/plans/cycle.md:9: error: dependency cycle: T1 → T3 → T2 → T1\nChecked 1 plan: 1 error, 0 warnings.\n',
	});
	expect(repo.tree()).toEqual(before);
});

test('a sound plan passes, and warnings fail only with --strict', async () => {
	const repo = project({ 'README.md': '', 'sound.md': example, 'weak.md': planText('Weak', ['- [ ] A']) });
	expect(await repo.fuel('plan', 'check')).toMatchObject({
		code: 0,
		stderr: expect.stringContaining('No plans to check'),
	});
	expect(await repo.fuel('plan', 'check', 'sound.md')).toMatchObject({
		code: 0,
		stdout: 'Checked 1 plan: no problems.\n',
	});
	expect(await repo.json('plan', 'check', 'weak.md')).toMatchObject({ ok: true, errors: 0, warnings: 1 });
	expect((await repo.fuel('plan', 'check', 'weak.md', '--strict')).code).toBe(1);
	expect(repo.exists('.fuel')).toBe(false);
});

test("in a fresh clone, references between plans resolve, and a plan's own id hides no cycle", async () => {
	const repo = project({
		'.fuel/plans/a.md': planText('A (e-aaaaaa)', ['- [ ] T1 A | Dep:e-aaaaaa/T2', proof, '- [ ] T2 B | Dep:T1', proof]),
		'.fuel/plans/b.md': planText('B (e-bbbbbb)', ['- [ ] T1 A', proof, '  - after: e-aaaaaa/T1, e-aaaaaa/T7']),
	});
	expect((await repo.fuel('plan', 'check')).stdout.split('\n').slice(0, -2)).toEqual([
		'.fuel/plans/a.md:7: error: dependency cycle: T1 → T2 → T1',
		'.fuel/plans/b.md:9: error: T1 comes after unknown task e-aaaaaa/T7',
	]);
});

test('a file that cannot be read is an error, and hides no other plan', async () => {
	const repo = project({ '.fuel/plans/folder.md/x': '', '.fuel/plans/good.md': planText('Good') });
	symlinkSync('gone.md', repo.path('.fuel/plans/link.md'));
	const { code, stdout } = await repo.fuel('plan', 'check');
	expect([code, stdout]).toEqual([
		1,
		expect.stringMatching(/folder.md:1: error: it is a folder\n.*link.md:1: error.*\nChecked 3/),
	]);
});
