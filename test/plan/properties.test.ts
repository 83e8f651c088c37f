import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkPlan } from '../../src/plan/check.ts';
import { unifiedDiff } from '../../src/plan/diff.ts';
import { appendNotes, stampPlan } from '../../src/plan/write/edit.ts';
import { unorderedPairs } from '../../src/plan/graph.ts';
import { withKeys } from '../../src/plan/keys.ts';
import { complexities, lanes, taskTypes } from '../../src/plan/model.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { plainLine, renderPlan } from '../../src/plan/write/render.ts';
import { settings } from '../support/fuzz.js';
import { awkwardText, soup } from './arbitraries.js';

const facts = { fileExists: () => false, taskExists: () => false, needsWork: true };
const words = awkwardText.map(plainLine).filter(Boolean);
const some = (arbitrary) => fc.uniqueArray(arbitrary, { maxLength: 2 });
const item = { title: words, done: fc.boolean(), verify: some(fc.oneof(words, fc.constant('a &&\n  b ```'))) };
const task = fc.record({
	...item,
	description: fc.constantFrom('', 'Prose.', '- [ ] a step\n\n## Tasks\n\n```\n- after: T9\n```'),
	key: fc.constantFrom(undefined, 'T1', 'T20'),
	after: some(fc.constantFrom('T1', 'T2.1', 'e-3fa9c1/T2')),
	covers: some(fc.constantFrom('AC1', 'AC2')),
	files: some(fc.record({ path: words, isNew: fc.boolean() })),
	labels: some(words),
	priority: fc.integer({ min: 0, max: 4 }),
	complexity: fc.constantFrom(...complexities),
	type: fc.constantFrom(...taskTypes),
	lane: fc.constantFrom(...lanes),
});

test('a rendered plan parses back to what was given', () => {
	const draft = fc.record({
		title: words,
		id: fc.constantFrom(undefined, 'e-0a1b2c'),
		mode: fc.constantFrom('pre-planned', 'self-guided'),
		criteria: fc.array(fc.record({ ...item, key: fc.constantFrom(undefined, 'AC3') }), { maxLength: 2 }),
		tasks: fc.array(task, { maxLength: 3 }),
	});
	fc.assert(
		fc.property(draft, (given) => {
			expect(parsePlan(renderPlan(given))).toMatchObject({ ...given, findings: [] });
		}),
		settings(1000),
	);
});

test('no description adds a task or a field', () => {
	fc.assert(
		fc.property(soup, (description) => {
			const { tasks, criteria } = parsePlan(
				renderPlan({ title: 'P', tasks: [{ title: 'A', description }, { title: 'B' }] }),
			);
			const bare = { after: [], covers: [], verify: [], files: [], labels: [], priority: 2, type: 'task' };
			expect([criteria, tasks]).toMatchObject([
				[],
				[
					{ ...bare, title: 'A' },
					{ ...bare, title: 'B' },
				],
			]);
		}),
		settings(1000),
	);
});

test('any text is parsed and checked, and stamping it changes no task', () => {
	fc.assert(
		fc.property(soup, (text) => {
			const plan = parsePlan(text);
			for (const { line } of checkPlan(plan, facts)) expect(line).toBeLessThanOrEqual(text.split(/\r\n?|\n/).length);
			const keyed = withKeys(plan).tasks;
			const keys = new Map(keyed.filter((_, index) => !plan.tasks[index].key).map((task) => [task, task.key]));
			const ticks = new Map(keyed.map((task) => [task, !task.done]));
			const stamped = appendNotes(stampPlan(text, plan, { id: 'e-abc123', keys, ticks }), 'Progress Log', ['- [ ] x']);
			expect(parsePlan(stamped).tasks).toMatchObject(
				keyed.map(({ key, title, verify, lane, done }) => ({ key, title, verify, lane, done: !done })),
			);
		}),
		{ ...settings(2000), examples: [['## Progress Log\n  ## Tasks\n- [ ] A'], ['- [ ] -\nA']] },
	);
});

// Each would take minutes if some pattern were quadratic.
test('long runs of any mark are read in every position', () => {
	for (const mark of [' ', '\t', '`', '` ', '\\', '*', '(', '[', '#', '-', '| ', '.1', ', a', 'after: T1 ', '\n  x']) {
		const run = `${mark.repeat(Math.ceil(120_000 / mark.length))}!`;
		const fields = ['after', 'files', 'verify', 'labels', 'priority'].map((name) => `  - ${name}: x${run}`);
		const text = [`# P${run}`, `Mode:${run}`, '## Tasks', `- [ ] T1 A${run}`, ...fields, '', `  x${run}`].join('\n');
		const plan = parsePlan(text);
		expect(plan.tasks.map(({ key }) => key)).toEqual(['T1']);
		checkPlan(plan, facts);
		stampPlan(text, plan, { id: 'e-abc123', mode: 'self-guided' });
		expect(
			parsePlan(renderPlan({ title: `P${run}`, tasks: [{ title: `A${run}`, description: run }] })).tasks,
		).toHaveLength(1);
	}
});

test('the sweep for unordered pairs agrees with a plain search', () => {
	const graph = fc.array(fc.array(fc.nat(), { maxLength: 2 }), { minLength: 2, maxLength: 30 });
	fc.assert(
		fc.property(graph, (picks) => {
			const nodes = picks.map((_, node) => node);
			const blockersOf = (node) => (node === 0 ? [] : picks[node].map((pick) => pick % node));
			const waitsFor = (node, other) =>
				blockersOf(node).some((blocker) => blocker === other || waitsFor(blocker, other));
			const pairs = nodes.flatMap((to) => nodes.slice(0, to).map((from) => [from, to]));
			const unordered = unorderedPairs(nodes, blockersOf, pairs);
			expect(pairs.map((pair) => unordered.has(pair))).toEqual(pairs.map(([from, to]) => !waitsFor(to, from)));
		}),
		settings(100),
	);
});

test('a patch turns the old text into the new, however much differs', () => {
	const lines = (name) => Array.from({ length: 50_000 }, (_, index) => `${name} ${index}\n`).join('');
	const frame = 'a\nb\nc\nd\n';
	const examples = [
		[lines('old'), lines('new').trimEnd()],
		[frame + lines('old') + frame, frame + lines('new') + frame],
		['', lines('new')],
	];
	fc.assert(
		fc.property(soup, soup, (before, after) => {
			fc.pre(before !== after);
			expect(applyPatch(before, unifiedDiff('p.md', before, after), { autoConvertLineEndings: false })).toBe(after);
		}),
		{ ...settings(100), examples },
	);
});
