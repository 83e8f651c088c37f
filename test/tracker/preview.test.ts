import { expect, test } from 'vitest';
import { parsePlan } from '../../src/plan/parse.ts';
import { findPlan, slugOf } from '../../src/plan/store.ts';
import { acceptanceLines } from '../../src/terminal/plans/acceptance.ts';
import { previewAcceptance } from '../../src/tracker/accept/preview.ts';
import { summarize } from '../../src/tracker/accept/summary.ts';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { plan } from './support.js';

const tasks = [1, 2, 3, 4].map((n) => `- [ ] T${n} Task ${n}\n  - verify: \`check ${n}\`\n`).join('');

function epicOf(text) {
	const repo = project({ '.fuel/plans/draft-shop.md': text }, { git: false });
	const tracker = trackerOf(repo);
	const { id, plan_file } = tracker.accept('1');
	return {
		tracker,
		id,
		set: (key, change) => tracker.update(`${id}/${key}`, change),
		edit: (old, replacement) => repo.write({ [plan_file]: repo.read(plan_file).replace(old, replacement) }),
		preview: () =>
			tracker.use((db) => summarize(db.project, previewAcceptance(db, findPlan(db.project, id, repo.root)))),
	};
}

test.each([
	['an edit by hand', ({ set }) => set('T2', { title: 'Mine', verify: ['mine'] })],
	['a task added by hand', ({ tracker, id }) => tracker.add({ title: 'Extra', epic: id, verify: ['extra'] })],
	['an edit that the file overrides', ({ set, edit }) => [set('T2', { verify: ['mine'] }), edit('check 2', 'file')]],
	['edits of different fields', ({ set, edit }) => [set('T2', { title: 'Mine' }), edit('check 2', 'file')]],
	['a done task that is rewritten', ({ set, edit }) => [set('T1', { status: 'done' }), edit('check 1', 'file')]],
	['a cancelled task', ({ set }) => set('T3', { status: 'cancelled' })],
	['a task that left the plan', ({ edit }) => edit(/- \[ \] T4[^]*/, '')],
	['a new blocker', ({ edit }) => edit('Task 2\n', 'Task 2\n  - after: T1\n')],
])('after %s, the preview shows what accepting stores', (_, change) => {
	const epic = epicOf(plan(tasks));
	change(epic);
	const { verify, waves } = epic.preview();
	epic.tracker.accept(epic.id);

	const stored = epic.tracker.tasks().filter(({ status }) => status !== 'cancelled');
	const keyOf = (id) => epic.tracker.task(id).plan_key;
	expect(verify.map(({ command, keys }) => `${keys.join()} ${command}`).sort()).toEqual(
		stored.map((task) => `${task.plan_key ?? task.id} ${task.verify.join()}`).sort(),
	);
	expect(waves.flat().toSorted((left, right) => left.key.localeCompare(right.key))).toEqual(
		stored
			.filter(({ plan_key, status }) => plan_key && status !== 'done')
			.map(({ plan_key: key, title, blocked_by }) => ({ key, title, after: blocked_by.map(keyOf) })),
	);
});

test('the terminal lists the decisions, and marks a new command and puts it first', () => {
	const { edit, preview } = epicOf(plan(tasks).replace('## Tasks', 'Decisions to check:\n\n- Prices in cents\n\n$&'));
	edit('check 3', 'other');
	const text = acceptanceLines(preview()).join('\n');
	expect(text).toContain('Decisions to check:\n  - Prices in cents\n');
	expect(text).toContain('verify the work:\n  $ other  # T3 (new)\n  $ check 1  # T1\n');
});

test.each([
	['Decisions to check, the most costly to reverse first:\n\n- One\n  and more\n- Two\n\nLeft out:\n\n- No', 2],
	['The approach.\r\n**Decisions:**\r\n1. One and more\r\n2. Two', 2],
	['### Key decisions\n\n* One and more', 1],
	['Some decisions were made.\n\n- No', 0],
	['## Implementation Notes\n\nDecisions:\n\n- No', 0],
])('the decisions in %j', (text, amount) => {
	expect(parsePlan(`# Shop\n\n${text}\n`).decisions).toEqual(['One and more', 'Two'].slice(0, amount));
});

test.each([
	['Show the remaining quota on the customer dashboard', 'show-the-remaining-quota-on-the-customer'],
	[`${'a'.repeat(40)} 1234567 b`, `${'a'.repeat(40)}-1234567`],
	['a'.repeat(60), 'a'.repeat(48)],
	['???', 'plan'],
])('the file name for %j ends at a word', (title, slug) => {
	expect(slugOf(title)).toBe(slug);
});
