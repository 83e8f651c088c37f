// Two people ship two stacked epics through a host that squashes, with the real gh against a scripted API.
import { expect, test } from 'vitest';
import { hostRemote, scriptedGitHub } from '../../harness/scripted-github.js';
import { limits, teamRepository } from '../ship/teams.js';

const upperPlan = (below) => `# Epic: Headers

Branch: feat/headers

## Tasks

- [ ] T1 Add a header
  - after: ${below}/T2
  - files: \`header.txt\` (new)
  - verify: \`grep -q header header.txt\`
- [ ] T2 Add a banner
  - files: \`banner.txt\` (new)
  - verify: \`test -f banner.txt\`
`;

test('a conflict, red CI, a review, a take-over, an undo and two squashes need no git but the last pull', async () => {
	const work = {
		'Add a header': { 'header.txt': 'header\n', 'count.txt': 'count more\n' },
		'Add a banner': { 'banner.txt': 'Hi\n' },
	};
	const ann = await teamRepository({ work, merging: { 'limit.txt': 'refuse\nmain\n' } });
	const bob = await ann.teammate();
	const github = await scriptedGitHub(ann, (branch) => ann.atRemote('rev-parse', branch));
	for (const name of ['GH_TOKEN', 'GH_NO_UPDATE_NOTIFIER', 'GH_TELEMETRY', 'HTTP_PROXY', 'NO_PROXY'])
		bob.env[name] = ann.env[name];
	for (const clone of [ann, bob]) hostRemote(clone, 'origin', 'acme', ann.remote);
	const run = async (clone, ...args) => {
		const { stdout, stderr } = await clone.ok(...args);
		return stdout + stderr;
	};
	const squash = (pull) => {
		const branch = pull.head.split(':')[1];
		const tree = ann.atRemote('merge-tree', '--write-tree', 'main', branch);
		ann.atRemote('update-ref', 'refs/heads/main', ann.atRemote('commit-tree', '-p', 'main', '-m', pull.title, tree));
		Object.assign(pull, { state: 'closed', merged_at: new Date().toISOString() });
	};

	const lower = await ann.load(limits);
	const upper = await ann.load(upperPlan(lower));
	await run(ann, 'consume');
	await run(ann, 'pr', lower, '--yes');
	await run(ann, 'pr', upper, '--yes');
	expect(github.pulls.map(({ base }) => base)).toEqual(['main', 'feat/limit']);

	ann.upstream({ 'limit.txt': 'main\n' });
	await run(ann, 'sync', lower);
	await run(ann, 'pr', lower, '--yes');
	github.checksOf = () => [{ name: 'lint', conclusion: 'failure', log: 'No notes' }];
	github.reviews = [
		{ user: { login: 'bob' }, state: 'CHANGES_REQUESTED', body: 'Say why', html_url: 'http://github.localhost/1' },
	];
	await run(ann, 'fix', lower, '--from-pr', '--yes');
	Object.assign(github, { checksOf: () => [], reviews: [] });
	await run(ann, 'pr', lower, '--yes');
	squash(github.pulls[0]);

	await run(bob, 'accept-plan', upper);
	await run(bob, 'undo', `${upper}/T2`, '--yes');
	await run(bob, 'sync', upper, '--rebase');
	await run(bob, 'pr', upper, '--yes');
	expect([bob.roles(), github.pulls[1].base, github.pulls[1].draft]).toEqual(['', 'main', false]);
	await run(ann, 'sync', upper);
	expect(ann.git('rev-parse', 'feat/headers')).toBe(bob.git('rev-parse', 'feat/headers'));
	expect(await run(ann, 'accept-plan', upper)).toContain('T2 was undone');
	squash(github.pulls[1]);

	for (const clone of [ann, bob]) {
		for (const id of [lower, upper]) expect(await run(clone, 'sync', id, '--yes')).toContain('is merged into main');
		clone.git('pull', '-q', '--ff-only');
		await run(clone, 'status');
		await run(clone, 'verify');
		expect([clone.git('branch', '--format=%(refname:short)'), clone.git('ls-files', '*.txt', 'notes.md')]).toEqual([
			'main',
			'count.txt\nheader.txt\nlimit.txt\nnotes.md',
		]);
	}
});
