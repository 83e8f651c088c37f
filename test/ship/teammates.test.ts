import { expect, test } from 'vitest';
import { repository } from '../run/support.js';
import { teamRepository } from './teams.js';

const task = (key, name, ...more) =>
	[`- [ ] ${key} Add ${name}`, `  - files: \`${name}.md\` (new)`, `  - verify: \`test -f ${name}.md\``, ...more].join(
		'\n',
	);
const plan = `# Epic: Guide

## Acceptance Criteria

- [ ] AC1 There is a first page
- [ ] AC2 There is a second page

## Tasks

${task('T1', 'one', '  - covers: AC1')}
${task('T2', 'two', '  - covers: AC2')}
${task('T3', 'three', '  - after: T1, T2')}
`;
const model = { do: ({ task: { title } }) => ({ notes: [`Note on ${title}`] }) };

/** A clone with a committed plan, its bare remote, and a second clone that has not loaded the plan yet. */
async function team({ config, text = plan } = {}) {
	const ann = await teamRepository({ config, model });
	const epic = await ann.accept(text);
	ann.git('push', '-q', '-u', 'origin', 'main');
	return { ann, bob: await ann.teammate({ model }), epic };
}

const go = async (repo, ...args) => {
	const result = await repo.events('go', ...args);
	expect(result.code, result.stdout + result.stderr).toBe(0);
	return result;
};
const warnings = ({ of }) =>
	of('warning')
		.map(({ message }) => message)
		.join('\n');
const next = async (repo) => (await repo.json('consume', '--dry-run')).map(({ plan_key }) => plan_key);

test.each([
	['with trailers', undefined],
	['without', { commit: { id: false, trailers: false } }],
])('two clones land a task each, merge cleanly, and run neither again (%s)', async (_, config) => {
	const { ann, bob, epic } = await team({ config });
	await bob.json('accept-plan', '--all');
	await go(ann, `${epic}/T1`);
	const commit = ann.git('rev-parse', 'HEAD');
	// With trailers off, only the plan's commit says whose it is.
	await ann.json('pause', epic);
	if (config) await ann.ok('consume');
	ann.git('push', '-q');
	await go(bob, `${epic}/T2`);
	bob.git('pull', '-q', '--rebase');

	const steps = bob.roles();
	const idle = await bob.events('go');
	expect(warnings(idle)).toContain(`(T1): commit ${commit.slice(0, 7)} already did it`);
	expect(idle.of('idle')[0].hint).toContain(`fuel accept-plan ${epic}`);
	expect((await bob.fuel('go', `${epic}/T1`)).stderr).toContain(`fuel accept-plan ${epic}`);
	expect(bob.roles()).toBe(steps);

	await bob.json('accept-plan', epic);
	expect(await bob.task(`${epic}/T1`)).toMatchObject({ status: 'done', commit, verified: false });
	expect((await bob.fuel('verify', epic)).code).toBe(0);
	expect((await bob.task(`${epic}/T1`)).verified).toBe(true);
	// The rebase gave T2 another hash, which T3 still has to find.
	expect((await go(bob)).of('landed')).toHaveLength(1);
	expect([bob.read(bob.plans()[0]).includes('[ ]'), bob.git('status', '--porcelain')]).toEqual([false, '']);
});

test('a revert or a reopening wins over a commit, and a tick alone only warns', async () => {
	const { ann, bob, epic } = await team();
	await bob.json('accept-plan', '--all');
	await go(ann, `${epic}/T1`);
	ann.git('push', '-q');
	bob.git('pull', '-q');
	expect(await next(bob)).toEqual(['T2']);
	bob.git('revert', '--no-edit', 'HEAD');
	expect(await next(bob)).toEqual(['T1', 'T2', 'T3']);
	bob.git('revert', '--no-edit', 'HEAD');
	expect(await next(bob)).toEqual(['T2']);

	await ann.json('pause', epic);
	await ann.ok('consume');
	await ann.json('unpause', epic);
	await ann.json('reopen', `${epic}/T1`);
	expect(await next(ann)).toEqual(['T1', 'T2', 'T3']);
	ann.commit('Do T1 again');
	ann.git('push', '-q');
	bob.git('fetch', '-q');
	bob.git('reset', '-q', '--hard', 'origin/main');
	expect(await next(bob)).toEqual(['T1', 'T2', 'T3']);
	bob.git('reset', '-q', '--hard', 'HEAD^');
	expect(await next(bob)).toEqual(['T2']);
	expect((await bob.fuel('reopen', `${epic}/T1`)).stdout).toContain('Reopened');
	expect(await next(bob)).toEqual(['T1', 'T2', 'T3']);

	const [path] = bob.plans();
	bob.write({
		[path]: bob
			.read(path)
			.replace('[ ] T2', '[x] T2')
			.replace(/- \S+ T1: /, '- 2026-01-01 T2: Soon\n$&'),
	});
	bob.commit('Tick');
	const ticked = await go(bob, `${epic}/T2`);
	expect([warnings(ticked), ticked.of('landed').length]).toEqual([
		expect.stringContaining('T2 is ticked in its plan'),
		1,
	]);
});

test('a criterion that a teammate landed is closed by its trailers, though its tick was never committed', async () => {
	const text = '# Epic: Pages\n\nMode: self-guided\n\n## Acceptance Criteria\n\n- [ ] AC1 One\n- [ ] AC2 Two\n';
	const { bob, epic } = await team({ text });
	await bob.json('accept-plan', '--all');
	bob.write({ 'one.md': 'One\n' });
	bob.commit(`Pages (#7)\n\n    Add one\n\n    Fuel-Epic: ${epic}\n    Fuel-Key: GOAL\n    Fuel-Criterion: AC1`);
	expect(await next(bob)).toEqual([]);
	await bob.json('accept-plan', epic);
	expect((await bob.json('show', epic)).criteria.map(({ met }) => met)).toEqual([true, false]);
	expect(await next(bob)).toEqual(['GOAL']);
});

test('a squash with only a title has the work of a blocker whose lines it rewrote, and an unmerged branch does not', async () => {
	const repo = await repository({ model: { do: ({ task: { title } }) => ({ files: { 'page.md': `${title}\n` } }) } });
	const ids = [];
	for (const title of ['First', 'Second', 'Third']) ids.push(await repo.add(title, `grep ${title} page.md`));
	await repo.json('dep:add', ids[2], ids[0]);
	repo.git('switch', '-q', '-c', 'topic');
	for (const id of ids.slice(0, 2)) await go(repo, id);
	repo.git('switch', '-q', 'main');
	expect((await repo.events('go')).of('run_finished')[0].message).toContain('lacks the work of its blocker');

	repo.git('merge', '-q', '--squash', 'topic');
	repo.commit('Pages (#12)');
	repo.git('branch', '-q', '-D', 'topic');
	await repo.json('retry', ids[2]);
	expect((await go(repo)).of('landed')).toHaveLength(1);
});

test.each([
	['merged', ['merge', '-q', '--no-ff', '--no-commit'], 'land'],
	['squashed', ['merge', '-q', '--squash'], 'go'],
])('a held task whose branch was %s by hand is closed, and lands nothing more', async (_, merging, command) => {
	const repo = await repository({ model });
	const epic = await repo.accept(plan.replace('T1, T2', 'T1').replace('- covers: AC2', '- after: T3\n  - covers: AC2'));
	const { id } = await repo.task(`${epic}/T1`);
	await go(repo, id, '--review');
	repo.write({ 'other.md': 'Other\n' });
	repo.commit(`Make room for ${id}`);
	expect((await repo.events('go')).of('idle')[0].message).toContain('in review');
	repo.git(...merging, `fuel-task/${id}`);
	repo.commit('One page (#3)');

	const before = repo.subjects().length;
	const result = await repo.events(command, ...(command === 'land' ? [id] : []));
	expect([result.code, warnings(result)]).toEqual([0, expect.stringContaining('merged by hand')]);
	expect(await repo.task(id)).toMatchObject({ status: 'done', close_reason: 'merged by hand', verified: false });
	expect([repo.subjects().length - before, repo.taskBranches()]).toEqual([command === 'go' ? 1 : 0, '']);
	expect((await repo.json('plan', 'show', epic)).markdown.match(/\[x\] T1|T1: /g)).toEqual(['[x] T1', 'T1: ']);
});

test('work that an obstacle held and the user merged is ticked, and `fuel verify` counts it', async () => {
	const repo = await repository({ model: { do: { files: { 'page.md': 'Page\n' } } } });
	const epic = await repo.accept('# One\n\n- [ ] T1 Page\n  - verify: `test -f page.md`\n');
	repo.write({ 'page.md': 'Mine\n' });
	await repo.fuel('go');
	const { id } = await repo.task(`${epic}/T1`);
	repo.git('clean', '-qf', 'page.md');
	repo.git('merge', '-q', `fuel-task/${id}`);

	expect(warnings(await repo.events('land', id))).toContain('Run `fuel verify`');
	expect(repo.read(repo.plans()[0])).toContain('[x] T1');
	await repo.fuel('verify');
	expect(await repo.task(id)).toMatchObject({ status: 'done', verified: true });
});

test("held work lands on its epic's branch, also after that was deleted", async () => {
	const repo = await repository({ model: { do: { files: { 'page.md': 'Page\n' } } } });
	const epic = await repo.accept('# One\n\nBranch: topic\n\n- [ ] T1 Page\n  - verify: `test -f page.md`\n');
	await repo.fuel('go', '--review');
	repo.git('branch', '-D', 'topic');
	expect((await repo.events('land', `${epic}/T1`)).of('landed')).toMatchObject([{ branch: 'topic' }]);
	expect(repo.subjects('main')).toEqual(['Plan', 'Start']);
});

test('held work follows its branch through two renames, and not the checkout', async () => {
	const repo = await repository({ model: { do: { files: { 'page.md': 'Page\n' } } } });
	const id = await repo.add('Page', 'test -f page.md');
	repo.git('switch', '-q', '-c', 'topic');
	await go(repo, id, '--review');
	repo.git('branch', '-m', 'topic', 'feat/a');
	repo.git('branch', '-m', 'feat/a', 'feat/b');
	repo.git('switch', '-q', 'main');
	expect((await repo.events('land', id)).of('landed')).toMatchObject([{ branch: 'feat/b' }]);
	expect(repo.subjects('main')).toEqual(['Start']);
});

test('in a fresh clone, whatever comes up empty names accept-plan --all', async () => {
	const { bob } = await team();
	const lists = ['tasks', 'ready', 'blocked', 'epics', 'tree', 'status', 'board', 'runs', 'go', 'consume'];
	for (const command of [...lists, 'go --dry-run', 'consume --dry-run']) {
		const { stdout, stderr } = await bob.fuel(...command.split(' '));
		expect(stdout + stderr, command).toContain('fuel accept-plan --all');
		if (/^(go|consume)/.test(command))
			expect(stderr).toMatch(/^No tasks loaded\. Use \/accept-plan to load a plan first\.\n/);
	}
});
