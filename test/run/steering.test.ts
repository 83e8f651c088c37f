import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { outputFor, readStep } from '../../harness/loop-model.js';
import { until } from '../../harness/test-project.js';
import { serve, vendors } from '../../harness/vendors.js';
import { replaceVerify } from '../../src/plan/write/edit.ts';
import { parsePlan } from '../../src/plan/parse.ts';
import { Runner } from '../../src/run/runner.ts';
import { readReply } from '../../src/terminal/questions.ts';
import { repository } from './support.js';

const item = (key, name, verify = `test -s ${name}.txt`) =>
	`- [ ] ${key} ${name}\n  - files: \`${name}.txt\` (new)\n  - verify: \`${verify}\`\n`;
const addOne = async (repo) => (await repo.task(`${await repo.accept(`# One\n\n${item('T1', 'a')}`)}/T1`)).id;
const colour = { text: 'Which colour?', choices: ['Red', 'Blue'] };

test('a running step gets a message at once, and one that comes after the do step sends the work back to it', async () => {
	const commands = ['echo one > a.txt; touch ~/working; until test -e ~/go; do sleep 0.1; done', 'echo two >> a.txt'];
	const repo = await repository({
		claude: true,
		asked: [],
		config: { budget: { task: { iterations: 1 } } },
		model: {
			do: () => ({ run: commands.shift() }),
			check: () => (commands.length > 0 ? repo.json('tell', id, 'Add a line').then(() => ({})) : {}),
		},
	});
	const id = await addOne(repo);
	await repo.json('tell', id, 'Before the start');
	const running = repo.start('--json', 'go');
	await until(() => existsSync(join(repo.home, 'working')));

	await repo.json('tell', id, 'Mind', 'the', 'gap');
	await running.waitFor('"type":"told"');
	writeFileSync(join(repo.home, 'go'), '');

	expect((await running.result).code).toBe(0);
	expect(repo.model.steps[0].user_advice).toEqual(['Before the start']);
	expect(repo.api.requests[1].last).toContain('Mind the gap');
	expect([repo.roles(), repo.read('a.txt')]).toEqual(['do check do check', 'one\ntwo\n']);
	expect(repo.model.steps[2].user_advice).toEqual(['Before the start', 'Add a line']);
});

test('an agent that cannot continue a context gets a message at its next step, and each time the work so far', async () => {
	const { run, answer } = vendors.openai;
	const repo = await repository();
	const begun = [];
	const { settings } = await serve(repo, 'openai', async (request) => {
		const step = readStep(request);
		if (step.role !== 'do' || request.results.length > 0)
			return answer(outputFor(step, { notes: [`Note ${begun.length}`] }));
		begun.push({ ...step, text: request.all });
		if (begun.length === 1) await repo.json('tell', id, 'Add a line');
		return run(`echo line${begun.length} >> a.txt`);
	});
	repo.write({ '.fuel/config.yaml': JSON.stringify({ agents: { forgetful: settings } }) });
	const epic = await repo.accept(`# One\n\n${item('T1', 'a', 'grep line3 a.txt || ! echo "lacks $((1 + 2))"')}`);
	const { id } = await repo.task(`${epic}/T1`);

	const { code, of } = await repo.events('go', '--agent', 'forgetful');

	expect([code, repo.read('a.txt')]).toEqual([0, 'line1\nline2\nline3\n']);
	expect(begun.map(({ task, iteration, user_advice }) => [task.title, iteration, user_advice])).toEqual([
		['a', 1, []],
		['a', 1, ['Add a line']],
		['a', 2, ['Add a line']],
	]);
	expect(begun[1].work_so_far).toContain('+line1');
	expect(begun[2].work_so_far).toContain('+line1\n+line2');
	expect(begun.map(({ notes_so_far }) => notes_so_far)).toMatchObject([undefined, [{ text: 'Note 1' }], undefined]);
	expect(begun[2].text).toContain('lacks 3');
	expect(of('told')).toMatchObject([{ text: 'Add a line' }]);
});

test('tell reopens a task that failed or is in review, unpauses nothing, and names what it refuses', async () => {
	const repo = await repository();
	const epic = await repo.accept('# Three\n\n- [ ] T1 One\n- [ ] T2 Two\n- [ ] T3 Three\n- [x] T4 Four\n');
	const tell = (key, ...args) => repo.fuel('tell', `${epic}/${key}`, ...args);
	for (const [key, status] of Object.entries({ T1: 'failed', T2: 'review', T3: 'paused' }))
		await repo.json('update', `${epic}/${key}`, '--status', status);

	expect((await tell('T1', 'Again')).stderr).toContain('Next: fuel go');
	await repo.json('pause', epic);
	expect((await tell('T2', 'Again')).stderr).toContain('It is paused');
	await tell('T3', 'Later');

	expect((await repo.json('tasks')).map(({ paused_by }) => paused_by)).toEqual(['epic', 'epic', 'task']);
	expect(await tell('T4', 'Late')).toMatchObject({ code: 1, stderr: expect.stringContaining('is done') });
	expect((await tell('T1', ' ')).stderr).toContain('the text is empty');
	expect((await tell('T1')).stderr).toContain('either TEXT or --yes');
	expect((await tell('T1', '--yes')).stderr).toContain('proposed no check');
	expect((await tell('T1', 'Hi', { env: { FUEL_RUN_ID: 'r-1' } })).stderr).toContain('refused inside a run');
});

test('with nobody to ask, the question stops the task and shows everywhere, and its answer resumes the same run', async () => {
	const repo = await repository({
		config: { budget: { task: { iterations: 1 } } },
		model: {
			do: ({ user_advice }) =>
				user_advice.length > 0 ? { run: 'true' } : { run: 'echo half > a.txt', question: colour },
		},
	});
	const id = await addOne(repo);

	const { code, stderr } = await repo.fuel('consume');

	expect([code, stderr]).toEqual([1, expect.stringMatching(/Which colour\?\n +1\. Red\n +2\. Blue\n/)]);
	expect(stderr).toMatch(/do {4}started.*\n.* do {4}asks /);
	expect(stderr).not.toContain('plan  started');
	expect(stderr.match(/`fuel \w+/g)).toEqual(['`fuel tell']);
	expect(await repo.task(id)).toMatchObject({ status: 'failed', question: { ...colour, check: null } });
	for (const command of [['status'], ['board'], ['show', id]])
		expect((await repo.fuel(...command)).stdout).toMatch(new RegExp(`Which colour\\?[^]*tell ${id}`));

	expect(await repo.json('tell', id, '2')).toMatchObject({ status: 'open', question: null });
	expect((await repo.fuel('go')).code).toBe(0);

	expect(repo.model.steps[1].user_advice).toEqual([expect.stringMatching(/Which colour\?\n.*Blue/)]);
	expect([repo.roles(), repo.read('a.txt')]).toEqual(['do do check', 'half\n']);
	expect(await repo.json('runs')).toMatchObject([{ status: 'landed', iterations: 1 }]);
});

test('while a proposed check waits for a yes other tasks go on, and the yes changes task and plan together', async () => {
	const check = { old: 'test -s a.text', new: 'test -s a.txt' };
	const repo = await repository({
		config: { budget: { task: { iterations: 1 } } },
		model: {
			do: ({ criteria }) =>
				criteria[0].checks.includes(check.old) ? { question: { text: 'The check has a typo.', check } } : {},
		},
	});
	const criterion = `## Acceptance Criteria\n\n- [ ] AC1 Both\n  - verify: \`${check.old}\`\n\n## Tasks\n\n`;
	const tasks = `${item('T1', 'a', check.old)}  - covers: AC1\n${item('T2', 'b')}`;
	const epic = await repo.accept(`# Two\n\n${criterion}${tasks}`);
	const runner = new Runner({ cwd: repo.root, env: repo.env, canAsk: true });

	const consuming = runner.consume();
	await until(() => runner.state().totals.landed === 1);
	expect(runner.state().tasks).toMatchObject([{ question: { check: { ...check, criteria: ['TASK', 'AC1'] } } }]);
	expect((await repo.fuel('status')).stdout).toMatch(/- test -s a.text\n +\+ test -s a.txt\n.*--yes/);
	runner.approve(`${epic}/T1`);

	expect(await consuming).toMatchObject({ ok: true, landed: 2, stopped: 0 });
	expect(await repo.task(`${epic}/T1`)).toMatchObject({ verified: true, verify: [check.new], question: null });
	expect(repo.read(repo.plans()[0]).match(/test -s a\.\w+/g)).toEqual([check.new, check.new]);
	expect((await repo.json('status')).plans).toEqual([]);
	expect(repo.model.steps.filter(({ task }) => task.title === 'a').map(({ role }) => role)).toEqual([
		'do',
		'do',
		'check',
	]);
});

test('a yes from the shell replaces the check of a criterion that no task covers', async () => {
	const check = { old: 'test -s a.text', new: 'cat a.txt' };
	const question = { text: 'The check has a typo.', check };
	const repo = await repository({ model: { do: ({ user_advice }) => (user_advice.length > 0 ? {} : { question }) } });
	const criterion = `## Acceptance Criteria\n\n- [ ] AC1 There\n  - verify: \`${check.old}\`\n`;
	const epic = await repo.accept(`# One\n\n${criterion}\n## Tasks\n\n${item('T1', 'a')}`);
	expect((await repo.events('go')).of('run_finished')).toMatchObject([{ question: { check: { criteria: ['AC1'] } } }]);

	await repo.json('tell', `${epic}/T1`, '--yes');
	const { code, of } = await repo.events('go');

	expect([code, of('check_finished').map(({ command }) => command)]).toEqual([0, ['test -s a.txt', check.new]]);
});

test.each([
	['in backticks, beside another', '- [ ] T1 Run `old`\r\n  - verify: `old`, `other`\r\n', 'new'],
	['by one with backticks', '* [ ] T1 Run\n  verify: `old`\n', 'say `new`'],
	['bare', '- [ ] T1 Run\n  - verify: old\n\n  Words stay.\n', 'new'],
	['in a fence', '- [ ] T1 Run\n  - verify:\n    ```\n    old\n    ```\n', 'new'],
	['by two lines', '- [ ] T1 Run\n  - verify: `old`\n', 'one\ntwo'],
])('a check is replaced %s, and nothing else changes', (_, item, command) => {
	const text = `# Plan\n\n## Tasks\n\n${item}- [ ] T2 Keep\n  - verify: \`old\`\n`;
	const read = (source) =>
		parsePlan(source).tasks.map(({ title, description, verify }) => ({ title, description, verify }));
	const [first, second] = read(text);

	expect(first.verify[0]).toBe('old');
	expect(read(replaceVerify(text, ['T1'], { old: 'old', new: command }))).toEqual([
		{ ...first, verify: first.verify.with(0, command) },
		second,
	]);
});

test.each([
	['2', colour, 'Blue'],
	['３', colour, '３'],
	['1', { choices: ['2', '1'] }, '1'],
	['yes', colour, 'yes'],
	['Ｙｅｓ', { choices: [], check: {} }, true],
	['yes, but keep both', { choices: [], check: {} }, 'yes, but keep both'],
	['2', null, '2'],
])('%s in answer to %j is read as %s', (typed, question, reply) => {
	expect(readReply(question, typed)).toBe(reply);
});
