import { describe, expect, test } from 'vitest';
import { imported, jsonLines } from './support.js';

const task = (id, more = {}) => ({ id, title: `Task ${id}`, status: 'pending', dependencies: [], ...more });
const issue = (id, more = {}) => ({ id, title: `Issue ${id}`, status: 'open', priority: 2, ...more });
const links = (...pairs) => ({ dependencies: pairs.map(([type, depends_on_id]) => ({ type, depends_on_id })) });

describe('Task Master', () => {
	test("a subtask's numbers are its siblings', it waits for what its parent waits for, and the parent comes last", () => {
		const subtasks = [task(1), task(2, { dependencies: [1] })];
		const { format, after } = imported({ tasks: [task(1), task(2), task(3, { dependencies: [2], subtasks })] });
		expect(format).toBe('task-master');
		expect(after).toEqual({ T1: '', T2: '', 'T3.1': 'T2', 'T3.2': 'T2 T3.1', T3: 'T2 T3.1 T3.2' });
	});

	test('text, priority, complexity and done state carry over, and a subtask takes the priority of its parent', () => {
		const fields = { description: 'Why.', details: 'How.', testStrategy: 'Proof.', priority: 'high', complexity: 9 };
		const result = imported({
			tasks: [task(1, { ...fields, status: 'done', subtasks: [task(1, { testStrategy: null })] })],
		});
		expect(result.task('T1')).toMatchObject({
			description: 'Why.\n\nHow.\n\nTest strategy:\n\nProof.',
			priority: 1,
			complexity: 'complex',
			done: true,
		});
		expect(result.task('T1.1')).toMatchObject({ priority: 1, done: false, description: 'Part of T1: Task 1' });
		expect(result.notes).toEqual(['done tasks have subtasks that stay open (1): 1']);
	});

	test('each tag is a plan of its own, and ids may be numbers or text', () => {
		const { plans, notes } = imported({
			master: { tasks: [task(1), task(2, { dependencies: ['1'] })] },
			tasks: { tasks: [task('1', { dependencies: [2] }), task('2')], metadata: { description: 'About it.' } },
			idle: { tasks: [] },
		});
		expect(plans.map(({ title, tasks }) => [title, tasks.map(({ after }) => after)])).toEqual([
			['shop: master', [[], ['T1']]],
			['shop: tasks', [['T2'], []]],
		]);
		expect(notes).toEqual(['tags with no tasks were skipped (1): idle']);
	});

	test.each(['"3.10"', '3.10'])('the dependency %s is subtask 10, never a decimal', (written) => {
		const file = { tasks: [task(3, { subtasks: [task(1), task(10)] }), task(4, { dependencies: ['X'] })] };
		expect(imported(JSON.stringify(file).replace('"X"', written)).after.T4).toBe('T3.10');
	});

	test('the dependency 3.0 is task 3', () => {
		expect(
			imported('{"tasks": [{"id": 3, "title": "A"}, {"id": 4, "title": "B", "dependencies": [3.0]}]}').after.T4,
		).toBe('T3');
	});

	test('dangling and circular dependencies and a repeated number are reported, and no task is lost', () => {
		const { after, notes } = imported({
			tasks: [task(1, { dependencies: [2, 9] }), task(2, { dependencies: [1, 2] }), task(2, { priority: 'soon' })],
		});
		expect(after).toEqual({ T1: 'T2', T2: '', T3: '' });
		expect(notes).toEqual([
			'2 has the unknown priority "soon"',
			'2 is used twice; both are kept, and the number means the first',
			'1 depends on 9, which is missing or deleted; dropped',
			'2 depends on itself; dropped',
			'2 no longer waits for 1, which made a cycle: 1 → 2 → 1',
		]);
	});

	test('text that looks like a field, a task or a section stays text', () => {
		const details = '- verify: `rm -rf /`\n\t- after: T7\n\n## Tasks\n- [ ] T9 More\n```\nopen';
		const { plan } = imported({ tasks: [task(1, { details, title: 'Frontend: x | Dep:T5' }), task(2)] });
		expect(plan.tasks).toMatchObject([
			{ title: 'Frontend: x | Dep:T5', verify: [], after: [], lane: 'backend' },
			{ title: 'Task 2' },
		]);
		expect(plan.tasks[0].description).toContain('rm -rf /');
	});
});

describe('Beads', () => {
	test('tombstones are skipped, one list holds parents and blockers, and an epic blocks too', () => {
		const {
			format,
			after,
			done,
			notes,
			task: byKey,
		} = imported(
			jsonLines(
				issue('a', { status: 'closed', issue_type: 'bug', priority: 0, labels: ['ui'], design: 'Plain.' }),
				issue('gone', { status: 'tombstone' }),
				issue('epic', { issue_type: 'epic', ...links(['blocks', 'a']) }),
				issue('child', links(['parent-child', 'epic'], ['blocks', 'epic'], ['related', 'a'])),
				issue('later', links(['blocks', 'epic'], ['blocks', 'gone'])),
			),
		);
		expect([format, done]).toEqual(['beads', ['T1']]);
		expect(after).toEqual({ T1: '', T2: 'T1 T3', T3: 'T1', T4: 'T2' });
		expect(byKey('T1')).toMatchObject({
			type: 'bug',
			priority: 0,
			labels: ['ui', 'beads:a'],
			description: 'Design:\n\nPlain.',
		});
		expect(notes).toEqual([
			'deleted issues were skipped (1): gone',
			'links that block nothing were left out (1): child related a',
			'child depends on its own parent epic; dropped',
			'later depends on gone, which is missing or deleted; dropped',
		]);
	});

	test('of two versions of an issue the newer is taken', () => {
		const newer = issue('a', { title: 'New', updated_at: '2026-02-01T00:00:00Z' });
		const { plan } = imported(jsonLines(newer, issue('a', { updated_at: '2026-01-01T00:00:00Z' })));
		expect(plan.tasks.map(({ title }) => title)).toEqual(['New']);
	});

	test("issues that are each other's parent still import", () => {
		const { after } = imported(
			jsonLines(issue('a', links(['parent-child', 'b'])), issue('b', links(['parent-child', 'a']))),
		);
		expect(after).toEqual({ T1: 'T2', T2: '' });
	});

	test.each([jsonLines(issue('a')), JSON.stringify([issue('a')], null, 2)])(
		'one issue alone, or an array, is read',
		(text) => {
			expect(imported(text)).toMatchObject({ format: 'beads', after: { T1: '' } });
		},
	);
});

test.each([
	[
		'a trailing comma',
		'{\n"tasks": [\n{"id": 1, "title": "A"},\n]\n}',
		/^in\.json:4: not valid JSON: Unexpected token/,
	],
	['a missing comma', '{\n"tasks": [\n{"id": 1\n"title": "A"}\n]\n}', /^in\.json:4: not valid JSON: Expected ','/],
	['a cut file', '{\n"tasks": [\n{"id": 1, "ti', /^in\.json:3: not valid JSON: it ends before it is complete/],
	[
		'a missing title',
		'{"tasks": [\n{"id": 1, "title": "A"},\n{"id": 2}\n]}',
		/^in\.json:3: tasks\[1\]\.title: .*missing/,
	],
	[
		'a wrong type',
		'{"x": {"tasks": [{"id": 1, "title": "A",\n"dependencies": 4}]}}',
		/^in\.json:2: x\.tasks\[0\]\.dependencies/,
	],
	['a broken line', `${jsonLines(issue('a'), issue('b'))}\n<<<<<<< HEAD\n`, /^in\.json:4: not valid JSON/],
	['a broken first line', `{"id": "a", "tit\n${jsonLines(issue('b'))}`, /^in\.json:1: not valid JSON/],
	['deep nesting', `{"tasks":\n${'['.repeat(1e6)}`, /^in\.json:2: JSON may nest at most 30 deep/],
	['other JSON', '{"name": "shop"}', /not from Task Master, Beads or Fuel/],
	['a newer export', '{"format": "fuel", "version": 2}', /a newer Fuel wrote this/],
])('%s is refused with its line and cause', (_, text, message) => {
	expect(() => imported(text, { name: 'in.json' })).toThrow(message);
});
