import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { claudeBin, fuelBin } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { lines } from './support.js';

const plan = lines(
	'# Epic: API',
	'## Plan',
	'Keep it small.',
	'## Tasks',
	'- [ ] T1 Route',
	'',
	'  Use GET.',
	'- [ ] T2 Page',
	'  - after: T1',
);

async function connect(repo, env = {}) {
	const client = new Client({ name: 'test', version: '1' });
	const launch = { command: process.execPath, args: [fuelBin, 'mcp'], cwd: repo.root, env: { ...repo.env, ...env } };
	await client.connect(new StdioClientTransport(launch));
	repo.defer(() => client.close());
	return async (name, input = {}) => {
		const { content, isError } = await client.callTool({ name, arguments: input });
		return `${isError ? 'error: ' : ''}${content[0].text}`;
	};
}

test('the real Claude Code lists, reads, claims and finishes a task, and checks a plan', async () => {
	const repo = project({ 'plan.md': plan });
	await repo.json('accept-plan', 'plan.md');
	const [{ id }] = await repo.json('ready');
	const tool = (name, input) => call(`mcp__fuel__${name}`, input);
	const work = inOrder(
		tool('list_ready'),
		tool('show_task', { id }),
		tool('claim_task', { id }),
		tool('finish_task', { id, summary: 'Added it' }),
		tool('check_plan', { markdown: '# Epic: X\n- [ ] T1 A\n  - after: T9\n' }),
		'Finished.',
	);
	// Claude Code does not wait for a slow server. It names the tools in a message once they are there.
	const isConnected = ({ all }) => all.includes('mcp__fuel__list_ready');
	const api = await repo.script((request) =>
		isConnected(request) ? work(request) : sleep(300, call('Read', { file_path: repo.path('plan.md') })),
	);
	const claude = (...args) => execa(claudeBin, args, { cwd: repo.root, env: repo.env, extendEnv: false, input: '' });
	await claude('mcp', 'add', 'fuel', '--', 'fuel', 'mcp');
	expect((await claude('--print', 'Do the next task', '--allowedTools', 'mcp__fuel')).stdout).toBe('Finished.');

	const names = ['check_plan', 'claim_task', 'finish_task', 'list_ready', 'show_task'].map(
		(name) => `mcp__fuel__${name}`,
	);
	const [first, ...rest] = api.requests.filter(isConnected);
	expect(new Set(first.all.match(/mcp__fuel__\w+/g))).toEqual(new Set(names));
	const [ready, shown, claimed, , checked] = rest.map(({ results }) => results[0].text);
	expect(ready).toContain(`{"tasks":[{"id":"${id}","title":"Route"`);
	expect(shown).toMatch(/Use GET\.[^]*Keep it small\./);
	expect(shown).not.toContain('Page');
	expect(claimed).toContain('"status":"in_progress"');
	expect(checked).toMatch(/"ok":false.*unknown task T9/);
	expect(await repo.json('show', id)).toMatchObject({ status: 'done', verified: false, close_reason: 'Added it' });
	expect(repo.read(repo.plans()[0])).toContain('[x] T1');
});

test('it creates no database, and sees one that appears later', async () => {
	const repo = project();
	const ask = await connect(repo);
	expect(JSON.parse(await ask('list_ready')).tasks).toEqual([]);
	expect(await ask('claim_task', { id: 'f-123456' })).toMatch(/^error: No task matches/);
	expect(repo.exists('.fuel')).toBe(false);
	await repo.json('add', 'Later');
	expect(await ask('list_ready')).toContain('Later');
	expect(repo.exists('.fuel/fuel.db-wal')).toBe(false);
});

test('paused, blocked and needs-human work is neither offered, claimed nor finished', async () => {
	const repo = project({ 'plan.md': plan });
	const epic = await repo.json('accept-plan', 'plan.md');
	await repo.json('start', `${epic.id}/T1`);
	await repo.json('pause', epic.id);
	const human = await repo.json('add', 'Sign', '--labels', 'needs-human');
	const others = [
		await repo.json('add', 'Held', '--paused'),
		await repo.json('add', 'Waits', '--blocked-by', human.id),
	];
	const before = await repo.json('tasks', '--all');
	const ask = await connect(repo);
	expect(JSON.parse(await ask('list_ready')).tasks).toEqual([]);
	for (const id of [`${epic.id}/T1`, `${epic.id}/T2`, human.id, ...others.map((task) => task.id)]) {
		for (const name of ['claim_task', 'finish_task'])
			expect(await ask(name, { id })).toMatch(/^error: .*\nOnly the user/);
	}
	expect(await repo.json('tasks', '--all')).toEqual(before);
});

test('inside a run it reads, and refuses to write', async () => {
	const repo = project();
	const { id } = await repo.json('add', 'Task');
	const ask = await connect(repo, { FUEL_RUN_ID: 'r-000001' });
	expect(await ask('show_task', { id })).toContain('"status":"open"');
	for (const name of ['claim_task', 'finish_task'])
		expect(await ask(name, { id })).toMatch(/^error: .*refused inside a run/);
});

test('replies are bounded, and a long task is read in pages', async () => {
	const tasks = Array.from({ length: 100 }, (_, index) => `- [ ] T${index} ${'long '.repeat(200)}`);
	const repo = project({
		'plan.md': lines('# Epic: Big', '## Plan', `${'x'.repeat(20_000)} The end.`, '## Tasks', ...tasks),
	});
	const epic = await repo.json('accept-plan', 'plan.md');
	const ask = await connect(repo);
	const ready = await ask('list_ready', { limit: 50 });
	expect([JSON.parse(ready).more, ready.length < 16_000]).toEqual([true, true]);
	expect(await ask('list_ready', { limit: 51 })).toMatch(/^error/);
	const id = `${epic.id}/T1`;
	expect((await ask('show_task', { id })).slice(16_000)).toMatch(
		/^\n\[\d+ more characters: call show_task with offset 16000\.\]$/,
	);
	expect(await ask('show_task', { id, offset: 16_000 })).toContain('The end.');
	const checked = JSON.parse(await ask('check_plan', { plan: epic.id }));
	expect([checked.ok, checked.warnings, checked.findings.length]).toEqual([true, 100, 40]);
	repo.write({ '../outside.md': plan });
	expect(await ask('check_plan', { plan: '../outside.md' })).toMatch(/^error: .*not a Markdown file of this project/);
});

test('it ends when its client does, and prints nothing but the protocol', async () => {
	expect(await project().fuel('mcp', { input: 'not json\n' })).toMatchObject({ code: 0, stdout: '', stderr: '' });
});
