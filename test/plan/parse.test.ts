import { describe, expect, test } from 'vitest';
import { setTicks, stampPlan } from '../../src/plan/write/edit.ts';
import { limits } from '../../src/plan/model.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { planFileOf } from '../../src/plan/store.ts';
import { example, planText } from '../../harness/plans.js';

const content = ({ line: _line, endLine: _endLine, box: _box, ...item }) => item;
const gist = ({ title, mode, created, tasks, criteria, findings }) => ({
	title,
	mode,
	created,
	findings,
	tasks: tasks.map(content),
	criteria: criteria.map(content),
});
const read = (text) => planFileOf('plan.md', Buffer.from(text)).plan;
const tasksOf = (...lines) => parsePlan(planText('P', lines)).tasks;
const titles = ({ tasks }) => tasks.map(({ title }) => title);

test('reads every part of a plan', () => {
	expect(gist(read(example))).toMatchObject({
		title: 'Rate limit the API',
		mode: 'pre-planned',
		created: '2026-03-02T09:15:00.120Z',
		findings: [],
		criteria: [{ key: 'AC1', verify: ['npm test -- limit'] }, { title: 'The dashboard shows the remaining quota' }],
		tasks: [
			{ key: 'T1', done: true, lane: 'backend', files: [{ path: 'src/bucket.ts', isNew: true }] },
			{
				title: 'Apply it in the middleware',
				after: ['T1'],
				covers: ['AC1'],
				priority: 1,
				complexity: 'moderate',
				description: 'Anything else under an item is its description.',
			},
			{ key: 'T3', done: false, lane: 'frontend', verify: ['npm test -- quota'] },
		],
	});
});

describe('a plan reads as the clean file with', () => {
	const forms = {
		'a BOM': (text) => `\uFEFF${text}`,
		CRLF: (text) => text.replaceAll('\n', '\r\n'),
		'CR alone': (text) => text.replaceAll('\n', '\r'),
		'UTF-16 LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
		'UTF-16 BE and no BOM': (text) => Buffer.from(text, 'utf16le').swap16(),
		'YAML front matter': (text) => `---\n# owner\ntitle: Other\ntags:\n  - api\n---\n${text}`,
		'TOML front matter': (text) => `+++\ntitle = "Other"\n+++\n\n${text}`,
		'rules around it': (text) => `---\n${text}\n---\n`,
		tabs: (text) => text.replace(/^ {2}/gm, '\t').replace(/- \[/g, '-\t['),
		'four spaces': (text) => text.replace(/^ {2}/gm, '    '),
		'fields aligned with the title': (text) => text.replace(/^ {2}-/gm, '      -'),
		'* bullets': (text) => text.replace(/^( *)- /gm, '$1* '),
		'+ bullets': (text) => text.replace(/^( *)- /gm, '$1+ '),
		numbers: (text) => text.replace(/^- /gm, '1. ').replace(/^ {2}/gm, '   '),
		'numbers above fields indented by two': (text) => text.replace(/^- /gm, '12) '),
		'pasted bullets': (text) => text.replace(/^- /gm, '• '),
		'no space after the bullet': (text) => text.replace(/^- /gm, '-'),
		'no-break spaces': (text) => text.replaceAll(' ', '\u00a0'),
		'[X]': (text) => text.replace('[x]', '[X]'),
		'bold keys': (text) => text.replace(/\] ((?:T|AC)\d)/g, '] **$1**'),
		'bold keys with colons': (text) => text.replace(/\] ((?:T|AC)\d)/g, '] **$1:**'),
		'bold items': (text) => text.replace(/\] (.*)/g, '] **$1**'),
		'bold field names': (text) => text.replace(/^( {2}- |)(\w+):/gm, '$1**$2:**'),
		'a bold title': (text) => text.replace(/^# (.*)/, '# **$1**'),
		'lower-case keys': (text) => text.replace(/\b(T|AC)\d/g, (key) => key.toLowerCase()),
		'upper-case headings': (text) => text.replace(/^##.*/gm, (line) => line.toUpperCase()),
		'deeper headings': (text) => text.replace(/^#/gm, '##'),
		'headings of one level': (text) => text.replace(/^#+/gm, '#'),
		'underlined headings': (text) => text.replace(/^# (.*)/, '$1\n===').replace(/^## (.*)/gm, '$1\n---'),
		'decorated headings': (text) => text.replace(/^## (.*)/gm, '## 2. ✅ $1:').replace(/^### (.*)/gm, '## [$1]'),
		'no blank lines': (text) => text.replace(/\n\n(?! )/g, '\n'),
		'blank lines everywhere': (text) => text.replaceAll('\n', '\n\n'),
		'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
		'a joined header': (text) => text.replace('Mode: pre-planned\n', 'Owner: Ada Mode: pre-planned '),
		'wrapped lines': (text) => text.replace('Apply it in', 'Apply it\n      in').replace('verify: ', 'verify:\n    '),
		'fields without bullets': (text) => text.replace(/^ {2}- /gm, '  '),
		'fields without bullets, joined by a formatter': (text) => text.replace(/\n {2}- /g, ' '),
		'fields as a paragraph': (text) =>
			text.replace('  - after: T2\n  - covers: AC2\n  - ', '\n  after: T2\n  covers: AC2\n  '),
		'examples in code and comments': (text) =>
			text.replace('### Backend', '```\n- [ ] no\n```\n\n<!--\n- [ ] nor this\n-->\n\n### Backend'),
	};
	test.each(Object.entries(forms))('%s', (_name, change) => {
		const changed = change(example);
		expect(changed).not.toBe(example);
		expect(gist(read(changed))).toEqual(gist(read(example)));

		const { text, plan } = planFileOf('plan.md', Buffer.from(changed));
		const stamped = parsePlan(
			setTicks(
				stampPlan(text, plan, { id: 'e-abc123' }),
				new Map([
					['T1', false],
					['T3', true],
				]),
			),
		);
		expect(stamped).toMatchObject({ id: 'e-abc123', title: plan.title });
		expect(stamped.tasks.map(({ done }) => done)).toEqual([false, false, true]);
	});
});

test('reads the one-line form, also when it is wrapped', () => {
	for (const space of [' ', '\n  ']) {
		const line = ['- [ ] Frontend: Login form --', 'DoD: the type: field works |', 'Dep:T1', '| P:HIGH'].join(space);
		expect(tasksOf(line)).toMatchObject([
			{
				title: 'Login form',
				lane: 'frontend',
				description: 'Done when: the type: field works',
				after: ['T1'],
				priority: 1,
			},
		]);
	}
});

test.each([
	'Delete old files: `a.ts`, `b.ts`',
	'Show a badge for priority: high',
	'Run it after: the deploy has finished',
	'Parse `x | Dep:T1` and `verify: y`',
	'Fix: the login form',
])('a colon in "%s" starts no field', (title) => {
	expect(tasksOf(`- [ ] T1 ${title}`)).toMatchObject([{ title, after: [], files: [], verify: [], priority: 2 }]);
});

test('a title that was wrapped before a word like "type:" stays whole', () => {
	const start = 'Reject each request that the gateway passes on to us with the wrong content';
	expect(tasksOf(`- [ ] ${start}`, '      type: plain text, say')[0].title).toBe(`${start} type: plain text, say`);
});

test('Chinese that was wrapped gains no space, and Korean keeps its own', () => {
	expect(titles({ tasks: tasksOf('- [ ] 添加令牌', '      桶', '- [ ] 토큰', '      버킷') })).toEqual([
		'添加令牌桶',
		'토큰 버킷',
	]);
});

test('what a formatter changes in prose is not a change of wording', () => {
	const [before, after] = [
		['a|b', '-|-', '', '> one two', '> three', '', '***', '', '~~~sh', 'x', '~~~', '', '*so* 2 * 3'],
		['a   | b', '--- | ---', '', '> one', '> two three', '', '---', '', '```sh', 'x', '```', '', '_so_ 2 \\* 3'],
	].map((lines) => parsePlan(planText('P', ['- [ ] A', '', ...lines.map((line) => `  ${line}`)])).wording);
	expect(after).toBe(before);
});

test('only the code spans that lead a verify field are commands', () => {
	const fields = ['`a` and `b` prints `ok`', 'pytest test\\_\\*.py', 'none'].map((value) => `  - verify: ${value}`);
	expect(tasksOf('- [ ] A', ...fields)[0].verify).toEqual(['a', 'b', 'pytest test_*.py']);
});

test('a path outside backticks survives being taken for bold', () => {
	expect(tasksOf('- [ ] A', '  - files: src/**init**.py (new), a\\_b.py')[0].files).toEqual([
		{ path: 'src/__init__.py', isNew: true },
		{ path: 'a_b.py', isNew: false },
	]);
});

test('without a Mode line, tasks make a plan pre-planned and criteria alone self-guided', () => {
	const criteria = '# P\n\nDark mode: on.\n\n## Acceptance Criteria\n\n- [ ] Fast\n';
	expect(parsePlan(criteria)).toMatchObject({ mode: 'self-guided', findings: [] });
	expect(parsePlan(`${criteria}\n## Steps\n\n- [ ] Cache\n`)).toMatchObject({
		mode: 'pre-planned',
		tasks: [{ title: 'Cache' }],
	});
});

test('a checkbox under a task is its description', () => {
	const plan = parsePlan(planText('P', ['- [ ] T1 A', '  - [ ] T1.1 step']));
	expect(plan).toMatchObject({ tasks: [{ description: '- [ ] T1.1 step' }], findings: [] });
});

test("the tasks go on after one phase's criteria", () => {
	const plan = parsePlan(planText('P', ['- [ ] A', '### Acceptance Criteria', '- [ ] Good', '### Phase 2', '- [ ] B']));
	expect([titles(plan), plan.criteria.length, plan.findings]).toEqual([['A', 'B'], 1, []]);
});

test.each([
	['a plain bullet', ['- Lost']],
	['a plain bullet in a group', ['- Group', '  - [ ] B', '  - Lost']],
	['a box with no space', ['- [] Lost']],
	['a box with another mark', ['- [~] Lost']],
	['a box with no bullet', ['[ ] Lost']],
	['a box with no bullet after a field', ['  - verify: `x`', '[ ] Lost']],
	['a dash for a bullet', ['– [ ] Lost']],
	['a ballot box', ['', '☐ Lost']],
	['a box indented too far', ['        - [ ] Lost']],
	['a keyed task indented under another', ['  - [ ] T2 Lost']],
	['a heading', ['### T2: Lost']],
	['a table row', ['', '| done | task |', '|-|-|', '| [ ] | Lost |']],
	['an open fence', ['```', '- [ ] B', '- [ ] Lost']],
	['an open comment', ['<!--', '- [ ] Lost']],
	['HTML', ['<details>', '- [ ] Lost']],
	['code', ['', 'Text', '', '    - [ ] Lost']],
	['another section', ['## Later', '- [ ] Lost']],
	['the notes', ['## Progress Log', '- [ ] Lost']],
])('a would-be task in %s gets a warning at its line', (_name, lines) => {
	const { findings } = parsePlan(planText('P', ['- [ ] T1 A', ...lines]));
	expect(findings.at(-1)).toMatchObject({ severity: 'warning', line: 7 + lines.length });
});

test.each([
	['size', () => 'x'.repeat(limits.planBytes + 1), /16 MB/],
	['lines', () => '\n'.repeat(limits.lines + 1), /500000 lines/],
	['nesting', () => `${'> - '.repeat(100_000)}x`, /30 deep/],
	['blocks', () => `${'- '.repeat(25)}x\n\ny\n\n`.repeat(20_000), /paragraphs, lists/],
	['items', () => '- [ ] x\n'.repeat(limits.items + 1), /50000 tasks/],
	['text', () => '# P\n\0', /NUL/],
])('a plan past the limit on %s is refused', (_name, text, message) => {
	expect(parsePlan(text())).toMatchObject({
		tasks: [],
		findings: [{ code: 'unreadable', message: expect.stringMatching(message) }],
	});
});

test('"Task 1" in a dependency is T1', () => {
	expect(parsePlan('# P\n\n- [ ] A\n- [ ] B\n  - depends on: Task 1\n').tasks[1].after).toEqual(['T1']);
});
