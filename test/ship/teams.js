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

const work = { T1: { 'count.txt': 'count\n' }, T2: { 'limit.txt': 'refuse\n' } };

/** A clone of a bare remote, whose model does the tasks of `limits` and writes any other's title to notes.md. */
export async function teamRepository({ model, ...options } = {}) {
	const files = ({ task }) => work[task.plan_key] ?? { 'notes.md': `${task.title}\n` };
	const repo = await repository({
		claude: true,
		...options,
		model: { do: (step) => ({ files: files(step) }), ...model },
	});
	const remote = join(repo.top, 'remote.git');
	repo.git('init', '-q', '--bare', remote);
	repo.git('remote', 'add', 'origin', remote);
	repo.git('push', '-q', '-u', 'origin', 'main');
	return Object.assign(repo, {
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
