import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { add, batch } from '../../harness/plans.js';
import { limits, teamRepository } from './teams.js';

const here = limits.replace('Branch: feat/limit', '');
const statusOf = (repo) => repo.git('status', '--porcelain', '-uall', '--', ':!.fuel/.gitignore');

test('a committed plan gets a commit of its own, with accepted text only, and a task reverts as code does', async () => {
	const repo = await teamRepository();
	const id = await repo.accept(`${here}- [ ] T3 Notes\n  - after: T2\n  - verify: \`test -f notes.md\`\n`);
	const [path] = repo.plans();
	await repo.ok('go');
	expect([repo.git('diff', '--name-only', 'HEAD^'), statusOf(repo)]).toEqual(['count.txt', '']);
	expect((await repo.json('plan', 'show', id)).markdown).toMatch(/\[x\] T1[^]*Progress Log\n\n- \S+ T1: /);

	await repo.ok('pause', `${id}/T3`);
	repo.write({ [path]: repo.read(path).replace('by client', 'by key') });
	await repo.fuel('consume');
	expect([repo.git('diff', '--name-only', 'HEAD^', 'HEAD'), repo.read(path).match(/\[x\] T\d|by key/g)]).toEqual([
		'limit.txt',
		['by key', '[x] T1', '[x] T2'],
	]);

	await repo.ok('accept-plan', id);
	await repo.ok('unpause', `${id}/T3`);
	await repo.ok('go');
	expect([
		repo.git('diff', '--name-only', 'HEAD^'),
		statusOf(repo),
		repo.read(path).match(/T\d(?=: )|by key/g),
	]).toEqual([path, '', ['by key', 'T1', 'T2', 'T3']]);
	repo.git('revert', '--no-edit', (await repo.task(`${id}/T1`)).commit);
});

test('a consume that is stopped commits the ticks of what it landed', async () => {
	const stop = () => running.child.kill('SIGINT') && running.waitFor('Stopping').then(() => ({}));
	const repo = await teamRepository({
		model: { do: ({ task }) => (task.plan_key === 'T2' ? stop() : { files: { 'count.txt': 'count\n' } }) },
	});
	await repo.accept(here);
	const running = repo.start('consume');
	expect([(await running.result).code, statusOf(repo)]).toEqual([130, '']);
	expect(repo.read(repo.plans()[0])).toMatch(/\[x\] T1[^]*\[ \] T2/);
});

test('an uncommitted plan moves to its branch, is read from there, and comes back for an edit', async () => {
	const repo = await teamRepository();
	const id = await repo.load(limits);
	const [path] = repo.plans();
	expect((await repo.ok('consume')).stderr).toContain('The plan has moved to feat/limit');
	repo.git('switch', '-q', 'feat/limit');
	repo.git('switch', '-q', 'main');
	expect([repo.plans(), repo.read('.git/info/exclude').includes('.fuel')]).toEqual([[], false]);
	expect(await repo.json('plan', 'list')).toMatchObject([
		{ epic_id: id, state: 'accepted', plan_branch: 'feat/limit' },
	]);
	expect((await repo.json('plan', 'show', id)).markdown.trimEnd()).toBe(repo.git('show', `feat/limit:${path}`));

	await repo.ok('plan', 'ops', 'apply', '-', { input: JSON.stringify(batch(add('Rate limit', 'A late thought'))) });
	repo.squash('feat/limit');
	expect(() => repo.git('pull', '-q', '--ff-only')).toThrow(/would be overwritten/);
	expect(repo.read(path)).toMatch(/\[x\] T2[^]*A late thought/);
});

test("a hook's rule for subjects is met, and a check that refuses the plan leaves its ticks in the file", async () => {
	const repo = await teamRepository({
		config: { verify: ['! grep -rq Forbidden .fuel/plans'] },
		model: { do: ({ task }) => ({ subject: `ABC-1 ${task.title}`, notes: task.plan_key ? [] : ['Forbidden'] }) },
	});
	const id = await repo.accept('# One\n\n- [ ] T1 Page\n  - files: `page.md` (new)\n  - verify: `test -f page.md`\n');
	writeFileSync(repo.path('.git/hooks/commit-msg'), '#!/bin/sh\ngrep -q "^ABC-1 " "$1"\n', { mode: 0o755 });
	await repo.ok('consume');
	expect([repo.subjects()[0], statusOf(repo)]).toEqual([`ABC-1 Record the progress of ${id} in its plan`, '']);
	await repo.add('Second', 'ls f-*.txt', '--epic', id);
	expect((await repo.ok('consume')).stderr).toContain('could not be committed');
	expect([statusOf(repo), repo.read(repo.plans()[0])]).toEqual([
		` M ${repo.plans()[0]}`,
		expect.stringContaining('Forbidden'),
	]);
});

test('what 0.2 put in the git directory is taken out, and no text is lost', async () => {
	const repo = await teamRepository();
	const id = await repo.load(here);
	const [path] = repo.plans();
	repo.git('config', 'merge.fuel-plan.driver', 'fuel __share-progress');
	repo.write({
		'.git/info/exclude': `mine\n# Fuel commits this plan on its epic's branch.\n/${path}\nalso-mine\n`,
		'.git/info/attributes': '*.bin -diff\n\n**/.fuel/plans/*.md merge=fuel-plan\n',
		[`.git/fuel-plans/${id}/1.md`]: repo.read(path),
		[`.git/fuel-plans/${id}/2.md`]: `${repo.read(path)}A lost thought\n`,
	});
	expect((await repo.ok('accept-plan', id)).stderr).toContain(`.fuel/removed/${id}-2.md`);
	expect([repo.read('.git/info/exclude'), repo.read('.git/info/attributes'), repo.exists('.git/fuel-plans')]).toEqual([
		'mine\nalso-mine\n',
		'*.bin -diff\n',
		false,
	]);
	expect([repo.read('.git/config').includes('fuel-plan'), repo.exists(`.fuel/removed/${id}-1.md`)]).toEqual([
		false,
		false,
	]);
	expect(repo.read(`.fuel/removed/${id}-2.md`)).toContain('A lost thought');
});
