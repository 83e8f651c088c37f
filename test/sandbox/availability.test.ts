import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { openTerminal } from '../../harness/terminal.js';
import { explainObstacle, waiverFile } from '../../src/sandbox/availability.ts';
import { project, writeIn } from '../support/project.js';

const refused = { program: '/usr/bin/bwrap', words: 'bwrap: No permissions' };

test.each([
	[undefined, { '/etc/os-release': 'ID=pop\nID_LIKE="ubuntu debian"' }, 'sudo apt-get install bubblewrap'],
	[undefined, { '/etc/os-release': 'ID=fedora' }, 'sudo dnf install bubblewrap'],
	[refused, { '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n' }, '/usr/bin/bwrap flags=(unconfined)'],
	[refused, { '/.dockerenv': '' }, '--security-opt seccomp=unconfined'],
	[refused, { '/proc/sys/user/max_user_namespaces': '0\n' }, 'sysctl -w user.max_user_namespaces'],
])('the fix for %j on a system with %j', (failure, files, fix) => {
	expect(explainObstacle(failure, (path) => files[path]).fix).toContain(fix);
});

test.skipIf(process.platform !== 'linux')('where it cannot start, nothing runs until the user says so', async () => {
	const repo = project({ '.fuel/plans/draft-a.md': '# A\n\n- [ ] T1 One\n  - verify: `touch "$HOME/ran"`\n' });
	const [verify, ran] = [['verify', 'A', '--yes'], join(repo.home, 'ran')];
	const doctor = async () => JSON.parse((await repo.fuel('doctor', '--json')).stdout).at(-1);
	writeIn(repo.bin, { bwrap: `#!/bin/sh\necho '${refused.words}' >&2; exit 1\n` }, 0o755);
	delete repo.env.FUEL_SANDBOX;

	const { code, stderr } = await repo.fuel(...verify);
	expect([code, existsSync(ran)]).toEqual([1, false]);
	expect(stderr).toMatch(/No permissions.*--no-sandbox/s);
	expect(await doctor()).toMatchObject({ name: 'sandbox', status: 'error' });
	await repo.fuel(...verify, '--no-sandbox');
	expect([existsSync(ran), existsSync(waiverFile(repo.env))]).toEqual([true, false]);

	const terminal = openTerminal(repo, verify);
	await terminal.waitFor('Go without it on this machine?');
	await terminal.type('y');
	await terminal.result;
	rmSync(ran);
	await repo.fuel(...verify);
	expect([existsSync(ran), (await doctor()).status]).toEqual([true, 'warning']);

	if (!inject('hasSandbox')) return;
	rmSync(join(repo.bin, 'bwrap'));
	expect([(await doctor()).status, existsSync(waiverFile(repo.env))]).toEqual(['ok', false]);
});
