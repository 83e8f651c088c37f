import { expect, test } from 'vitest';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { jsonLines, lines } from './support.js';

const steps = (...titles) => lines('# Search', ...titles.map((title, index) => `## Step ${index + 1}: ${title}`));
const states = (repo) =>
	trackerOf(repo)
		.tasks()
		.map(({ title, status }) => `${title} ${status}`);
const edit = (repo, from, to) => repo.write({ [repo.plans()[0]]: repo.read(repo.plans()[0]).replace(from, to) });

test('importing writes a draft and no work; --accept creates it, paused', async () => {
	const tasks = ['done', 'pending', 'cancelled', 'deferred'].map((status, id) => ({ id, title: status, status }));
	const repo = project({ 'tasks.json': JSON.stringify({ tasks }) });
	const { stdout, stderr } = await repo.fuel('import', 'tasks.json');
	expect(stdout).toContain('Read tasks.json as Task Master: 4 tasks, 1 done, 0 dependencies.');
	expect(stderr).toContain('fuel import tasks.json --accept');
	expect([repo.plans(), repo.exists('.fuel/fuel.db')]).toEqual([['.fuel/plans/draft-project.md'], false]);

	const { plans } = await repo.json('import', 'tasks.json', '--accept');
	expect(plans).toMatchObject([{ status: 'paused', plan_file: repo.plans()[0] }]);
	expect(trackerOf(repo).ready()).toEqual([]);
	await repo.json('unpause', plans[0].epic_id);
	expect(states(repo)).toEqual(['done done', 'pending open', 'cancelled cancelled', 'deferred paused']);
});

test('the same file makes no second copy: not as a draft, not once accepted, not from another place', async () => {
	const repo = project({ 'plan.md': steps('A', 'B'), 'copy/plan.md': steps('A', 'B') });
	await repo.json('import', 'plan.md');
	expect((await repo.json('import', 'plan.md')).plans).toMatchObject([{ outcome: 'unchanged' }]);
	const { id } = await repo.json('accept-plan');
	trackerOf(repo).update(`${id}/T1`, { status: 'done' });
	const before = repo.tree(/fuel\.db/);
	expect((await repo.json('import', 'copy/plan.md', '--accept')).plans).toMatchObject([
		{ outcome: 'unchanged', epic_id: id, accepted: null, status: 'in_progress' },
	]);
	expect(repo.tree(/fuel\.db/)).toEqual(before);
});

test('a changed file updates its plan, which keeps its keys, ticks and notes', async () => {
	const repo = project({ 'plan.md': steps('A', 'B') });
	const [{ epic_id }] = (await repo.json('import', 'plan.md', '--accept')).plans;
	trackerOf(repo).update(`${epic_id}/T1`, { status: 'done' });
	trackerOf(repo).unpause([epic_id]);
	edit(repo, '## Progress Log\n', '## Progress Log\n\nMy own\nnote.\n');
	repo.write({ 'plan.md': steps('New', 'A', 'B') });
	expect((await repo.json('import', 'plan.md')).plans).toMatchObject([{ outcome: 'updated' }]);
	expect(states(repo)).toEqual(['A done', 'B open']);
	await repo.json('import', 'plan.md', '--accept');
	expect(states(repo)).toEqual(['A done', 'B paused', 'New paused']);
	expect(repo.plans()).toHaveLength(1);
	expect(repo.read(repo.plans()[0])).toContain('My own\nnote.');
});

test('other work under the same file name is a new plan, and leaves the first alone', async () => {
	const repo = project({ 'plan.md': steps('A', 'B') });
	await repo.json('import', 'plan.md', '--accept');
	repo.write({ 'plan.md': steps('C', 'D') });
	await repo.json('import', 'plan.md', '--accept');
	expect(states(repo)).toEqual(['A paused', 'B paused', 'C paused', 'D paused']);
	expect(repo.plans()).toHaveLength(2);
});

test('Beads issues keep their keys when they are renamed or others come before them', async () => {
	const repo = project({ 'issues.jsonl': jsonLines({ id: 'b', title: 'B' }) });
	await repo.json('import', 'issues.jsonl', '--accept');
	repo.write({ 'issues.jsonl': jsonLines({ id: 'a', title: 'A' }, { id: 'b', title: 'Renamed', status: 'closed' }) });
	await repo.json('import', 'issues.jsonl', '--accept');
	expect(states(repo)).toEqual(['Renamed done', 'A paused']);
});

test.each([
	['text', 'T1 A', 'T1 Mine'],
	['tick', '[ ] T1', '[x] T1'],
])("the user's %s in a draft is only overwritten on request", async (_, from, to) => {
	const repo = project({ 'plan.md': steps('A', 'B') });
	await repo.json('import', 'plan.md');
	edit(repo, from, to);
	await repo.json('import', 'plan.md');
	repo.write({ 'plan.md': steps('A', 'B', 'C') });
	expect(await repo.fuel('import', 'plan.md')).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('--overwrite'),
	});
	expect(repo.read(repo.plans()[0])).toContain(to);
	await repo.json('import', 'plan.md', '--overwrite');
	expect(repo.read(repo.plans()[0])).toMatch(/\[ \] T1 A[^]*T3 C/);
});

test('imports at the same moment create the work once', async () => {
	const repo = project({ 'plan.md': steps('A', 'B') });
	await Promise.all([1, 2, 3].map(() => repo.json('import', 'plan.md', '--accept')));
	expect(states(repo)).toEqual(['A paused', 'B paused']);
});

test.each([
	['tasks.json', JSON.stringify({ tasks: [{ id: 1, title: 'Größe', unknown: {} }], extra: 1 }, null, 2)],
	['issues.jsonl', jsonLines({ id: 'a', title: 'Größe', unknown: 1 }, { id: 'b', title: 'B' })],
	['tasks.md', lines('- [ ] 1. Größe', '  - Detail')],
])('%s with a BOM, CRLF, UTF-16 or blank lines is the same as the clean file', async (name, text) => {
	const repo = project({ [name]: text });
	await repo.json('import', name);
	const windows = `\uFEFF${text}\n\n`.replaceAll('\n', '\r\n');
	for (const input of [Buffer.from(windows), Buffer.from(windows, 'utf16le')]) {
		expect((await repo.json('import', '-', { input })).plans).toMatchObject([{ outcome: 'unchanged' }]);
	}
});

test('what cannot be imported gets its cause and the next step, and nothing is created', async () => {
	const repo = project({
		'idea.md': '# Idea\n\nJust words.\n',
		'empty.json': '',
		'bad.json': '{\n"tasks": x}',
		'a/b': '',
	});
	const before = repo.tree();
	const failure = async (...args) => {
		const { code, stderr } = await repo.fuel('import', '--accept', ...args);
		return `${code} ${stderr}`;
	};
	expect(await failure('idea.md')).toMatch(/^1 idea.md has no steps.*\n.*fuel plan --from idea.md/);
	expect(await failure('idea.md', '--format', 'beads')).toMatch(/^1 idea.md:1: not valid JSON/);
	expect(await failure('empty.json')).toMatch(/^1 empty.json is empty/);
	expect(await failure('bad.json')).toMatch(/^1 bad.json:2: not valid JSON/);
	expect(await failure('a')).toMatch(/^1 Expected a file but found a folder: /);
	expect(await failure('missing')).toMatch(/^1 No such file/);
	expect(await failure('-', { input: Buffer.alloc(65 << 20, 'a') })).toMatch(/^1 An import may have at most 64 MB/);
	expect(await failure('idea.md', { env: { FUEL_RUN_ID: 'r-1' } })).toMatch(/^1 .*refused inside a run/);
	expect(repo.tree()).toEqual(before);
});
