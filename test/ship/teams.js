import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../run/support.js';

export const limits = `# Epic: Rate limit

Branch: feat/limit

## Plan

Count by client, not by address.

## Acceptance Criteria

- [ ] AC1 Calls over the <limit> are refused, says @ops
  - verify: \`grep -q refuse limit.txt\`

## Tasks

- [ ] T1 Count calls
  - files: \`count.txt\` (new)
  - verify: \`grep -q count count.txt\`
- [ ] T2 Limit calls
  - after: T1
  - covers: AC1
  - files: \`limit.txt\` (new)
  - verify: \`test -f limit.txt\`
`;

const planned = { T1: { 'count.txt': 'count\n' }, T2: { 'limit.txt': 'refuse\n' } };

/**
 * A clone of a bare remote. Its model does the tasks of `limits` and those that `work` has by title, resolves a merge
 * with the files of `merging`, and writes any other task's title to notes.md.
 */
export async function teamRepository({ model, work, merging, cloneOf, ...options } = {}) {
	const files = ({ task: { title, plan_key } }) =>
		(title.startsWith('Merge ') ? merging : (work?.[title] ?? planned[plan_key])) ?? { 'notes.md': `${title}\n` };
	const repo = await repository({ ...options, model: { do: (step) => ({ files: files(step) }), ...model } });
	const remote = cloneOf ?? join(repo.top, 'remote.git');
	repo.git('remote', 'add', 'origin', remote);
	if (cloneOf) {
		repo.git('fetch', '-q');
		repo.git('checkout', '-q', '-B', 'main', 'origin/main');
	} else {
		repo.git('init', '-q', '--bare', remote);
		repo.git('push', '-q', '-u', 'origin', 'main');
	}
	return Object.assign(repo, {
		/** Runs Fuel, and fails unless it succeeds. */
		async ok(...args) {
			const result = await repo.fuel(...args);
			if (result.code !== 0)
				throw new Error(`fuel ${args[0]} exited with ${result.code}:\n${result.stdout}${result.stderr}`);
			return result;
		},
		teammate: (more) => teamRepository({ work, merging, ...more, cloneOf: remote }),
		/** Someone else's commit on the remote's main, which this clone has not fetched. */
		upstream(changes) {
			const folder = mkdtempSync(join(repo.top, 'other-'));
			repo.git('clone', '-q', remote, folder);
			for (const [path, text] of Object.entries(changes)) writeFileSync(join(folder, path), text);
			for (const args of [
				['add', '-A'],
				['commit', '-qm', 'Elsewhere'],
				['push', '-q'],
			])
				repo.git('-C', folder, ...args);
		},
		remote,
		atRemote: (...args) => repo.git('--git-dir', remote, ...args),
		/** Accepts a plan without committing it, and gives its epic's id. */
		async load(markdown) {
			repo.write({ '.fuel/plans/draft-work.md': markdown });
			return (await repo.json('accept-plan', '.fuel/plans/draft-work.md')).id;
		},
		/** As a host's "Squash and merge" does it. */
		squash(branch) {
			const commit = repo.git('commit-tree', '-p', 'origin/main', '-m', 'Merge', `${branch}^{tree}`);
			repo.git('push', '-q', remote, `${commit}:main`);
		},
	});
}
