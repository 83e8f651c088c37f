import { expect, test } from 'vitest';
import { proofOf } from './support.js';

const functions = 'one() { echo 1; }\ntwo() { echo 2; }\n';
const calls = (name, result) => `. ./a.sh && test "$(${name})" = ${result}`;
const work = { project: { 'a.sh': '' }, written: { 'a.sh': functions } };
const both = `${calls('one', 1)} && ${calls('two', 2)}`;

test('a failure for another reason is no evidence', async () => {
	const refactoring = { project: { 'a.sh': 'one() { expr 1; }\n' }, written: { 'a.sh': 'one() { echo 1; }\n' } };
	// Its first two runs are the check itself and the one with probes.
	const failingAt = (runs) =>
		`${calls('one', 1)} && echo >>"$HOME/runs" && ! wc -l <"$HOME/runs" | grep -qx ' *${runs}'`;

	for (const runs of ['3', '[3-9]'])
		expect(await proofOf({ ...refactoring, verify: failingAt(runs) })).toMatchObject({
			proof: { level: 'covered', note: expect.stringContaining('also fails for other reasons') },
			findings: [{ summary: expect.stringContaining('no evidence') }],
		});
});

test('a function that the budget does not reach is a gap', async () => {
	const { proof, runs } = await proofOf({ ...work, verify: both, mutants: { runs: 1, minutes: 3 } });

	expect(proof).toMatchObject({ level: 'covered', note: expect.stringContaining('1 mutant not tried') });
	expect(proof.gaps).toMatchObject([{ file: 'a.sh', line: 2, kind: 'untried' }]);
	expect(runs.filter(({ text }) => text.includes('a.sh:'))).toHaveLength(1);
});

test('each command has its own evidence', async () => {
	const verify = [calls('one', 1), '. ./a.sh && two', 'test -f a.sh'];
	const { proof, byCommand } = await proofOf({ ...work, verify });

	expect([proof, ...Object.values(byCommand)].map(({ level }) => level)).toEqual([
		'covered',
		'proven',
		'covered',
		'reviewed',
	]);
});

test('where a probe cannot write, a throw shows that the code runs', async () => {
	const verify = `node -e "process.exit(require('vm').runInNewContext(require('fs').readFileSync('a.js') + ';one()') - 1)"`;
	const { proof } = await proofOf({
		project: { 'a.js': '' },
		written: { 'a.js': 'function one() { return 1; }\n' },
		verify,
	});

	expect(proof).toMatchObject({ level: 'covered', gaps: [{ kind: 'untried' }] });
});
