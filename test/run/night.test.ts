// What goes wrong while nobody looks.
import { chmodSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { httpError } from '../../harness/scripted-api.js';
import { Runner } from '../../src/run/runner.ts';
import { repository } from './support.js';

test('an overload makes the task wait, and a spending cap ends the command: neither fails it', async () => {
	let reply = httpError(529, 'overloaded_error', 'Overloaded');
	const repo = await repository({ claude: true, model: { plan: () => ({ reply }) } });
	repo.env.CLAUDE_CODE_MAX_RETRIES = '0';
	const id = await repo.add('Greet');
	const running = repo.start('consume');
	await running.waitFor('Waiting until');
	expect(running.stderr).toContain('529 Overloaded');
	running.child.kill('SIGINT');
	await running.result;

	reply = httpError(400, 'invalid_request_error', 'You have reached your specified API usage limits.');
	const { code, stderr } = await repo.fuel('consume');
	expect([code, stderr]).toEqual([1, expect.stringContaining('The account is out of credit or over its spending cap')]);
	expect((await repo.task(id)).status).toBe('open');
	expect(await repo.json('runs')).toMatchObject([{ status: 'interrupted', iterations: 1 }]);
});

test('consume waits out an overload, longer each time, and lands the task in its first iteration', async () => {
	let overloads = 2;
	const reply = httpError(529, 'overloaded_error', 'Overloaded');
	const repo = await repository({
		claude: true,
		model: { do: () => (overloads > 0 ? { reply } : { files: { 'a.txt': 'a' } }) },
	});
	const id = await repo.add('Greet', 'test -f a.txt');
	const runner = new Runner({ cwd: repo.root, env: { ...repo.env, CLAUDE_CODE_MAX_RETRIES: '0' } });
	// The wait goes by the wall clock, which jumps here as after a laptop's sleep.
	vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
	onTestFinished(() => vi.useRealTimers());
	const waits = [];
	runner.subscribe(({ type, until }) => {
		if (type !== 'waiting') return;
		overloads--;
		waits.push(Date.parse(until) - Date.now());
		vi.setSystemTime(until);
	});

	expect(await runner.consume()).toMatchObject({ ok: true, landed: 1, stopped: 0 });
	expect(waits).toEqual([30_000, 60_000]);
	expect(await repo.json('runs')).toMatchObject([{ task_id: id, status: 'landed', iterations: 1 }]);
	expect(repo.read('a.txt')).toBe('a');
});

test('an agent that goes silent gets a second try, and then fails its task', async () => {
	const script =
		'#!/bin/sh\necho 0.177.3 --json --ephemeral --sandbox --output-schema --config\ncase $2 in --json) exec sleep 200; esac\n';
	const repo = await repository();
	repo.write({ '../mute': script });
	chmodSync(repo.path('../mute'), 0o755);
	const mute = { type: 'codex', program: repo.path('../mute'), base_url: repo.api.url, idle_minutes: 0.005 };
	repo.write({ '.fuel/config.yaml': JSON.stringify({ agents: { mute } }) });
	await repo.add('Greet');
	const { of } = await repo.events('go', '--agent', 'mute');
	expect(of('finding')).toMatchObject([{ message: expect.stringContaining('The step starts again') }]);
	expect(of('run_finished')).toMatchObject([{ status: 'error', message: expect.stringContaining('said nothing') }]);
});
