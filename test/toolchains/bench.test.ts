import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { timed } from '../../bench/measure.js';
import { project } from '../support/project.js';

const bench = [process.execPath, fileURLToPath(new URL('../../bench/run.js', import.meta.url))];

test.each(['tracker', 'accept', 'planner', 'redraw', 'iteration', 'jobs', 'cost'])(
	'the benchmark measures its %s group at a small size',
	async (group) => {
		const { stdout } = await timed(project(), [...bench, '--quick', group]);
		expect(stdout).toMatch(/\| [\d,.]+ (m?s|KB) +\|.*\| [\d,.]+× +\|/);
		expect(stdout).not.toMatch(/NaN|∞/);
	},
);

test('the benchmark counts proofs at a small size', async () => {
	const { stdout } = await timed(project(), [...bench, '--quick', 'proof']);
	expect(stdout).toMatch(/dishonest ones called proven, of [1-9] +\| 0 cases/);
});
