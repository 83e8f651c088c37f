// kill -9. A change takes a small part of its command's time, so most kills are timed from its first write.
import { copyFileSync, mkdirSync, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Sqlite } from '../harness/sqlite.js';
import { descendantsOf, isAlive, until } from '../harness/test-project.js';
import { upkeep } from './changes.js';
import { ended, expectSuccess, forEachChange } from './scene.js';

const journal = { folder: '.fuel/journal', name: /./ };

export function kills({ quick }) {
	return forEachChange(async (scene, random, name) => {
		const wanted = (quick ? 6 : 50) / (name in upkeep ? 3 : /^(landing|telling)/.test(name) ? 2 : 1);
		const spans = await measure(scene);
		let [killed, inside] = [0, 0];
		while (killed < wanted) {
			const isAimed = killed % 4 !== 3;
			const delayMs = random() * (isAimed ? spans.change : spans.command);
			const { result, children } = await attempt(scene, { isAimed, delayMs });
			if (result.signal !== 'SIGKILL') {
				// It was over first, so this was no kill. The machine may be quicker than when it was measured.
				expectSuccess(result);
				spans[isAimed ? 'change' : 'command'] *= 0.9;
				continue;
			}
			killed++;
			const isInside = wasInside(scene);
			if (isInside) inside++;
			// One measurement is a poor guide on a busy machine. This settles where three aimed kills in four hit.
			if (isAimed) spans.change *= isInside ? 1.1 : 0.75;
			await scene.judge(`a kill ${delayMs.toFixed(1)} ms into the ${isAimed ? 'change' : 'command'}`);
			await until(
				() => !children.some(isAlive),
				() => 'the children of the killed Fuel to end',
			);
		}
		return `${killed} kills, ${inside} inside the change; ${scene.summary}`;
	}, upkeep);
}

/** How long the command takes, and how long from the change's first write until a little past its last. */
async function measure(scene) {
	const writes = [];
	const { startedAt } = await attempt(scene, { onWrite: () => writes.push(performance.now()) });
	const endedAt = performance.now();
	const change = scene.change.marker ? endedAt - writes[0] : (writes.at(-1) - writes[0]) * 1.3;
	return { command: endedAt - startedAt, change: Math.max(change, 1) };
}

async function attempt(scene, { isAimed, delayMs, onWrite }) {
	const { folder, name } = scene.change.marker ?? journal;
	let [watcher, running, startedAt, children] = [undefined, undefined, 0, []];
	const kill = () => running.child.kill('SIGKILL');
	const killSoon = () => {
		watcher.close();
		// A timer cannot wait for less than a millisecond.
		Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, delayMs);
		kill();
	};
	scene.reset();
	running = await scene.start((pid) => {
		if (pid) children = descendantsOf(pid);
		mkdirSync(scene.repo.path(folder), { recursive: true });
		watcher = watch(scene.repo.path(folder), (_, file) => name.test(file) && (isAimed ? killSoon : onWrite)?.());
		startedAt = performance.now();
	});
	if (isAimed === false) void sleep(delayMs).then(kill);
	const result = await ended(running).finally(() => watcher.close());
	return { result, children, startedAt };
}

/** Whether the dead process left something for the next one to settle. */
function wasInside({ repo, change }) {
	if (change.isInside) return change.isInside();
	if (!change.marker) return readdirSync(repo.path(journal.folder)).length > 0;
	if (change.marker.folder === '.fuel') return repo.exists('.fuel/fuel.db-wal');
	// A copy, so that Fuel is the first to open what the kill left.
	const copy = join(repo.top, 'copy.db');
	for (const suffix of ['', '-wal']) {
		if (repo.exists(`.fuel/fuel.db${suffix}`)) copyFileSync(repo.path(`.fuel/fuel.db${suffix}`), copy + suffix);
	}
	const db = new Sqlite(copy);
	const status = db.prepare('SELECT status FROM runs').pluck().get();
	db.close();
	return status === 'running';
}
