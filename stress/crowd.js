// 32 processes at once.
import assert from 'node:assert/strict';
import { accept, bigPlan, numbers } from './changes.js';
import { expectIntact, inProject } from './scene.js';

const workers = numbers(32);

export function crowd({ quick }) {
	return {
		'creating the database': async () => {
			const rounds = numbers(quick ? 1 : 5);
			for (const _ of rounds) await inProject(createAtOnce);
			return `${rounds.length * workers.length} adds in ${rounds.length} new projects, none lost`;
		},
		'adding, claiming and finishing': (random) => inProject((repo) => workAtOnce(repo, quick ? 1 : 3, random)),
	};
}

async function createAtOnce(repo) {
	const added = await Promise.all(workers.map((n) => repo.json('add', `Task ${n}`)));
	assert.deepEqual(sortedIds(await repo.json('tasks')), sortedIds(added));
	expectIntact(repo);
}

async function workAtOnce(repo, rounds, random) {
	const planned = await accept(repo, bigPlan(workers.length * rounds));
	const [added, claimed] = [[], []];
	let refused = 0;
	const takeOne = async () => {
		const ready = await repo.json('ready', '--limit', '40');
		if (ready.length === 0) return false;
		const { id } = ready[Math.floor(random() * ready.length)];
		const { code, stderr } = await repo.fuel('--json', 'start', id);
		if (code === 0) {
			claimed.push({ id });
			await repo.json('done', id);
		} else {
			assert.equal(JSON.parse(stderr).error.code, 'not_ready', stderr);
			refused++;
		}
		return true;
	};
	await Promise.all(
		workers.map(async (worker) => {
			for (const round of numbers(rounds)) {
				added.push(await repo.json('add', `Added by ${worker} in round ${round}`));
				await takeOne();
			}
			while (await takeOne());
		}),
	);

	const expected = sortedIds([...planned, ...added]);
	assert.deepEqual(sortedIds(claimed), expected, 'Each task is claimed exactly once.');
	assert.deepEqual(sortedIds(await repo.json('tasks', '--status', 'done')), expected);
	assert.equal(repo.read(repo.plans()[0]).match(/- \[x\]/g).length, planned.length);
	assert.equal((await repo.json('board')).drift, false);
	expectIntact(repo);
	return `${expected.length} tasks each claimed once and done, ${refused} second claims refused`;
}

function sortedIds(tasks) {
	return tasks.map(({ id }) => id).sort((left, right) => left.localeCompare(right));
}
