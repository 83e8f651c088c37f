import { describe, expect, test } from 'vitest';
import { imported, lines } from './support.js';

const titles = ({ plan }) => plan.tasks.map(({ key, title }) => `${key} ${title}`);

describe('todos in the front matter', () => {
	const todo = (id, content, status, ...more) => [
		`  - id: ${id}`,
		`    content: ${content}`,
		`    status: ${status}`,
		...more,
	];
	const plan = (...todos) =>
		lines(
			'---',
			'name: Tags',
			'overview: Tag photos.',
			...todos.flat(),
			'---',
			'## 1. Table',
			'One row.',
			'## 2. Form',
		);

	test('are the tasks, and the headings are text', () => {
		const result = imported(
			plan(
				'todos:',
				todo('table', 'Add the table', 'completed'),
				todo('form', '"Form: two fields"', 'cancelled'),
				todo('list', 'List them', 'in_progress', '    dependencies:', '      - table', '      - gone'),
			),
		);
		expect(titles(result)).toEqual(['T1 Add the table', 'T2 Form: two fields', 'T3 List them']);
		expect([result.plan.title, result.done, result.after.T3]).toEqual(['Tags', ['T1', 'T2'], 'T1 T2']);
		expect(result.task('T2').labels).toEqual(['status:cancelled']);
		expect(result.text).toContain('Tag photos.\n\n### 1. Table\n\nOne row.');
		expect(result.notes).toEqual([
			'list depends on gone, which is missing or deleted; dropped',
			'tasks with a status that plans do not have were imported as open (1): list in_progress',
		]);
	});

	test('may be many, and with none the headings are the steps', () => {
		const many = Array.from({ length: 90 }, (_, index) => todo(`t${index}`, `Do ${index}`, 'pending'));
		const result = imported(plan('todos:', ...many));
		expect([result.plan.tasks.length, result.text.includes('pending')]).toEqual([90, false]);
		expect(titles(imported(plan('todos: []')))).toEqual(['T1 Table', 'T2 Form']);
	});

	test.each([
		[todo('a', 'Form: two fields', 'pending'), 'tasks.md:6: front matter:'],
		[todo('a', '*bold', 'pending'), 'front matter: Unresolved alias'],
		[['  - id: a'], 'front matter: todos[0].content'],
	])('that cannot be read are refused: %j', (entry, message) => {
		expect(() => imported(plan('todos:', entry))).toThrow(message);
	});
});

describe('in a checklist', () => {
	test("Kiro's Depends is used, and (P) waits for no sibling", () => {
		const result = imported(
			lines(
				'- [ ] 1. Tags',
				'- [ ] 1.1 Form',
				'  - _Depends: 1.3_',
				'- [ ] 1.2 Icon (P)',
				'- [ ] 1.3 (P) Table',
				'- [ ] 2. Search',
				'- [ ] 2.1 (P) Index',
			),
		);
		expect(result.after).toMatchObject({ 'T1.1': 'T1.3', 'T1.2': '', 'T1.3': '', 'T2.1': 'T1' });
		expect(
			imported(lines('_Requirements: 1_', '## A', '- [ ] 1.1 (P) A', '## B', '- [ ] 2.1 (P) B')).after['T2.1'],
		).toBe('T1.1');
		expect([result.task('T1.2').title, result.task('T1.3').title, result.notes]).toEqual(['Icon', 'Table', []]);
	});

	test('a dependency or a state that cannot be used is reported', () => {
		const { after, notes } = imported(
			lines(
				'- [ ] 1.1 A',
				'  - Status: done',
				'- [ ] 1.2 B',
				'  - Depends on: the new table',
				'- [ ] 1.3 C (depends on 1.1, 9.9)',
				'',
				'Task 1.2 blocks the release. Lodash 4.17 is done for.',
			),
		);
		expect(after['T1.3']).toBe('T1.1 T1.2');
		expect(notes).toEqual([
			'dependencies that name no task were kept as text (1): 1.2 on line 3',
			'tasks whose text says done, but whose box is empty, stay open (1): line 1',
			'notes on order or progress outside the tasks were kept as text (1): line 7',
			'1.3 depends on 9.9, which is missing or deleted; dropped',
		]);
	});
});

describe('under numbered headings', () => {
	test.each([
		['**Depends on:** Phase 1', 'T01'],
		['**Depends on**: Phase 01 (unlike Phase 3)', 'T01'],
		['Depends on: Phases 1 and 2', 'T01 T02'],
		['- Dependencies: 1-2', 'T01 T02'],
		['**Blocked by:**\n\n- Phase 1\n- Phase 2: B', 'T01 T02'],
		['```\nDepends on: Phase 2\n```\nDepends on: Phase 1', 'T01'],
		['Depends on: Nothing, not even Phase 1', ''],
		['Depends on: 2 new tables', 'T03'],
		['Status: 200 OK\n\n    Status: done', 'T03'],
	])('%j waits for "%s"', (statement, expected) => {
		const { after, notes } = imported(
			lines('## Phase 01: A', '## Phase 02: B', '## Phase 03: C', '## Phase 04: D', statement),
		);
		expect(after.T04).toBe(expected);
		expect(notes.length).toBe(statement.includes('tables') ? 1 : 0);
	});

	test('a step that states nothing waits for all that went side by side above it', () => {
		const stated = 'Depends on: Step 1';
		const { after } = imported(lines('## Step 1: A', '## Step 2: B', stated, '## Step 3: C', stated, '## Step 4: D'));
		expect(after).toEqual({ T1: '', T2: 'T1', T3: 'T1', T4: 'T2 T3' });
	});

	test('ticks in a list of the steps and status lines are used, and a table of progress is reported', () => {
		const result = imported(
			lines(
				'# Roadmap',
				'- [x] **Phase 1: Table** - rows (completed)',
				'- [ ] **Phase 2: Form**',
				'- [x] **Phase 7: Gone**',
				'## Phase 01: Table',
				'## Phase 2: Form',
				'**Status**: ✅ Complete (3 May)',
				'## Phase 3: List',
				'Status: In progress',
				'## Progress',
				'| 3. List | Complete |',
			),
		);
		expect(result.done).toEqual(['T01', 'T2']);
		expect(result.notes).toEqual([
			'checkboxes outside the steps were kept as text (1): line 4',
			'notes on order or progress outside the tasks were kept as text (1): line 11',
			'tasks with a status that plans do not have were imported as open (1): 3 in progress',
		]);
	});

	test('a heading that only groups steps is no task, and what it states holds for them', () => {
		const result = imported(
			lines(
				'## Chunk 1: Data ✅',
				'### Task 1: A',
				'## Chunk 2: Screens',
				'They share a layout.',
				'### Task 2: B',
				'### Task 3: C',
				'## Chunk 3: Docs',
				'Depends on: Chunk 1',
				'### Task 4: D',
				'### Task 5: E',
				'Depends on: Chunk 2',
			),
		);
		expect(result.after).toEqual({ T1: '', T2: 'T1', T3: 'T2', T4: 'T1', T5: 'T1 T2 T3' });
		expect([result.done, result.notes]).toEqual([['T1'], []]);
		expect(result.task('T2').description).toBe('From "Chunk 2: Screens".');
		expect(result.text).toContain('### Chunk 2: Screens\n\nThey share a layout.');
	});

	test('a title keeps its full-width characters', () => {
		expect(titles(imported(lines('## Phase １：表を作る（第２版）', '## Phase ２）画面')))).toEqual([
			'T1 表を作る（第２版）',
			'T2 画面',
		]);
	});
});

test("Task Master's complexity may be text", () => {
	const tasks = ['8', 'Medium', 'low', 'trivial', 'spicy'].map((complexity, id) => ({ id, title: 'A', complexity }));
	const { plan, notes } = imported({ tasks }, { name: 'tasks.json' });
	expect(plan.tasks.map(({ complexity }) => complexity)).toEqual([
		'complex',
		'moderate',
		'simple',
		'trivial',
		'simple',
	]);
	expect(notes).toEqual(['4 has the unknown complexity "spicy"']);
});
