import { spawnSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { headCommit } from '../../src/project/head.ts';
import { findProject } from '../../src/project/project.ts';
import { Git } from '../../src/system/git.ts';
import { toolchainProject } from './support.js';

const lock = '.git/reftable/tables.list.lock';
const newGit = process.env.PATH.split(delimiter)
	.map((folder) => join(folder, 'git'))
	.find((git) => spawnSync(git, ['help', '--config'], { encoding: 'utf8' }).stdout?.includes('reftable.lockTimeout'));

async function reftableProject() {
	if (!newGit) throw new Error('No git 2.47 or later is installed. See .ci/run.');
	const repo = await toolchainProject({ tasks: { Greet: { files: { 'hello.txt': 'hello\n' } } } });
	rmSync(join(repo.bin, 'git'));
	symlinkSync(newGit, join(repo.bin, 'git'));
	repo.git('refs', 'migrate', '--ref-format=reftable');
	return repo;
}

test('a task lands in a reftable repository, and a lock that was left behind is named and loses nothing', async () => {
	const repo = await reftableProject();
	expect(headCommit(findProject(repo.root), repo.env)).toBe(repo.git('rev-parse', 'HEAD'));
	const id = await repo.add('Greet', 'grep hello hello.txt');
	await repo.fuel('go', '--review');

	repo.write({ [lock]: '' });
	const { code, stdout, stderr } = await repo.fuel('land', id);
	expect([code, stdout + stderr, repo.exists('hello.txt')]).toEqual([1, expect.stringContaining(lock), false]);

	rmSync(repo.path(lock));
	expect((await repo.fuel('land', id)).code).toBe(0);
	expect(repo.git('show', 'main:hello.txt')).toBe('hello');
});

test("another git's lock on the reftable is waited for", async () => {
	const repo = await reftableProject();
	repo.write({ [lock]: '' });
	setTimeout(() => rmSync(repo.path(lock)), 500);
	await new Git(repo.root, { env: repo.env }).run(['branch', 'other']);
	expect(repo.git('rev-parse', 'other')).toBe(repo.git('rev-parse', 'main'));
});
