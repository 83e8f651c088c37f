// Records a project as this release writes it: npm run build && node test/compatibility/make-fixture.js
// Run it once for each release that changes a stored format. A released fixture never changes.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname, release } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { addTask, input, plan, proposal, writePlan } from '../session/planning.js';
import { loopModel } from '../../harness/loop-model.js';
import { TestProject } from '../../harness/test-project.js';
import { inOrder } from '../../harness/scripted-api.js';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const { version } = JSON.parse(readFileSync(join(checkout, 'package.json'), 'utf8'));
const fixture = fileURLToPath(new URL(`fixtures/${version}`, import.meta.url));
if (existsSync(fixture)) throw new Error(`${fixture} exists already.`);

const repo = new TestProject({
	'README.md': '# Example\n',
	'.fuel/config.yaml': 'budget:\n  task:\n    iterations: 2\n',
});
try {
	await useFuel();
	await record();
} finally {
	await repo.remove();
}

/**
 * Leaves a landed task and one in review with their proofs, one that stopped, a paused self-guided epic, a draft with
 * two revisions and a transcript, and an epic on its own branch whose second task was told something and asks.
 */
async function useFuel() {
	const planner = inOrder(
		...proposal(),
		...proposal('# Epic: Faster start\n\n## Acceptance Criteria\n\n- [ ] AC1 It starts in a second\n'),
		writePlan(plan.replace('Rate limit the API', 'Quotas')),
		'Here is a first draft.',
		addTask,
		'I added the documentation.',
	);
	const codeFor = (name) => ({
		[`src/${name}.js`]: 'exports.size = () => {\n\treturn 10;\n};\n',
		[`test/${name}.js`]: `require('assert').equal(require('../src/${name}.js').size(), 10);\n`,
	});
	const check = { old: 'test -s faq.text', new: 'test -s faq.md' };
	const doing = {
		'Add a token bucket': { files: codeFor('bucket'), notes: ['Time is injected'] },
		'Apply it in the middleware': { files: codeFor('limit') },
		'Buy a certificate': { stop: 'dependency_blocked' },
		'Write the guide': { files: { 'guide.md': 'A guide\n' } },
		'Write the answers': { files: { 'faq.md': 'Answers\n' }, question: { text: 'The check has a typo.', check } },
	};
	await repo.script(
		loopModel({
			do: ({ task }) => doing[task.title],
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
	const tasks = `- [ ] T1 Write the guide\n  - verify: \`test -s guide.md\`\n- [ ] T2 Write the answers\n  - after: T1\n  - verify: \`${check.old}\`\n`;
	repo.write({ '.fuel/plans/draft-manual.md': `# Epic: Manual\n\nBranch: docs/manual\n\n## Tasks\n\n${tasks}` });
	await fuel(0, 'accept-plan', 'draft-manual.md');
	const { id, epic_id } = (await repo.json('tasks')).find(({ title }) => title === 'Write the answers');
	await fuel(0, 'tell', id, 'Keep each answer short');
	await fuel(1, 'consume', '--epic', epic_id);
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
	// The steps' logs are Claude Code's, and most of the bytes.
	const files = repo.tree(/^(?!\.fuel\/)|\.gitignore$|\/logs\//);
	const portable = (text) => text.replaceAll(repo.top, '/sandbox').replaceAll(release(), '0');
	const hashOf = (text) => createHash('sha256').update(text, 'latin1').digest('hex');
	for (const [name, content] of Object.entries(files)) {
		if (content === 'not a file') continue;
		// A process's mark holds the machine's boot id. In the database only text of the same length can replace it.
		let text = name.endsWith('.db') ? content.replace(/(?<=\d:)[0-9a-f]{8}(?=-\d)/g, '00000000') : portable(content);
		// A conversation knows its transcript by a hash.
		const transcript = files[`${name}l`];
		if (transcript) text = text.replace(hashOf(transcript), hashOf(portable(transcript)));
		save(name.slice(1), Buffer.from(text, 'latin1'));
	}
}

function save(name, content) {
	const trace = [basename(repo.top), checkout, hostname(), release()].find((text) => content.includes(text));
	if (trace) throw new Error(`${name} names this machine: ${trace}`);
	mkdirSync(dirname(join(fixture, name)), { recursive: true });
	writeFileSync(join(fixture, name), content);
}
