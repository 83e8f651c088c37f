// One change, made again and again from the same start, and the judge of what a fault left of it.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Sqlite } from '../harness/sqlite.js';
import { diffLines } from 'diff';
import { TestProject } from '../harness/test-project.js';
import { changes } from './changes.js';

const hangMs = 120_000;

export async function inProject(use) {
	const repo = new TestProject();
	repo.env.FUEL_SANDBOX = process.env.FUEL_SANDBOX ?? 'on';
	try {
		return await use(repo);
	} finally {
		await repo.remove();
	}
}

/** The same check for each of the changes. */
export function forEachChange(check, more = {}) {
	const entries = Object.entries({ ...changes, ...more }).map(([name, prepare]) => [
		name,
		(random) => inProject(async (repo) => check(await Scene.create(repo, await prepare(repo)), random, name)),
	]);
	return Object.fromEntries(entries);
}

class Scene {
	outcomes = { whole: 0, absent: 0 };

	static async create(repo, change) {
		const scene = Object.assign(new Scene(), { repo, change, saved: join(repo.top, 'saved') });
		cpSync(repo.root, scene.saved, { recursive: true, verbatimSymlinks: true });
		await change.decline?.();
		scene.before = await observe(repo, change);
		scene.reset();
		expectSuccess(await ended(await scene.start()));
		scene.after = await observe(repo, change);
		assert.notEqual(scene.after, scene.before, 'The change changed nothing.');
		return scene;
	}

	reset() {
		for (const name of readdirSync(this.repo.root)) rmSync(this.repo.path(name), { recursive: true });
		cpSync(this.saved, this.repo.root, { recursive: true, verbatimSymlinks: true });
	}

	start(arm) {
		return this.change.start(this.repo, arm);
	}

	/** Call when the fault is over. A change that is absent must then be possible. */
	async judge(fault) {
		const { repo, change, before, after } = this;
		await change.settle?.();
		const state = await observe(repo, change);
		const outcome = state === after ? 'whole' : 'absent';
		if (outcome === 'absent') {
			if (state !== before) {
				const report = `From before:\n${differences(before, state)}\nFrom after:\n${differences(after, state)}`;
				throw new Error(`Neither whole nor absent after ${fault}.\n${report}`);
			}
			expectSuccess(await change.again(repo));
			assert.equal(
				differences(after, await observe(repo, change)),
				'',
				`Doing it again after ${fault} gave another result.`,
			);
		}
		this.outcomes[outcome]++;
		return outcome;
	}

	/** For a fault that Fuel lives through: it did the whole change, or failed with the cause. */
	async judgeExit(result, fault, cause) {
		expectNoCrash(result);
		const outcome = await this.judge(`${fault}, where Fuel said:\n${result.stdout.slice(-600)}${result.stderr}`);
		if (outcome === 'absent')
			assert.equal(result.code, 1, `Nothing happened after ${fault}:\n${result.stdout.slice(-600)}`);
		if (result.code !== 0) assert.match(result.stdout + result.stderr, cause);
	}

	get summary() {
		return `${this.outcomes.whole} whole, ${this.outcomes.absent} absent`;
	}
}

export async function ended({ child, result }) {
	let hasHung = false;
	const timer = setTimeout(() => (hasHung = child.kill('SIGKILL')), hangMs);
	const exit = await result.finally(() => clearTimeout(timer));
	assert(!hasHung, `Fuel hung:\n${exit.stdout.slice(-600)}${exit.stderr}`);
	return exit;
}

export function expectSuccess({ code, stdout, stderr }) {
	assert.equal(code, 0, stdout.slice(-1000) + stderr);
}

export function expectNoCrash({ code, stdout, stderr }) {
	assert([0, 1].includes(code), `Exit ${code}: ${stderr}`);
	assert.doesNotMatch(stdout + stderr, /^\s+at .*:\d+|failed unexpectedly|database is locked/m);
}

export function expectIntact(repo) {
	if (!repo.exists('.fuel/fuel.db')) return;
	const db = new Sqlite(repo.path('.fuel/fuel.db'));
	try {
		const found = [db.pragma('integrity_check', { simple: true }), db.pragma('foreign_key_check')];
		assert.deepEqual(found, ['ok', []]);
	} finally {
		db.close();
	}
}

/** All that a user can see of the work, the files and git, with what differs from run to run made stable. */
async function observe(repo, change) {
	const work = [await repo.json('tasks', '--all'), await repo.json('epics')];
	expectIntact(repo);
	const files = repo.tree(/^\.git(\/|$)|^\.fuel\/(?!plans\/|conversations\/[^.])/);
	for (const name of Object.keys(files)) if (name.startsWith('.fuel/conversations/')) files[name] = 'kept';
	const git = [
		repo.git('log', '--format=%s'),
		repo.git('status', '--porcelain', '-uall', '--', ':!.fuel/.gitignore'),
		repo.git('branch', '--format=%(refname)'),
		repo.git('worktree', 'list').split('\n').length,
	];
	const ids = new Map();
	return JSON.stringify(
		[work, Object.entries(files).sort(([left], [right]) => left.localeCompare(right)), git, change.look?.()],
		null,
		1,
	)
		.replace(/\d{4}-\d\d-\d\d(T[\d:.]+Z)?/g, 'TIME')
		.replace(/\b[0-9a-f]{40}\b|(?<=undone by )\w+/g, 'COMMIT')
		.replace(/\b[ef]-[0-9a-f]{6}\b/g, (id) => ids.get(id) ?? ids.set(id, `ID${ids.size}`).get(id));
}

function differences(expected, found) {
	return diffLines(expected, found)
		.filter(({ added, removed }) => added || removed)
		.map(({ added, value }) => `${added ? '+' : '-'} ${value.slice(0, 300).trimEnd()}`)
		.slice(0, 12)
		.join('\n');
}
