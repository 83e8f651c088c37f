import { expect, test } from 'vitest';
import { input, proposal } from '../session/planning.js';
import { inOrder } from '../../harness/scripted-api.js';
import { gate, repository } from './support.js';

const ids = ({ criteria }) => criteria.map(({ id }) => id).join(' ');

test('an epic goes from fuel plan to landed commits with --jobs 2', async () => {
	const plan = `# Greetings

## Plan

Two words, and a sentence made of them.

## Acceptance Criteria

- [ ] AC1 The sentence has both words
  - verify: \`grep -q "Hello World" sentence\`

## Tasks

- [ ] T1 Hello
  - files: \`hello\` (new)
  - verify: \`test -s hello\`
- [ ] T2 World
  - files: \`world\` (new)
  - verify: \`test -s world\`
- [ ] T3 Join them
  - after: T1, T2
  - covers: AC1
`;
	const bothPlanning = gate();
	const repo = await repository({
		claude: true,
		model: {
			otherwise: inOrder(...proposal(plan)),
			plan: () => (repo.model.steps.length === 2 ? bothPlanning.open() : bothPlanning),
			do: ({ task }) =>
				task.plan_key === 'T3'
					? { run: 'echo $(cat hello world) > sentence' }
					: { interfaces: [`${task.files[0]} holds a word`] },
		},
	});
	await repo.fuel('plan', input('Greet the world', 'pre-planned', 'yes', 'no'));
	const [epic] = await repo.json('epics');
	expect(epic).toMatchObject({ status: 'paused', tasks_total: 3 });
	repo.commit('Plan');
	expect((await repo.fuel('consume')).stderr).toContain(`fuel unpause ${epic.id}`);
	await repo.json('unpause', epic.id);

	const { code, stdout } = await repo.fuel('consume', '--jobs', '2');

	expect([code, stdout]).toEqual([0, expect.stringContaining('3 landed')]);
	expect(repo.read('sentence')).toBe('Hello World\n');
	const tasks = await repo.json('tasks', '--all');
	expect(repo.subjects().slice(1, -2).sort()).toEqual(tasks.map(({ title, id }) => `${title} (${id})`).sort());
	const last = repo.model.steps.at(-1);
	expect(last.blockers.map(({ delivered }) => delivered)).toEqual(['Did: Hello', 'Did: World']);
	expect(last.notes.map(({ text }) => text).sort()).toEqual(['hello holds a word', 'world holds a word']);
	expect([ids(repo.model.steps[0]), ids(last)]).toEqual(['TASK', 'TASK AC1']);
	expect(repo.read(epic.plan_file)).not.toContain('[ ]');
	expect([(await repo.json('show', epic.id)).status, repo.git('status', '--porcelain'), repo.worktrees()]).toEqual([
		'done',
		'',
		1,
	]);
});

test('a criterion that two parallel tasks cover is enforced on the one that lands last', async () => {
	const bothChecked = gate();
	let acts = 0;
	const repo = await repository({
		model: { act: () => (++acts === 2 ? bothChecked.open() : acts === 1 ? bothChecked : {}) },
	});
	const epic = await repo.accept(`# Pair

## Acceptance Criteria

- [ ] AC1 Both are there
  - verify: \`cat a b\`
- [ ] AC2 They read well

## Tasks

- [ ] T1 Write a
  - covers: AC1, AC2
  - files: \`a\` (new)
  - verify: \`cat a\`
- [ ] T2 Write b
  - covers: AC1, AC2
  - files: \`b\` (new)
  - verify: \`cat b\`
`);

	const { code, of } = await repo.events('consume', '--jobs', '2');

	expect(code).toBe(0);
	expect(repo.model.steps.filter(({ role }) => role === 'check').map(ids)).toEqual(['TASK', 'TASK', 'TASK AC1 AC2']);
	expect(of('check_finished').filter(({ command }) => command === 'cat a b')).toMatchObject([{ passed: true }]);
	expect((await repo.json('show', epic)).status).toBe('done');
	expect(repo.read(repo.plans()[0])).not.toContain('[ ]');
	expect(repo.git('status', '--porcelain')).toBe('');
});

test('a self-guided epic lands one criterion at a time, each with its own budget, and keeps the earlier ones passing', async () => {
	const work = ['touch one; exit 1', 'echo 1 > one', 'rm one; touch two', 'echo 1 > one'];
	const repo = await repository({
		config: { budget: { task: { iterations: 2 } } },
		model: {
			do: ({ iteration }) => ({ run: work[iteration - 1], interfaces: iteration === 2 ? ['one() in one'] : [] }),
		},
	});
	const epic = await repo.accept(
		'# Goals\n\n## Acceptance Criteria\n\n- [ ] AC1 One\n  - verify: `test -s one`\n- [ ] AC2 Two\n  - verify: `test -f two`\n',
	);

	const { code, of } = await repo.events('go');

	expect(code).toBe(0);
	const checks = of('step_finished').filter(({ role }) => role === 'check');
	expect(checks.map(({ criterion, outcome }) => `${criterion} ${outcome}`)).toEqual([
		'AC1 FAIL',
		'AC1 PASS',
		'AC2 FAIL',
		'AC2 PASS',
	]);
	const [plan] = repo.plans();
	expect(repo.git('diff', '--name-only', 'HEAD~')).toBe(plan);
	expect(repo.read(plan)).toMatch(/\[x\] AC2[^]*AC1: Did[^]*AC2: Did[^]*Interfaces Created\s+- one\(\) in one/);
	expect(repo.model.steps.at(-1).notes).toMatchObject([{ text: 'one() in one' }]);
	expect([(await repo.json('show', epic)).status, repo.subjects().length]).toEqual(['done', 5]);
	expect((await repo.fuel('board')).stdout).not.toContain('Draft changed');
});
