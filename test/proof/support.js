import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readChanges } from '../../src/proof/experiments/changes.ts';
import { prove } from '../../src/proof/experiments/prove.ts';
import { Git } from '../../src/system/git.ts';
import { project } from '../support/project.js';

/** Commits `written` on top of `project`, and proves it there. `runs` lists the commands that the proof ran. */
export async function proofOf({
	project: start,
	written,
	verify,
	projectCheck = verify,
	files = Object.keys(written),
	env,
}) {
	const repo = project(start);
	const base = repo.git('rev-parse', 'HEAD');
	for (const [path, text] of Object.entries(written)) {
		if (text === null) rmSync(repo.path(path));
		else repo.write({ [path]: text });
	}
	repo.commit('Work');
	const runs = [];
	const firstFailure = (checks) => {
		for (const command of checks) {
			runs.push(command);
			const { status, stdout, stderr } = spawnSync(command, {
				cwd: repo.root,
				env: { ...repo.env, ...env },
				shell: true,
			});
			if (status !== 0) return { command, output: [stdout, stderr].join('') };
		}
		return undefined;
	};
	const all = [...new Set([verify, projectCheck])];
	const failure = firstFailure(all);
	if (failure) throw new Error(`The work fails its own check:\n${failure.output}`);
	runs.length = 0;
	const reset = () => [repo.git('reset', '-q', '--hard'), repo.git('clean', '-qfdx')];
	reset();
	const git = new Git(repo.root, { env: repo.env });
	const changes = await readChanges(git, { base, tip: 'HEAD' }, all);
	const findings = await prove({ git, reset, firstFailure }, { base, changes, own: [verify], checks: all, files });
	return { ...findings, runs };
}

export function testCases(cases) {
	test.each(cases.map((given) => [given.kind, given.name, given]))('%s: %s', async (_kind, _name, given) => {
		const { proof, overruled } = await proofOf(given);
		expect([overruled ? 'none' : proof.level, overruled !== undefined]).toEqual([given.proof, given.held ?? false]);
	});
}
