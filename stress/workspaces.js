// A fault while a workspace is filled or used again. Whatever it left there, the next run must land the right work.
import assert from 'node:assert/strict';
import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { loopModel } from '../harness/loop-model.js';
import { numbers } from './changes.js';
import { cause, smallDisk } from './full-disk.js';
import { ended, expectIntact, expectNoCrash, expectSuccess, inProject } from './scene.js';

const packages = 150;
// It fails on a dependency that is missing, cut short or changed, and on a link that still leads to the checkout.
const inspection = `const assert = require('assert');
for (let n = 1; n <= ${packages}; n++) assert.equal(require('p' + n), n);
assert.equal(require.resolve('own'), require.resolve('./own'));
`;

export function workspaces({ quick }) {
	const trials = numbers(quick ? 2 : 8);
	const checks = Object.entries({ killed, 'a full disk': starved }).flatMap(([name, fault]) =>
		Object.entries({ filling: false, reusing: true }).map(([use, isWarm]) => [
			`${name} while ${use}`,
			(random) => {
				// One in each equal part of the range.
				const shares = trials.map((trial) => (trial - random()) / trials.length);
				return inProject((repo) => fault(new Project(repo, isWarm), shares));
			},
		]),
	);
	return Object.fromEntries(checks);
}

/** A fill is over when the model is first asked. A workspace that is used again is at risk until the run ends. */
async function killed(project, shares) {
	await project.next();
	let spanMs = await project.timeRun();
	if (project.isWarm) spanMs = await project.next().then(() => project.timeRun());
	for (const share of shares) {
		for (let isKilled = false; !isKilled; ) {
			await project.next();
			const running = project.start();
			await running.waitFor('"type":"run_started"');
			void sleep(share * spanMs, undefined, { ref: false }).then(() => running.child.kill('SIGKILL'));
			isKilled = (await ended(running)).signal === 'SIGKILL';
			await project.finish(`a kill after ${Math.round(share * spanMs)} ms`);
			if (!isKilled) spanMs *= 0.7;
		}
	}
	return `${shares.length} kills, each followed by the right work`;
}

async function starved(project, shares) {
	const { repo, cache, isWarm } = project;
	const disk = smallDisk(repo, cache, join(cache, 'filler'));
	if (isWarm) await project.next().then(() => project.timeRun());
	let stopped = 0;
	for (const share of shares) {
		// A warm workspace needs only a few pages more.
		const pages = Math.floor(share ** 2 * (isWarm ? 4 : packages * 1.4));
		await project.next();
		disk.prepare?.(pages);
		disk.fill?.(pages);
		const result = await ended(project.start());
		disk.free();
		expectNoCrash(result);
		if (result.code !== 0) {
			assert.match(result.stdout + result.stderr, cause);
			stopped++;
		}
		await project.finish(
			`a disk with ${pages * 4} KB free, where Fuel said:\n${result.stdout.slice(-900)}${result.stderr}`,
		);
	}
	return `${shares.length} times on ${disk.name}, ${stopped} runs stopped; each followed by the right work`;
}

/** One task after another. Each do step installs a package and damages another, so its workspace is filled again. */
class Project {
	#count = 0;

	constructor(repo, isWarm) {
		Object.assign(this, { repo, isWarm, cache: join(repo.home, '.cache') });
		mkdirSync(this.cache);
		repo.write({ '.gitignore': 'node_modules\n', 'inspect.js': inspection, 'own/index.js': '' });
		repo.commit('Add the code');
		for (const n of numbers(packages)) repo.write({ [`node_modules/p${n}/index.js`]: `module.exports = ${n};\n` });
		symlinkSync(repo.path('own'), repo.path('node_modules/own'));
		this.dependencies = repo.tree(/^(?!node_modules)/);
	}

	/** Adds the next task. */
	async next() {
		const { repo } = this;
		this.api ??= await repo.script(
			loopModel({
				do: ({ task }) => ({
					run: `(node inspect.js && echo whole || echo damaged) > ${task.title}; mkdir node_modules/extra; echo > node_modules/p7/index.js`,
				}),
			}),
		);
		if (!this.isWarm) rmSync(join(this.cache, 'fuel'), { recursive: true, force: true });
		const file = `part-${++this.#count}.txt`;
		this.base = repo.git('rev-parse', 'HEAD');
		this.task = await repo.json('add', file, '--verify', `node inspect.js && test -s ${file}`);
	}

	start() {
		const running = this.repo.start('--json', 'go', this.task.id);
		running.child.stdin.end();
		return running;
	}

	async timeRun() {
		const running = this.start();
		await running.waitFor('"type":"run_started"');
		const [startedAt, asked] = [performance.now(), this.api.requests.length];
		expectSuccess(await ended(running));
		return (this.isWarm ? performance.now() : this.api.requests[asked].at) - startedAt;
	}

	/** Runs the task again, which is refused if it has landed. */
	async finish(fault) {
		const { repo, task, base } = this;
		const { stdout, stderr } = await ended(this.start());
		const { status, verified } = await repo.json('show', task.id);
		const found = {
			task: [status, verified],
			commits: repo.git('rev-list', '--count', `${base}..`),
			change: repo.git('diff', '--name-only', base),
			text: repo.exists(task.title) && repo.read(task.title),
		};
		const expected = { task: ['done', true], commits: '1', change: task.title, text: 'whole\n' };
		assert.deepEqual(found, expected, `${JSON.stringify(found)} after ${fault}\n${stdout.slice(-900)}${stderr}`);
		assert.deepEqual(repo.tree(/^(?!node_modules)/), this.dependencies, `Your dependencies changed after ${fault}`);
		expectIntact(repo);
	}
}
