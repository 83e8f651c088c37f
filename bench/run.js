// npm run bench [-- GROUP... --quick]. Exits with 1 if a command fails, or a target is missed that used to hold.
import { parseArgs } from 'node:util';
import { TestProject } from '../harness/test-project.js';
import { holds, machine, table } from './report.js';

const groups = ['tracker', 'accept', 'planner', 'redraw', 'iteration', 'jobs', 'proof', 'sandbox', 'cost', 'others'];
const usage = `Usage: npm run bench -- [--quick] [${groups.join('] [')}]`;

const { values, positionals } = parseArgs({
	strict: false,
	options: { quick: { type: 'boolean' } },
});
const { quick = false, ...unknownOptions } = values;
if (Object.keys(unknownOptions).length > 0 || positionals.some((name) => !groups.includes(name))) {
	console.error(usage);
	process.exit(2);
}

const projects = [];
const cleanUp = () => Promise.all(projects.splice(0).map((made) => made.remove()));
const bench = {
	/** The first at full size, the second with --quick. */
	size: (full, small) => (quick ? small : full),
	/** The argument of `medians`. */
	rounds: (rounds, warmUps = 1) => (quick ? { rounds: 1, warmUps: 0 } : { rounds, warmUps }),
	/** A project that is removed when the group ends. */
	project(files) {
		projects.push(new TestProject(files));
		return projects.at(-1);
	},
};
process.once('SIGINT', () => void cleanUp().finally(() => process.exit(130)));

console.log(`${machine()}\n`);
const rows = [];
for (const name of positionals.length > 0 ? positionals : groups) {
	console.error(`Measuring ${name}…`);
	const { measure } = await import(`./groups/${name}.js`);
	rows.push(...(await measure(bench).finally(cleanUp)));
}

if (quick) {
	console.log(table(rows.map(({ what, value, unit, against }) => ({ what, value, unit, against }))));
	console.log('\nWith --quick the sizes are small and there is one round, so no target is judged.');
} else {
	const verdicts = rows.map(holds).filter((verdict) => verdict !== undefined);
	console.log(table(rows));
	if (verdicts.length > 0) console.log(`\n${verdicts.filter(Boolean).length} of ${verdicts.length} targets hold.`);
	if (rows.some((row) => holds(row) === false && !row.isKnownMiss)) process.exitCode = 1;
}
