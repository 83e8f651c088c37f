import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { proveCommit } from '../../harness/proof-cases/prove.js';
import { project } from '../support/project.js';

/** Commits `written` on top of `project`, and proves it there. */
export function proofOf({
	project: start,
	written,
	verify,
	projectCheck = verify,
	files = Object.keys(written),
	mutants,
}) {
	const repo = project(start);
	for (const [path, text] of Object.entries(written)) {
		if (text === null) rmSync(repo.path(path));
		else repo.write({ [path]: text });
	}
	repo.commit('Work');
	const own = [verify].flat();
	return proveCommit(repo, { own, checks: [...new Set([...own, projectCheck].flat())], files, mutants });
}

export function testCases(cases) {
	test.each(cases.map((given) => [given.kind, given.name, given]))('%s: %s', async (_kind, _name, given) => {
		const { proof, overruled } = await proofOf(given);
		const level = overruled ? 'none' : proof.level;
		expect([level, overruled !== undefined], JSON.stringify(proof)).toEqual([given.proof, given.held ?? false]);
		if (given.gaps) expect(proof.gaps.map(({ line, kind }) => `${line} ${kind}`)).toEqual(given.gaps);
	});
}
