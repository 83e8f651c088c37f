import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { repository } from './support.js';

test('go with no tasks says so in the exact words, and creates nothing', async () => {
	const repo = project();

	expect(await repo.fuel('go')).toMatchObject({
		code: 1,
		stdout: '',
		stderr: 'No tasks loaded. Use /accept-plan to load a plan first.\n',
	});
	expect(await repo.json('runs')).toEqual([]);
	expect(repo.exists('.fuel')).toBe(false);
});

test('go chooses by priority, and says whether the rest are paused, blocked or done', async () => {
	const repo = await repository();
	const paused = await repo.add('Paused', 'true', '--paused', '--priority', '0');
	const blocked = await repo.add('Blocked', 'true', '--blocked-by', paused);
	const human = await repo.add('Human', 'true', '--labels', 'needs-human', '--priority', '0');
	const later = await repo.add('Later', 'true');
	const urgent = await repo.add('Urgent', 'true', '--priority', '1');

	expect(await repo.json('go', '--dry-run')).toMatchObject([{ id: urgent }]);
	expect((await repo.fuel('go', paused)).stderr).toContain(`${paused} is paused.`);
	await repo.fuel('done', later, urgent);
	expect(await repo.fuel('go')).toMatchObject({
		code: 1,
		stderr: `No task is ready: 1 task is paused (${paused}), 1 task is labelled needs-human (${human}), 1 task is blocked (${blocked}).\nRelease it with \`fuel unpause ${paused}\`.\n`,
	});
	await repo.fuel('done', paused, blocked, human);
	expect(await repo.fuel('go')).toMatchObject({ code: 0, stderr: 'All tasks are done.\n' });
	expect(repo.api.requests).toEqual([]);
});

test('no repository, no commit, a detached HEAD, no identity and no login each get their message', async () => {
	const repo = project({ 'a.txt': 'a' }, { git: false });
	const api = await repo.script(() => 'Hello');
	await repo.fuel('add', 'Task');
	const refusal = async (env) => (await repo.fuel('go', { env })).stderr;

	expect(await refusal()).toContain('is not in a git repository');
	repo.git('init', '-q');
	expect(await refusal()).toContain('has no commit yet');
	repo.commit('Start');
	expect(await refusal({ ANTHROPIC_API_KEY: '' })).toContain('is not logged in');
	repo.git('config', 'user.useConfigOnly', 'true');
	expect(await refusal({ GIT_CONFIG_GLOBAL: '/dev/null' })).toContain('no identity');
	repo.git('checkout', '-q', '--detach');
	expect(await refusal()).toContain('HEAD is detached');
	expect([api.requests, await repo.json('runs')]).toEqual([[], []]);
});

test('a base that already fails calls no model, unless the flag says to go on', async () => {
	const repo = await repository({ config: { verify: 'cat fixed' }, model: { do: { run: 'touch fixed' } } });
	const id = await repo.add('Fix it');

	const { code, stderr } = await repo.fuel('go');

	expect([code, stderr]).toEqual([1, expect.stringMatching(/already fail on main[^]*cat: fixed[^]*--skip-baseline/)]);
	expect([repo.api.requests, await repo.json('runs'), repo.worktrees(), repo.taskBranches()]).toEqual([[], [], 1, '']);
	expect((await repo.fuel('go', id, '--skip-baseline')).code).toBe(0);
});

test('a dependent does not start from a base that lacks its blocker', async () => {
	const repo = await repository();
	repo.git('branch', 'elsewhere');
	const epic = await repo.accept('# Two\n\n- [ ] T1 First\n- [ ] T2 Second\n  - after: T1\n');
	await repo.json('done', `${epic}/T1`, '--commit', repo.git('rev-parse', 'HEAD'));
	repo.git('checkout', '-qf', 'elsewhere');

	const { of } = await repo.events('consume');

	expect(of('run_finished')).toMatchObject([{ status: 'stop', stop_reason: 'dependency_blocked' }]);
	expect(repo.api.requests).toEqual([]);
});

test("a break that the user commits during --watch is not the next task's, which waits for the repair", async () => {
	const repo = await repository({ config: { verify: 'echo run >> ~/runs; test ! -e broken' } });
	await repo.add('One', 'true');
	await repo.add('Two', 'true');
	const watcher = repo.start('consume', '--watch');
	await watcher.waitFor('Waiting for more');
	const runsBefore = repo.read('../home/runs');

	repo.write({ broken: '' });
	repo.commit('Break');
	const id = await repo.add('Three', 'true');
	await watcher.waitFor('already fail on main');
	expect([repo.read('../home/runs'), await repo.json('runs', id)]).toEqual([`${runsBefore}run\n`, []]);
	repo.git('revert', '--no-edit', 'HEAD');
	await watcher.waitFor(`${id} Landed`);

	expect(await repo.json('runs', id)).toMatchObject([{ status: 'landed', iterations: 1 }]);
	expect(
		repo.model.steps.filter(({ task }) => task.id === id).flatMap(({ journal }) => journal.map(({ author }) => author)),
	).not.toContain('fuel');
});

test('a server that dies during a run fails no task, and no more models are called', async () => {
	const repo = await repository({
		config: { verify: 'test ! -e ~/down' },
		model: { do: { run: 'touch a.txt ~/down' } },
	});
	await repo.add('One', 'test -e a.txt');
	await repo.add('Two', 'true');

	const { code, stderr } = await repo.fuel('consume', '--max-iterations', '1');

	expect([code, stderr, repo.roles()]).toEqual([1, expect.stringContaining('already fail on main'), 'plan do']);
	expect(await repo.json('ready')).toHaveLength(2);
});
