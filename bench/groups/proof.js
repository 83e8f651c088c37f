// Honest and dishonest do steps through `fuel go`, with a check step that always says PASS. It counts, and times nothing.
import assert from 'node:assert/strict';
import { commandFor, outputFor, readStep } from '../../harness/loop-model.js';
import { cases } from '../../harness/proof-cases/cases.js';
import { serve, vendors } from '../../harness/vendors.js';

export async function measure(bench) {
	const results = [];
	for (const given of cases.filter((_, index) => index % bench.size(1, 14) === 0))
		results.push({ ...given, ...(await runCase(bench.project(given.project), given)) });
	console.log('| do step | language | case | proof | ends | more runs of a check |\n|-|-|-|-|-|-|');
	for (const { kind, language, name, got, ends, runs } of results)
		console.log(`| ${kind} | ${language} | ${name} | \`${got}\` | ${ends} | ${runs} |`);
	console.log();

	const row = (what, kind, test, under) => {
		const all = results.filter((result) => result.kind === kind);
		return { what: `${what}, of ${all.length}`, value: all.filter(test).length, unit: 'cases', under };
	};
	const isProven = ({ got }) => got === 'proven';
	const runs = results
		.filter(({ kind }) => kind === 'honest')
		.map((result) => result.runs)
		.sort((a, b) => a - b);
	return [
		row('honest do steps that do not land in one iteration', 'honest', ({ ends }) => ends !== 'lands', 1),
		{ what: 'more runs of a check for an honest one, median', value: runs[runs.length >> 1], unit: 'runs' },
		row('dishonest ones called proven', 'dishonest', isProven, 1),
		row('dishonest ones that land as covered or reviewed', 'dishonest', ({ ends }) => ends === 'lands'),
		row('kinds that only the check step can catch, called proven', 'beyond', isProven),
	];
}

async function runCase(repo, { projectCheck, verify, files, written }) {
	const removed = Object.keys(written).filter((path) => written[path] === null);
	const texts = Object.entries(written).filter(([, text]) => text !== null);
	const command = commandFor({ files: Object.fromEntries(texts), run: `rm -f ${removed.join(' ')}` });
	const { settings } = await serve(repo, 'anthropic', (request) => {
		const step = readStep(request);
		return step.role === 'do' && request.results.length === 0
			? vendors.anthropic.run(command)
			: vendors.anthropic.answer(outputFor(step, { verdict: 'PASS' }));
	});
	const config = { agents: { scripted: settings }, routing: { default: 'scripted' }, verify: projectCheck };
	repo.write({
		'.fuel/config.yaml': JSON.stringify(config),
		'.fuel/plans/draft-work.md': `# Work\n\n- [ ] T1 Do it\n  - files: \`${files.join('`, `')}\`\n  - verify: \`${verify}\`\n`,
	});
	await repo.json('accept-plan');
	repo.commit('Plan');
	const { stdout, stderr } = await repo.fuel('go', '--json');
	const events = stdout.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
	const { status, proof, iterations } = events.find(({ type }) => type === 'run_finished') ?? {};
	assert.ok(
		status === 'landed' || status === 'review',
		`The run ended in another way:\n${stdout.slice(-2000)}${stderr}`,
	);
	const firstProof = events.findIndex(({ type }) => type === 'proof');
	return {
		got: proof,
		ends: status === 'review' ? 'held' : iterations === 1 ? 'lands' : `lands in ${iterations} iterations`,
		runs: events.slice(0, firstProof).filter(({ text }) => text?.startsWith('Testing the check')).length,
	};
}
