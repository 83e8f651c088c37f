// A database that was cut short, partly overwritten or deleted.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { accept, bigPlan, numbers } from './changes.js';
import { expectIntact, expectNoCrash, inProject } from './scene.js';

const page = 4096;
const restore = 'fuel accept-plan --all';
const commands = ['ready', 'tasks --all', 'board', 'status', 'export', 'tree', 'runs', 'plan list', 'go --dry-run'];

export function damage({ quick }) {
	const check = (times, harm) => (random) => inProject((repo) => survive(repo, times, random, harm));
	return {
		'cut short': check(quick ? 4 : 40, (bytes, random) =>
			bytes.subarray(0, Math.floor(random() * (bytes.length - page))),
		),
		'start overwritten': check(quick ? 2 : 10, (bytes, random) =>
			Buffer.from(bytes).fill(Math.floor(random() * 256), 0, 1 + Math.floor(random() * 8 * page)),
		),
		deleted: check(1, () => undefined),
	};
}

async function survive(repo, times, random, harm) {
	const tasks = await accept(repo, bigPlan(200));
	await repo.json('done', ...tasks.slice(0, 20).map(({ id }) => id));
	const file = repo.path('.fuel/fuel.db');
	const [sound, expected, plan] = [readFileSync(file), await plannedWork(repo), repo.read(repo.plans()[0])];
	const databaseFiles = () => readdirSync(repo.path('.fuel')).filter((name) => name.startsWith('fuel.db'));
	for (const _ of numbers(times)) {
		for (const name of databaseFiles()) rmSync(repo.path('.fuel', name));
		const harmed = harm(sound, random);
		if (harmed) writeFileSync(file, harmed);
		const command = harmed ? commands[Math.floor(random() * commands.length)] : 'ready';
		const result = await repo.fuel(...command.split(' '));
		expectNoCrash(result);
		assert(result.stderr.includes(restore), `\`fuel ${command}\` did not name the way back: ${result.stderr}`);
		if (harmed) {
			const kept = databaseFiles().find((name) => /^fuel\.db\.damaged-\d+$/.test(name));
			assert(readFileSync(repo.path('.fuel', kept)).equals(harmed), 'What was kept aside is the damaged file.');
		}
		await repo.json(...restore.split(' ').slice(1));
		assert.deepEqual([await plannedWork(repo), repo.read(repo.plans()[0])], [expected, plan]);
		expectIntact(repo);
	}
	return `${times} of ${times} restored from the plan file`;
}

async function plannedWork(repo) {
	const tasks = await repo.json('tasks', '--all');
	const titles = new Map(tasks.map(({ id, title }) => [id, title]));
	return Object.fromEntries(
		tasks.map(({ title, status, epic_id, verify, blocked_by }) => [
			title,
			{ status, epic_id, verify, after: blocked_by.map((id) => titles.get(id)) },
		]),
	);
}
