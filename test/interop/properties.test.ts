import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkPlan } from '../../src/plan/check.ts';
import { formats } from '../../src/plan/import/formats.ts';
import { settings } from '../support/fuzz.js';
import { imported, jsonLines } from './support.js';

const marks = [
	'\n¦\n\n¦\n  ¦\n\t¦\n    ¦\r¦ ¦- ¦- [ ] ¦- [x] ¦1. ¦> ¦```¦~~~¦`¦<!--¦-->¦<pre>',
	'# ¦## Tasks¦## Progress Log¦### Frontend¦---¦===¦<<<<<<< ¦Mode: x¦(e-abcdef)¦\\¦**¦:¦|',
	'after: T1¦verify: x¦priority: 9¦type:¦T1¦AC1¦ -- Dep:T9¦none¦word¦日本¦\ud83d¦\x1b[2J¦\u2028',
];
const awkward = fc.constantFrom(...marks.flatMap((row) => row.split('¦')));
const text = fc.array(awkward, { maxLength: 10 }).map((parts) => parts.join(''));
const number = fc.integer({ min: 1, max: 5 });
const id = fc.oneof(
	number,
	number.map(String),
	fc.tuple(number, number).map((parts) => parts.join('.')),
	fc.constant('x y'),
);
const status = fc.constantFrom('done', 'closed', 'pending', 'open', 'cancelled', 'deferred', 'review');
const few = (item) => fc.array(item, { maxLength: 4 });
const fields = { id, title: text, description: text, details: text, status, dependencies: few(id) };

function expectSound({ plans }) {
	for (const plan of plans) {
		const findings = checkPlan(plan, { needsWork: true, fileExists: () => true, taskExists: () => false });
		expect(findings.filter(({ severity }) => severity === 'error')).toEqual([]);
		expect([plan.id, plan.mode, plan.criteria, plan.tasks.flatMap(({ verify }) => verify)]).toEqual([
			undefined,
			'pre-planned',
			[],
			[],
		]);
	}
}

/** A refusal is fine; any other error is a crash. */
function expectSoundOrRefused(input, format) {
	let result;
	try {
		result = imported(input, { format });
	} catch (error) {
		if (error.name !== 'FuelError') throw error;
		return;
	}
	expectSound(result);
}

test('any Task Master file gives a plan that passes the check, with every task and no command', () => {
	const tasks = fc.array(fc.record({ ...fields, subtasks: few(fc.record(fields)) }), { minLength: 1, maxLength: 5 });
	fc.assert(
		fc.property(tasks, text, text, (all, projectName, description) => {
			const result = imported({ tasks: all, metadata: { projectName, description } });
			expectSound(result);
			const flat = all.flatMap((task) => [...task.subtasks, task]);
			expect(result.plan.tasks.map(({ done }) => done)).toEqual(
				flat.map((task) => /done|closed|cancelled/.test(task.status)),
			);
		}),
		settings(300),
	);
});

test('any Beads file gives a plan that passes the check, with every issue', () => {
	const link = fc.record({ depends_on_id: id, type: fc.constantFrom('blocks', 'parent-child', 'related') });
	const issues = fc.array(fc.record({ ...fields, labels: few(text), dependencies: few(link) }), { minLength: 1 });
	fc.assert(
		fc.property(issues, (all) => {
			const result = imported(jsonLines(...all));
			expectSound(result);
			expect(result.plan.tasks).toHaveLength(new Set(all.map((issue) => String(issue.id))).size);
		}),
		settings(300),
	);
});

test('any Markdown, read as any format, is refused or gives a plan that passes the check', () => {
	const start = fc.constantFrom(
		'- [ ] ',
		'  - [x] ',
		'- [ ]* ',
		'- [ ] T00',
		'- [ ] T001 [P] (depends on T00',
		'## ',
		'## Phase ',
		'### Task ',
		'',
	);
	const line = fc.tuple(start, id, fc.constantFrom(' ', '. ', ': '), text).map((parts) => parts.join(''));
	const format = fc.constantFrom(undefined, 'spec-kit', 'openspec', 'kiro', 'markdown');
	fc.assert(
		fc.property(fc.array(line, { maxLength: 12 }), format, (all, chosen) =>
			expectSoundOrRefused(all.join('\n'), chosen),
		),
		settings(1000),
	);
});

test('any JSON, whole or cut, never crashes an importer', () => {
	const key = fc.constantFrom('tasks', 'id', 'title', 'subtasks', 'dependencies', 'version', 'epics', '__proto__');
	const { value } = fc.letrec((tie) => ({
		value: fc.oneof(
			{ maxDepth: 4 },
			fc.jsonValue({ maxDepth: 0 }),
			few(tie('value')),
			fc.dictionary(key, tie('value')),
		),
	}));
	fc.assert(
		fc.property(value, fc.nat(300), fc.constantFrom(undefined, ...formats), (data, end, format) =>
			expectSoundOrRefused(JSON.stringify(data, null, 1).slice(0, end), format),
		),
		settings(300),
	);
});

test('input past a limit is refused', () => {
	const many = (amount, make) => Array.from({ length: amount }, (_, index) => make(index + 1));
	const wide = (phase) => `## Phase ${phase}\n${many(600, (n) => `- [ ] T${phase}${n} [P] x`).join('\n')}\n`;
	const pairs = many(2100, (n) => ({ id: n, title: 'x', dependencies: [n % 2 ? n + 1 : n - 1] }));
	const chain = many(40, (n) => ({
		id: n,
		title: 'x',
		dependencies: [{ type: 'parent-child', depends_on_id: n + 1 }],
	}));
	expect(() => imported(JSON.stringify({ tasks: many(50_001, (n) => ({ id: n, title: 'x' })) }))).toThrow(
		'at most 50000 tasks',
	);
	expect(() => imported(wide(1) + wide(2))).toThrow('at most 250000 dependencies');
	expect(() => imported({ tasks: pairs })).toThrow('at most 1000 dependency cycles');
	expect(() => imported(jsonLines(...chain))).toThrow('at most 30 levels');
});
