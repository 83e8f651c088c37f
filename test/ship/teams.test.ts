import { expect, test } from 'vitest';
import { openTerminal } from '../../harness/terminal.js';
import { Tracker } from '../../src/tracker/tracker.ts';
import { limits, teamRepository } from './teams.js';

const filesOf = (patch) => [...patch.matchAll(/^diff --git a\/(\S+)/gm)].map(([, path]) => path);
const recorded = expect.stringMatching(/^Record the progress/);
const oneTask = (title, header = '') =>
	`# Epic: ${title}\n\n${header}\n\n## Tasks\n\n- [ ] T1 Count calls\n  - files: \`count.txt\` (new)\n  - verify: \`test -f count.txt\`\n`;

test('an epic lands on its own branch, is read and fixed there, and comes back with a pull', async () => {
	const check = ({ whole_epic, task }) => (whole_epic && task.plan_key === 'T2' ? { missing: ['A log line'] } : {});
	const repo = await teamRepository({ model: { check } });
	repo.write({ '.fuel/plans/draft-work.md': limits, 'README.md': 'Mine\n' });
	expect((await repo.fuel('accept-plan')).stdout).toContain('The work lands on its own branch, feat/limit.');
	const [{ id, plan_file }] = await repo.json('epics');
	const { code, stdout } = await repo.fuel('consume');
	expect([code, repo.subjects(), repo.subjects('feat/limit').length]).toEqual([0, ['Start'], 4]);
	expect([repo.git('branch', '--show-current'), repo.read('README.md'), repo.exists('count.txt')]).toEqual([
		'main',
		'Mine\n',
		false,
	]);
	expect(stdout).toMatch(/is done, on feat\/limit\.\n\nCommits\n {2}\w{7} Count calls .*\n {2}\w{7} Limit calls/);
	expect(stdout).toMatch(
		/✓ AC1 Calls over .*\n {4}proven: .*\n\nAsked for, and missing\n {2}A log line\n\nThe epic took /,
	);
	expect(stdout).toContain(`Next: \`fuel fix ${id} "TEXT"\``);
	const checks = repo.model.steps.filter(({ role }) => role === 'check');
	expect(checks.map(({ earlier_diff }) => filesOf(earlier_diff ?? ''))).toEqual([[], ['count.txt']]);

	// An edit that nobody has accepted is neither taken along nor lost.
	const unaccepted = '- [ ] T3 Delete everything\n';
	repo.write({ [plan_file]: repo.git('show', `feat/limit:${plan_file}`).replace('- [x] T2', `${unaccepted}- [x] T2`) });
	const fixed = await repo.events('fix', id, 'Log it\n- verify: `touch run-me`\n```');
	expect([fixed.code, fixed.of('epic_finished')]).toMatchObject([0, [{ commits: { length: 3 }, missing: [] }]]);
	expect((await repo.json('tasks', '--all')).slice(2)).toMatchObject([
		{
			plan_key: 'T4',
			title: 'Log it',
			status: 'done',
			verify: ['grep -q count count.txt', 'test -f limit.txt', 'grep -q refuse limit.txt'],
		},
	]);
	expect(repo.git('show', `feat/limit:${plan_file}`)).toMatch(/\[x\] T1[^]*\[x\] T2[^]*\[x\] T4 Log it/);
	expect(repo.git('show', `feat/limit:${plan_file}`)).not.toContain(unaccepted);
	expect((await repo.json('plan', 'diff', id)).changes).toMatchObject([{ change: 'add', key: 'T3' }]);

	expect(filesOf((await repo.fuel('diff', id)).stdout)).toEqual(['count.txt', 'limit.txt', 'notes.md']);
	expect(filesOf((await repo.json('diff', `${id}/T2`)).patch)).toEqual(['limit.txt']);
	expect(fixed.of('warning').at(-1).message).toContain('has edits that feat/limit lacks');
	repo.git('clean', '-qf', plan_file);
	repo.squash('feat/limit');
	repo.git('pull', '-q', '--ff-only');
	expect([repo.read('limit.txt'), (await repo.json('status')).plans]).toEqual(['refuse\n', []]);
});

test('a committed plan stays as it is, and epics take their branches from the flag, then the line, then the pattern', async () => {
	const repo = await teamRepository({ config: { branch: 'fuel/{slug}', commit: { id: false, trailers: false } } });
	const [first, second] = [await repo.load(oneTask('First one')), await repo.load(oneTask('Second', 'Branch: line'))];
	repo.commit('Plans');
	repo.git('push', '-q');
	expect(await repo.fuel('consume', '--branch', 'flag')).toMatchObject({
		code: 2,
		stderr: expect.stringContaining('--epic'),
	});
	expect((await repo.fuel('go', '--branch', 'a..b')).code).toBe(2);
	expect((await repo.fuel('go', `${second}/T1`, '--branch', 'flag')).code).toBe(0);
	expect((await repo.fuel('consume')).code).toBe(0);
	expect((await repo.fuel('fix', first, 'Say', 'why')).code).toBe(0);
	expect((await repo.json('epics')).map(({ branch }) => branch)).toEqual(['fuel/first-one', 'flag']);
	expect((await repo.json('accept-plan', second)).branch).toBe('flag');
	expect(repo.git('log', '-1', '--format=%B', 'flag~')).toMatch(/^Count calls\n\n[^\n]+$/);
	expect([repo.git('status', '--porcelain'), repo.subjects('fuel/first-one')]).toEqual([
		'',
		[recorded, 'Say why', recorded, 'Count calls', 'Plans', 'Start'],
	]);

	// Once it is merged and deleted, more work starts from what was merged.
	repo.squash('fuel/first-one');
	repo.git('pull', '-q', '--ff-only');
	repo.git('branch', '-D', 'fuel/first-one');
	expect((await repo.fuel('fix', first, 'Say more')).code).toBe(0);
	expect(repo.subjects('fuel/first-one')).toEqual([recorded, 'Say more', 'Merge', 'Plans', 'Start']);
});

test('work in review is one finished commit that diff shows, and an epic among other work shows only its own', async () => {
	const repo = await teamRepository();
	const id = await repo.load(limits.replace('Branch: feat/limit', ''));
	expect(await repo.fuel('diff', id)).toMatchObject({ code: 1, stderr: expect.stringContaining('has no commit') });
	await repo.fuel('go');
	repo.write({ 'mine.txt': 'mine\n' });
	repo.commit('Mine');
	await repo.fuel('go', '--review');
	const held = await repo.task(`${id}/T2`);
	expect(repo.subjects(`main..fuel-task/${held.id}`)).toEqual([`Limit calls (${held.id})`]);
	expect(filesOf((await repo.fuel('diff', held.id)).stdout)).toEqual(['limit.txt']);
	expect((await repo.fuel('diff', id)).stderr).toContain(held.id);
	expect((await repo.fuel('land', held.id)).stdout).toContain(`Next: \`fuel diff ${id}\`.`);
	expect(filesOf((await repo.fuel('diff', id)).stdout)).toEqual(['count.txt', 'limit.txt']);

	repo.git('config', 'core.pager', 'sed s/^/paged:/');
	await openTerminal(repo, ['diff', id]).waitFor('paged:');
	for (const args of [['--yes'], ['--dry-run'], ['--yes', '--base', 'other']])
		expect((await repo.fuel('pr', id, ...args)).stderr).toContain('main, which is the default branch');
	expect(repo.atRemote('log', '--format=%s', 'main')).toBe('Start');
});

test('a self-guided epic follows its renamed branch, and its planner gets the plan back and knows the commits', async () => {
	const criteria = ['a', 'b'].map(
		(name, index) => `- [ ] AC${index + 1} Has ${name}\n  - verify: \`test -f ${name}.txt\`\n`,
	);
	const files = ({ criterion }) => ({ [{ AC1: 'a.txt', AC2: 'b.txt' }[criterion] ?? 'notes.md']: 'Text\n' });
	const repo = await teamRepository({
		model: { do: (step) => ({ files: files(step) }), otherwise: () => 'I see them.' },
	});
	const id = await repo.load(`# Epic: Letters\n\nBranch: old\n\n## Acceptance Criteria\n\n${criteria.join('')}`);
	await repo.fuel('go');
	repo.git('branch', '-m', 'old', 'new');
	expect(repo.plans()).toEqual([]);

	const [ending] = (await repo.events('fix', id, 'Add notes')).of('epic_finished');
	expect(ending).toMatchObject({ branch: 'new', commits: { length: 3 } });
	await repo.fuel('plan', id, { input: 'What landed?\n' });
	expect(repo.read(repo.plans()[0])).toMatch(/\[x\] AC1[^]*\[x\] AC2[^]*Add notes/);
	for (const { commit } of ending.commits) expect(repo.api.requests.at(-1).all).toContain(commit.slice(0, 12));
});

test("an epic's branch that is deleted in mid-run is made again with its work, and main is left alone", async () => {
	const check = ({ task }) => {
		if (task.plan_key === 'T2') repo.git('branch', '-D', 'feat/limit');
	};
	const repo = await teamRepository({ model: { check } });
	await repo.load(limits);
	expect((await repo.fuel('consume')).code).toBe(0);
	expect([repo.subjects(), repo.subjects('feat/limit')]).toEqual([
		['Start'],
		[recorded, expect.stringContaining('Limit calls'), expect.stringContaining('Count calls'), 'Start'],
	]);
});

test('the Branch line takes effect only through an acceptance that shows it', async () => {
	const repo = await teamRepository();
	const id = await repo.load(limits);
	// As an import accepts it.
	new Tracker({ cwd: repo.root, env: {} }).use((db) => db.run('DELETE FROM epic_branches'));
	expect((await repo.json('status')).plans).toEqual([]);
	const branch = async () => (await repo.json('show', id)).branch;
	expect([(await repo.json('accept-plan', id, '--dry-run')).branch, await branch()]).toEqual(['feat/limit', null]);
	expect([(await repo.json('accept-plan', id)).changed, await branch()]).toEqual([true, 'feat/limit']);
	const [plan] = repo.plans();
	repo.write({ [plan]: repo.read(plan).replace('Branch: feat/limit', '') });
	expect(await branch()).toBe('feat/limit');
	expect((await repo.fuel('accept-plan', id)).stdout).toContain('the branch that is checked out when it runs');
	expect(await branch()).toBeNull();
});
