import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { repository } from './support.js';

test('go takes a task through four steps to one verified commit, and records each step', async () => {
	const repo = await repository({ model: { do: { run: 'pwd > where.txt; echo $FUEL_RUN_ID > run.txt' } } });
	const id = await repo.add('Say where', 'test -s where.txt');

	const { code, stdout, stderr } = await repo.fuel('go');

	expect(stderr).toContain('paid by an API key');
	expect(stdout, stderr).toContain(`${id} Landed on main`);
	expect(code).toBe(0);
	expect(repo.roles()).toBe('plan do check act');
	expect(repo.subjects()).toEqual([`Say where (${id})`, 'Start']);
	expect(await repo.task(id)).toMatchObject({ status: 'done', verified: true, commit: repo.git('rev-parse', 'HEAD') });
	expect(repo.read('where.txt').trim()).toBe(repo.path(repo.record('002-do/workspace')));
	for (const step of ['001-plan', '002-do', '003-check', '004-act']) {
		expect(readdirSync(repo.path(repo.record(step))).sort()).toEqual([
			'artifacts',
			'input.json',
			'logs',
			'output.json',
		]);
		expect(JSON.parse(repo.read(repo.record(`${step}/output.json`))).status).toBe('ok');
		expect(repo.read(repo.record(`${step}/logs/stdout.txt`))).toContain('"result"');
		expect(repo.exists(repo.record(`${step}/logs/stderr.txt`))).toBe(true);
	}
	expect(repo.read(repo.record('004-act/artifacts/progress.md'))).toMatch(/Planned[^]*Did[^]*PASS[^]*close/);
	expect([repo.worktrees(), repo.taskBranches()]).toEqual([1, '']);

	const [run] = await repo.json('runs', id);
	expect(run).toMatchObject({ id: repo.read('run.txt').trim(), status: 'landed', iterations: 1, input_tokens: 5000 });
	expect(run.cost_usd).toBeGreaterThan(0);
	expect((await repo.fuel('runs', 'show', run.id)).stdout).toMatch(/003-check +PASS +claude/);
});
