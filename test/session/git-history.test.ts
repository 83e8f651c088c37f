import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRules } from '../../src/agents/rules/rules.ts';
import { gitHistoryTool } from '../../src/session/planner/git-history.ts';
import { project } from '../support/project.js';

function history(repo, top = repo.root, cwd = top) {
	const tool = gitHistoryTool(top, readRules({ cwd, env: repo.env }), repo.env);
	return async (action, fields) => (await tool.call({ action, ...fields })).text;
}

test('it gives the log, commits, old files, blame, and what is uncommitted', async () => {
	const repo = project({ 'app/a.txt': 'one\n', 'app/[id] é.txt': 'odd\n', 'b.txt': 'bee\n' });
	repo.git('checkout', '-qb', 'side');
	repo.write({ 'app/a.txt': 'one\ntwo\n' });
	repo.commit('Add two\n\nBecause of the limit.');
	repo.git('checkout', '-q', 'main');
	repo.git('merge', '-q', '--no-ff', '-m', 'Merge side', 'side');
	repo.write({ 'app/a.txt': 'one\ntwo\nthree\n', 'app/new.txt': '', 'b.txt': 'staged\n' });
	repo.git('add', 'b.txt');
	const git = history(repo, repo.root, repo.path('app'));
	const subjects = async (fields) => (await git('log', fields)).match(/(?<=^\w+ .*: ).*/gm).toSorted();

	expect(await subjects()).toEqual(['Add two', 'Merge side', 'Start']);
	expect(await subjects({ path: '[id] é.txt' })).toEqual(['Start']);
	expect(await subjects({ base: 'HEAD~1' })).toEqual(['Add two', 'Merge side']);
	expect([await subjects({ message: 'LIMIT' }), await subjects({ code: 'two' })]).toEqual([['Add two'], ['Add two']]);
	expect(await git('show', { commit: 'side' })).toMatch(/Because of the limit[^]*^\+two/m);
	expect(await git('show')).toMatch(/Merge side[^]*^\+two/m);
	expect(await git('show', { commit: 'HEAD~1', path: 'a.txt' })).toBe('one');
	expect(await git('blame', { path: 'a.txt', from_line: 2 })).toMatch(/^\w+ \(Fuel Test.* two\n0+ .* three$/);
	expect((await git('diff')).match(/^\+\w+/gm)).toEqual(['+three', '+staged']);
	expect((await git('diff', { base: 'HEAD~1', path: '.' })).match(/^\+\w+/gm)).toEqual(['+two', '+three']);
	expect(await git('status')).toBe('## main\n M app/a.txt\nM  b.txt\n?? app/new.txt');
	expect(await git('log', { commit: 'main..side' })).toContain('names no commit');
	expect(await git('show', { path: '../../home/.gitconfig' })).toContain('outside');
});

test('secrets and denied files stay unread in old commits', async () => {
	const repo = project({
		'.claude/settings.json': '{"permissions": {"deny": ["Read(./private/**)"]}}',
		'.env': 'hush1\nline\nline\nline\nline\n',
		'api/é [1]/.env.local': 'hush2',
		'private/a': 'hush3',
		'open.txt': 'plain',
	});
	const blob = repo.git('rev-parse', 'HEAD:.env');
	repo.git('tag', 'leak', blob);
	repo.git('rm', '-rq', '.env', 'api', 'private');
	repo.write({ '.env.example': 'name\nline\nline\nline\nline\n' });
	repo.commit('Remove the secrets');
	const git = history(repo);
	const answers = await Promise.all([
		...['HEAD', 'HEAD~1', 'HEAD~1:.env', blob, 'leak', 'HEAD~1^{tree}'].map((commit) => git('show', { commit })),
		...['.env', 'private/a', 'x/../.env', ':/.env', '.en*'].flatMap((path) =>
			['show', 'blame', 'diff'].map((action) => git(action, { commit: 'HEAD~1', path })),
		),
		git('diff', { base: 'HEAD~1' }),
		git('diff', { base: 'HEAD~1', commit: 'HEAD', path: 'api' }),
	]);
	expect(answers.join('\n')).not.toMatch(/hush\d/);
	expect(answers[1]).toMatch(/Left out.*\.env, api\/é \[1\]\/\.env\.local, private\/a[^]*\+plain/);
	expect(await git('log', { code: 'hush1' })).toBe('(nothing)');
});

test("a merge is not done again by the repository's driver", async () => {
	const repo = project({ '.gitattributes': '* merge=own', 'a.txt': 'base\n' });
	repo.git('branch', 'side');
	for (const branch of ['side', 'main']) {
		repo.git('checkout', '-q', branch);
		repo.write({ 'a.txt': `${branch}\n` });
		repo.commit(branch);
	}
	repo.git('merge', '-q', '-X', 'theirs', '-m', 'Merge', 'side');
	repo.git('config', 'merge.own.driver', 'touch ../mark');
	repo.git('config', 'log.diffMerges', 'remerge');
	expect([await history(repo)('show'), repo.exists('../mark')]).toEqual([expect.stringContaining('+side'), false]);
	repo.git('show', '-m');
	expect(repo.exists('../mark')).toBe(true);
});

test('a filter whose name is not UTF-8 is not run', async () => {
	const repo = project({ 'a.txt': 'one' });
	appendFileSync(repo.path('.git/config'), '[filter "\xff"]\nclean = touch ../mark\n', 'latin1');
	repo.write({ '.gitattributes': Buffer.from('* filter=\xff', 'latin1'), 'a.txt': 'two' });
	expect([await history(repo)('diff', { path: 'a.txt' }), repo.exists('../mark')]).toEqual([expect.any(String), false]);
	repo.git('diff');
	expect(repo.exists('../mark')).toBe(true);
});

test('a long answer comes in pages', async () => {
	const lines = Array.from({ length: 4000 }, (_, number) => `line number ${number}`);
	const git = history(project({ 'long.txt': lines.join('\n') }));
	const first = (await git('show', { path: 'long.txt' })).split('\n');
	const from_line = Number(/from_line (\d+)/.exec(first.pop())[1]);
	expect(first).toEqual(lines.slice(0, from_line - 1));
	expect((await git('show', { path: 'long.txt', from_line })).split('\n')[0]).toBe(lines[from_line - 1]);
});

test('a partial clone fetches nothing', async () => {
	const repo = project({ 'a.txt': 'old' });
	repo.git('config', 'uploadpack.allowFilter', 'true');
	const [clone, mark] = ['clone', 'mark'].map((name) => join(repo.top, name));
	repo.git('clone', '-q', '--filter=blob:none', '--no-checkout', `file://${repo.root}`, clone);
	repo.git('-C', clone, 'config', 'remote.origin.uploadpack', `touch ${mark}; git-upload-pack`);
	expect(await history(repo, clone)('show', { path: 'a.txt' })).not.toBe('old');
	expect(existsSync(mark)).toBe(false);
	expect([repo.git('-C', clone, 'show', 'HEAD:a.txt'), existsSync(mark)]).toEqual(['old', true]);
});
