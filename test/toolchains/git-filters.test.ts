import { expect, test } from 'vitest';
import { ended, toolchainProject } from './support.js';

test('in an unlocked git-crypt repository a task reads a secret, and its new one lands encrypted', async () => {
	const repo = await toolchainProject({
		sandbox: {},
		tools: ['git-crypt'],
		install: "git-crypt init; echo '*.secret filter=git-crypt diff=git-crypt' > .gitattributes; echo open > old.secret",
		tasks: { Copy: { run: 'cat old.secret old.secret > new.secret' } },
	});

	ended(await repo.attempt('Copy', 'grep -c open new.secret | grep -qx 2'), 'landed');

	expect([repo.read('new.secret'), repo.git('cat-file', 'blob', 'HEAD:new.secret')]).toEqual([
		'open\nopen\n',
		expect.stringContaining('GITCRYPT'),
	]);
});

test("a file that a task adds to Git LFS is in the user's store", async () => {
	const repo = await toolchainProject({
		sandbox: {},
		tools: ['git-lfs'],
		install: "git lfs install --local; git lfs track '*.bin'; echo old > old.bin",
		tasks: { Copy: { run: 'cat old.bin old.bin > new.bin' } },
	});

	ended(await repo.attempt('Copy', 'grep -c old new.bin | grep -qx 2'), 'landed');

	expect([repo.read('new.bin'), repo.git('cat-file', 'blob', 'HEAD:new.bin')]).toEqual([
		'old\nold\n',
		expect.stringContaining('git-lfs'),
	]);
});
