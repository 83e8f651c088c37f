import { readdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readyTasks } from '../../src/tracker/work/tasks.ts';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { accepted, plan, sql, titles } from './support.js';

test('commands that only read create nothing', async () => {
	const repo = project();
	const before = repo.tree();
	for (const list of ['tasks', 'ready', 'blocked', 'epics', 'tree']) expect(await repo.json(list)).toEqual([]);
	for (const view of ['board', 'status']) await repo.json(view);
	expect(repo.tree()).toEqual(before);
});

test('the database is in WAL mode, and git ignores it', async () => {
	const repo = project();
	await repo.fuel('add', 'One');
	expect(sql(repo, 'PRAGMA journal_mode')).toEqual([{ journal_mode: 'wal' }]);
	expect(repo.git('status', '--porcelain', '--untracked-files=all')).toBe('?? .fuel/.gitignore');
});

test('a database from a newer Fuel is refused untouched', async () => {
	const { repo } = accepted();
	sql(repo, 'PRAGMA user_version = 99');
	const before = repo.tree();
	for (const args of [['tasks'], ['add', 'One'], ['accept-plan', '--all']])
		expect(await repo.fuel(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('newer') });
	expect(repo.tree()).toEqual(before);
});

test.each([
	['emptied', (path) => truncateSync(path, 0)],
	['cut short', (path) => truncateSync(path, 6000)],
	['overwritten', (path) => writeFileSync(path, 'not a database'.repeat(100))],
])('a database that was %s is kept aside, and the named command restores the work', async (_, damage) => {
	const { repo, epic, ids } = accepted();
	trackerOf(repo).update(ids.T1, { status: 'done' });
	damage(repo.path('.fuel/fuel.db'));
	const bytes = readFileSync(repo.path('.fuel/fuel.db'));
	expect(await repo.fuel('ready')).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('fuel accept-plan --all'),
	});
	const kept = readdirSync(repo.path('.fuel')).find((name) => /^fuel.db.damaged-\d+$/.test(name));
	expect(readFileSync(repo.path('.fuel', kept)).equals(bytes)).toBe(true);
	await repo.json('accept-plan', '--all');
	expect(trackerOf(repo).ready()).toMatchObject([{ title: 'Endpoint', epic_id: epic }]);
});

test('subfolders and --cwd find the same project', async () => {
	const repo = project({ 'src/deep/a.txt': '' });
	await repo.fuel('add', 'One', { cwd: repo.path('src/deep') });
	expect(await titles(repo, 'tasks', '--cwd', repo.path('src'), { cwd: repo.home })).toEqual(['One']);
	expect((await repo.fuel('draft-plan', 'X', { cwd: repo.path('src') })).stdout).toBe('../.fuel/plans/draft-x.md\n');
});

test('a linked worktree shares the database, and has plan files of its own', async () => {
	const { repo, file, ids } = accepted();
	repo.commit('Plan');
	const linked = join(repo.top, 'linked');
	repo.git('worktree', 'add', '-q', linked);
	await repo.json('done', ids.T1, { cwd: linked });
	expect(await titles(repo, 'ready')).toEqual(['Endpoint']);
	expect(readFileSync(join(linked, file), 'utf8')).toContain('[x] T1');
	expect(readdirSync(join(linked, '.fuel'))).not.toContain('fuel.db');
	expect([repo.git('status', '--porcelain'), (await repo.json('board')).drift]).toEqual(['', false]);
});

test('twenty adds at once in a new project lose nothing', async () => {
	const repo = project();
	const names = Array.from({ length: 20 }, (_, index) => `Task ${index}`);
	await Promise.all(names.map((name) => repo.json('add', name)));
	expect((await titles(repo, 'tasks')).sort()).toEqual(names.sort());
});

test('of eight claims at once, one succeeds', async () => {
	const { repo, ids } = accepted();
	const results = await Promise.all(Array.from({ length: 8 }, () => repo.fuel('start', ids.T1)));
	expect(results.filter(({ code }) => code === 0)).toHaveLength(1);
	expect(results.filter(({ stderr }) => stderr.includes('already in progress'))).toHaveLength(7);
});

test('ten tasks closed at once are all ticked', async () => {
	const { repo, file, ids } = accepted(plan('- [ ] Task\n'.repeat(10)));
	await Promise.all(Object.values(ids).map((id) => repo.json('done', id)));
	expect(repo.read(file).match(/\[x\]/g)).toHaveLength(10);
});

test('the first ready tasks come from an index, with no scan and no sort', () => {
	trackerOf(project()).use((tracker) => {
		const query = vi.spyOn(tracker, 'column');
		readyTasks(tracker, { lane: 'qa', limit: 20 });
		const [statement, ...values] = query.mock.calls[0];
		const steps = tracker
			.all(`EXPLAIN QUERY PLAN ${statement}`, ...values)
			.map(({ detail }) => detail)
			.join();
		expect(steps).toContain('INDEX tasks_ready');
		expect(steps).not.toMatch(/SCAN|TEMP B-TREE/);
	});
});
