import { expect, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { gate, repository } from '../run/support.js';

const source = (result) => `exports.answer = function () {\n\treturn ${result};\n};\n`;
const testOf = (result) => `require('assert').equal(require('../a.js').answer(), ${result});\n`;
const tested = { 'a.js': source(1), 'test/a.js': testOf(1) };
const rolesOf = (repo, role) => repo.model.steps.filter((step) => step.role === role);

test('work that no check runs goes back for a check, and its proof is shown everywhere', async () => {
	const repo = await repository({
		model: {
			plan: ({ iteration }) =>
				iteration > 1 ? { criteria: [{ id: 'TASK', text: '', checks: ['node test/a.js'] }] } : {},
			do: ({ iteration }) => ({ files: iteration > 1 ? tested : { 'a.js': source(1) } }),
		},
	});
	const id = await repo.add('Answer', 'test -f a.js');

	const { code, stderr } = await repo.fuel('go');

	const proven = 'proven: fails without the change, passes with it';
	expect([code, stderr]).toEqual([
		0,
		expect.stringMatching(`none: no check runs the changed code in a.js[^]*${proven}`),
	]);
	expect(rolesOf(repo, 'check').map(({ proof }) => proof)).toEqual([expect.stringMatching(/^none/), proven]);
	expect(await repo.task(id)).toMatchObject({ verified: true, proof: 'proven' });
	expect(repo.read('a.js')).toBe(source(1));
	for (const args of [
		['show', id],
		['runs', 'show', id],
	])
		expect((await repo.fuel(...args)).stdout).toContain(proven);
	expect((await repo.fuel('board')).stdout).toContain('All verified: 1 proven');
	expect(JSON.parse((await repo.fuel('export')).stdout).tasks).toMatchObject([{ proof: 'proven' }]);
});

test('work that stays unproven waits in review and lands only by hand, unless proofs are only reported', async () => {
	const repo = await repository({ model: { do: ({ task }) => ({ files: { [`${task.id}.js`]: source('(') } }) } });
	const id = await repo.add('Break it', 'true');

	const { code, of } = await repo.events('go');

	expect([code, repo.subjects().length]).toEqual([1, 1]);
	expect(of('run_finished')).toMatchObject([{ status: 'review', proof: 'none', iterations: 2 }]);
	expect(await repo.task(id)).toMatchObject({ status: 'review', proof: 'none' });
	expect(await repo.fuel('land', id)).toMatchObject({ code: 0, stdout: expect.stringContaining('unverified') });
	expect(await repo.task(id)).toMatchObject({ status: 'done', verified: false, proof: 'none' });

	repo.write({ '.fuel/config.yaml': 'proof: report\n' });
	const next = await repo.add('Break more', 'true');
	expect((await repo.events('go')).of('run_finished')).toMatchObject([{ status: 'landed', iterations: 1 }]);
	expect(await repo.task(next)).toMatchObject({ verified: false, proof: 'none' });
});

test('a test that has to change is held unless the task or, without files, the check step names it', async () => {
	const pass = (ac_id) => ({ ac_id, result: 'PASS', notes: '' });
	const repo = await repository({
		files: tested,
		model: {
			do: { files: { 'a.js': source(2), 'test/a.js': testOf(2) } },
			check: ({ task }) => (task.title === 'Silent' ? {} : { results: [pass('TASK'), pass('test/a.js')] }),
		},
	});
	const task = (title, files = '') => `- [ ] ${title}\n${files}  - verify: \`node test/a.js\`\n`;
	await repo.accept(`# Two\n\n${task('Unnamed', '  - files: `a.js`\n')}${task('Silent')}${task('Called for')}`);

	const { code, of } = await repo.events('consume');

	const held = { status: 'review', iterations: 1, message: expect.stringMatching(/does not name[^]*\+require/) };
	const landed = { status: 'landed', proof: 'proven', proof_note: expect.stringContaining('test/a.js') };
	expect([code, of('run_finished')]).toMatchObject([1, [held, held, landed]]);
});

test('a known failure is waived but costs the task its verification, and a flaky check costs no iteration', async () => {
	const flaky = 'test ! -e new.txt || test -e "$HOME/seen" || ! touch "$HOME/seen"';
	const repo = await repository({
		config: { verify: ['cat absent', flaky] },
		model: { do: { files: { 'new.txt': 'new' } } },
	});
	const id = await repo.add('Add', 'cat new.txt');

	const { code, of } = await repo.events('go', '--skip-baseline');

	expect([code, of('run_finished')]).toMatchObject([0, [{ status: 'landed', iterations: 1 }]]);
	expect(of('finding').map(({ message }) => message)).toEqual([
		'`cat absent` already fails on main.',
		expect.stringContaining('is flaky'),
	]);
	expect(JSON.stringify(rolesOf(repo, 'do'))).toContain('already fails');
	expect(await repo.task(id)).toMatchObject({
		verified: false,
		proof_note: expect.stringContaining('`cat absent` failed before'),
	});
});

test("the steps are told of files that moved since approval, but not of the epic's own changes", async () => {
	const repo = await repository({
		files: { 'old.txt': 'a long line of text\n' },
		model: { do: ({ task }) => ({ files: { 'own.txt': task.title } }) },
	});
	await repo.accept(
		'# Two\n\n- [ ] T1 One\n  - files: `own.txt` (new)\n  - verify: `true`\n- [ ] T2 Two\n  - files: `own.txt`, `old.txt`\n  - verify: `true`\n  - after: T1\n',
	);
	repo.git('mv', 'old.txt', 'new.txt');
	repo.commit('Move it');

	const { of } = await repo.events('consume');

	const message = 'Since the plan was approved, old.txt moved to new.txt.';
	expect(of('finding')).toMatchObject([{ message }]);
	expect(JSON.stringify(rolesOf(repo, 'do')[1])).toContain(message);
});

test('what is reworded after the check is judged again before it is ticked', async () => {
	const repo = await repository();
	const epic = await repo.accept(
		'# One\n\n## Acceptance Criteria\n\n- [ ] AC1 Fast\n  - verify: `true`\n\n## Tasks\n\n- [ ] T1 Write it\n  - verify: `true`\n  - covers: AC1\n',
	);
	const [[{ id }], [file]] = [await repo.json('tasks'), repo.plans()];
	await repo.fuel('go', '--review');

	for (const [old, now] of [
		['Fast', 'Faster'],
		['Write it', 'Write more'],
	]) {
		repo.write({ [file]: repo.read(file).replace(old, now) });
		await repo.json('accept-plan', epic);
		expect(await repo.fuel('land', id)).toMatchObject({
			code: 1,
			stderr: expect.stringContaining('changed after the check'),
		});
		await repo.fuel('go', '--review');
		expect(JSON.stringify(rolesOf(repo, 'check').at(-1))).toContain(now);
	}
	expect((await repo.fuel('land', id)).code).toBe(0);
	expect((await repo.json('epic:show', epic)).criteria).toMatchObject([{ met: true, proof: 'reviewed' }]);
});

test("the slower of two tasks is held to the epic's criteria only with the faster one's work", async () => {
	const slow = gate();
	const repo = await repository({
		model: { do: async ({ task }) => ({ files: { [task.title === 'Slow' ? await slow : 'fast']: 'x' } }) },
	});
	await repo.accept(
		'# Two\n\n## Acceptance Criteria\n\n- [ ] AC1 Both\n  - verify: `cat fast slow`\n\n## Tasks\n\n- [ ] T1 Slow\n  - verify: `cat slow`\n- [ ] T2 Fast\n  - verify: `cat fast`\n',
	);

	const running = repo.events('consume', '--jobs', '2');
	await until(async () => (await repo.json('tasks', '--status', 'done')).length > 0);
	slow.open('slow');
	const { of } = await running;

	expect(of('run_finished')).toMatchObject([1, 2].map(() => ({ status: 'landed', iterations: 1 })));
	expect(of('check_finished').filter(({ command }) => command === 'cat fast slow')).toMatchObject([{ passed: true }]);
});

test('a self-guided criterion that already holds is ticked as that, and a held task is proved again with a new check', async () => {
	const repo = await repository({
		model: { do: ({ criterion }) => (criterion === 'AC1' ? { run: 'true' } : { files: tested }) },
	});
	const epic = await repo.accept(
		'# Goals\n\n## Acceptance Criteria\n\n- [ ] AC1 Read me\n  - verify: `cat README.md`\n- [ ] AC2 Answer\n  - verify: `cat a.js`\n',
	);
	const [{ id }] = await repo.json('tasks');

	expect((await repo.fuel('go', '--max-iterations', '1')).code).toBe(1);
	await repo.json('update', id, '--verify', 'node test/a.js');
	expect((await repo.fuel('land', id)).code).toBe(0);

	expect((await repo.json('epic:show', epic)).criteria.map(({ proof }) => proof)).toEqual(['reviewed', 'reviewed']);
	expect(repo.read(repo.plans()[0])).toContain('AC1: It already held.');
	expect(await repo.task(id)).toMatchObject({ status: 'done', verified: true, proof: 'reviewed' });
});
