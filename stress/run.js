// npm run stress -- [--seed N] [--quick] [--only TEXT] [PART…]. See docs/faults.md.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { crowd } from './crowd.js';
import { damage } from './damage.js';
import { detached } from './detached.js';
import { fullDisk } from './full-disk.js';
import { fuzz } from './fuzz.js';
import { kills } from './kills.js';
import { closedPipe } from './pipe.js';
import { seeded } from './random.js';
import { readOnly } from './read-only.js';
import { workspaces } from './workspaces.js';

/** Each part gives its checks by name. A check throws, or says what it saw. */
const parts = {
	kills,
	workspaces,
	crowd,
	detached,
	'full-disk': fullDisk,
	'read-only': readOnly,
	pipe: closedPipe,
	damage,
	fuzz,
};

const { seed, quick, only, names } = readArguments();
const totals = { passed: 0, failed: 0 };
console.log(`Seed ${seed}${quick ? ', quick' : ''}`);
for (const part of names) {
	for (const [name, check] of Object.entries(parts[part]({ seed, quick }))) {
		if (!name.includes(only)) continue;
		const start = Date.now();
		try {
			const result = await check(seeded(`${seed} ${part} ${name}`));
			console.log(`ok    ${part}, ${name}: ${result} (${Math.round((Date.now() - start) / 1000)} s)`);
			totals.passed++;
		} catch (error) {
			console.log(`FAIL  ${part}, ${name}: ${error.stack}`);
			console.log(`      Again: npm run stress -- --seed ${seed}${quick ? ' --quick' : ''} --only "${name}" ${part}`);
			totals.failed++;
		}
	}
}
console.log(`${totals.passed} passed, ${totals.failed} failed`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;

function readArguments() {
	try {
		const options = {
			seed: { type: 'string', default: String(randomInt(1e9)) },
			quick: { type: 'boolean' },
			only: { type: 'string', default: '' },
		};
		const { values, positionals } = parseArgs({ options, allowPositionals: true });
		const unknown = positionals.find((name) => !Object.hasOwn(parts, name));
		if (unknown !== undefined) throw new Error(`There is no part "${unknown}".`);
		if (!/^\d{1,9}$/.test(values.seed)) throw new Error('The seed is a whole number of up to nine digits.');
		return { ...values, names: positionals.length > 0 ? positionals : Object.keys(parts) };
	} catch (error) {
		console.error(
			`${error.message}\nUsage: npm run stress -- [--seed N] [--quick] [--only TEXT] [${Object.keys(parts).join('|')}]…`,
		);
		return process.exit(2);
	}
}
