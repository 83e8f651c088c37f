// What the check step gets, and what becomes of its answer.
import { expect, inject, test } from 'vitest';
import { repository } from './support.js';

const task =
	'- [ ] T1 Double\n  - covers: AC1, AC2, AC3\n  - files: `a.js` (new), `test/a.js` (new)\n  - verify: `node test/a.js`\n';
const criteria =
	'## Acceptance Criteria\n\n- [ ] AC1 Doubles\n  - verify: `node test/a.js`\n- [ ] AC2 Reads well\n- [ ] AC3 Looks right\n';
const plan = `# Double\n\n${criteria}\n## Tasks\n\n${task}`;
const fn = (name, result) => `exports.${name} = function (n) {\n\treturn ${result};\n};\n`;
const holds = (name, input, output) => `require('assert').equal(require('../a.js').${name}(${input}), ${output});\n`;
const tested = (result) => ({ 'a.js': fn('double', result), 'test/a.js': holds('double', 2, 4) });
const stepsOf = (repo, role) => repo.model.steps.filter((step) => step.role === role);
const counterexample = {
	text: 'Three doubles to six',
	command: `node -e "process.exit(require('./a.js').double(3) - 6)"`,
};

test('gaps go back to the do step once, in the same iteration and before a model reviews', async () => {
	const source = fn('double', 'n * 2') + fn('half', 'n / 2') + fn('third', 'n / 3');
	const tests = [holds('double', 2, 4), holds('double', 2, 4) + holds('half', 4, 2)];
	const repo = await repository({ model: { do: () => ({ files: { 'a.js': source, 'test/a.js': tests.shift() } }) } });
	await repo.accept(plan);

	const { of } = await repo.events('go');

	expect(repo.roles()).toBe('do do check');
	expect(JSON.stringify(stepsOf(repo, 'do')[1].journal)).toMatch(/a\.js:4.*a\.js:7/);
	expect(stepsOf(repo, 'check')[0].proof_gaps).toEqual([expect.stringContaining('a.js:7')]);
	expect(of('run_finished')).toMatchObject([
		{ status: 'landed', iterations: 1, proof: 'covered', proof_gaps: [{ line: 7 }] },
	]);
});

test("it gets the do step's notes, its caveats are kept whole, and what it could not judge stays unticked", async () => {
	const caveats = [`It may overflow. ${'Really. '.repeat(200)}`.trim()];
	const results = ['TASK', 'AC1', 'AC2', 'AC3'].map((ac_id) => ({
		ac_id,
		result: ac_id === 'AC3' ? 'UNKNOWN' : 'PASS',
		notes: 'No screen.',
	}));
	const repo = await repository({
		model: { do: { files: tested('n * 2'), notes: ['Only for numbers'] }, check: { results, caveats, counterexample } },
	});
	const epic = await repo.accept(plan);

	const { code, stdout } = await repo.fuel('go');

	expect([code, stdout]).toEqual([0, expect.stringContaining(caveats[0])]);
	expect(stepsOf(repo, 'check')[0]).toMatchObject({
		notes_so_far: [{ text: 'Only for numbers' }],
		shell: expect.stringContaining('run nothing'),
	});
	expect(repo.api.requests.at(-1).tools).not.toContain('run');
	expect((await repo.task(`${epic}/T1`)).caveats).toEqual([...caveats, 'AC3 could not be judged: No screen.']);
	expect((await repo.json('epic:show', epic)).criteria.map(({ met, proof }) => `${met} ${proof}`)).toEqual([
		'true proven',
		'true reviewed',
		'false null',
	]);
	expect(repo.read(repo.plans()[0])).toMatch(/\[x\] AC2.*\n- \[ \] AC3/);
});

test.runIf(inject('hasSandbox')).each([
	['binds the next iterations', ['4', '4', 'n * 2'], [], 'FAIL FAIL PASS', 'n * 2'],
	['can be withdrawn', ['4', '4'], ['ce1'], 'FAIL PASS', '4'],
])(
	'in a sandbox it has a shell whose writes go nowhere, and its counterexample %s',
	async (_, results, withdrawn, verdicts, landed) => {
		const first = { run: 'echo spoiled > a.js; touch mine; cat a.js', verdict: 'FAIL', counterexample };
		const later = { verdict: 'PASS', withdrawn };
		const repo = await repository({
			model: {
				do: ({ iteration }) => ({ files: tested(results[iteration - 1]) }),
				check: ({ iteration }) => (iteration === 1 ? first : later),
			},
			asked: [],
		});
		await repo.accept(plan);

		const { code, of } = await repo.events('go', { env: { FUEL_SANDBOX: 'on' } });

		const outcomes = of('step_finished').flatMap(({ role, outcome }) => (role === 'check' ? outcome : []));
		expect([code, outcomes.join(' ')]).toEqual([0, verdicts]);
		expect(repo.api.requests.some(({ last }) => last.includes('spoiled'))).toBe(true);
		expect(stepsOf(repo, 'do')[1].criteria.at(-1)).toMatchObject({ id: 'CE1', text: counterexample.text });
		expect([repo.read('a.js'), repo.exists('mine')]).toEqual([fn('double', landed), false]);
	},
);
