import { mkdirSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { describeRevision } from '../../src/plan/diff.ts';
import { project } from '../support/project.js';
import { example, planText } from '../../harness/plans.js';

const draft = '.fuel/plans/draft-limit.md';

test('with no plans, the list is empty and says what to do', async () => {
	const repo = project();
	expect(await repo.json('plan', 'list')).toEqual([]);
	expect(await repo.fuel('plan', 'list')).toMatchObject({
		code: 0,
		stdout: '',
		stderr: expect.stringContaining('fuel plan'),
	});
	expect(await repo.fuel('plan', 'show', '1')).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('fuel plan list'),
	});
	expect(repo.exists('.fuel')).toBe(false);
});

test('the list is oldest first, and editing or accepting does not reorder it', async () => {
	const repo = project({
		'.fuel/plans/draft-z.md': planText('Old', ['- [ ] A'], 1),
		'.fuel/plans/draft-a.md': planText('New', ['- [ ] A', '- [ ] B'], 2),
		'.fuel/plans/draft-b.md': '# Same day Z\n\nCreated: 2026-02-01\n\n- [ ] A\n',
		'.fuel/plans/draft-c.md': '# Same day A\n\nCreated: 2026-02-01\n\n- [ ] A\n',
		'.fuel/plans/apple.md': '# Undated Z\n\n- [ ] A\n',
		'.fuel/plans/Zebra.md': '# Undated A\n\n- [ ] A\n',
	});
	const order = ['Old', 'New', 'Same day Z', 'Same day A', 'Undated Z', 'Undated A'];
	const titles = async () => (await repo.json('plan', 'list')).map(({ title }) => title);
	expect(await titles()).toEqual(order);
	const { epic_id, plan_file } = await repo.json('accept-plan', '1');
	for (const number of ['3', '6']) await repo.json('accept-plan', number);
	repo.write({ [plan_file]: `${repo.read(plan_file)}- [ ] More\n` });
	expect(await titles()).toEqual(order);
	expect((await repo.fuel('plan', 'list')).stdout.split('\n').slice(0, 2)).toEqual([
		`1  ${epic_id}  open, changed  2 items  Old`,
		'2            draft          2 items  New',
	]);
});

test('show gives the plan with its items numbered, and the shape of the work', async () => {
	const text = example.replace('after: T2', 'after: T1').replace('Show the', 'Show\x1b]0;x\x07 the');
	const repo = project({ 'README.md': '', [draft]: text.replace('[x]', '[ ]') });
	const { stdout } = await repo.fuel('plan', 'show', 'RATE limit the api');
	expect(stdout).toContain('Clients can flood the server.');
	expect(stdout).toMatch(/^2\. \[ \] T2 Apply it in the middleware\n.*moderate, priority 1\n +after: T1$/m);
	expect(stdout).toContain('3 tasks in 2 waves, up to 2 at once. Critical path: T1 → T2');
	expect(stdout).not.toMatch(/[\x1b\x07]|Progress Log/);

	await repo.json('accept-plan');
	expect(await repo.json('plan', 'show', '1')).toMatchObject({
		index: 1,
		state: 'accepted',
		items: [{ index: 1, key: 'T1', status: 'open', id: expect.stringMatching(/^f-/) }, { index: 2 }, { index: 3 }],
		waves: [[{ key: 'T1' }], [{ key: 'T2' }, { key: 'T3' }]],
		critical_path: ['T1', 'T2'],
		parallelism: 2,
	});
});

test('diff gives the file against what was accepted, as text and as tasks', async () => {
	const repo = project({ 'README.md': '', [draft]: example });
	expect(await repo.json('plan', 'diff')).toMatchObject([{ kind: 'create', diff: expect.stringContaining('+# Epic') }]);
	const { plan_file } = await repo.json('accept-plan');
	const accepted = repo.read(plan_file);
	repo.write({ [plan_file]: accepted.replaceAll('\n', '\r\n') });
	expect(await repo.json('plan', 'diff')).toEqual([]);
	expect((await repo.fuel('plan', 'diff', '1')).stdout).toContain('No changes since it was accepted.');

	repo.write({
		[plan_file]: accepted.replace('priority: 1', 'priority: 0').replace('T3 Show the quota', 'T4 Chart it'),
	});
	const { stdout } = await repo.fuel('plan', 'diff');
	expect(stdout).toContain('-  - priority: 1\n+  - priority: 0\n');
	expect(stdout).toMatch(/add +T4 Chart it\n +update +T2 .*\(priority\)\n +cancel +T3 Show the quota/);

	repo.write({ [plan_file]: accepted.replace('after: T2', 'after: T8') });
	expect((await repo.fuel('plan', 'diff', '1')).stdout).toMatch(/cannot be accepted.*\n.*unknown task T8/);
});

test.each([
	['', example, '+3 tasks, +2 criteria'],
	[example, example, 'no change'],
	[
		example,
		example.replace('after: T2', 'after: T1').replace('## Progress', '- [ ] A\n- [ ] B\n\n$&'),
		'+2 tasks, T3 now after T1',
	],
	[
		example,
		example.replace('Show the quota', 'Chart it').replace('pre-planned', 'self-guided'),
		'now self-guided, T3 renamed',
	],
	[example, example.replace('flood', 'swamp'), 'text changed'],
	[example, example.replace('flood', 'swamp').replace('Show the quota', 'Chart it'), 'T3 renamed, text changed'],
	[example, `${example}\n- Bucket\n`, 'notes or formatting changed'],
	[planText('P', ['- [ ] A', '- [ ] B']), planText('P', ['- [x] B']), '-1 task, T2 ticked'],
])('revision %# is announced in a line', (before, after, line) => {
	expect(describeRevision(before, after)).toBe(line);
});

test.each([
	['a plan', 'outside/draft-secret.md', '.fuel/plans/draft-secret.md'],
	['the folder of plans', 'outside', '.fuel/plans'],
])('%s is not read through a link that leaves the project', async (_, target, link) => {
	const repo = project();
	repo.write({ '../outside/draft-secret.md': '# Secret\n\n- [ ] Task\n' });
	mkdirSync(dirname(repo.path(link)), { recursive: true });
	symlinkSync(repo.path('..', target), repo.path(link));
	const { code, stdout } = await repo.fuel('plan', 'check');
	expect([code, stdout]).toEqual([1, expect.stringContaining('a symlink to a file outside the project')]);
});
