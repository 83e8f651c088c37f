import { Sqlite } from '../../harness/sqlite.js';
import { expect, test } from 'vitest';
import { addEpic } from '../../src/tracker/changes/add-epic.ts';
import { addBlockers } from '../../src/tracker/changes/dependencies.ts';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { imported, lines } from './support.js';

const api = lines(
	'# Epic: API',
	'## Plan',
	'Why we do it.',
	'## Acceptance Criteria',
	'- [ ] AC1 It answers',
	'## Tasks',
	'- [x] T1 Route',
	'- [ ] T2 Frontend: Page',
	'  - after: T1',
	'  - covers: AC1',
	'  - files: `page.ts` (new)',
	'  - verify: `npm test`',
	'  - priority: 1',
	'  - type: refactor',
	'',
	'  Two',
	'  lines.',
	'- [ ] T3 Dropped',
	'- [ ] T4 Held',
	'## Progress Log',
	'- Began.',
);
const goal = lines(
	'# Epic: Speed',
	'## Acceptance Criteria',
	'- [x] AC1 Quick',
	'- [ ] AC2 Small',
	'  - verify: `true`',
);

function backlog() {
	const repo = project({ 'api.md': api, 'goal.md': goal });
	const tracker = trackerOf(repo);
	const [first, second] = [tracker.accept('api.md'), tracker.accept('goal.md', { paused: true })];
	const loose = tracker.add({ title: 'Loose', blockedBy: [`${first.id}/T2`], labels: ['needs-human'] });
	tracker.add({ title: 'By hand', epic: first.id, blockedBy: [loose.id, `${second.id}/GOAL`] });
	tracker.use((db) => addBlockers(db, `${second.id}/GOAL`, [`${first.id}/T3`]));
	tracker.update(`${first.id}/T3`, { status: 'cancelled' });
	tracker.pause([`${first.id}/T4`]);
	tracker.use((db) => addEpic(db, { title: 'Empty' }));
	return repo;
}

function workOf(repo) {
	const tasks = trackerOf(repo).tasks();
	const titleOf = (id) => tasks.find((task) => task.id === id).title;
	const entries = tasks.map(
		({ title, description, status, blocked_by, type, priority, lane, labels, verify, files, covers }) => [
			title,
			{
				description,
				status,
				type,
				priority,
				lane,
				labels,
				verify,
				files,
				covers,
				after: new Set(blocked_by.map(titleOf)),
			},
		],
	);
	return Object.fromEntries(entries);
}

function release(repo) {
	const tracker = trackerOf(repo);
	tracker.unpause(tracker.epics().map(({ id }) => id));
}

test('export then import gives the same tasks, dependencies and states, in both formats', async () => {
	const source = backlog();
	const files = {};
	for (const format of ['fuel', 'beads']) files[format] = (await source.fuel('export', '--format', format)).stdout;
	release(source);
	const expected = workOf(source);
	expect(Object.keys(expected)).toHaveLength(7);

	for (const format of ['fuel', 'beads']) {
		const copy = project({ backlog: files[format] });
		expect(await copy.json('import', 'backlog')).toMatchObject({ format, notes: [{ code: 'needs_accept' }] });
		expect((await copy.fuel('plan', 'check')).code).toBe(0);
		await copy.json('import', 'backlog', '--accept');
		expect(
			trackerOf(copy)
				.epics()
				.map(({ title, status, self_guided }) => [title, status, self_guided]),
		).toEqual([
			['API', 'paused', false],
			['Speed', 'paused', true],
			['Empty', 'paused', false],
			['Tasks without an epic', 'paused', false],
		]);
		expect(copy.read(copy.plans()[0])).toMatch(/Why we do it\.[^]*`page.ts` \(new\)[^]*- Began\./);
		release(copy);
		await copy.json('import', 'backlog', '--accept');
		expect(workOf(copy)).toEqual(expected);

		const again = await source.json('import', '-', '--accept', { input: files[format] });
		expect(again).toMatchObject({ plans: [], notes: [{ code: 'already_here' }] });
	}
	expect(workOf(source)).toEqual(expected);
});

test('a later export updates the epic that an earlier one brought', async () => {
	const source = project({ 'api.md': api });
	const { id } = trackerOf(source).accept('api.md');
	const copy = project();
	const carryOver = async () => copy.json('import', '-', '--accept', { input: (await source.fuel('export')).stdout });
	await carryOver();
	trackerOf(source).add({ title: 'Later', epic: id, blockedBy: [`${id}/T2`] });
	expect((await carryOver()).plans).toMatchObject([{ outcome: 'updated' }]);
	release(copy);
	expect(workOf(copy)).toEqual(workOf(source));
});

test('Beads issues have ids, parents, blockers and the loop state in notes', async () => {
	const repo = project({ 'api.md': api });
	const epic = trackerOf(repo).accept('api.md');
	const [route, page] = trackerOf(repo).tasks();
	const entry = { author: 'user', summary: 'Try again', details: [] };
	const db = new Sqlite(repo.path('.fuel/fuel.db'));
	db.prepare('INSERT INTO journal_entries (task_id, entry) VALUES (?, ?)').run(page.id, JSON.stringify(entry));
	db.close();

	await repo.json('export', '-o', 'issues.jsonl');
	const issues = repo
		.read('issues.jsonl')
		.trim()
		.split('\n')
		.map((line) => JSON.parse(line));
	expect(issues.slice(0, 3)).toMatchObject([
		{ id: epic.id, issue_type: 'epic', status: 'in_progress' },
		{ id: route.id, status: 'closed', closed_at: route.updated_at },
		{
			id: page.id,
			status: 'open',
			dependencies: [
				{ issue_id: page.id, depends_on_id: epic.id, type: 'parent-child' },
				{ issue_id: page.id, depends_on_id: route.id, type: 'blocks' },
			],
		},
	]);
	expect(JSON.parse(issues[2].notes)).toEqual({ outputs: {}, journal: [entry] });
	expect((await repo.fuel('export', '-o', 'issues.jsonl')).stderr).toContain('--force');
	expect((await repo.fuel('export', '-o', '.fuel/fuel.db', '--force')).code).toBe(1);
});

test('exporting an empty project creates nothing', async () => {
	const repo = project();
	expect(await repo.json('export')).toEqual({ format: 'fuel', version: 1, epics: [], tasks: [], runs: [] });
	expect(repo.exists('.fuel')).toBe(false);
});

test('with the database lost, an export brings back what the plan files lack, but only on request', async () => {
	const source = project({ 'api.md': api });
	const epic = trackerOf(source).accept('api.md');
	const files = { [epic.plan_file]: source.read(epic.plan_file) };
	const same = project({ ...files, backlog: (await source.fuel('export')).stdout });
	expect((await same.json('import', 'backlog', '--accept')).plans).toMatchObject([
		{ outcome: 'unchanged', status: 'paused' },
	]);

	await source.json('add', 'By hand', '-e', epic.id);
	const clone = project({ ...files, backlog: (await source.fuel('export')).stdout });
	expect((await clone.fuel('import', 'backlog', '--accept')).stderr).toContain('--overwrite');
	await clone.json('import', 'backlog', '--accept', '--overwrite');
	release(clone);
	expect([workOf(clone), clone.plans()]).toEqual([workOf(source), [epic.plan_file]]);
});

test('a removed epic comes back from an export, waiting for the tasks that stayed', async () => {
	const repo = project({ 'api.md': api });
	const epic = trackerOf(repo).accept('api.md');
	await repo.json('dep:add', `${epic.id}/T4`, (await repo.json('add', 'Stays')).id);
	const [expected, { stdout: input }] = [workOf(repo), await repo.fuel('export')];
	await repo.json('remove', epic.id, '--force');
	await repo.json('import', '-', '--accept', { input });
	release(repo);
	expect(workOf(repo)).toEqual(expected);
});

test('a title that is too long for Beads is cut between characters, and comes back whole', async () => {
	const title = `a${'請求書😀'.repeat(45)}`;
	const repo = project({ 'long.md': lines(`# Epic: ${title}`, '## Tasks', `- [ ] T1 ${title}`) });
	trackerOf(repo).accept('long.md');
	const { stdout } = await repo.fuel('export', '--format', 'beads');
	const cut = `a${'請求書😀'.repeat(38)}…`;
	expect(Buffer.byteLength(cut)).toBe(498);
	expect(stdout.match(/.+/g).map((line) => JSON.parse(line).title)).toEqual([cut, cut]);
	const { plan } = imported(stdout, { name: 'issues.jsonl' });
	expect([plan.title, plan.tasks[0].title]).toEqual([title, title]);
});
