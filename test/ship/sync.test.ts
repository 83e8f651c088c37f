import { expect, test } from 'vitest';
import { limits, teamRepository } from './teams.js';

const resolving = { 'limit.txt': 'refuse\nmain\n' };

/** `limits`, run to its end on feat/limit. The model resolves a merge with `resolving`. */
async function finished(options) {
	const repo = await teamRepository({ merging: resolving, ...options });
	const id = await repo.load(limits);
	await repo.ok('consume');
	return { repo, id };
}

test('sync merges the base by itself, hands a conflict to the do step, and can leave one line of commits', async () => {
	const { repo, id } = await finished();
	const parents = () => repo.git('log', '-1', '--format=%P', 'feat/limit').split(' ');
	repo.upstream({ 'other.txt': 'Other\n' });
	const steps = repo.roles();
	expect((await repo.ok('sync', id)).stdout).toContain('feat/limit now has main');
	expect([parents()[1], repo.roles()]).toEqual([repo.atRemote('rev-parse', 'main'), steps]);
	expect((await repo.ok('sync', id)).stdout).toContain('up to date');

	repo.upstream({ 'limit.txt': 'main\n' });
	repo.git('fetch', '-q');
	expect(await repo.json('status')).toMatchObject({
		branches: [{ state: 'conflicts', conflicts: ['limit.txt'] }],
		waiting: [{ hint: expect.stringContaining(`Run \`fuel sync ${id}\`, then`) }],
	});
	expect((await repo.ok('fix', id, 'Add notes')).stderr).toContain('feat/limit conflicts with main in limit.txt');
	await repo.ok('sync', id);
	expect(repo.git('show', 'feat/limit:limit.txt')).toBe('refuse\nmain');
	expect(repo.git('rev-list', '--count', 'feat/limit..origin/main')).toBe('0');

	const tree = repo.git('rev-parse', 'feat/limit^{tree}');
	await repo.ok('sync', id, '--rebase');
	expect([repo.git('rev-parse', 'feat/limit^{tree}'), repo.git('rev-list', '--merges', 'feat/limit')]).toEqual([
		tree,
		'',
	]);
	expect(repo.git('rev-parse', `${(await repo.task(`${id}/T1`)).commit}^`)).toBe(repo.atRemote('rev-parse', 'main'));
	expect([repo.subjects(), repo.git('status', '--porcelain', '--', ':!.fuel/.gitignore')]).toEqual([['Start'], '']);
});

test("a merge that breaks one of the epic's checks does not land", async () => {
	const repo = await teamRepository({
		model: { do: ({ task }) => (task.type === 'fix' ? { stop: 'replan_required' } : {}) },
	});
	const id = await repo.load(
		'# One\n\nBranch: one\n\n- [ ] T1 Page\n  - files: `page.md` (new)\n  - verify: `test -f page.md && test ! -f bad`\n',
	);
	await repo.ok('consume');
	const tip = repo.git('rev-parse', 'one');
	repo.upstream({ bad: 'Bad\n' });
	const { code, of } = await repo.events('sync', id);
	expect([code, of('synced')[0].outcome]).toEqual([1, 'stopped']);
	expect(repo.git('diff', '--name-only', tip, 'one', '--', ':!.fuel')).toBe('');
	expect(repo.model.steps.at(-1).description).toContain('test ! -f bad');
});

test('a stacked epic starts from the branch below, moves to main after its squash, and a later fix gets a new branch', async () => {
	const { repo, id } = await finished({ work: { More: { 'limit.txt': 'refuse more\n' } } });
	const upper = await repo.load(
		`# Upper\n\nBranch: upper\n\n- [ ] T1 More\n  - after: ${id}/T2\n  - verify: \`grep -q more limit.txt\`\n`,
	);
	await repo.ok('consume');
	const standings = async () =>
		(await repo.json('status')).branches.map(({ branch, base, state }) => `${branch} ${state} ${base}`);
	expect(await standings()).toEqual(['feat/limit current main', 'upper current feat/limit']);
	await repo.ok('fix', id, 'Add notes');
	repo.git('push', '-q', 'origin', 'feat/limit');
	repo.squash('feat/limit');
	repo.git('fetch', '-q');
	expect(await standings()).toEqual(['feat/limit merged main', 'upper behind main']);

	const steps = repo.roles();
	await repo.ok('sync', upper, '--rebase');
	expect([repo.roles(), repo.git('show', 'upper:limit.txt'), repo.git('show', 'upper:notes.md')]).toEqual([
		steps,
		'refuse more',
		'Add notes',
	]);
	expect(repo.subjects('upper')).toEqual([
		expect.stringMatching(/^Record/),
		expect.stringMatching(/^More/),
		'Merge',
		'Start',
	]);

	expect((await repo.ok('sync', id)).stderr).toContain('The branch stays');
	expect((await repo.ok('sync', id, '--yes')).stderr).toContain('Deleted feat/limit');
	await repo.ok('fix', id, 'Add more notes');
	expect(repo.subjects('feat/limit-2').slice(1)).toEqual([expect.stringMatching(/^Add more notes/), 'Merge', 'Start']);
	expect(await standings()).toEqual(['feat/limit-2 current main', 'upper current main']);
});

test('undo asks, refuses while later work needs the task, and releases the epic from its checks', async () => {
	const repo = await teamRepository();
	const id = await repo.load(
		limits.replace('Branch: feat/limit', '').replace('test -f limit.txt', 'cat count.txt limit.txt'),
	);
	repo.commit('Plan');
	await repo.ok('consume');
	await repo.ok('fix', id, 'Add notes');
	const tip = repo.git('rev-parse', 'HEAD');
	expect(await repo.fuel('undo', `${id}/T1`)).toMatchObject({
		code: 1,
		stderr: expect.stringMatching(/Limit calls \(has landed[^]*--yes/),
	});
	expect(await repo.fuel('undo', `${id}/T1`, '--yes')).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('cat count.txt limit.txt'),
	});
	expect(repo.git('rev-parse', 'HEAD')).toBe(tip);

	await repo.ok('undo', `${id}/T2`, '--yes');
	expect([repo.exists('limit.txt'), repo.git('status', '--porcelain'), (await repo.json('status')).plans]).toEqual([
		false,
		'',
		[],
	]);
	expect(repo.read(repo.plans()[0])).toMatch(
		/\[ \] AC1[^]*retired: T2 was undone[^]*\[ \] T2[^]*T2 undone: Limit calls/,
	);
	await repo.ok('verify', id);
	await repo.ok('fix', id, 'Add more notes');
	expect((await repo.task(`${id}/T4`)).verify).toEqual(['grep -q count count.txt']);

	repo.git('push', '-q');
	const bob = await repo.teammate();
	await bob.ok('accept-plan', '--all');
	expect((await bob.json('tasks', '--all')).map(({ status }) => status)).toEqual(['done', 'cancelled', 'done', 'done']);
	await bob.ok('verify', id);
});

test('the pull request, show and status all say what was undone', async () => {
	const { repo, id } = await finished();
	await repo.ok('undo', `${id}/T2`, '--yes');

	expect((await repo.json('pr', id, '--dry-run')).body).toMatch(
		/^Count by .*\n\n.*not in this pull request.*\n\n- T2 Limit calls \(undone\)\n- AC1 .*\(retired: T2 was undone\.\)\n/,
	);
	expect((await repo.ok('show', id)).stdout).toMatch(
		/1 of 1 done, and 1 undone\n[^]*\[-\] AC1 .*retired: T2 was undone[^]*cancelled +undone .*Limit calls/,
	);
	expect((await repo.ok('status')).stdout).toMatch(/\nUndone\n.* Limit calls \(undone by \w+\)/);
});

test('a teammate takes a pushed epic over by its id, with its notes and why it stopped', async () => {
	const stops = { stop: 'dependency_blocked', summary: 'Redis is down' };
	const ann = await teamRepository({
		model: {
			do: ({ task }) =>
				task.plan_key === 'T2' ? stops : { files: { 'count.txt': 'count\n' }, notes: ['Counts are per client'] },
		},
	});
	const id = await ann.load(limits);
	const bob = await ann.teammate();
	await ann.fuel('consume');
	// Without gh.
	await ann.fuel('pr', id, '--yes', { env: { PATH: ann.bin } });
	expect((await bob.ok('accept-plan', id)).stderr).toMatch(
		/read from the branch feat\/limit[^]*T1 \(\w{7}\)[^]*T2 stopped on .*Redis is down/,
	);
	const { id: taskId, commit } = await ann.task(`${id}/T1`);
	expect(await bob.task(taskId)).toMatchObject({ id: taskId, status: 'done', commit });

	await bob.ok('consume');
	expect(JSON.stringify(bob.model.steps.find(({ role }) => role === 'do'))).toMatch(
		/^(?=.*Redis is down)(?=.*Counts are per client)/,
	);
	expect([bob.subjects(), bob.plans()]).toEqual([['Start'], []]);
	bob.git('push', '-q', 'origin', 'feat/limit');
	await ann.ok('sync', id);
	expect(ann.git('rev-parse', 'feat/limit')).toBe(bob.git('rev-parse', 'feat/limit'));
});

test('a new command for finished work is the one that verify runs, until its criterion is retired', async () => {
	const repo = await teamRepository({ files: { 'count.txt': 'count\n', 'limit.txt': 'refuse\n' } });
	const id = await repo.load(limits.replaceAll('[ ]', '[x]').replace('Branch: feat/limit', ''));
	const [path] = repo.plans();
	repo.write({
		[path]: repo.read(path).replace('grep -q count', 'grep -c count').replace('grep -q refuse', 'grep -q reject'),
	});
	await repo.ok('accept-plan', id);
	const outcomes = async () =>
		JSON.parse((await repo.fuel('verify', id, '--json')).stdout).results.map(
			({ command, outcome }) => `${command}: ${outcome}`,
		);
	const ofTasks = ['grep -c count count.txt: holds', 'test -f limit.txt: holds'];
	expect(await outcomes()).toEqual([...ofTasks, 'grep -q reject limit.txt: broken']);
	await repo.ok('retire', `${id}/ac1`, 'Nothing is refused: `verify: x`');
	expect([await outcomes(), (await repo.json('status')).plans]).toEqual([ofTasks, []]);
	expect(repo.read(path)).toContain('  - retired: Nothing is refused');
});
