import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { converse, draft, scripted } from '../session/planning.js';
import { project } from '../support/project.js';

const planOf = (...criteria) =>
	`# Limits\n\n## Acceptance Criteria\n\n${criteria.map(([box, command], index) => `- [${box}] AC${index + 1} Item\n  - verify: \`${command}\`\n`).join('')}`;
const outcomes = (results) => Object.fromEntries(results.map(({ command, outcome }) => [command, outcome]));

test('/try asks, runs the commands on the current commit, and tells the planner and the preview', async () => {
	const plan = `# Rate limit the API

## Tasks

- [ ] T1 Add it
  - files: \`test/new.js\` (new), \`new.sh\` (new)
  - verify: \`node test/new.js\`
  - verify: \`./new.sh\`
  - verify: \`test -f built && test ! -e uncommitted && touch ../ran\`
  - verify: \`npm run tset\`
  - verify: \`.venv/bin/pytest\`
`;
	const { repo, api } = await scripted(['I will mend those.'], {
		[draft]: plan,
		'package.json': '{"scripts": {"test": "node --test"}}',
		'.fuel/config.yaml': 'workspace:\n  setup: touch built\n',
	});
	repo.write({ uncommitted: '' });
	const chat = converse(repo, draft);
	const last = (type) => chat.events().findLast((event) => event.type === type);
	await chat.next();
	await chat.send('/mode pre-planned');

	expect(await chat.send('/approve')).toBe('create');
	expect(last('preview')).toMatchObject({ tried: [null, null, null, null, null], suggested_verify: 'npm test' });
	expect(await chat.send('/try')).toBe('try');
	expect(last('to_try')).toMatchObject({ setup: ['touch built'], items: [{ name: 'T1' }] });
	expect(await chat.send('no')).toBe('create');
	expect([last('tried'), repo.exists('../home/.cache/fuel')]).toEqual([undefined, false]);

	await chat.send('/try');
	expect(await chat.send('yes'), 'asked again, though the planner proposes nothing').toBe('create');
	const expected = ['fails_as_it_should', 'fails_as_it_should', 'already_passes', 'cannot_run', 'cannot_run'];
	expect(Object.values(outcomes(last('tried').results))).toEqual(expected);
	expect(api.requests[0].all).toMatch(/outcome="cannot_run">\n\$ npm run tset\n.*Missing script/);
	expect([last('preview').tried, repo.exists('built'), repo.exists('../ran')]).toEqual([expected, false, false]);
});

test('verify runs the accepted text, and names what broke', async () => {
	const repo = project({ kept: '', '.fuel/plans/draft-limits.md': planOf(['x', 'cat kept'], [' ', 'cat later']) });
	const { id, plan_file } = await repo.json('accept-plan');
	repo.write({ [plan_file]: repo.read(plan_file).replace('cat kept', 'cat other') });

	const named = await repo.json('verify', id);
	expect(outcomes(named.results)).toEqual({ 'cat kept': 'holds', 'cat later': 'fails_as_it_should' });

	rmSync(repo.path('kept'));
	repo.commit('Break it');
	const { code, stdout } = await repo.fuel('verify');
	expect([code, stdout]).toEqual([
		1,
		expect.stringMatching(`broken +cat kept.*exit 1\n.*No such file[^]*Ran 1 command on \\w+\\. Broken: ${id}/AC1\\.`),
	]);
});

test('in a fresh clone, verify shows the commands and needs a yes, and creates nothing', async () => {
	const file = '.fuel/plans/limits-e-abc123.md';
	const repo = project({ kept: '', [file]: planOf(['x', 'cat kept'], [' ', 'no-such-program']) });
	const before = repo.tree(/^\.git/);

	const refused = await repo.fuel('verify');
	expect([refused.code, refused.stderr]).toEqual([1, expect.stringMatching(/\$ cat kept +# e-abc123\/AC1[^]*--yes/)]);
	expect(outcomes((await repo.json('verify', '--yes')).results)).toEqual({ 'cat kept': 'holds' });
	const named = await repo.fuel('verify', file, '--yes');
	expect([named.code, named.stdout]).toEqual([1, expect.stringContaining('Cannot run: e-abc123/AC2.')]);
	expect(repo.tree(/^\.git/)).toEqual(before);

	repo.write({ [file]: `${repo.read(file)}<<<<<<< HEAD\n` });
	expect(await repo.fuel('verify', '--yes')).toMatchObject({ code: 1, stderr: expect.stringContaining('conflict') });
});

test('a task that landed without this Fuel is verified once its commands hold', async () => {
	const tasks = '- [ ] T1 One\n  - verify: `cat one`\n- [ ] T2 Two\n  - verify: `cat two`\n';
	const repo = project({ one: '', '.fuel/plans/draft-both.md': `# Both\n\n${tasks}` });
	await repo.json('accept-plan');
	const ids = (await repo.json('tasks')).map(({ id }) => id);
	await repo.json('done', ...ids, '--commit', repo.git('rev-parse', 'HEAD'));

	expect((await repo.fuel('verify')).code).toBe(1);
	expect((await repo.json('tasks', '--all')).map(({ verified }) => verified)).toEqual([true, false]);
});
