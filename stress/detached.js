// A consume in the background, whose terminal goes away, and that is then stopped or killed at a random moment.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { loopModel } from '../harness/loop-model.js';
import { descendantsOf, isAlive, until } from '../harness/test-project.js';
import { expectIntact, expectSuccess, inProject } from './scene.js';

const config = { agents: { api: { type: 'anthropic', model: 'claude-opus-4-5' } }, routing: { default: 'api' } };

export function detached({ quick }) {
	const rounds = quick ? 2 : 20;
	return { 'stopped and killed': (random) => inProject((repo) => interruptAndFinish(repo, random, rounds)) };
}

async function interruptAndFinish(repo, random, rounds) {
	repo.write({ '.fuel/config.yaml': JSON.stringify(config) });
	repo.commit('Configure');
	await repo.script(loopModel({ do: ({ task }) => ({ files: { [`${task.title}.txt`]: 'Done\n' } }) }));
	const titles = Array.from({ length: rounds }, (_, index) => `task-${index}`);
	let interrupted = 0;
	for (const [round, title] of titles.entries()) {
		await repo.json('add', title, '--verify', `test -s ${title}.txt`);
		const pid = await detachAndHangUp(repo);
		repo.defer(() => isAlive(pid) && process.kill(pid, 'SIGKILL'));
		await sleep(random() * 800);
		const processes = [pid, ...descendantsOf(pid)];
		const isKill = round % 2 === 1;
		if (isKill) process.kill(pid, 'SIGKILL');
		else assert.deepEqual(await repo.json('stop'), { stopped: [pid] });
		await until(
			() => !processes.some(isAlive),
			() => 'the detached Fuel and its children to end',
		);
		const status = await repo.json('status');
		assert.deepEqual([status.processes, status.running, status.problems.length], [[], [], Number(isKill)]);
		interrupted += status.stopped.length;
	}
	expectSuccess(await repo.fuel('consume'));
	expectIntact(repo);
	const landed = repo.git('log', '--format=%s').match(/task-\d+/g);
	assert.deepEqual(landed.toSorted(), titles.toSorted(), 'Each task lands once.');
	assert.equal((await repo.json('status')).landed.length, rounds);
	return `${rounds} endings, ${interrupted} runs interrupted; every task landed once`;
}

/** As a closed terminal does, the shell that started it hangs up on its whole process group. */
async function detachAndHangUp(repo) {
	const { command, user } = repo;
	Object.assign(repo, { command: ['/bin/sh', '-c', '"$@"; kill -HUP 0', 'sh', ...command], user: { detached: true } });
	const started = repo.fuel('--json', 'consume', '--detach', '--watch', '--jobs', '2');
	Object.assign(repo, { command, user });
	const { stdout, stderr } = await started;
	assert.match(stdout, /"detached"/, stderr);
	return JSON.parse(stdout).pid;
}
