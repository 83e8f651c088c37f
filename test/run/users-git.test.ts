import { chmodSync, existsSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { repository } from './support.js';

function script(repo, path, text) {
	repo.write({ [path]: `#!/bin/sh\n${text}\n` });
	chmodSync(repo.path(path), 0o755);
}

test.each([
	['goes back', 'main', ''],
	['stays there', null, 'Mine'],
])("a commit on the task's branch during its run lands with it, and the user %s", async (_, next, keptAs) => {
	const commitOnBranch = ({ task }) => {
		repo.git('switch', '-q', `fuel-task/${task.id}`);
		repo.write({ 'mine.txt': '' });
		repo.git('add', 'mine.txt');
		repo.git('commit', '-qm', 'Mine');
		if (next) repo.git('switch', '-q', next);
	};
	const repo = await repository({ model: { do: commitOnBranch } });
	const id = await repo.add('Work', 'true');

	const { code, stderr } = await repo.fuel('go');

	expect([code, stderr]).toEqual([0, expect.stringContaining('so Fuel leaves it alone')]);
	expect(repo.git('show', '--format=', '--name-only', 'main')).toBe(`${id}.txt\nmine.txt`);
	expect(repo.git('for-each-ref', '--format=%(subject)', 'refs/heads/fuel-task', 'refs/fuel')).toBe(keptAs);
	expect(repo.git('status', '--porcelain', '-uno')).toBe('');
});

test('work that is held while the user is on its branch is not lost', async () => {
	const repo = await repository({ model: { do: ({ task }) => void repo.git('switch', '-q', `fuel-task/${task.id}`) } });
	const id = await repo.add('Work', 'true');
	await repo.fuel('go', '--review');
	expect(repo.subjects()).toEqual(['Start']);
	repo.write({ 'mine.txt': '' });
	repo.git('add', 'mine.txt');
	repo.git('commit', '-qm', 'Mine');
	repo.git('switch', '-q', 'main');

	expect((await repo.fuel('land', id)).code).toBe(0);

	expect([repo.git('show', '--format=', '--name-only'), repo.taskBranches()]).toEqual([`${id}.txt\nmine.txt`, '']);
});

test('a CRLF file from before its .gitattributes, plans behind a link and a huge file hold up no task', async () => {
	const repo = await repository({
		files: { 'dos.txt': 'a\r\n', 'mixed.bat': 'a\r\nb\n' },
		model: {
			do: ({ task }) => (task.title === 'Huge' ? { run: "yes 'a line of text' | head -c 3000000 > huge.txt" } : {}),
		},
	});
	await repo.accept('# Two\n\n- [ ] T1 Huge\n  - verify: `true`\n- [ ] T2 Small\n  - verify: `true`\n');
	renameSync(repo.path('.fuel/plans'), repo.path('plans'));
	symlinkSync('../plans', repo.path('.fuel/plans'));
	repo.write({ '.gitattributes': '*.txt text\n*.bat text eol=crlf\n' });
	repo.git('add', '.gitattributes', '.fuel/plans', 'plans');
	repo.git('commit', '-qm', 'Attributes');

	const { of } = await repo.events('consume');

	expect(of('run_finished')).toMatchObject([{ status: 'landed' }, { status: 'landed' }]);
	expect(repo.git('diff', '--name-only', 'HEAD~2', 'HEAD')).toMatch(/^f-\w+\.txt\nhuge\.txt$/);
});

test('a task may edit a CRLF file from before its .gitattributes, unless the user has edited it too', async () => {
	const repo = await repository({
		files: { 'dos.txt': 'a\r\n', 'mine.txt': 'a\r\n' },
		model: { do: ({ task }) => ({ run: `printf 'b\\r\\n' >> ${task.title}` }) },
	});
	repo.write({ '.gitattributes': '*.txt text\n' });
	repo.git('add', '.gitattributes');
	repo.git('commit', '-qm', 'Attributes');
	repo.write({ 'dos.txt': 'a\r\n', 'mine.txt': 'c\r\n' });
	for (const name of ['dos.txt', 'mine.txt']) await repo.add(name, `grep -q b ${name}`);

	const { of } = await repo.events('consume');

	expect(of('run_finished')).toMatchObject([{ status: 'landed' }, { status: 'review' }]);
	expect([repo.read('dos.txt'), repo.read('mine.txt')]).toEqual(['a\nb\n', 'c\r\n']);
});

test('a git error fails its task alone, and a filter that hangs does not outlast SIGTERM', async () => {
	const repo = await repository({
		files: { '.gitattributes': '*.bad filter=bad\n*.slow filter=slow\n' },
		model: { do: ({ task }) => ({ files: { [task.title]: 'text' } }) },
	});
	repo.git('config', 'filter.bad.clean', 'false');
	repo.git('config', 'filter.bad.required', 'true');
	repo.git('config', 'filter.slow.clean', 'touch ~/hanging; sleep 600');
	for (const name of ['a.bad', 'b.txt', 'c.slow']) await repo.add(name, 'true');

	const running = repo.start('consume');
	await until(() => existsSync(join(repo.home, 'hanging')));
	running.child.kill('SIGTERM');

	expect(await running.result).toMatchObject({
		code: 143,
		stdout: expect.stringContaining("clean filter 'bad' failed"),
	});
	expect((await repo.json('tasks', '--all')).map(({ status }) => status)).toEqual(['failed', 'done', 'open']);
	const failed = (await repo.json('runs')).find(({ status }) => status === 'error');
	expect(repo.read(`.fuel/runs/${failed.id}/steps/002-do/artifacts/unfinished/a.bad`)).toBe('text');
});

test('git clean during a run is named as the cause, and a consume that watches takes the next task', async () => {
	const repo = await repository({
		model: {
			do: ({ task }) => {
				if (task.title === 'First') repo.git('clean', '-fdxq');
			},
		},
	});
	const first = await repo.add('First', 'true');
	const watcher = repo.start('consume', '--watch');

	await watcher.waitFor('.fuel/fuel.db was deleted');
	await repo.add('Second', 'true');
	await watcher.waitFor('Landed on main');

	expect(repo.git('show', '--format=', '--name-only', `fuel-task/${first}`)).toBe(`${first}.txt`);
	expect(watcher.stdout + watcher.stderr).not.toContain('No such file');
});

test('a git that is too old is refused before a model is called, and doctor says what a workspace gets', async () => {
	const repo = await repository({ config: { workspace: { link: ['.env'] } } });
	repo.write({ '.env': '', 'node_modules/a': '' });
	await repo.add('Work', 'true');
	script(repo, '../old/git', `case "$*" in *--version) echo git version 2.25.1;; *) exec ${repo.bin}/git "$@";; esac`);

	const { code, stderr } = await repo.fuel('go', { env: { PATH: `${repo.path('../old')}:${repo.env.PATH}` } });

	expect([code, stderr, repo.api.requests]).toEqual([
		1,
		expect.stringContaining('2.25.1 is too old: Fuel needs 2.31'),
		[],
	]);
	expect((await repo.fuel('doctor')).stdout).toContain('the committed files; a private copy of node_modules, .env.');
});

test('hooks see the branch that the commit lands on, and a refusal that the do step does not mend holds the task', async () => {
	const repo = await repository({
		files: { '.husky/pre-commit': 'git symbolic-ref --short HEAD | grep -q ^feat/ || { echo Not here; exit 1; }\n' },
	});
	repo.write({ '.husky/_/.gitignore': '*' });
	script(repo, '.husky/_/pre-commit', 'cd "$(dirname "$0")/../.." && touch seen && sh .husky/pre-commit');
	repo.git('config', 'core.hooksPath', '.husky/_');
	await repo.add('On main', 'true');

	expect((await repo.fuel('go')).stdout).toMatch(/review: Verified, but not landed[^]*Not here/);
	expect([await repo.json('runs'), repo.subjects()]).toMatchObject([[{ iterations: 2 }], ['Start']]);

	repo.git('switch', '-qc', 'feat/one');
	await repo.add('On a branch', 'true');
	expect((await repo.fuel('go')).stdout).toContain('Landed on feat/one');
	expect(repo.exists('seen')).toBe(false);
});

test("a name that is not UTF-8 or that git refuses is at most its own task's trouble", async () => {
	const work = {
		Latin: `echo 1 > "$(printf 'caf\\351.txt')"`,
		Refused: 'echo 1 > permissions.csv; mkfifo pipe',
		Plain: 'echo 1 > plain.txt',
	};
	const repo = await repository({
		files: { '.gitattributes': '*.csv filter=strict\n' },
		model: { do: ({ task }) => ({ run: work[task.title] }) },
	});
	repo.git('config', 'filter.strict.clean', 'false');
	repo.git('config', 'filter.strict.required', 'true');
	for (const title of Object.keys(work)) await repo.add(title, 'true');

	const { of } = await repo.events('consume');

	expect(of('run_finished').map(({ status }) => status)).toEqual(['landed', 'error', 'landed']);
	expect(repo.git('ls-files', '*.txt')).toBe('"caf\\351.txt"\nplain.txt');
	const { message, run_id } = of('run_finished')[1];
	expect(message).toContain("clean filter 'strict' failed");
	expect(repo.read(`.fuel/runs/${run_id}/steps/002-do/artifacts/unfinished/permissions.csv`)).toBe('1\n');
	expect((await repo.fuel('runs', 'prune')).stdout).toContain('Removed 1 idle workspace');
});

test('no hook announces a commit that is held for review', async () => {
	const repo = await repository();
	script(repo, '.git/hooks/post-commit', 'touch ~/announced');
	script(repo, '.git/hooks/pre-commit', 'touch ~/judged');
	await repo.add('Hold', 'true');

	expect((await repo.fuel('go', '--review')).stdout).toContain('held for your review');

	expect([repo.exists('../home/judged'), repo.exists('../home/announced')]).toEqual([true, false]);
});
