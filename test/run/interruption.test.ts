import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { descendantsOf, isAlive, until } from '../../harness/test-project.js';
import { gate, repository } from './support.js';

test.each([
	['SIGINT', 130],
	['SIGTERM', 143],
	['SIGKILL', null],
])('after %s in the do step, the next run goes on from the plan and no child is left', async (signal, exitCode) => {
	const commands = ['echo half > half.txt; touch ~/working; sleep 600', 'echo whole > whole.txt'];
	const repo = await repository({ claude: true, model: { do: () => ({ run: commands.shift() }) } });
	const id = await repo.add('Survive', 'cat whole.txt');
	const first = repo.start('consume');
	await until(() => existsSync(join(repo.home, 'working')));
	const children = descendantsOf(first.child.pid);
	expect((await repo.json('board')).runs).toMatchObject([{ task_id: id, role: 'do' }]);

	first.child.kill(signal);
	expect((await first.result).code).toBe(exitCode);
	if (exitCode !== null) expect([children.filter(isAlive), repo.worktrees()]).toEqual([[], 1]);
	else await until(() => !children.some(isAlive));
	const { code, stderr } = await repo.fuel('consume');

	expect([code, stderr]).toEqual([0, expect.stringContaining('still counts: 1 iteration')]);
	expect(repo.roles()).toBe('plan do do check');
	expect([children.filter(isAlive), repo.worktrees(), repo.exists('half.txt')]).toEqual([[], 1, false]);
	expect(repo.read(repo.record('002-do/artifacts/unfinished.patch'))).toContain('+half');
	expect(await repo.json('runs')).toMatchObject([{ status: 'landed', iterations: 1 }]);
});

test.each([
	['before the branch moves', '*" commit.gpgSign"*'],
	['while the branch moves', '*" merge "*'],
	['after the branch has moved', '*" branch "*'],
])('a kill %s lands the task exactly once', async (_, moment) => {
	const repo = await repository();
	await repo.accept('# One\n\n- [ ] T1 Land\n  - verify: `true`\n');
	// The real git, behind a script that kills the Fuel which started it at the chosen call.
	repo.write({
		'../killer/git': `#!/bin/sh\ncase "$*" in ${moment}) kill -9 $PPID;; esac\nexec ${repo.bin}/git "$@"\n`,
	});
	chmodSync(repo.path('../killer/git'), 0o755);
	const env = { PATH: `${repo.path('../killer')}:${repo.env.PATH}` };

	expect((await repo.fuel('go', { env })).signal).toBe('SIGKILL');
	expect((await repo.fuel('go')).code).toBe(0);

	expect([repo.roles(), repo.subjects().length]).toEqual(['plan do check', 4]);
	expect(await repo.json('tasks', '--all')).toMatchObject([
		{ status: 'done', verified: true, commit: repo.git('rev-parse', 'HEAD~') },
	]);
	expect([repo.git('status', '--porcelain'), repo.worktrees(), repo.taskBranches()]).toEqual(['', 1, '']);
});

test('pausing the epic stops its run before the next step, and cancelling a task keeps it from landing', async () => {
	const repo = await repository({
		model: {
			plan: () => repo.json('pause', epic).then(() => ({})),
			act: ({ task }) => repo.json('cancel', task.id).then(() => ({})),
		},
	});
	const epic = await repo.accept('# One\n\n- [ ] T1 Work\n  - verify: `true`\n');

	expect((await repo.fuel('consume')).stdout).toContain('Its epic was paused.');
	expect(repo.roles()).toBe('plan');
	await repo.json('unpause', epic);
	const { of } = await repo.events('consume');

	expect([repo.roles(), repo.subjects()]).toEqual(['plan do check act', ['Plan', 'Start']]);
	expect(of('run_finished')).toMatchObject([
		{ status: 'abandoned', hint: expect.stringContaining(repo.taskBranches()) },
	]);
	expect(await repo.json('runs', 'prune')).toHaveLength(1);
	expect([await repo.json('runs'), repo.taskBranches()]).toEqual([[], expect.stringContaining('fuel-task/')]);
});

test('two consumes share the tasks, and one that watches takes a task that is added later', async () => {
	const bothPlanning = gate();
	const repo = await repository({
		model: { plan: () => (repo.model.steps.length === 2 ? bothPlanning.open() : bothPlanning) },
	});
	const watcher = repo.start('consume', '--watch');
	await watcher.waitFor('Waiting for more');
	await repo.add('One', 'true');
	await repo.add('Two', 'true');

	expect((await repo.fuel('consume')).stdout).toContain('1 landed');
	await watcher.waitFor('Landed on main');

	expect(repo.model.steps).toHaveLength(6);
	expect(
		repo
			.subjects()
			.map((subject) => subject.split(' ')[0])
			.sort(),
	).toEqual(['One', 'Start', 'Two']);
});
