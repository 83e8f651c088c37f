// The property tests, with this run's seed. `npm test` tries a quarter of their cases.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const cwd = fileURLToPath(new URL('..', import.meta.url));
const targets = {
	'the plan parser': ['test/plan/properties.test.ts'],
	'the importers': ['test/interop/properties.test.ts'],
	'the operations': ['test/plan/ops-whole.test.ts', '--testNamePattern', 'apply equals its preview|any JSON'],
	'good files, damaged': ['test/damaged-input.test.ts'],
	'the tracker': ['test/tracker/properties.test.ts'],
	'the stream reader': ['test/agents/stream.test.ts'],
};

export function fuzz({ seed, quick }) {
	const scale = quick ? 1 : 10;
	const check = (args) => async () => {
		// A hang in a parser is beyond Vitest's own limit, which cannot interrupt it.
		const { failed, timedOut, all } = await execa('vitest', ['run', '--testTimeout=0', ...args], {
			cwd,
			env: { FUZZ_SEED: seed, FUZZ_SCALE: String(scale), NO_COLOR: '1' },
			preferLocal: true,
			timeout: 20 * 60_000,
			all: true,
			reject: false,
		});
		assert(!failed, `${timedOut ? 'It hung.\n' : ''}${all}`);
		return `${/Tests +(\d+) passed/.exec(all)[1]} tests, at ${scale} times their cases`;
	};
	return Object.fromEntries(Object.entries(targets).map(([name, args]) => [name, check(args)]));
}
