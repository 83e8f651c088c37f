import { expect, test } from 'vitest';
import { repository } from '../run/support.js';

const local = ['-c', 'protocol.file.allow=always'];
const setup = `git ${local.join(' ')} submodule update --init`;

/** `lib` is a submodule at the tag v1, where `version` holds 1. The tag v2 is newer. */
async function withSubmodule(options) {
	const repo = await repository(options);
	const inOrigin = (...args) => repo.git('-C', '../origin', '-c', 'user.name=A', '-c', 'user.email=a@b.c', ...args);
	repo.git('init', '-q', '../origin');
	for (const version of ['1', '2']) {
		repo.write({ '../origin/version': version });
		inOrigin('add', '.');
		inOrigin('commit', '-qm', version);
		inOrigin('tag', `v${version}`);
	}
	repo.git(...local, 'submodule', 'add', '-q', repo.path('../origin'), 'lib');
	repo.git('-C', 'lib', 'checkout', '-q', 'v1');
	repo.commit('Add lib');
	return repo;
}

test.each([
	['an edit', { setup }, 'echo 9 > lib/version'],
	['a new file', { setup }, 'echo 9 > lib/new'],
	['a commit', { setup }, 'cd lib; echo 9 > version; git -c user.name=A -c user.email=a@b.c commit -qam Mine'],
	['a file in its empty folder', {}, 'echo 9 > lib/version'],
])('%s in a submodule cannot land, so it passes no check', async (_, workspace, run) => {
	const repo = await withSubmodule({ config: { workspace }, model: { do: { run } } });
	await repo.add('Change lib', 'grep -qs 9 lib/*');

	const { code, of } = await repo.events('go', '--max-iterations', '1');

	expect([code, of('check_finished'), repo.subjects()[0]]).toMatchObject([1, [{ passed: false }], 'Add lib']);
	expect(of('finding')).toMatchObject([{ message: expect.stringContaining('submodule lib') }]);
});

test('a task can move a submodule to a commit of its origin', async () => {
	const repo = await withSubmodule({
		config: { workspace: { setup } },
		model: { do: { run: 'git -C lib checkout -q v2' } },
	});
	await repo.add('Upgrade lib', 'grep -q 2 lib/version');

	expect((await repo.fuel('go')).code).toBe(0);

	expect(repo.git('rev-parse', 'HEAD:lib')).toBe(repo.git('-C', 'lib', 'rev-parse', 'v2'));
});

test('a submodule that the user moves during a run is not moved back', async () => {
	const upgrade = () => {
		repo.git('-C', 'lib', 'checkout', '-q', 'v2');
		repo.git('commit', '-qam', 'Upgrade lib');
		return { decision: 'continue' };
	};
	const repo = await withSubmodule({
		config: { workspace: { setup } },
		model: { act: ({ iteration }) => (iteration === 1 ? upgrade() : {}) },
	});
	const id = await repo.add('Something else', 'true');

	expect((await repo.fuel('go')).code).toBe(0);

	expect(repo.git('show', '--format=', '--name-only')).toBe(`${id}.txt`);
});
