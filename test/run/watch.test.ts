// Seeing a run, and speaking to it from the terminal.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { keys, openTerminal } from '../../harness/terminal.js';
import { gate, repository } from './support.js';

const ctrlO = '\x0f';
/** The do step's command goes on until `release`. */
const held = {
	run: 'echo hi > a.txt; echo "sum $((40 + 2))"; touch "$HOME/working"; until [ -e "$HOME/go" ]; do sleep 0.1; done',
};
const working = (repo) => until(() => existsSync(join(repo.home, 'working')));
const release = (repo) => repo.write({ '../home/go': '' });
const addTask = (repo) => repo.add('Greet', 'test -f a.txt');

test('watch follows a run from another terminal and replays it, and runs show is right in the middle of a step', async () => {
	const repo = await repository({ claude: true, model: { do: held } });
	const id = await addTask(repo);
	expect((await repo.fuel('watch')).stderr).toContain('No runs are on record');
	const running = repo.start('go');
	await working(repo);
	const watcher = repo.start('watch');
	await watcher.waitFor('› Bash echo hi');
	const { steps, cost_usd, seconds } = await until(async () => {
		const run = await repo.json('runs', 'show', id);
		return run.steps.at(-1).cost_usd > 0 && run;
	});
	expect(steps.at(-1)).toMatchObject({ role: 'do', status: 'running' });
	expect(steps.at(-1).seconds).toBeGreaterThan(0);
	expect(seconds).toBeGreaterThan(steps[0].seconds);
	expect(cost_usd).toBeGreaterThan(steps[0].cost_usd);

	release(repo);
	await running.result;
	const followed = await watcher.result;
	expect(followed.stdout).toMatch(/│ sum 42\n.*✓ test -f a.txt\n.*Landed/s);
	expect(await repo.fuel('watch', id)).toEqual(followed);
	expect((await repo.events('watch', id)).of('result')).toMatchObject([
		{ task_id: id, text: 'sum 42', is_error: false },
	]);
});

test('watch shows a command of many lines line by line, and cuts it as it does a result', async () => {
	const lines = Array.from({ length: 30 }, (_, index) => `echo ${index} >> a.txt`);
	const repo = await repository({ model: { do: { run: lines.join('\n') } } });
	const id = await addTask(repo);
	await repo.fuel('go');
	expect((await repo.fuel('watch')).stdout.replaceAll(new RegExp(`${id} +`, 'g'), '')).toContain(
		`› run ${[...lines.slice(0, 4), '…', ...lines.slice(-8)].join('\n')}\n`,
	);
});

test('in consume a key watches the task, a line tells it, and the user is called at the end', async () => {
	const repo = await repository({
		claude: true,
		model: { do: held },
		config: { notify: 'cat >> "$HOME/calls"; exit 3' },
	});
	const id = await addTask(repo);
	const terminal = openTerminal(repo, ['consume']);
	await working(repo);
	await terminal.waitFor(`${id}>`);
	terminal.press(ctrlO);
	await terminal.waitFor('› Bash echo hi');
	await terminal.type('Use tabs, 日本語 too.');
	await terminal.waitFor('Told: Use tabs');
	terminal.press('half a thought');
	await terminal.waitFor('half a thought');
	release(repo);

	expect(await terminal.result).toEqual({ code: 0, restored: true });
	expect(terminal.text()).toMatch(
		/│ sum 42\n.*1 landed.*The notify command failed \(exit 3\)\.\nNot sent: half a thought$/s,
	);
	expect(terminal.text()).not.toContain('Ctrl+O');
	expect(repo.api.requests.find(({ results }) => results.length > 0).last).toContain('Use tabs, 日本語 too.');
	expect(terminal.raw).toContain('\x1b]9;Fuel: The work has ended: 1 landed');
	expect(JSON.parse(repo.read('../home/calls'))).toMatchObject({ type: 'finished', landed: 1 });
});

test("a step's question is answered by number while another task goes on", async () => {
	const question = { text: 'Which greeting?', choices: ['Hello', 'Hi'], check: null };
	const answered = gate();
	let hasAsked = false;
	const asksOnce = ({ task }) => {
		if (task.title === 'Wave') return answered.then(() => ({ files: { 'b.txt': 'b' } }));
		if (hasAsked) return { files: { 'a.txt': 'a' } };
		hasAsked = true;
		return { question };
	};
	const repo = await repository({ model: { do: asksOnce }, config: { notify: 'cat >> "$HOME/calls"' } });
	await repo.add('Wave', 'test -f b.txt');
	const id = await addTask(repo);
	const terminal = openTerminal(repo, ['consume', '--jobs', '2']);
	await terminal.waitFor('2. Hi');
	await terminal.waitFor(`Tab takes the next task\n${id}>`);
	await terminal.type('２');
	await terminal.waitFor(`${id} Landed`);
	expect(repo.model.steps.flatMap(({ user_advice }) => user_advice)[0]).toMatch(/\bHi\b/);
	answered.open();

	expect((await terminal.result).code).toBe(0);
	const calls = repo.read('../home/calls').trim().split('\n').map(JSON.parse);
	expect(calls).toMatchObject([
		{ type: 'question', task_id: id, question },
		{ type: 'finished', landed: 2 },
	]);
});

test.each([
	['with a prompt', 'fuel go'],
	['with --json', 'fuel go --json >/dev/null'],
])('%s, what is typed during a run does not reach the shell', async (_, command) => {
	const repo = await repository({ model: { do: held } });
	await addTask(repo);
	const terminal = openTerminal(repo, [], { program: ['/bin/sh', '-i'], env: { PS1: 'shell$ ' } });
	await terminal.type(`${command}; echo "ended $?"`);
	await working(repo);
	terminal.press(`touch whole${keys.enter}touch half`);
	await terminal.waitFor('touch half');
	release(repo);
	await terminal.waitFor('ended 0');
	terminal.press(keys.enter);
	await terminal.type('exit');
	await terminal.result;
	expect([repo.exists('whole'), repo.exists('half')]).toEqual([false, false]);
});

test('a run in the background leaves the terminal to the shell', async () => {
	const repo = await repository({ model: { do: { files: { 'a.txt': 'a' } } } });
	await addTask(repo);
	const terminal = openTerminal(repo, [], { program: ['/bin/sh', '-i'] });
	await terminal.type('fuel go & wait $!; echo "ended $?"');
	await terminal.waitFor('ended 0');
});

test('a closed terminal interrupts the run, and ends Fuel by that signal', async () => {
	const repo = await repository({ model: { do: { reply: { content: 'Working', hang: true } } } });
	await repo.add('One', 'true');
	const terminal = openTerminal(repo, ['consume']);
	await until(() => repo.roles().endsWith('do'));
	terminal.hangUp();
	expect([(await terminal.result).code, await repo.json('runs')]).toMatchObject([-1, [{ status: 'interrupted' }]]);
});
