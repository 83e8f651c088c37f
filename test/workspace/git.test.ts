// Git in a workspace: the task's, Fuel's, and the user's hooks.
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { openRepository } from '../../src/repository/repository.ts';
import { project } from '../support/project.js';
import { inJob, signal } from './support.js';

const sandboxed = { isSandboxed: true };

test.each([true, false])(
	"a task's git has the user's tags and identity, no login, and changes nothing of theirs (sandbox: %s)",
	async (isSandboxed) => {
		const repo = project({ file: '1' });
		repo.git('tag', 'v1');
		writeFileSync(join(repo.home, 'work'), '[user]\nemail = work@example.com\n');
		repo.git('config', '--global', `includeIf.gitdir:${repo.root}/.path`, join(repo.home, 'work'));
		repo.git('config', 'remote.origin.url', repo.root);
		repo.git('config', 'remote.other.url', 'https://me:hush@example.invalid/a');
		repo.git('config', 'http.extraHeader', 'Authorization: hush');
		repo.write({ file: 'mine' });
		repo.git('stash');
		const refs = () => repo.git('for-each-ref') + repo.git('show', 'stash:file') + repo.read('.git/config');
		const before = refs();

		const use = async ({ work, output }) => {
			expect(await output('git describe --tags main; git config user.email; git config -l | grep -c hush')).toBe(
				'v1\nwork@example.com\n0',
			);
			const meddling = [
				'git stash; git stash pop; git switch -c other; git branch -D main; git config a.b c; git gc --prune=now; git prune',
				`git push origin HEAD:refs/heads/pushed; git push ${repo.root} HEAD:refs/heads/pushed`,
			];
			expect(await work(`${meddling.join('; ')}; rm -rf "$(git rev-parse --git-dir)"; touch new`)).toBe('A\tnew');
		};
		await inJob(repo, {}, use, { isSandboxed });

		expect(refs()).toBe(before);
	},
);

test("Fuel's git runs the user's filter, and nothing that a task wrote", async () => {
	const repo = project({ 'filter.sh': 'tr a-z A-Z', '.gitattributes': '*.txt filter=loud\n' });
	repo.git('config', 'filter.loud.clean', 'sh filter.sh');
	const mark = join(repo.top, 'ran');
	await inJob(
		repo,
		{},
		async (scene) => {
			await scene.work(
				`echo quiet > a.txt; echo 'touch ${mark}' > filter.sh; git config core.fsmonitor 'touch ${mark}'`,
			);
			expect([repo.git('show', `${scene.tip}:a.txt`), existsSync(mark)]).toEqual(['QUIET', false]);
		},
		sandboxed,
	);
});

test('only the hooks that can refuse or change a commit run, on the branch where it will land', async () => {
	const repo = project();
	const hooks = {
		'pre-commit':
			'. "$(dirname "$0")/helper"; test ! -e bad || exit 1; if [ -e untidy ]; then git branch --show-current > untidy; git add untidy; fi',
		'commit-msg': 'echo "Ticket: 1" >> "$1"',
		'post-commit': 'touch announced',
		helper: '',
		'pre-push': 'echo "$1 $(cat) $(git branch --show-current)"',
	};
	for (const [name, text] of Object.entries(hooks)) {
		repo.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${text}\n` });
		chmodSync(repo.path(`.git/hooks/${name}`), 0o755);
	}
	await inJob(
		repo,
		{},
		async (scene) => {
			const { checking, base } = scene;
			const commit = async (command) => {
				await scene.work(command);
				return checking.commitThroughHooks(
					{ files: scene.tip, parents: [base], branch: 'release/1', message: 'Work\n\n' },
					signal,
				);
			};
			const plain = await commit('touch good');
			expect([plain.isChangedByHook, repo.git('log', '-1', '--format=%P %B', plain.commit).trim()]).toEqual([
				false,
				`${base} Work\nTicket: 1`,
			]);
			expect(existsSync(join(checking.root, 'announced'))).toBe(false);
			const changed = await commit('touch untidy');
			expect([changed.isChangedByHook, repo.git('show', `${changed.commit}:untidy`)]).toEqual([true, 'release/1']);
			expect(await commit('touch bad')).toMatchObject({ refusal: { command: 'git commit', exit_code: 1 } });
			const push = { name: 'pre-push', commit: base, branch: 'topic', args: ['origin'], input: 'refs' };
			expect(await checking.runHook(push, signal)).toMatchObject({ passed: true, output: 'origin refs topic' });
		},
		sandboxed,
	);
});

test('a sparse clone without blobs gives a workspace as sparse, with its origin gone', async () => {
	const repo = project({ 'app/code': '1', 'other/large': 'large' });
	const root = join(repo.top, 'clone');
	repo.git('config', 'uploadpack.allowFilter', 'true');
	repo.git('clone', '-q', '--filter=blob:none', '--sparse', `file://${repo.root}`, root);
	repo.git('-C', root, 'sparse-checkout', 'set', '--sparse-index', 'app');
	repo.git('-C', root, 'config', 'remote.origin.url', join(repo.top, 'gone'));
	await inJob(
		repo,
		{},
		async ({ work, output }) => {
			expect(await work('echo 2 > app/code; git commit -qam Mine')).toBe('M\tapp/code');
			expect(await output('ls; cat app/code; git status --short')).toBe('app\n2');
		},
		{ root, ...sandboxed },
	);
});

test('a change that conflicts is picked with its markers', async () => {
	const repo = project({ file: '1\n', gone: '1\n' });
	await inJob(repo, {}, async (scene) => {
		await scene.work('echo task > file; echo task > gone');
		repo.write({ file: 'user\n' });
		repo.git('rm', '-q', 'gone');
		repo.commit('Mine');
		const { tree, conflicts } = await scene.checking.pick(repo.git('rev-parse', 'HEAD'), scene.tip);
		expect([conflicts, repo.git('show', `${tree}:file`)]).toEqual([
			['file', 'gone'],
			expect.stringMatching(/^<<<<<<<[^]*task/),
		]);
		expect(await scene.output('cat file')).toBe('task');
	});
});

test('git is ended at its time limit', async () => {
	const repo = project({ '.gitattributes': 'slow filter=slow\n' });
	repo.write({ slow: 'text' });
	repo.git('config', 'filter.slow.clean', 'sleep 600');
	const { git } = await openRepository(findProject(repo.root), repo.env);

	await expect(git.limitedTo({ seconds: 1, signal }).run(['add', 'slow'])).rejects.toThrow('A filter may be hanging');
});
