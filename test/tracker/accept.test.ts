import { renameSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { applyAcceptance } from '../../src/tracker/accept/apply.ts';
import { previewAcceptance } from '../../src/tracker/accept/preview.ts';
import { summarize } from '../../src/tracker/accept/summary.ts';
import { findDrift } from '../../src/tracker/plans/drift.ts';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { accepted, chain, plan, readyTitles, titles } from './support.js';

const noDraft = 'No draft plan found. Use /draft-plan to create one first.\n';
const changes = async (repo, ...args) => listed(await repo.json('accept-plan', ...args));
const listed = (summary) => summary.changes.map(({ change, key }) => `${change} ${key}`);

/** What accepting the only changed plan does, for the rules that are not the command's own. */
function acceptChanged(repo) {
	return trackerOf(repo).use((db) => {
		const [{ file }] = findDrift(db);
		const preview = previewAcceptance(db, file);
		applyAcceptance(db, preview, { paused: false });
		return listed(summarize(db.project, preview));
	});
}

const driftOf = (repo) => trackerOf(repo).use(findDrift);

describe('draft-plan', () => {
	test('prints its path, never overwrites, and is not work until it is filled in', async () => {
		const repo = project();
		const path = (await repo.fuel('/draft-plan', 'Rate limit')).stdout.trim();
		expect(path).toBe('.fuel/plans/draft-rate-limit.md');
		expect(await repo.fuel('accept-plan')).toMatchObject({ code: 1, stderr: expect.stringContaining('nothing to do') });
		expect(repo.exists('.fuel/fuel.db')).toBe(false);
		repo.write({ [path]: `${repo.read(path)}\n- [ ] Mine\n` });
		expect((await repo.json('draft-plan', 'Rate', 'limit')).plan_file).toBe('.fuel/plans/draft-rate-limit-2.md');
		await repo.json('/accept-plan', path);
		expect(await titles(repo, 'tasks')).toEqual(['Mine']);
	});

	test.each(['../../x', '日本語 の 計画', 'x'.repeat(300), 'Ends with (e-abcdef)', '# \\*'])(
		'awkward title %# gives a safe name and comes back whole',
		async (title) => {
			const repo = project();
			const { plan_file: path } = await repo.json('draft-plan', title);
			expect(repo.plans()).toEqual([path]);
			repo.write({ [path]: `${repo.read(path)}\n- [ ] Mine\n` });
			expect(trackerOf(repo).accept(path).title).toBe(title);
		},
	);

	test.each([
		['a title', '# Epic: TITLE\n\n## Risks\n\n## Tasks\n\n- [ ] First task\n'],
		['no title', '## Risks\n\n## Tasks\n\n- [ ] First task\n'],
		['an old id and date', '# Old (e-abcdef)\n\nCreated: 2020-01-01\n\n## Risks\n\n## Tasks\n\n- [ ] First task\n'],
	])("the project's template with %s is used, and its placeholders are not work", async (_, template) => {
		const repo = project({ '.fuel/plan-template.md': template });
		const text = repo.read((await repo.json('draft-plan', 'Mine')).plan_file);
		expect(text).toMatch(/^# Epic: Mine\n[^]*## Risks/);
		expect(text).not.toMatch(/abcdef|2020-01/);
		expect((await repo.fuel('accept-plan')).stderr).toContain('only the items of the template');
	});
});

describe('accepting a draft', () => {
	test('with no draft, the exact text', async () => {
		expect(await project().fuel('accept-plan')).toMatchObject({ code: 1, stdout: '', stderr: noDraft });
	});

	test.each([
		['a cycle', plan('- [ ] T1 A\n  - after: T2\n- [ ] T2 B\n  - after: T1'), 'line 6: dependency cycle: T1 → T2 → T1'],
		['an unknown task', plan('- [ ] T1 A\n  - after: T9'), 'line 6: T1 comes after unknown task T9'],
		['a NUL byte', '# Shop\n\n\0\0\0', 'line 3: this is not text: it has a NUL byte'],
		['no checkboxes', plan('- Schema'), 'line 5: nothing to do: this line has no "[ ]" checkbox, so it is not a task'],
	])('%s gives the exact text, and nothing changes', async (_, text, reason) => {
		const repo = project({ '.fuel/plans/draft-shop.md': text });
		const before = repo.tree();
		expect(await repo.fuel('accept-plan')).toMatchObject({
			code: 1,
			stdout: '',
			stderr: `Failed to parse draft plan: .fuel/plans/draft-shop.md, ${reason}\nFix the plan file and try again.\n`,
		});
		expect(repo.tree()).toEqual(before);
	});

	test('the file gets its id and keys, and every other byte stays', async () => {
		const { repo, epic, file } = accepted('# Shop\r\n\r\n* [ ] One  \r\n* [X] Two');
		expect([repo.plans(), repo.read(file)]).toEqual([
			[`.fuel/plans/shop-${epic}.md`],
			`# Shop (${epic})\r\n\r\n* [ ] T1 One  \r\n* [X] T2 Two`,
		]);
		expect(readyTitles(repo)).toEqual(['One']);
	});

	test('--dry-run shows the tasks and their commands, and creates nothing', async () => {
		const repo = project({ '.fuel/plans/draft-shop.md': plan('- [ ] Schema\n  - verify: `make check`') });
		const before = repo.tree();
		expect((await repo.fuel('accept-plan', '--dry-run')).stdout).toMatch(/T1 Schema[^]*\$ make check/);
		expect(repo.tree()).toEqual(before);
	});

	test('several candidates are listed, and one can be named by its title', async () => {
		const repo = project({
			'.fuel/plans/draft-a.md': plan(chain, 'Alpha'),
			'.fuel/plans/draft-b.md': plan(chain, 'Beta'),
		});
		const { code, stderr } = await repo.fuel('accept-plan');
		expect([code, stderr]).toEqual([1, expect.stringMatching(/draft-a.md \(draft\)\n.*draft-b.md \(draft\)/)]);
		await repo.json('accept-plan', 'beta');
		expect(await titles(repo, 'epics')).toEqual(['Beta']);
	});

	test('a file from elsewhere is copied in, left alone, and known again', async () => {
		const repo = project({ 'notes/plan.md': plan('- [ ] One') });
		const { id } = await repo.json('accept-plan', 'plan.md', { cwd: repo.path('notes') });
		expect([repo.read('notes/plan.md'), repo.plans()]).toEqual([plan('- [ ] One'), [`.fuel/plans/shop-${id}.md`]]);
		repo.write({ 'notes/plan.md': plan('- [ ] Zero\n- [ ] One') });
		expect(await changes(repo, 'notes/plan.md')).toEqual(['add T2']);
	});

	test('a plan as people save it gives the same tasks as the clean file', async () => {
		const clean = plan('- [ ] T1 Add the café schema\n  - verify: `make a`\n- [ ] T2 Frontend: Form\n  - after: T1');
		const forms = {
			clean,
			windows: `\uFEFF${clean.replaceAll('\n', '\r\n')}`,
			utf16: Buffer.from(`\uFEFF${clean}`, 'utf16le'),
			latin: Buffer.from(clean, 'latin1'),
			matter: `---\nowner: me\n---\n${clean.replace('## Tasks', '### TASKS').replaceAll('- ', '+ ')}`,
			wrapped: clean.replace('the café', 'the\n      café').replace('T2', '**T2**').replaceAll('\n  - ', '\n\t- '),
		};
		const repo = project(forms);
		for (const name of Object.keys(forms)) {
			const { id } = trackerOf(repo).accept(`./${name}`);
			const [first, second] = trackerOf(repo).tasks({ epic: id });
			expect(first, name).toMatchObject({ title: 'Add the café schema', verify: ['make a'] });
			expect(second, name).toMatchObject({ title: 'Form', lane: 'frontend', blocked_by: [first.id] });
		}
		expect(driftOf(repo)).toEqual([]);
	});

	test('of several commands that accept one draft at once, one makes the epic', async () => {
		const repo = project({ '.fuel/plans/draft-shop.md': plan(chain) });
		const results = await Promise.all(Array.from({ length: 5 }, () => repo.fuel('accept-plan')));
		expect(results.map(({ stderr }) => stderr).join()).not.toContain('unexpectedly');
		expect([await titles(repo, 'epics'), repo.plans().length]).toEqual([['Shop'], 1]);
	});
});

describe('accepting again', () => {
	test('changes nothing the second time', async () => {
		const { repo, epic, file } = accepted();
		const before = [await repo.json('tasks'), repo.read(file)];
		expect((await repo.fuel('accept-plan', epic)).stdout).toContain('is up to date');
		expect((await repo.fuel('accept-plan')).stderr).toBe(noDraft);
		expect([await repo.json('tasks'), repo.read(file)]).toEqual(before);
	});

	test('an edit has no effect until accepted, and a paused epic stays paused', async () => {
		const { repo, edit } = accepted(undefined, { paused: true });
		edit('T3 Frontend: Form', 'T4 Docs');
		edit('T1 Schema', 'T1 Tables');
		expect(await titles(repo, 'tasks')).toEqual(['Schema', 'Endpoint', 'Form']);
		expect(await changes(repo)).toEqual(['add T4', 'update T1', 'cancel T3']);
		expect(await titles(repo, 'tasks', '--status', 'paused')).toEqual(['Tables', 'Endpoint', 'Docs']);
	});

	test('changes made by hand survive, and so do tasks that are done or added by hand', async () => {
		const { repo, epic, ids, edit } = accepted();
		const extra = await repo.json('add', 'Extra', '-e', epic);
		await repo.fuel('update', ids.T2, '--priority', '0');
		await repo.fuel('dep:add', ids.T2, extra.id);
		trackerOf(repo).update(ids.T1, { status: 'done' });
		edit('Schema', 'Tables');
		edit('Endpoint', 'Route');
		expect((await repo.fuel('accept-plan')).stdout).toMatch(/Schema \(done, so it stays[^]*Extra \(added by hand/);
		expect(trackerOf(repo).task(ids.T2)).toMatchObject({
			title: 'Route',
			priority: 0,
			blocked_by: expect.arrayContaining([ids.T1, extra.id]),
		});
	});

	test('a change to a running task waits until the task has stopped', async () => {
		const { repo, ids, edit } = accepted();
		trackerOf(repo).update(ids.T1, { status: 'in_progress' });
		edit('Schema', 'Tables');
		expect(acceptChanged(repo)).toEqual(['keep T1']);
		expect(driftOf(repo)).toEqual([]);
		trackerOf(repo).update(ids.T1, { status: 'failed' });
		expect(acceptChanged(repo)).toEqual(['reopen T1']);
		expect(readyTitles(repo)).toEqual(['Tables']);
	});

	test("a teammate's tick is drift, and accepting closes that task", async () => {
		const { repo, edit } = accepted();
		edit('[ ] T1', '[x] T1');
		expect(acceptChanged(repo)).toEqual(['close T1']);
		expect(readyTitles(repo)).toEqual(['Endpoint']);
	});

	test('a cycle with a dependency made by hand is refused', async () => {
		const { repo, ids, edit } = accepted(plan('- [ ] T1 A\n- [ ] T2 B'));
		await repo.fuel('dep:add', ids.T1, ids.T2);
		edit('T2 B', 'T2 B\n  - after: T1');
		expect((await repo.fuel('accept-plan')).stderr).toMatch(/dependency cycle.*T2 → T1 → T2/);
	});

	test('a renamed plan is still ticked, and is no drift', async () => {
		const { repo, file, ids } = accepted();
		renameSync(repo.path(file), repo.path('.fuel/plans/mine.md'));
		trackerOf(repo).update(ids.T1, { status: 'done' });
		expect(repo.read('.fuel/plans/mine.md')).toContain('[x] T1');
		expect(driftOf(repo)).toEqual([]);
	});

	test('a plan that waits for a removed task says so, and is accepted once mended', async () => {
		const { repo, epic, ids } = accepted();
		repo.write({ '.fuel/plans/draft-b.md': plan(`- [ ] T1 Later\n  - after: ${epic}/T3`, 'Beta') });
		const { plan_file: file } = await repo.json('accept-plan');
		await repo.fuel('remove', ids.T3);
		repo.write({ [file]: `${repo.read(file)}- [ ] More\n` });
		expect((await repo.fuel('accept-plan')).stderr).toContain(`comes after unknown task ${epic}/T3`);
		repo.write({ [file]: repo.read(file).replace(/ +- after.*\n/, '') });
		expect(acceptChanged(repo)).toEqual(['add T2', 'update T1']);
	});
});

describe('renumbering', () => {
	const rows = (repo) =>
		trackerOf(repo)
			.tasks()
			.map(({ plan_key, title, status }) => `${plan_key} ${title} ${status}`);

	test('a task put in the middle is new work, and the later ones keep their ids, states and edges', async () => {
		const { repo, ids, edit, file } = accepted();
		await repo.json('done', ids.T1, ids.T2);
		await repo.json('update', ids.T3, '--priority', '0');
		edit(
			/- \[x\] T2[^]*/,
			'- [ ] T2 Index\n- [x] T3 Endpoint\n  - after: T1\n- [ ] T4 Frontend: Form\n  - after: T3\n',
		);
		expect((await repo.fuel('accept-plan')).stdout).toMatch(/add +T2 Index\n +update +T3 Endpoint \(was T2\)/);
		expect(rows(repo)).toEqual(['T1 Schema done', 'T3 Endpoint done', 'T4 Form open', 'T2 Index open']);
		expect(trackerOf(repo).task(ids.T3)).toMatchObject({ priority: 0, blocked_by: [ids.T2] });
		expect(repo.read(file)).toContain('- [ ] T2 Index');
		expect(driftOf(repo)).toEqual([]);
	});

	test('a task that is deleted is cancelled, although the next one took its key', async () => {
		const { repo, ids, edit } = accepted();
		trackerOf(repo).update(ids.T1, { status: 'in_progress' });
		edit(/- \[ \] T1[^]*/, '- [ ] T1 Frontend: Form\n  - after: T2\n- [ ] T2 Schema\n');
		expect(acceptChanged(repo)).toEqual(['update T2', 'update T1', 'update T1', 'cancel T2']);
		expect(rows(repo)).toEqual(['T2 Schema in_progress', 'T4 Endpoint cancelled', 'T1 Form open']);
		expect(trackerOf(repo).task(ids.T3).blocked_by).toEqual([ids.T1]);
		expect(driftOf(repo)).toEqual([]);
	});

	test('a task that is done before the new numbers are accepted ticks its own box', async () => {
		const { repo, ids, edit, file } = accepted(plan('- [ ] T1 Schema'));
		edit('- [ ] T1 Schema', '- [ ] T1 Index\n- [ ] T2 Schema');
		trackerOf(repo).update(ids.T1, { status: 'done' });
		expect(repo.read(file)).toContain('- [ ] T1 Index\n- [x] T2 Schema');
	});

	test("after a merge, a teammate's task does not inherit the tick of mine that had its key", async () => {
		const { repo, edit } = accepted(plan('- [x] T1 Mine'));
		edit('- [x] T1 Mine', '- [x] Mine\n- [ ] T1 Theirs');
		acceptChanged(repo);
		expect(rows(repo)).toEqual(['T2 Mine done', 'T1 Theirs open']);
	});
});

describe('the preview', () => {
	test('shows what status labels do, at first and when they are added later', async () => {
		const text = plan(
			'- [x] T1 A\n  - labels: status:cancelled\n- [ ] T2 B\n  - labels: status:paused\n- [ ] T3 C\n- [ ] T4 D',
		);
		const first = await project({ '.fuel/plans/draft-shop.md': text }).fuel('accept-plan');
		expect(first.stdout).toContain('1 task labelled cancelled: T1\n1 task labelled paused: T2\n');
		expect(first.stdout).toMatch(/^\.fuel\/plans\/shop-e-\w+\.md:\d+: warning/m);
		const { repo, edit } = accepted(text);
		edit('T3 C\n- [ ] T4 D', 'T3 C\n  - labels: status:paused\n- [x] T4 D\n  - labels: status:cancelled');
		expect((await repo.fuel('accept-plan')).stdout).toMatch(/T3 C \(labels, now paused\)[^]*cancel +T4 D/);
		expect(
			trackerOf(repo)
				.tasks()
				.map(({ status, labels }) => [status, ...labels].join()),
		).toEqual(['cancelled', 'paused', 'paused', 'cancelled']);
	});

	test('leaves out what was cancelled or removed, and says that an unticked task stays done', async () => {
		const { repo, epic, ids, edit } = accepted(plan(`${chain}\n- [ ] T4 Docs`));
		trackerOf(repo).update(ids.T1, { status: 'done' });
		await repo.json('cancel', ids.T2);
		await repo.json('remove', ids.T3);
		edit('[x] T1', '[ ] T1');
		expect(await repo.json('accept-plan', epic)).toMatchObject({
			waves: [[{ key: 'T4' }]],
			changes: [{ change: 'keep', key: 'T1', detail: 'done' }],
		});
	});
});

describe('epic:add', () => {
	test('makes a paused epic whose description is never read as work', async () => {
		const repo = project();
		const epic = await repo.json('epic:add', 'Billing', '--description', '## Tasks\n- [ ] Sneaky\n```');
		expect(epic).toMatchObject({ status: 'paused', self_guided: false, tasks_total: 0 });
		expect(repo.plans()).toEqual([epic.plan_file]);
		expect(repo.read(epic.plan_file)).toContain('Sneaky');
		expect(driftOf(repo)).toEqual([]);
	});

	test('a self-guided one gets its task when its criteria are accepted', async () => {
		const repo = project();
		const { id, plan_file: file } = await repo.json('epic:add', 'Fast', '--selfguided');
		expect(await repo.json('tasks')).toEqual([]);
		repo.write({ [file]: repo.read(file).replace('Criteria\n', 'Criteria\n\n- [ ] Under 50 ms\n') });
		expect(await repo.json('accept-plan')).toMatchObject({ self_guided: true, status: 'paused', tasks_total: 1 });
		trackerOf(repo).update(`${id}/goal`, { status: 'done' });
		expect(repo.read(file)).toContain('[x] AC1 Under 50 ms');
		expect(driftOf(repo)).toEqual([]);
	});
});

describe('accept-plan --all', () => {
	test('restores plans that wait for each other, with their ticks, and leaves drafts alone', async () => {
		const { repo, epic, ids, edit } = accepted();
		repo.write({ '.fuel/plans/draft-b.md': plan(`- [ ] T1 Later\n  - after: ${epic}/T1`, 'Beta') });
		const beta = await repo.json('accept-plan');
		edit('after: T1', `after: ${beta.id}/T1`);
		acceptChanged(repo);
		trackerOf(repo).update(ids.T1, { status: 'done' });
		await repo.fuel('epic:add', 'Empty');
		repo.write({ '.fuel/plans/draft-c.md': plan('- [ ] Unapproved', 'Gamma') });
		repo.write({ '.fuel/plans/draft-d.md': plan('- [ ] Unapproved', 'Copied with an id (e-dddddd)') });
		rmSync(repo.path('.fuel/fuel.db'));

		for (const list of ['tasks', 'epics', 'ready', 'board'])
			expect(Object.values(await repo.fuel(list)).join()).toContain('fuel accept-plan --all');
		expect((await repo.fuel('accept-plan', '--all')).stderr).toContain('draft-c.md');
		expect((await titles(repo, 'epics')).sort()).toEqual(['Beta', 'Empty', 'Shop']);
		expect(readyTitles(repo)).toEqual(['Later']);
		expect(await repo.json('accept-plan', '--all')).toEqual([]);
	});

	test.each([
		['one that is broken', '# B (e-bbbbbb)\n- [ ] T1 A\n  - after: T2', '.fuel/plans/b.md, line 3'],
		['two with one id', '# B (e-aaaaaa)\n- [ ] T1 A', 'both plans of e-aaaaaa'],
		['a cycle between them', '# B (e-bbbbbb)\n- [ ] T1 A\n  - after: e-aaaaaa/T1', 'wait for each other'],
	])('with %s, restores none', async (name, text, message) => {
		const after = name.includes('cycle') ? '\n  - after: e-bbbbbb/T1' : '';
		const repo = project({ '.fuel/plans/a.md': `# A (e-aaaaaa)\n- [ ] T1 A${after}`, '.fuel/plans/b.md': text });
		expect(await repo.fuel('accept-plan', '--all')).toMatchObject({
			code: 1,
			stderr: expect.stringContaining(message),
		});
		expect(trackerOf(repo).epics()).toEqual([]);
	});
});
