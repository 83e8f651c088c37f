import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { inJob } from './support.js';

const identity = ['-c', 'user.name=A', '-c', 'user.email=a@b.c'];

/** `lib` is a submodule at the tag v1, where `version` holds 1. The tag v2 is newer. */
function withSubmodule() {
	const repo = project();
	const inOrigin = (...args) => repo.git('-C', '../origin', ...identity, ...args);
	repo.git('init', '-q', '../origin');
	for (const version of ['1', '2']) {
		repo.write({ '../origin/version': version });
		inOrigin('add', '.');
		inOrigin('commit', '-qm', version);
		inOrigin('tag', `v${version}`);
	}
	repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', repo.path('../origin'), 'lib');
	repo.git('-C', 'lib', 'checkout', '-q', 'v1');
	repo.commit('Add lib');
	return repo;
}

test('a task can move a submodule to a commit of its origin, and no other change in one reaches the checks', async () => {
	const repo = withSubmodule();
	const changes = [
		'echo 9 > lib/version',
		'echo 9 > lib/new',
		`cd lib; echo 9 > version; git ${identity.join(' ')} commit -qam Mine`,
	];
	await inJob(
		repo,
		{},
		async ({ work, output, said }) => {
			for (const change of changes)
				expect([change, await work(change), said.at(-1)]).toEqual([
					change,
					'',
					expect.stringContaining('submodule lib were undone'),
				]);
			expect(await output('cat lib/*')).toBe('1');
			expect([await work('git -C lib checkout -q v2'), await output('cat lib/*')]).toEqual(['M\tlib', '2']);
		},
		{ isSandboxed: true },
	);
});

test('a submodule that the user moves meanwhile is not moved back', async () => {
	const repo = withSubmodule();
	await inJob(repo, {}, async (scene) => {
		await scene.work('touch new');
		repo.git('-C', 'lib', 'checkout', '-q', 'v2');
		repo.git('commit', '-qam', 'Upgrade lib');
		const { tree } = await scene.checking.pick(repo.git('rev-parse', 'HEAD'), scene.tip);
		expect(repo.git('diff', '--name-only', 'HEAD', tree)).toBe('new');
	});
});
