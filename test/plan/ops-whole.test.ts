import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseOps } from '../../src/plan/ops/schema.ts';
import { plainLine } from '../../src/plan/write/render.ts';
import { listPlans } from '../../src/plan/store.ts';
import { Tracker } from '../../src/tracker/tracker.ts';
import { applyOps, previewOps } from '../../src/tracker/plans/ops.ts';
import { settings } from '../support/fuzz.js';
import { project } from '../support/project.js';
import { awkwardText, soup } from './arbitraries.js';
import { add, batch, create, drop, example, planText, remove } from '../../harness/plans.js';

const localState = /fuel\.db|\.gitignore|journal$/;
const start = () =>
	project(
		{
			'.fuel/plans/a.md': planText('A', ['- [ ] One'], 1),
			'.fuel/plans/b.md': planText('B', ['- [ ] One'], 2),
			'.fuel/plans/c.md': planText('C', [], 3),
			'ops.json': JSON.stringify(batch(add('A', 'Two'), create('D'), drop('C'), remove('B', 1))),
		},
		{ git: false },
	);
const applyWithFault = (repo, fault) =>
	repo.fuel('plan', 'ops', 'apply', 'ops.json', {
		env: {
			FAULT: fault,
			NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('fault.cjs', import.meta.url)))}`,
		},
	});
const counts = async (repo) => (await repo.json('plan', 'list')).map(({ title, item_count }) => title + item_count);

// The steps: the journal, the four files, and after the commit the journal's removal.
test.each([1, 2, 3, 4, 5])('a write that fails at step %i leaves every file as it was', async (step) => {
	const repo = start();
	const before = repo.tree();
	expect(await applyWithFault(repo, `fail ${step}`)).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('disk is full'),
	});
	expect(repo.tree(localState)).toEqual(before);
});

test.each([1, 2, 3, 4, 5])('after kill -9 at step %i, the next command undoes the batch', async (step) => {
	const repo = start();
	const before = repo.tree();
	expect((await applyWithFault(repo, `kill ${step}`)).signal).toBe('SIGKILL');
	expect(await counts(repo)).toEqual(['A1', 'B1', 'C0']);
	expect(repo.tree(localState)).toEqual(before);
});

test.each([
	['kill', null],
	['fail', 0],
])('a batch that was committed stays whole: %s', async (fault, code) => {
	const repo = start();
	expect((await applyWithFault(repo, `${fault} 6`)).code).toBe(code);
	expect(await counts(repo)).toEqual(['A2', 'B0', 'D0']);
});

test('undoing survives its own kill, and works in a project that was moved', async () => {
	const repo = start();
	await applyWithFault(repo, 'kill 5');
	expect((await applyWithFault(repo, 'kill 2')).signal).toBe('SIGKILL');
	const moved = join(repo.top, 'moved');
	renameSync(repo.root, moved);
	repo.root = moved;
	expect(await counts(repo)).toEqual(['A1', 'B1', 'C0']);
});

test('undoing keeps an edit that was made after the kill', async () => {
	const repo = start();
	await applyWithFault(repo, 'kill 5');
	repo.write({ '.fuel/plans/a.md': planText('Mine') });
	expect(await counts(repo)).toEqual(['Mine0', 'B1', 'C0']);
});

test('applies at once each happen whole, one after the other', async () => {
	const repo = start();
	const run = (...actions) => repo.fuel('plan', 'ops', 'apply', '-', { input: JSON.stringify(batch(...actions)) });
	const results = await Promise.all([
		...['1', '2', '3', '4'].map((name) => run(add('A', name), add('B', name))),
		...['x', 'y'].map((name) => run(add('C', name), create('Only once'))),
	]);
	expect(results.map(({ code }) => code).join('')).toMatch(/^0000(01|10)$/);
	expect(await counts(repo)).toEqual(['A5', 'B5', 'C1', 'Only once0']);
	expect(repo.read('.fuel/plans/a.md').split('Tasks')[1]).toBe(repo.read('.fuel/plans/b.md').split('Tasks')[1]);
});

test('a preview goes stale when its files change, and only then', () => {
	const repo = start();
	const [tracker, ops] = [new Tracker({ cwd: repo.root, env: {} }), parseOps(batch(create('D'), add('A', 'Two')))];
	const shown = previewOps(tracker, ops);
	for (const text of [planText('A', ['- [ ] Edited']), planText('Renamed')]) {
		repo.write({ '.fuel/plans/a.md': text });
		const before = repo.tree();
		expect(() => applyOps(tracker, ops, shown)).toThrow(expect.objectContaining({ code: 'stale_preview' }));
		expect(repo.tree()).toEqual(before);
	}
	repo.write({ '.fuel/plans/a.md': planText('A', ['- [ ] One']), '.fuel/plans/b.md': planText('Other') });
	expect(applyOps(tracker, ops, shown).files).toEqual(shown.files);
});

test('apply equals its preview and a plain model, and a refused batch leaves every byte unchanged', () => {
	const repo = start();
	const tracker = new Tracker({ cwd: repo.root, env: {} });
	const place = tracker.project;
	const selector = fc.oneof(fc.integer({ min: 1, max: 3 }), fc.constantFrom('soup', 'RATE LIMIT THE API', 'New'));
	const action = fc.oneof(
		fc.oneof(fc.constant('new'), awkwardText).map(create),
		selector.map(drop),
		{ weight: 4, arbitrary: fc.tuple(selector, awkwardText).map(([plan, text]) => add(plan, text)) },
		{
			weight: 2,
			arbitrary: fc.tuple(selector, fc.integer({ min: 1, max: 3 })).map(([plan, item]) => remove(plan, item)),
		},
	);
	const contents = () => listPlans(place).map(({ plan }) => [plan.title, plan.tasks.map(({ title }) => title)]);
	const outcomes = { applied: 0, refused: 0 };
	fc.assert(
		fc.property(
			soup,
			fc.constantFrom('\n', '\r\n'),
			fc.array(action, { minLength: 1, maxLength: 3 }),
			(text, newline, actions) => {
				rmSync(place.plansDir, { recursive: true, force: true });
				mkdirSync(place.plansDir, { recursive: true });
				repo.write({
					'.fuel/plans/a.md': planText('Soup', [text]),
					'.fuel/plans/b.md': example.replaceAll('\n', newline),
				});
				const [before, model] = [repo.tree(), contents()];
				let preview;
				try {
					preview = previewOps(tracker, parseOps(batch(...actions)));
				} catch (error) {
					outcomes.refused++;
					expect(error.message).toMatch(/^Action \d/);
					expect(() => applyOps(tracker, parseOps(batch(...actions)))).toThrow(error.message);
					expect(repo.tree()).toEqual(before);
					return;
				}
				outcomes.applied++;
				expect(repo.tree()).toEqual(before);
				const expected = repo.tree(localState);
				for (const { path, after } of preview.files) expected[relative(repo.root, path)] = after?.toString('latin1');
				applyOps(tracker, parseOps(batch(...actions)), preview);
				expect(repo.tree(localState)).toEqual(expected);
				expect(contents()).toEqual(actions.reduce(step, model));
			},
		),
		settings(400),
	);
	expect(Math.min(outcomes.applied, outcomes.refused)).toBeGreaterThan(settings(50).numRuns);
});

function step(plans, { action, selector = {}, title, text, item_index }) {
	const at = selector.index
		? selector.index - 1
		: plans.findIndex(([name]) => name.toLowerCase() === selector.title?.toLowerCase());
	if (action === 'plan_create') plans.push([plainLine(title), []]);
	if (action === 'plan_delete') plans.splice(at, 1);
	if (action === 'plan_item_add') plans[at][1].push(plainLine(text));
	if (action === 'plan_item_remove') plans[at][1].splice(item_index - 1, 1);
	return plans;
}

test('any JSON is either a batch or refused with a reason', () => {
	const near = fc.record({
		action: fc.constantFrom('plan_delete', 'plan_item_add'),
		selector: fc.jsonValue(),
		text: fc.jsonValue(),
	});
	fc.assert(
		fc.property(
			fc.oneof(
				fc.jsonValue(),
				fc.array(fc.oneof(near, fc.jsonValue()), { minLength: 1 }).map((list) => batch(...list)),
			),
			(input) => {
				expect(() => parseOps(input)).toThrow(expect.objectContaining({ code: 'invalid_ops' }));
			},
		),
		settings(300),
	);
});
