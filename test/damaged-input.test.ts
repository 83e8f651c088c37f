// The other property tests build input from parts. These break input that was good.
import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readOps } from '../src/plan/ops/read.ts';
import { readPlanFile } from '../src/plan/store.ts';
import { applyAcceptance, requireAcceptable } from '../src/tracker/accept/apply.ts';
import { previewAcceptance } from '../src/tracker/accept/preview.ts';
import { summarize } from '../src/tracker/accept/summary.ts';
import { Tracker } from '../src/tracker/tracker.ts';
import { previewOps } from '../src/tracker/plans/ops.ts';
import { imported } from './interop/support.js';
import { add, batch, create, drop, example, remove } from '../harness/plans.js';
import { damagedBytes, damagedJson, settings } from './support/fuzz.js';
import { project } from './support/project.js';

const damaged = (good) =>
	fc.oneof(
		damagedBytes(JSON.stringify(good, null, 1)),
		damagedJson(good).map((value) => Buffer.from(JSON.stringify(value, null, 1))),
	);

/** Any error but a refusal is a crash. Both outcomes must occur, or the input tests nothing. */
function expectTakenOrRefused(input, runs, take) {
	const outcomes = new Set();
	fc.assert(
		fc.property(input, (bytes) => {
			try {
				take(bytes);
				outcomes.add('taken');
			} catch (error) {
				if (error.name !== 'FuelError') throw error;
				outcomes.add('refused');
			}
		}),
		settings(runs),
	);
	expect(outcomes).toEqual(new Set(['taken', 'refused']));
}

test('a damaged plan is refused, or accepted so that accepting it again changes nothing', () => {
	const repo = project({}, { git: false });
	const tracker = new Tracker({ cwd: repo.root, env: {} });
	const place = tracker.project;
	const input = fc.oneof(damagedBytes(example), damagedBytes(Buffer.from(`\uFEFF${example}`, 'utf16le')));
	expectTakenOrRefused(input, 200, (bytes) => {
		rmSync(place.fuelDir, { recursive: true, force: true });
		repo.write({ '.fuel/plans/draft-a.md': bytes });
		tracker.use((db) => {
			const preview = (name) => previewAcceptance(db, readPlanFile(place, repo.path(name)));
			const first = preview('.fuel/plans/draft-a.md');
			requireAcceptable(first);
			const { plan_file } = applyAcceptance(db, first, { paused: false });
			expect(summarize(place, preview(plan_file))).toMatchObject({ changed: false });
		});
	});
});

test('a damaged batch of operations is previewed or refused', () => {
	const tracker = new Tracker({ cwd: project({ '.fuel/plans/a.md': example }, { git: false }).root, env: {} });
	const good = batch(create('New'), add('New', 'One'), add(1, 'Two'), remove('Rate limit the API', 3), drop(2));
	expectTakenOrRefused(damaged(good), 300, (bytes) => previewOps(tracker, readOps(bytes, 'ops.json')));
});

const subtasks = [{ id: 1, title: 'Part', status: 'done', dependencies: [] }];
const link = { issue_id: 'b-2', depends_on_id: 'b-1', type: 'parent-child' };
test.each([
	[
		'Task Master',
		{
			master: {
				tasks: [
					{ id: 1, title: 'One', description: 'Text', testStrategy: 'Look', priority: 'high', subtasks },
					{ id: 2, title: 'Two', status: 'pending', complexity: 7, dependencies: [1, '1.1'] },
				],
			},
		},
	],
	[
		'Beads',
		[
			{ id: 'b-1', title: 'One', issue_type: 'epic', status: 'open', priority: 1, acceptance_criteria: '- It works' },
			{ id: 'b-2', title: 'Two', labels: ['ui'], design: 'Text', comments: [{ text: 'A' }], dependencies: [link] },
		],
	],
])('a damaged file from %s is imported or refused', (_, good) => {
	expectTakenOrRefused(damaged(good), 300, (bytes) => imported(bytes.toString(), { name: 'tasks.json' }));
});

test("a damaged export of Fuel's is imported, or refused with nothing written", async () => {
	const repo = project({ '.fuel/plans/draft-a.md': example }, { git: false });
	await repo.json('accept-plan');
	await repo.json('add', 'By hand');
	const exported = await repo.json('export');
	const titles = async () => (await repo.json('tasks', '--all')).map(({ title }) => title).sort();
	const original = await titles();
	const codes = new Set();
	await fc.assert(
		fc.asyncProperty(damagedJson(exported), async (backlog) => {
			rmSync(repo.path('.fuel'), { recursive: true, force: true });
			const { code, stderr } = await repo.fuel('import', '-', '--accept', { input: JSON.stringify(backlog) });
			expect(stderr).not.toMatch(/failed unexpectedly|^\s+at /m);
			if (code !== 0) expect([code, repo.plans(), await titles()]).toEqual([1, [], []]);
			else if (backlog === exported) expect(await titles()).toEqual(original);
			else expect(await titles()).not.toEqual([]);
			codes.add(backlog === exported ? 'whole' : code);
		}),
		{ ...settings(20), examples: [[exported]] },
	);
	expect(codes).toEqual(new Set(['whole', 0, 1]));
});
