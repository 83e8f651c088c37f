import { expect, test } from 'vitest';
import { imported, jsonLines, lines } from './support.js';

const keys = ({ plan }) => plan.tasks.map(({ key }) => key);

test("Spec Kit's tasks may be headings, with a status and dependencies below", () => {
	const result = imported(
		lines(
			'# Tasks: Kit',
			'## Phase 1: Setup',
			'### T001 Workspace',
			'- **Status:** Done',
			'### T002 [P] Button',
			'**Depends**: T003, T009',
			'### [T003] Tokens',
			'## Phase 2: Release',
		),
	);
	expect(keys(result)).toEqual(['T001', 'T002', 'T003', 'T2']);
	expect(result.done).toEqual(['T001']);
	expect(result.after.T002).toContain('T003');
	expect(result.notes).toContain('002 depends on task 009, which is missing or deleted; dropped');
});

test('a range of steps is one task, and a step put between two others leaves no gap', () => {
	const result = imported(lines('# P', '## Task 1: A', '## Task 1.5: B', '## Tasks 2-3: C', '## Task 4: D'));
	expect(keys(result)).toEqual(['T1', 'T1.5', 'T2', 'T4']);
	expect(result.notes).toEqual([]);
});

test('headings among the steps and checkboxes outside them are reported', () => {
	const text = lines(
		'# P',
		'## Changes',
		'### 1. A',
		'### 2. B',
		'### Update the README',
		'## Checks',
		'- [ ] It runs',
		'## Final step: Ship',
	);
	expect(imported(text).notes).toEqual([
		'headings that are not steps were kept as text (2): line 5, line 8',
		'checkboxes outside the steps were kept as text (1): line 7',
	]);
});

test('a plan whose only checkboxes verify it has no steps', () => {
	const result = imported(lines('# P', '## Steps', '1. Add the toggle', '## Verification', '- [ ] It toggles'));
	expect(result.plans).toEqual([]);
});

test('numbered items with no checkbox are reported, but not mentions of a task', () => {
	const result = imported(
		lines(
			'## Phase 1',
			'- [ ] T001 A',
			'- ✅ T002 B',
			'- [ ] [P] [US1] T003 C',
			'',
			'| T004 | D |',
			'|---|---|',
			'',
			'<div>',
			'- [ ] T005 E',
			'</div>',
			'',
			'## Order',
			'- T001 goes first',
		),
	);
	expect(result.task('T003')).toMatchObject({ title: 'C', labels: ['US1'] });
	expect(result.notes).toEqual([
		'this looks like a task, but Markdown reads it as text or code',
		'numbered items with no checkbox were kept as text (2): T002 on line 3, T004 on line 6',
	]);
});

test('the checkboxes of a numbered group are tasks without numbers of their own', () => {
	expect(imported(lines('## 1. Code', '- [ ] 1.1 A', '## 2. Tests', '- [ ] B')).plan.tasks).toHaveLength(2);
});

test('a conditional block of Beads is a dependency', () => {
	const link = { depends_on_id: 'x-1', type: 'conditional-blocks' };
	const text = jsonLines({ id: 'x-1', title: 'A' }, { id: 'x-2', title: 'B', dependencies: [link] });
	expect(imported(text, { name: 'issues.jsonl' }).after).toEqual({ T1: '', T2: 'T1' });
});
