import { chmodSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { sql } from '../tracker/support.js';
import { repository } from './support.js';

const onePlan = '# One\n\n- [ ] T1 Write it\n  - verify: `true`\n';
const userFiles = (repo) => ({ files: repo.tree(/^\.(git|fuel)(\/|$)/), staged: repo.git('diff', '--cached') });

test("the user's staged, unstaged, untracked and ignored files stay, and an edited plan is ticked in place", async () => {
	const repo = await repository({
		files: { both: '1\n', gone: '1\n', '.gitignore': 'ignored\n' },
		model: { do: { files: { 'new.txt': 'new\n' }, notes: ['A trap'] } },
	});
	await repo.accept(onePlan);
	const [plan] = repo.plans();
	repo.write({ both: '2\n', staged: 's' });
	repo.git('add', '.');
	repo.write({ both: '3\n', untracked: 'u', ignored: 'i', [plan]: `${repo.read(plan)}- [ ] T2 My own idea\n` });
	rmSync(repo.path('gone'));
	const before = userFiles(repo);

	expect((await repo.fuel('consume')).code).toBe(0);

	expect(userFiles(repo)).toEqual({ ...before, files: { ...before.files, 'new.txt': 'new\n' } });
	expect(repo.git('show', '--format=', '--name-only')).toBe('new.txt');
	expect(repo.read(plan)).toMatch(/\[x\] T1[^]*\[ \] T2 My own idea[^]*A trap/);
	expect(repo.model.steps[0].accepted_plan).toContain('# One');
	expect(JSON.stringify(repo.api.requests[0].body)).not.toContain('My own idea');
});

test('files in the way send the task to review, and land finishes it once they are not', async () => {
	const paths = ['deleted', 'edited', 'ignored', 'untracked'];
	const repo = await repository({
		files: { edited: '1', deleted: '1' },
		model: { do: { files: Object.fromEntries(paths.map((path) => [path, 'task'])), run: 'true' } },
	});
	const id = await repo.add('Overlap', 'true');
	repo.write({ edited: 'mine', untracked: 'mine', ignored: 'mine', '.gitignore': 'ignored\n' });
	rmSync(repo.path('deleted'));
	const before = userFiles(repo);

	expect((await repo.fuel('go')).stdout).toContain(`in the way: ${paths.join(', ')}.`);
	expect((await repo.fuel('land', id)).code).toBe(1);
	expect([(await repo.task(id)).status, repo.taskBranches(), userFiles(repo)]).toEqual([
		'review',
		`fuel-task/${id}`,
		before,
	]);

	repo.git('checkout', '--', 'edited', 'deleted');
	for (const path of ['untracked', 'ignored']) rmSync(repo.path(path));
	expect((await repo.fuel('land', id)).code).toBe(0);
	expect(paths.map((path) => repo.read(path))).toEqual(['task', 'task', 'task', 'task']);
	expect((await repo.fuel('land', id)).stderr).toContain('its status is done');
	expect([repo.roles(), repo.subjects().length]).toEqual(['plan do check', 2]);
});

test("--review holds the work, and land checks and takes the user's own commits, on the branch where the run began", async () => {
	const repo = await repository();
	const id = await repo.add('Hold', 'test ! -e bad');
	await repo.fuel('go', '--review');
	expect(repo.subjects()).toEqual(['Start']);

	repo.git('switch', '-q', `fuel-task/${id}`);
	repo.write({ mine: 'fix' });
	repo.git('add', 'mine');
	repo.git('commit', '-qm', 'My fix');
	expect((await repo.fuel('land', id)).stderr).toContain('is checked out in');
	repo.git('switch', '-qc', 'other', 'main');
	const { code, of } = await repo.events('land', id);

	expect([code, of('check_finished')]).toMatchObject([0, [{ passed: true }]]);
	expect(repo.git('show', '--format=', '--name-only', 'main')).toBe(`${id}.txt\nmine`);
	expect([repo.subjects('other'), repo.exists('mine')]).toEqual([['Start'], false]);
});

test('a branch that moved is combined and checked again, and a conflict goes back into the loop', async () => {
	const meanwhile = (files) => {
		repo.write(files);
		repo.git('add', ...Object.keys(files));
		repo.git('commit', '-qm', 'Meanwhile');
	};
	const work = ['echo task > shared', 'true', "sed -i '/^[<=>]/d' shared", 'rm broken'];
	const repo = await repository({
		files: { shared: 'start\n' },
		config: { budget: { task: { iterations: 4 } } },
		model: {
			do: ({ iteration }) => ({ run: work[iteration - 1] }),
			act: ({ iteration }) => {
				if (iteration === 1) meanwhile({ shared: 'user\n' });
				if (iteration === 3) meanwhile({ broken: '' });
			},
		},
	});
	const id = await repo.add('Share', 'test ! -e broken');

	const { code, of } = await repo.events('go');

	expect(of('finding').map(({ message }) => message)).toEqual([
		'The work conflicts with main in shared.',
		'The checks fail on the work combined with main.',
	]);
	expect(
		of('check_finished')
			.filter(({ passed }) => !passed)
			.map(({ command }) => command),
	).toEqual(['no conflict markers', 'test ! -e broken']);
	expect([code, repo.read('shared')]).toEqual([0, 'user\ntask\n']);
	expect(repo.subjects()).toEqual([`Share (${id})`, 'Meanwhile', 'Meanwhile', 'Start']);
});

test('commit hooks run: a refusal is a finding, and one of the plan file alone blocks nothing', async () => {
	const repo = await repository({
		model: {
			do: ({ journal }) => ({ subject: JSON.stringify(journal).includes('needs feat') ? 'feat: write it' : null }),
		},
	});
	await repo.accept(onePlan);
	// Untracked and relative, as husky has it.
	repo.write({
		'.hooks/commit-msg': '#!/bin/sh\ngrep -q ^feat: "$1" || { echo needs feat; exit 1; }\n',
		'.hooks/pre-commit':
			'#!/bin/sh\ngit diff --cached --quiet -- .fuel || exit 1\necho > formatted; git add formatted\n',
	});
	for (const hook of ['commit-msg', 'pre-commit']) chmodSync(repo.path('.hooks', hook), 0o755);
	repo.git('config', 'core.hooksPath', '.hooks');

	const { code, of } = await repo.events('go');

	expect([code, of('finding').length, of('check_finished').length]).toEqual([0, 1, 3]);
	expect(repo.subjects()[0]).toMatch(/^feat: write it \(f-/);
	expect(repo.exists('formatted')).toBe(true);
	expect(repo.read(repo.plans()[0])).toContain('[x] T1');
});

test('a rebase in progress or a commit that cannot be signed holds the task, and an edit of the plan does not', async () => {
	const repo = await repository();
	const epic = await repo.accept(onePlan);
	const [plan] = repo.plans();
	repo.git('config', 'commit.gpgSign', 'true');
	repo.git('config', 'gpg.program', 'false');
	expect((await repo.fuel('go')).stdout).toMatch(/review: Verified, but not landed[^]*failed to sign/);
	repo.git('config', 'commit.gpgSign', 'false');

	repo.git('-c', 'sequence.editor=echo break >', 'rebase', '-qi', 'HEAD');
	expect((await repo.fuel('land', `${epic}/T1`)).stdout).toContain('Git could not move main');
	repo.git('rebase', '--abort');

	repo.write({ '.git/hooks/pre-commit': `#!/bin/sh\necho Meanwhile >> "$HOME/../project/${plan}"\n` });
	chmodSync(repo.path('.git/hooks/pre-commit'), 0o755);
	expect((await repo.fuel('land', `${epic}/T1`)).code).toBe(0);
	expect(repo.read(plan)).toMatch(/\[x\] T1[^]*Meanwhile/);
});

test.each([
	['a file', (repo) => repo.git('config', 'filter.once.smudge', `test "$PWD" != '${repo.root}' && cat`)],
	[
		'anything more, being killed',
		(repo) => repo.git('config', 'filter.once.smudge', `test "$PWD" != '${repo.root}' || kill -9 $PPID; cat`),
	],
	['the branch', (repo) => repo.write({ '.git/refs/heads/main.lock': '' })],
])('when git cannot write %s, what it had written is taken back', async (_, obstruct) => {
	const repo = await repository({
		files: { '.gitattributes': 'z.txt filter=once\n', edited: '1', gone: '1', mine: '1' },
		model: { do: { files: { edited: '2', 'new/deep/file': '2', 'z.txt': '2' }, run: 'rm gone' } },
	});
	for (const [key, value] of Object.entries({ clean: 'cat', smudge: 'cat', required: 'true' }))
		repo.git('config', `filter.once.${key}`, value);
	const id = await repo.add('Several files', 'true');
	await repo.fuel('go', '--review');
	repo.write({ mine: '2' });
	const before = userFiles(repo);
	obstruct(repo);

	expect((await repo.fuel('land', id)).stdout).toContain('Git could not move main');
	expect(userFiles(repo)).toEqual(before);

	repo.git('config', 'filter.once.smudge', 'cat');
	for (const lock of ['refs/heads/main.lock', 'index.lock']) rmSync(repo.path('.git', lock), { force: true });
	expect((await repo.fuel('land', id)).stdout).toContain('Landed on main');
});

test('a landing that the database refused to record is recorded by the next command, and not made twice', async () => {
	const repo = await repository();
	const id = await repo.add('Once', 'true');
	sql(
		repo,
		"CREATE TRIGGER full BEFORE UPDATE OF progress ON runs WHEN (SELECT status FROM tasks) = 'done' BEGIN SELECT RAISE(ABORT, 'full'); END",
	);
	expect((await repo.start('go').result).code).toBe(1);
	sql(repo, 'DROP TRIGGER full');

	await repo.fuel('go');

	expect(repo.subjects()).toEqual([`Once (${id})`, 'Start']);
	expect(await repo.task(id)).toMatchObject({ status: 'done', commit: repo.git('rev-parse', 'HEAD') });
	expect([repo.roles(), repo.worktrees()]).toEqual(['plan do check', 1]);
});

test('a commit on the branch during the check step does not land with the earlier proof', async () => {
	const files = {
		'a.js': 'exports.one = () => {\n\treturn 1;\n};\n',
		'test/a.js': "require('assert').equal(require('../a.js').one(), 1);\n",
	};
	const spoil = ({ task }) => {
		if (repo.model.steps.filter(({ role }) => role === 'check').length > 1) return;
		repo.git('switch', '-q', `fuel-task/${task.id}`);
		repo.write({ 'a.js': 'exports.one = () => {\n\treturn two;\n};\n', 'test/a.js': '' });
		repo.commit('Spoil');
		repo.git('switch', '-q', 'main');
	};
	const repo = await repository({
		model: { do: () => (repo.roles() === 'plan do' ? { files } : { run: 'true' }), check: spoil },
	});
	await repo.add('One', 'node test/a.js');

	const { of } = await repo.events('go', '--max-iterations', '1');

	expect(of('proof').map(({ proof }) => proof)).toEqual(['proven', 'none']);
	expect([of('run_finished'), repo.subjects()]).toMatchObject([[{ status: 'review', proof: 'none' }], ['Start']]);
});

test("slow checks at a landing count against their task's budget, and hold up no other Fuel", async () => {
	const hangsOnceCombined = 'test ! -e moved || { touch ~/waiting; until test -e ~/go; do sleep 0.1; done; }';
	const move = ({ task }) => {
		if (task.title !== 'Slow') return;
		repo.write({ moved: '' });
		repo.commit('Move');
	};
	const repo = await repository({ model: { check: move } });
	const [slow, quick] = [await repo.add('Slow', hangsOnceCombined), await repo.add('Quick', 'true')];
	const first = repo.start('go', slow);
	await until(() => repo.exists('../home/waiting'));
	const spent = () => sql(repo, `SELECT progress ->> '$.spent.ms' AS ms FROM runs WHERE task_id = '${slow}'`)[0].ms;
	const before = spent();

	expect((await repo.fuel('go', quick)).stdout).toContain('Landed on main');

	first.child.kill('SIGTERM');
	await first.result;
	expect(spent()).toBeGreaterThan(before);
});
