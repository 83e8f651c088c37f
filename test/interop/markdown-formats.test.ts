import { describe, expect, test } from 'vitest';
import { imported, lines } from './support.js';

const titles = ({ plan }) => plan.tasks.map(({ key, title }) => `${key} ${title}`);

describe('Spec Kit', () => {
	const file = lines(
		'---',
		'description: "Task list"',
		'---',
		'# Tasks: Photo albums',
		'',
		'**Input**: the design.',
		'',
		'## Phase 1: Setup',
		'',
		'- [X] T001 Create the project',
		'- [ ] T002 [P] Add the linter',
		'- [ ] T003 [P] Add CI',
		'',
		'## Phase 2: User Story 1 (Priority: P1)',
		'',
		'**Goal**: See albums.',
		'',
		'- [ ] T004 [P] [US1] Album model',
		'- [ ] T004a [P] [US1] Photo model, named like T009',
		'- [ ] T005 [P] [US1] Service (depends on T004, T004a)',
		'  - [ ] lists albums',
		'- [ ] **T006** [US1] Route (depends on T002-T004)',
		'',
		'## Validation',
		'',
		'- [ ] Every entity has a model',
		'',
		'```',
		'- [ ] T099 Example',
		'```',
	);

	test('phases and [P] give the order, and only "depends on" names a dependency', () => {
		const { format, after, done } = imported(file);
		expect([format, done]).toEqual(['spec-kit', ['T001']]);
		expect(after).toEqual({
			T001: '',
			T002: 'T001',
			T003: 'T001',
			T004: 'T002 T003',
			T004a: 'T002 T003',
			T005: 'T002 T003 T004 T004a',
			T006: 'T002 T003 T004 T004a T005',
		});
	});

	test('the story is a label, its priority is kept, and the prose is the plan', () => {
		const { plan, task, text, notes } = imported(file);
		expect([plan.title, plan.findings]).toEqual(['Photo albums', []]);
		expect(task('T004')).toMatchObject({ title: 'Album model', labels: ['US1'], priority: 1 });
		expect(task('T005').description).toContain('- [ ] lists albums');
		expect(text).toContain('### Phase 2: User Story 1 (Priority: P1)\n\n**Goal**: See albums.');
		expect(text).toContain('- ☐ Every entity has a model');
		expect(notes).toEqual(['checkboxes with no number were kept as text (1): line 26']);
	});

	test('a stated dependency on a later task wins over the order', () => {
		const { after, notes } = imported(lines('- [ ] T001 First (depends on T002)', '- [ ] T002 Second'));
		expect(after).toEqual({ T001: 'T002', T002: '' });
		expect(notes).toEqual(['T002 no longer waits for T001, which made a cycle: T001 → T002 → T001']);
	});

	test('a very long task gets a short title and keeps its text', () => {
		const text = 'Build the thing and more '.repeat(20).trim();
		const task = imported(`- [ ] T001 ${text}`).task('T001');
		expect([task.title.length < 125, task.description]).toEqual([true, text]);
	});
});

describe('OpenSpec', () => {
	test('groups are no tasks, and the tasks form one chain', () => {
		const result = imported(lines('## 1. Model', '- [x] 1.1 Fields', '- [ ] 1.2 Tests', '## 2. CLI', '- [ ] 2.1 Flag'));
		expect(result).toMatchObject({ format: 'openspec', done: ['T1.1'], plan: { title: 'shop' } });
		expect(result.after).toEqual({ 'T1.1': '', 'T1.2': 'T1.1', 'T2.1': 'T1.2' });
		expect(result.task('T2.1').description).toBe('From "2. CLI".');
	});

	test('a finished task in the middle does not let the later ones start early', () => {
		expect(imported(lines('- [ ] 1.1 A', '- [x] 1.2 B', '- [ ] 1.3 C')).after['T1.3']).toBe('T1.1 T1.2');
	});
});

describe('Kiro', () => {
	test('[ ]* is optional, [-] is open, and requirements name no task', () => {
		const { format, after, done, task, notes } = imported(
			lines(
				'- [-] 1. Store',
				'  - [x] 1.1 Schema',
				'  - [ ]* 1.2 Property tests',
				'  - [ ] 1.3 Import',
				'    - _Requirements: 2, 1.2_',
				'- [ ] 2. Checkpoint',
			),
		);
		expect([format, done]).toEqual(['kiro', ['T1.1']]);
		expect(after).toEqual({ 'T1.1': '', 'T1.2': 'T1.1', 'T1.3': 'T1.1', T1: 'T1.1 T1.2 T1.3', T2: 'T1' });
		expect(task('T1.2')).toMatchObject({ title: 'Property tests', labels: ['optional'] });
		expect(task('T1.3').description).toBe('- _Requirements: 2, 1.2_\n\nPart of T1: Store');
		expect(task('T1').description).toBe('');
		expect(notes).toEqual(['tasks with a status that plans do not have were imported as open (1): 1 [-]']);
	});

	test('unindented subtasks nest by number, and a number may occur twice', () => {
		const result = imported(lines('- [ ] 1. Parent', '- [ ] 1.1 Once', '- [ ] 1.1 Twice', '- [ ] 2. Next'));
		expect(titles(result)).toEqual(['T1.1 Once', 'T3 Twice', 'T1 Parent', 'T2 Next']);
		expect(result.after.T1).toBe('T1.1 T3');
		expect(result.notes).toEqual(['1.1 is used twice; both are kept, and the number means the first']);
	});

	test('waves give the order, and a checkpoint that they leave out keeps its place', () => {
		const waves = {
			waves: [
				{ id: 0, tasks: ['1.1', '1.2'] },
				{ id: 1, tasks: ['3.1', '7.7'] },
			],
		};
		const { after, notes } = imported(
			lines(
				'- [ ] 1. A',
				'  - [ ] 1.1 B',
				'  - [ ] 1.2 C',
				'- [ ] 2. Checkpoint',
				'- [ ] 3. D',
				'  - [ ] 3.1 E',
				'- [ ] 4. Final',
				'',
				'```json',
				JSON.stringify(waves),
				'```',
			),
		);
		expect(after).toEqual({
			'T1.1': '',
			'T1.2': '',
			T1: 'T1.1 T1.2',
			T2: 'T1 T1.1 T1.2',
			'T3.1': 'T2',
			T3: 'T3.1',
			T4: 'T3 T3.1',
		});
		expect(notes).toEqual(['the waves name 7.7, which is not a task']);
	});
});

describe('numbered headings', () => {
	test("a task's small steps and quoted files are its description, and its files are read", () => {
		const quoted = ['````markdown', '# Guide', '## Task 9: Quoted', '```', '- [ ] 1. Quoted', '```', '````'].join('\n');
		const result = imported(
			lines(
				'# Search Implementation Plan',
				'**Goal:** Find things.',
				'',
				'### Task 1: Index',
				'**Files:**',
				'- Create: `src/index.ts`',
				'- Modify: `src/app.ts:10-20`',
				'',
				'- [x] **Step 1: Test**',
				'',
				'---',
				'',
				'### Task 2: Guide',
				'#### Step 1: Write it',
				quoted,
				'- [x] One',
				'- [ ] Two',
				'## Acceptance Criteria',
				'- [ ] It is quick',
				'## Verification',
				'Run it.',
			),
		);
		expect(result).toMatchObject({
			format: 'markdown',
			done: ['T1'],
			plan: { title: 'Search', criteria: [], findings: [] },
		});
		expect(result.after).toEqual({ T1: '', T2: 'T1' });
		expect(result.task('T1').files).toEqual([
			{ path: 'src/index.ts', isNew: true },
			{ path: 'src/app.ts', isNew: false },
		]);
		expect(result.task('T2').description).toContain(quoted);
		expect(result.text).toContain('- ☐ It is quick\n\n### Verification\n\nRun it.');
	});

	test('a quoted file whose own code blocks use the same fence hides no step and adds none', () => {
		const quoted = ['```markdown', '```bash', 'npm test', '```', '## Task 7: Quoted', '```'];
		const result = imported(lines('## Task 1: A', ...quoted, '## Task 2: B', '```js', 'x', '```', '## Task 4: D'));
		expect(titles(result)).toEqual(['T1 A', 'T2 B', 'T4 D']);
		expect(result.notes).toEqual(['the step before 4 was not found']);
	});

	test('colour codes from a terminal hide no step', () => {
		expect(titles(imported(lines('\x1b[32m## Task 1: A\x1b[0m', '## Task 2: B')))).toEqual(['T1 A', 'T2 B']);
	});

	test('a phase comes after its steps, whose numbers may restart', () => {
		const result = imported(
			lines('## Phase 1: Base ✅', 'Wire it up.', '### 1. A', '### 2. B', '## Phase 2: UI', 'Intro.', '### Step 1 — C'),
		);
		expect(result.after).toEqual({ 'T1.1': '', 'T1.2': 'T1.1', T1: 'T1.1 T1.2', 'T2.1': 'T1', T2: 'T2.1' });
		expect([result.done, result.task('T2').description]).toEqual([['T1.1', 'T1.2', 'T1'], 'Intro.']);
	});

	test.each([
		['1. A', '2. B'],
		['**Step 1:** A', '🚀 Step 2 B'],
		['Schritt 1: A', 'Schritt 2: B'],
		['Étape 1 : A', 'Étape 2 : B'],
		['Шаг 1. A', 'Шаг 2. B'],
		['步骤 1：A', '步骤 2：B'],
		['第一步：A', '第二步：B'],
		['ステップ１：A', 'ステップ２：B'],
		['1단계: A', '2단계: B'],
		['Phase A: A', 'Phase B: B'],
		['1️⃣ A', '2️⃣ B'],
	])('"%s" is a step', (first, second) => {
		expect(titles(imported(lines('# Plan', `### ${first}`, `### ${second}`)))).toEqual(['T1 A', 'T2 B']);
	});

	test('options, risks and the chapters of a document are not steps', () => {
		const result = imported(
			lines(
				'# Plan',
				'## Design decisions',
				'### 1. Use SQL',
				'## Option 1: X',
				'## Option 2: Y',
				'## OAuth 2: notes',
				'Text.',
				'## Changes',
				'### 1. A',
				'### 2. B',
				'## Risks',
				'### 1. Slow',
			),
		);
		expect(titles(result)).toEqual(['T1 A', 'T2 B']);
		expect(titles(imported(lines('## 1. Scope', '## 2. Work', '### Step 1: A', '### Step 2: B')))).toEqual([
			'T1 A',
			'T2 B',
		]);
	});

	test('a plain checklist is taken in order, and prose gives no plan', () => {
		expect(imported(lines('# Chores', '- [x] A', '- [ ] B', '  - [ ] C')).after).toEqual({
			T1: '',
			T2: 'T1',
			T3: 'T2',
		});
		expect(imported(lines('# Idea', '## 2024 in review', 'Words.')).plans).toEqual([]);
	});
});

test.each([
	[
		'conflict markers',
		lines('- [ ] 1.1 A', '<<<<<<< HEAD', '- [ ] 1.2 B'),
		'tasks.md:2: unresolved merge conflict markers',
	],
	['a NUL byte', 'a\nb\0', 'tasks.md:2: this is not text'],
	['deep nesting', `${'>'.repeat(500)} - [ ] 1. A`, 'tasks.md:1: lists and quotes may nest at most 30 deep'],
	['broken waves', lines('- [ ] 1. A', '```json', '{"waves": [', '{"tasks": 1}]}', '```'), 'tasks.md:4: waves[0]'],
	['a Fuel plan', lines('# Epic: A', '## Tasks', '- [ ] T1 B'), 'is a Fuel plan already'],
])('a file with %s is refused', (_, text, message) => {
	expect(() => imported(text)).toThrow(message);
});

test('a task that an unclosed fence swallows is reported', () => {
	expect(imported(lines('- [ ] 1.1 A', '', '```', '- [ ] 1.2 B')).notes).toEqual([
		'this looks like a task, but Markdown reads it as text or code',
	]);
});
