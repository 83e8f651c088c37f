import { expect, test } from 'vitest';
import { findProject } from '../../src/project/project.ts';
import { squashedUpTo } from '../../src/repository/history/squash.ts';
import { mergeCommits } from '../../src/repository/merge.ts';
import { openRepository } from '../../src/repository/repository.ts';
import { project } from '../support/project.js';

const lines = (...changed) =>
	`${['a', 'b', 'c', 'd', 'e', 'f', 'g'].map((line) => changed.find((one) => one.startsWith(line)) ?? line).join('\n')}\n`;
const plan = (first, second, log = '', title = 'Two') =>
	`# Plan\n\n## Tasks\n\n- [${first}] T1 One\n- [${second}] T2 ${title}\n\n## Progress Log\n${log}`;

async function repositoryWith(files) {
	const repo = project(files);
	/** A commit on top of `parent`. Null deletes a file. */
	const commit = (parent, changes) => {
		repo.git('checkout', '-q', '--detach', parent);
		for (const [path, text] of Object.entries(changes))
			if (text === null) repo.git('rm', '-q', path);
			else repo.write({ [path]: text });
		repo.commit(`Commit ${Math.random()}`);
		return repo.git('rev-parse', 'HEAD');
	};
	return { repo, commit, repository: await openRepository(findProject(repo.root), repo.env) };
}

test('a merge follows renames, keeps what conflicts, joins the progress of a plan, and leaves the checkout alone', async () => {
	const path = '.fuel/plans/plan.md';
	const { repo, commit, repository } = await repositoryWith({
		'old.txt': lines(),
		'both.txt': 'x\n',
		'kept.txt': 'k\n',
		[path]: plan(' ', ' '),
	});
	const ours = commit('main', {
		'old.txt': lines('a1'),
		'both.txt': 'ours\n',
		'kept.txt': 'k2\n',
		[path]: plan('x', ' ', '\n- 2026-01-01 T1: Ours\n'),
	});
	const theirs = commit('main', {
		'old.txt': null,
		'new é.txt': lines('g1'),
		'both.txt': 'theirs\n',
		'kept.txt': null,
		[path]: plan(' ', 'x', '\n- 2026-01-01 T2: Theirs\n'),
	});
	const before = repo.tree(/^\.git\/objects/);
	const { tree, conflicts } = await mergeCommits(repository, { ours, theirs });
	const read = (name) => `${repo.git('show', `${tree}:${name}`)}\n`;
	expect(conflicts).toEqual(['both.txt', 'kept.txt']);
	expect([read('new é.txt'), read('kept.txt')]).toEqual([lines('a1', 'g1'), 'k2\n']);
	expect(read('both.txt')).toMatch(/^<{7}.*\nours\n={7}\ntheirs\n>{7}/);
	expect(read(path)).toBe(plan('x', 'x', '\n- 2026-01-01 T1: Ours\n- 2026-01-01 T2: Theirs\n'));
	expect(repo.tree(/^\.git\/objects/)).toEqual(before);

	const [left, right] = ['Left', 'Right'].map((title) => commit('main', { [path]: plan(' ', ' ', '', title) }));
	expect((await mergeCommits(repository, { ours: left, theirs: right })).conflicts).toEqual([path]);
});

test('how much of a branch its base has under other hashes', async () => {
	const { repo, commit, repository } = await repositoryWith({ 'f.txt': lines() });
	const fork = repo.git('rev-parse', 'main');
	const first = commit(fork, { 'f.txt': lines('a1') });
	const second = commit(first, { 'f.txt': lines('a2', 'b2') });
	const tip = commit(second, { '.fuel/plans/plan.md': '# Plan\n' });
	const moved = commit(fork, { 'f.txt': lines('g9') });
	const on = (...texts) => texts.reduce((parent, text) => commit(parent, { 'f.txt': text }), moved);
	const cases = {
		'other work': [moved, undefined],
		'a squash that was rewritten since': [on(lines('a2', 'b2', 'g9'), lines('a3', 'g9')), tip],
		'a squash of the first commit': [on(lines('a1', 'g9')), first],
		'each commit rebased': [on(lines('a1', 'g9'), lines('a2', 'b2', 'g9')), tip],
		'a squash that has more': [on(lines('a2', 'b2', 'c2', 'g9')), undefined],
	};
	for (const [name, [baseTip, expected]] of Object.entries(cases))
		expect(await squashedUpTo(repository, { fork, tip, baseTip }), name).toBe(expected);
});
