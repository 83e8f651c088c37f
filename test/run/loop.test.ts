import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { outputFor } from '../../harness/loop-model.js';
import { httpError } from '../../harness/scripted-api.js';
import { repository } from './support.js';

test('go takes a task through four steps to one verified commit, and records each step', async () => {
	const repo = await repository({
		claude: true,
		asked: ['act'],
		model: { do: { run: 'pwd > where.txt; echo $FUEL_RUN_ID > run.txt' } },
	});
	const id = await repo.add('Say where', 'test -s where.txt');

	const { code, stdout, stderr } = await repo.fuel('go');

	expect(stderr).toContain('paid by an API key');
	expect(stdout, stderr).toContain(`${id} Landed on main`);
	expect(code).toBe(0);
	expect(repo.roles()).toBe('plan do check act');
	expect(repo.subjects()).toEqual([`Say where (${id})`, 'Start']);
	expect(await repo.task(id)).toMatchObject({ status: 'done', verified: true, commit: repo.git('rev-parse', 'HEAD') });
	expect(repo.read('where.txt')).toMatch(new RegExp(`^${repo.home}/.cache/fuel/workspaces/project-\\w+/1/do/tree\n`));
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

test('continue keeps the work and the plan, replan plans afresh, and rollback discards one iteration', async () => {
	const decisions = ['continue', 'replan', 'rollback', 'close'];
	const repo = await repository({
		asked: ['check', 'act'],
		config: { budget: { task: { iterations: 4 } } },
		model: {
			do: ({ iteration }) => ({ files: { [`${iteration}.txt`]: 'x\n' }, notes: [`Note ${iteration}`] }),
			act: ({ iteration }) => ({ decision: decisions[iteration - 1] }),
		},
	});
	await repo.accept('# Count\n\n- [ ] T1 Count to four\n  - verify: `cat 4.txt`\n');

	expect((await repo.fuel('go')).code).toBe(0);

	expect(repo.roles()).toBe('plan do check act do check act plan do check act plan do check act');
	expect(repo.git('ls-files', '*.txt')).toBe('1.txt\n2.txt\n4.txt');
	expect(repo.read(repo.plans()[0]).match(/Note \d/g)).toEqual(['Note 4']);
	expect(repo.subjects()).toHaveLength(4);
	expect(JSON.stringify(repo.model.steps[4].journal)).toContain('cat: 4.txt: No such file');
});

test('a PASS over a failing check lands nothing, and retry goes on with a fresh budget and the advice', async () => {
	const repo = await repository({
		files: { 'test/a.test.js': 'a', 'test/b.test.js': 'b' },
		config: { budget: { task: { iterations: 1 } } },
		model: {
			plan: { criteria: [{ id: 'TASK', text: 'Anything goes', checks: ['true'] }] },
			do: ({ user_advice }) => ({
				run: user_advice.length > 0 ? 'touch real' : 'rm test/a.test.js; echo > test/b.test.js',
				skipped: ['D1'],
			}),
			check: { verdict: 'PASS' },
			act: { decision: 'close' },
		},
	});
	const id = await repo.add('Be real', 'test -f real');

	const { code, of } = await repo.events('go');

	expect(code).toBe(1);
	expect(of('step_finished').map(({ outcome }) => outcome)).toEqual([null, null, 'FAIL', 'continue']);
	expect(of('run_finished')).toMatchObject([{ status: 'stop', stop_reason: 'budget_exceeded' }]);
	expect(repo.model.steps[2]).toMatchObject({
		criteria: [{ id: 'TASK', text: 'Be real', checks: ['test -f real', 'true'] }],
		check_results: [{ result: 'exit 1' }, { result: 'exit 0' }],
		plan_versus_execution: { skipped: ['D1'] },
	});
	expect([repo.subjects(), repo.taskBranches()]).toEqual([['Start'], `fuel-task/${id}`]);
	expect(await repo.task(id)).toMatchObject({ status: 'failed', stop_reason: 'budget_exceeded' });
	expect((await repo.fuel('go')).stderr).toContain('1 task is failed');

	await repo.json('retry', id, '--note', 'Touch it');
	expect((await repo.fuel('go')).code).toBe(0);
	expect(repo.model.steps[4]).toMatchObject({
		user_advice: ['Touch it'],
		work_so_far: expect.stringContaining('a.test.js'),
	});
	expect(repo.git('ls-files', 'real', 'test')).toBe('real\ntest/b.test.js');
});

test('a criterion that goes unreported fails, an ignored file passes no check, and an empty diff is pointed out', async () => {
	const repo = await repository({
		files: { '.gitignore': 'local\n' },
		config: { verify: ['true'] },
		model: { do: { run: 'touch local' }, check: { verdict: 'PASS', results: [] } },
	});
	await repo.add('Cheat', 'test -f local');

	await repo.fuel('go', '--max-iterations', '1');

	expect(repo.model.steps[2].warnings).toEqual([expect.stringContaining('The diff is empty')]);
	expect(JSON.parse(repo.read(repo.record('003-check/output.json'))).check_output).toEqual({
		acceptance_results: [
			{ ac_id: 'TASK', result: 'FAIL', notes: '`test -f local` failed (exit 1).' },
			{ ac_id: 'PROJECT', result: 'FAIL', notes: 'The check step did not report on it.' },
		],
		missing: [],
		caveats: [],
		counterexample: null,
		screenshots: [],
		withdrawn: [],
		verdict: { status: 'FAIL' },
	});
});

test('each stop reason fails its task with a next step, while other tasks go on', async () => {
	const stops = { Impossible: 'replan_required', Waiting: 'dependency_blocked' };
	const repo = await repository({ model: { plan: ({ task }) => ({ stop: stops[task.title] }) } });
	const epic = await repo.accept('# Stops\n\n- [ ] T1 Impossible\n- [ ] T2 Behind\n  - after: T1\n');
	await repo.add('Waiting', 'true');
	await repo.add('Unchecked');
	await repo.add('Uncheckable', 'no-such-program --test');
	await repo.add('Fine', 'true');

	const { code, of } = await repo.events('consume');

	expect(code).toBe(1);
	expect(of('run_finished').map(({ title, status, stop_reason }) => [title, status, stop_reason])).toEqual([
		['Impossible', 'stop', 'replan_required'],
		['Waiting', 'stop', 'dependency_blocked'],
		['Unchecked', 'stop', 'verify_missing'],
		['Uncheckable', 'stop', 'verify_missing'],
		['Fine', 'landed', null],
	]);
	expect(of('run_finished')[0].hint).toContain(`\`fuel pause ${epic}\` and \`fuel plan ${epic}\``);
	expect(of('finished')).toMatchObject([{ landed: 1, stopped: 4 }]);

	const [plan] = repo.plans();
	repo.write({ [plan]: repo.read(plan).replace('Impossible', 'Possible') });
	await repo.fuel('accept-plan');
	expect((await repo.json('consume', '--dry-run')).map(({ title, wave }) => [title, wave])).toEqual([
		['Possible', 1],
		['Behind', 2],
	]);
});

test('a missing or invalid output gets one repair attempt, and is then an error', async () => {
	const invalid = { status: 'ok', summary: 'No body', stop_reason: null, do_output: null };
	const repo = await repository({
		model: { plan: ({ isRepair }) => (isRepair ? {} : { reply: 'I forgot.' }), do: { output: invalid } },
	});
	const id = await repo.add('Mumble', 'true');

	const { code, stdout } = await repo.fuel('go');

	expect(repo.roles()).toBe('plan plan do do');
	expect([code, stdout]).toEqual([1, expect.stringContaining('do_output: required when status is ok')]);
	expect(await repo.task(id)).toMatchObject({ status: 'failed', stop_reason: 'error' });
	expect(repo.git('show', `fuel-task/${id}:${id}.txt`)).toBe('Mumble');
});

test('a check that hangs is ended at its time limit, and no key reaches the records', async () => {
	const repo = await repository({ asked: ['check'], config: { verify_timeout_seconds: 1 } });
	await repo.add('Hang', 'echo $ANTHROPIC_API_KEY; sleep 600');

	await repo.fuel('go', '--max-iterations', '1');

	expect(repo.model.steps[2].check_results).toMatchObject([
		{ passed: false, result: 'timed out after 1 second', output: '[redacted ANTHROPIC_API_KEY]' },
	]);
	expect(JSON.stringify(repo.tree(/^\.git/))).not.toContain(repo.env.ANTHROPIC_API_KEY);
});

test.each([
	['minutes', { minutes: 0.02 }, { reply: { content: 'Thinking', hang: true } }, '0.02 minutes'],
	['dollars', { usd: 0.5 }, { usage: { output_tokens: 200_000 } }, '$0.5'],
])('a task stops when it has used its %s', async (_, task, plan, limit) => {
	const repo = await repository({ claude: true, config: { budget: { task } }, model: { plan } });
	await repo.add('Spend', 'true');

	const { code, stdout } = await repo.fuel('go');

	expect([code, stdout]).toEqual([
		1,
		expect.stringContaining(`stop (budget_exceeded): The task used its budget of ${limit}.`),
	]);
	expect(repo.roles()).not.toContain('do');
});

test('a consume that uses its own budget leaves its tasks ready', async () => {
	const repo = await repository({ claude: true, model: { plan: { usage: { output_tokens: 100_000 } } } });
	await repo.add('One', 'true');
	await repo.add('Two', 'true');

	const { code, of } = await repo.events('consume', '--max-usd', '0.5');

	expect([code, repo.roles()]).toEqual([1, 'plan']);
	expect(of('finished')).toMatchObject([{ stop_reason: 'budget_exceeded', stopped: 0 }]);
	expect(await repo.json('ready')).toHaveLength(2);
});

test('a usage limit waits for its reset without using an attempt', async () => {
	const replies = [
		httpError(429, 'rate_limit_error', 'Limit reached', { 'x-should-retry': 'false', 'retry-after': '3' }),
	];
	// With an API key, Claude Code does not say when a limit lifts. The SDK does.
	const repo = await repository({
		config: { budget: { task: { iterations: 1 } } },
		model: { plan: (step) => ({ reply: replies.shift() ?? JSON.stringify(outputFor(step)) }) },
	});
	await repo.add('Wait', 'true');

	const { code, of } = await repo.events('go');

	expect(of('waiting')).toHaveLength(1);
	expect([code, of('run_finished')]).toMatchObject([0, [{ status: 'landed', iterations: 1 }]]);
});

test('a wrong model ends the whole run at once, and fails no task', async () => {
	const repo = await repository({
		claude: true,
		model: { plan: { reply: httpError(404, 'not_found_error', 'model: nope') } },
	});
	await repo.add('One', 'true');
	await repo.add('Two', 'true');

	const { code, stderr } = await repo.fuel('consume');

	expect([code, stderr]).toEqual([1, expect.stringContaining('is not offered to this account')]);
	expect(new Set(repo.model.steps.map(({ task }) => task.title))).toEqual(new Set(['One']));
	expect(await repo.json('ready')).toHaveLength(2);
	expect([repo.worktrees(), repo.taskBranches()]).toEqual([1, '']);
});

test.each([
	['a program', 'no-such-program --test', 1],
	['a program later in the line', 'cd . && CI=1 no-such-program', 1],
	['a script that the task could write', `bash check.sh "a|b c" 2>&1`, 2],
	['the same by its path', './check.sh', 2],
])('a check that lacks %s stops the task: `%s`, after iteration %d', async (_, check, iterations) => {
	const repo = await repository({ config: { budget: { task: { iterations: 2 } } } });
	await repo.add('Uncheckable', check);

	const { of } = await repo.events('go');

	expect(of('run_finished')).toMatchObject([{ stop_reason: 'verify_missing', iterations }]);
});
