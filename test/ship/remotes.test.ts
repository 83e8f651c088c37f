import { expect, test } from 'vitest';
import { remotesOf } from '../../src/repository/remotes.ts';
import { Git } from '../../src/system/git.ts';
import { project } from '../support/project.js';

test.each([
	['no remote', [], {}, undefined],
	['the only one', ['mine'], {}, '/mine /mine'],
	['two, and no way to choose', ['a', 'b'], {}, undefined],
	['a fork', ['origin', 'upstream'], {}, '/origin /upstream'],
	["gh's default", ['origin', 'upstream', 'team'], { 'remote.team.gh-resolved': 'base' }, '/origin /team'],
	['a default for pushes', ['origin', 'mine'], { 'remote.pushDefault': 'mine' }, '/mine /origin'],
	[
		"the branch's own",
		['origin', 'a'],
		{ 'remote.pushDefault': 'origin', 'branch.Feat/x.pushRemote': 'a' },
		'/a /origin',
	],
	['an address for pushes', ['origin'], { 'remote.origin.pushurl': '/with space' }, '/with space /origin'],
	['a rewritten address', ['origin'], { 'url./mirror/.insteadOf': '/' }, '/mirror/origin /mirror/origin'],
	['a partial clone', ['origin'], { 'remote.origin.partialclonefilter': 'blob:none' }, '/origin /origin'],
])('where a branch is pushed and merged: %s', async (_, names, settings, expected) => {
	const repo = project();
	for (const name of names) repo.git('config', `remote.${name}.url`, `/${name}`);
	for (const setting of Object.entries(settings)) repo.git('config', ...setting);

	const found = await remotesOf(new Git(repo.root, { env: repo.env }), 'Feat/x');

	expect(found && `${found.push.url} ${found.base.url}`).toBe(expected);
});
