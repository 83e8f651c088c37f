// Records a project as this release writes it: npm run build && node test/compatibility/make-fixture.js
// Run it once for each release that changes a stored format. A released fixture never changes.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { addTask, input, plan, proposal, writePlan } from '../session/planning.js';
import { loopModel } from '../../harness/loop-model.js';
import { Sandbox } from '../../harness/sandbox.js';
import { inOrder } from '../../harness/scripted-api.js';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const fixture = fileURLToPath(new URL(`fixtures/${version}`, import.meta.url));
if (existsSync(fixture)) throw new Error(`${fixture} exists already.`);

const repo = new Sandbox({ 'README.md': '# Example\n', '.fuel/config.yaml': 'budget:\n  task:\n    iterations: 2\n' });
try {
	await useFuel();
	await record();
} finally {
	await repo.remove();
}

/** Leaves a landed task, one in review, one that stopped, a paused self-guided epic, and a draft with two revisions. */
async function useFuel() {
	const planner = inOrder(
		...proposal(),
		...proposal('# Epic: Faster start\n\n## Acceptance Criteria\n\n- [ ] AC1 It starts in a second\n'),
		writePlan(plan.replace('Rate limit the API', 'Quotas')),
		'Here is a first draft.',
		addTask,
		'I added the documentation.',
	);
	const files = { T1: { 'test/bucket.js': '' }, T2: { 'test/limit.js': '' } };
	await repo.script(
		loopModel({
			plan: ({ task }) => (task.title === 'Buy a certificate' ? { stop: 'dependency_blocked' } : {}),
			do: ({ task }) => ({ files: task.title.includes('bucket') ? files.T1 : files.T2, notes: ['Time is injected'] }),
			otherwise: planner,
		}),
	);
	await fuel(0, 'plan', input('Rate limit the API', 'pre-planned', 'yes', 'yes'));
	await fuel(0, 'plan', input('Start faster', 'self-guided', 'yes', 'no'));
	repo.commit('Plan');
	await fuel(0, 'go');
	await fuel(0, 'go', '--review');
	const stopped = await repo.json('add', 'Buy a certificate', '--verify', 'true', '--priority', '1');
	await fuel(1, 'go', stopped.id);
	const last = await repo.json('add', 'Announce it: 日本語 🙂', '--description', 'Two\nlines');
	await repo.json('dep:add', last.id, stopped.id);
	await fuel(0, 'plan', input('Give each customer a quota', 'Document it too'));
}

async function fuel(expected, ...args) {
	const { code, stdout, stderr } = await repo.fuel(...args);
	if (code !== expected) throw new Error(stdout + stderr);
}

async function record() {
	const runs = (await repo.json('runs')).map(({ id }) => `runs show ${id}`);
	const outputs = {};
	for (const command of ['tasks --all', 'epics', 'ready', 'plan list', 'runs', ...runs])
		outputs[command] = await repo.json(...command.split(' '));
	save('outputs.json', `${JSON.stringify(outputs, null, '\t')}\n`);
	repo.git('bundle', 'create', '-q', join(fixture, 'repository.bundle'), '--branches');

	// Not under the name .fuel, and without its .gitignore, so that git and Fuel take it for plain files.
	for (const [name, content] of Object.entries(repo.tree(/^(?!\.fuel\/)|\.gitignore$/))) {
		if (content === 'not a file') continue;
		const portable = name.endsWith('.db') ? content : content.replaceAll(repo.top, '/sandbox');
		save(name.slice(1), Buffer.from(portable, 'latin1'));
	}
}

function save(name, content) {
	const trace = [repo.top, checkout, hostname()].find((text) => content.includes(text));
	if (trace) throw new Error(`${name} names this machine: ${trace}`);
	mkdirSync(dirname(join(fixture, name)), { recursive: true });
	writeFileSync(join(fixture, name), content);
}
