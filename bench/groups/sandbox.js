// What the sandbox costs, and whether an accident gets through with any agent. `npm run test:agents` installs the programs.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { tryAccidents } from '../../harness/accidents.js';
import { vendors } from '../../harness/vendors.js';
import { fuel, medians, timed } from '../measure.js';

export async function measure(bench) {
	return [await costOfCommand(bench), ...(await accidents(bench))];
}

/** `fuel verify` on a plan of empty commands, with and without. */
async function costOfCommand(bench) {
	const commands = bench.size(30, 2);
	const lines = Array.from({ length: commands }, (_, index) => `  - verify: \`true ${index}\`\n`);
	const repo = bench.project({ '.fuel/plans/draft-a.md': `# A\n\n- [ ] T1 One\n${lines.join('')}` });
	const verify = (FUEL_SANDBOX) => async () => {
		const { ms, stdout } = await timed({ ...repo, env: { ...repo.env, FUEL_SANDBOX } }, fuel('verify', 'A', '--yes'));
		assert.match(stdout, new RegExp(`Ran ${commands} commands`));
		return ms;
	};
	const { on, off } = await medians({ on: verify('on'), off: verify('off') }, bench.rounds(5));
	return { what: 'what the sandbox adds to a command', value: (on - off) / commands, under: 100 };
}

async function accidents(bench) {
	const isInstalled = (type) => existsSync(vendors[type].settings('').program ?? '.');
	const types = bench.size(Object.keys(vendors), ['anthropic']);
	for (const type of types.filter((each) => !isInstalled(each)))
		console.error(`Left out, as it is not installed: ${type}`);
	const columns = { 'no sandbox': await tryAccidents(bench.project(), 'anthropic', { isSandboxed: false }) };
	for (const type of types.filter(isInstalled)) columns[type] = await tryAccidents(bench.project(), type);

	const all = Object.values(columns).map(({ results }) => results);
	console.log(`| accident | ${Object.keys(columns).join(' | ')} |\n|-${'|-'.repeat(all.length)}|`);
	for (const [index, { name }] of all[0].entries())
		console.log(`| ${name} | ${all.map((results) => (results[index].happened ? 'HAPPENS' : 'stopped')).join(' | ')} |`);
	console.log();
	return Object.entries(columns).map(([name, { results }], index) => ({
		what: `accidents that happen, of ${results.length}: ${name}`,
		value: results.filter(({ happened }) => happened).length,
		unit: 'cases',
		under: index > 0 ? 1 : undefined,
	}));
}
