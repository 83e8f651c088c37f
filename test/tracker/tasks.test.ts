import { describe, expect, test } from 'vitest';
import { project } from '../support/project.js';
import { trackerOf } from '../support/tracker.js';
import { accepted, plan, readyTitles, sql, titles } from './support.js';

describe('adding and changing', () => {
	test('add keeps every field, and text stays text', async () => {
		const repo = project();
		const blocker = await repo.json('add', 'First');
		const epic = await repo.json('epic:add', 'Billing');
		const title = `'); DROP TABLE tasks; -- 日本語 "$HOME"`;
		const flags = ['--type=bug', '--priority=0', '--complexity=complex', '--lane=qa', '--labels=a, b,a', '--labels=c'];
		const links = ['--blocked-by', blocker.id.slice(2), '-e', epic.id, '--verify', 'test a,b', '--verify', ' '];
		const { id } = await repo.json('add', title, '-d', 'Two\nlines', ...flags, ...links, '--paused');
		expect(await repo.json('show', id)).toMatchObject({
			title,
			description: 'Two\nlines',
			status: 'paused',
			type: 'bug',
			priority: 0,
			complexity: 'complex',
			lane: 'qa',
			labels: ['a', 'b', 'c'],
			verify: ['test a,b'],
			blocked_by: [blocker.id],
			epic_id: epic.id,
		});
	});

	test.each([
		[['add', ' '], 2, 'The title is empty.'],
		[['add', 'A', '--priority', '5'], 2, 'from 0 to 4'],
		[['add', 'A', '--blocked-by', 'abc'], 1, 'No task matches "abc"'],
		[['add', 'A', '--epic', 'abc'], 1, 'No epic matches "abc"'],
		[['epic:add', ''], 2, 'The title is empty.'],
		[['done', 'abc'], 1, 'matches "abc"'],
		[['update', 'abc'], 2, 'needs something to change'],
		[['dep:add', 'abc', ','], 1, 'No task matches'],
		[['show', 'T2'], 1, 'as in EPIC/T2'],
		[['epic', 'add', 'x'], 2, 'Did you mean `fuel epic:add`?'],
		[['redy'], 2, 'Did you mean `fuel ready`?'],
	])('%j is refused and creates nothing', async (args, code, message) => {
		const repo = project();
		expect(await repo.fuel(...args)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
		expect(repo.exists('.fuel')).toBe(false);
	});

	test('control characters in a task never reach the terminal', async () => {
		const repo = project();
		const { id } = await repo.json(
			'add',
			'A\x1b]0;x\x07\nB',
			'-d',
			'\x1b[2Jwipe',
			'--labels',
			'\x9bx',
			'--verify',
			'a\rb',
		);
		await repo.fuel('add', 'After', '--blocked-by', id);
		expect((await repo.fuel('tasks', '--json')).stdout).toContain('\\u009bx');
		for (const args of [
			['tasks'],
			['show', id],
			['tree'],
			['tree', '--mermaid'],
			['blocked'],
			['board'],
			['done', id],
		]) {
			const { stdout } = await repo.fuel(...args);
			expect(stdout).toMatch(/A\].*B|A#93;.*B/);
			expect(stdout).not.toMatch(/[\0-\x09\x0b-\x1f\x7f-\x9f]/);
		}
	});

	test('update changes only what it is given', async () => {
		const repo = project();
		const { id } = await repo.json('add', 'A', '-d', 'Kept', '--labels', 'x,y', '--verify', 'true');
		const edit = ['--title=B', '--priority=0', '--add-labels=z', '--remove-labels=x', '--verify='];
		expect(await repo.json('update', id, ...edit)).toMatchObject({
			title: 'B',
			description: 'Kept',
			priority: 0,
			labels: ['y', 'z'],
			verify: [],
		});
	});

	test('a task added by hand can change its epic, and a planned one cannot', async () => {
		const { repo, epic, ids } = accepted();
		const { id } = await repo.json('add', 'Loose');
		expect((await repo.json('update', id, '-e', epic)).epic_id).toBe(epic);
		expect((await repo.json('update', id, '--epic=')).epic_id).toBe(null);
		expect((await repo.fuel('update', ids.T1, '--epic=', '--title=New')).stderr).toContain('between the plan files');
		expect(trackerOf(repo).task(ids.T1).title).toBe('Schema');
	});

	test('an id is any unique prefix or a plan key, and an ambiguous one lists its candidates', async () => {
		const { repo, epic, ids } = accepted();
		expect((await repo.json('show', `${epic.slice(2).toUpperCase()}/t2`)).id).toBe(ids.T2);
		for (const [title, id] of [
			['One', 'f-abcde1'],
			['Two', 'f-abcde2'],
		]) {
			await repo.fuel('add', title);
			sql(repo, 'UPDATE tasks SET id = ? WHERE title = ?', id, title);
		}
		expect((await repo.fuel('show', 'abcde')).stderr).toContain('f-abcde1 (One), f-abcde2 (Two)');
		expect((await repo.fuel('start', epic)).stderr).toContain(`${epic} is an epic`);
	});

	test('writing commands refuse inside a run, and reading ones work', async () => {
		const { repo, ids } = accepted();
		const inRun = { env: { FUEL_RUN_ID: 'r-123456' } };
		for (const args of [['add', 'A'], ['done', ids.T1], ['unpause', ids.T1], ['accept-plan']])
			expect((await repo.fuel(...args, inRun)).stderr).toContain('refused inside a run');
		expect(await titles(repo, 'ready', inRun)).toEqual(['Schema']);
	});
});

describe('closing', () => {
	test('done is unverified, ticks the plan and frees the next task; reopen takes it all back', async () => {
		const { repo, file, ids } = accepted();
		const before = repo.read(file);
		const closed = await repo.json('done', ids.T1, '--reason', 'By hand', '--commit', 'abc1234');
		expect(closed).toMatchObject({ status: 'done', verified: false, close_reason: 'By hand', commit: 'abc1234' });
		expect(repo.read(file)).toBe(before.replace('[ ] T1', '[x] T1'));
		expect(readyTitles(repo)).toEqual(['Endpoint']);
		expect(await repo.json('reopen', ids.T1)).toMatchObject({ status: 'open', close_reason: null, commit: null });
		expect(repo.read(file)).toBe(before);
		expect(readyTitles(repo)).toEqual(['Schema']);
	});

	test('done ticks the task alone, and no box that looks like it', async () => {
		const lookalikes = '```\n- [ ] T1 In code\n```\n\n<!--\n- [ ] T1 In a comment\n-->\n\n';
		const { repo, file, ids } = accepted(`# Shop\n\n${lookalikes}- [ ] **t1** One\n- [ ] T10 Ten\n- [ ] T100 More\n`);
		await repo.fuel('done', ids.T1);
		await repo.fuel('done', ids.T10);
		expect(repo.read(file).match(/\[x\].*/g)).toEqual(['[x] **t1** One', '[x] T10 Ten']);
	});

	test('done again keeps the record of a verified task', async () => {
		const { repo, ids } = accepted();
		sql(repo, "UPDATE tasks SET status = 'done', verified = 1 WHERE id = ?", ids.T1);
		expect((await repo.fuel('done', ids.T1)).stdout).toContain('Already done');
		expect(trackerOf(repo).task(ids.T1).verified).toBe(true);
	});

	test.each(['done', 'cancel', 'pause', 'remove'])('%s of several ids is all or nothing', async (command) => {
		const { repo, file, ids } = accepted();
		const before = [trackerOf(repo).tasks(), repo.read(file)];
		expect((await repo.fuel(command, ids.T1, 'nonsense')).code).toBe(1);
		expect([trackerOf(repo).tasks(), repo.read(file)]).toEqual(before);
	});

	test('an epic is done when its tasks are, and not by decree', async () => {
		const { repo, epic, ids } = accepted();
		expect((await repo.fuel('done', epic)).stderr).toContain('done when its tasks are');
		expect(await repo.json('done', ids.T1, ids.T2, ids.T1)).toHaveLength(2);
		expect((await repo.json('epic:show', epic)).status).toBe('in_progress');
		await repo.fuel('cancel', ids.T3);
		expect(await repo.json('epics')).toMatchObject([{ status: 'done', tasks_done: 2, tasks_total: 2 }]);
		expect(await repo.json('tasks')).toEqual([]);
		expect(await repo.json('tasks', '--all')).toHaveLength(3);
	});

	test('a cancelled epic can be reopened', async () => {
		const { repo, epic } = accepted(undefined, { paused: true });
		expect((await repo.json('cancel', epic)).status).toBe('cancelled');
		expect(await repo.json('reopen', epic)).toMatchObject({ status: 'paused', tasks_total: 3 });
	});

	test('removing a blocker frees what waited for it, and a task under way needs --force', async () => {
		const { repo, ids } = accepted();
		await repo.fuel('start', ids.T1);
		expect((await repo.fuel('remove', ids.T1)).stderr).toContain('--force');
		await repo.json('remove', ids.T1, '--force');
		expect(await repo.json('ready')).toMatchObject([{ title: 'Endpoint', blocked_by: [] }]);
	});

	test('for a done epic, cancel names the command that removes it, and remove does not send you back', async () => {
		const { repo, epic } = accepted(plan('- [x] T1 Schema'));
		expect((await repo.fuel('cancel', epic)).stderr).toContain(`fuel remove ${epic} --force`);
		expect((await repo.fuel('remove', epic)).stderr).toMatch(/Add --force to remove it anyway\.\n$/);
	});

	test('a removed epic leaves its plan aside, from where it can be accepted again', async () => {
		const { repo, epic, file } = accepted();
		const text = repo.read(file);
		expect((await repo.fuel('remove', epic)).stderr).toContain('has 3 tasks');
		const { plan_file: kept } = await repo.json('remove', epic, '-f');
		expect([repo.plans(), repo.read(kept), await repo.json('tasks', '--all')]).toEqual([[], text, []]);
		expect(await repo.json('accept-plan', kept)).toMatchObject({ id: epic, tasks_total: 3 });
	});
});

describe('readiness', () => {
	test('ready goes by priority, then age, and takes filters', async () => {
		const repo = project();
		await repo.fuel('add', 'Old');
		await repo.fuel('add', 'Mine', '--labels', 'needs-human', '--lane', 'frontend');
		await repo.fuel('add', 'Urgent', '--priority', '0', '--type', 'bug');
		expect(await titles(repo, 'ready')).toEqual(['Urgent', 'Old', 'Mine']);
		expect(await titles(repo, 'ready', '--limit', '2')).toEqual(['Urgent', 'Old']);
		expect(await titles(repo, 'ready', '--labels', 'needs-human')).toEqual(['Mine']);
		expect(await titles(repo, 'tasks', '--lane', 'backend', '--priority', '0', '--type', 'bug')).toEqual(['Urgent']);
	});

	test('a paused epic holds its later tasks too, and releasing it leaves a task that was paused alone', async () => {
		const { repo, epic, ids } = accepted(undefined, { paused: true });
		const late = await repo.json('add', 'Late', '-e', epic);
		expect(late).toMatchObject({ status: 'paused', paused_by: 'epic', ready: false });
		expect((await repo.fuel('start', late.id)).stderr).toContain(`fuel unpause ${epic}`);
		expect(await repo.fuel('unpause', late.id)).toMatchObject({ code: 1, stderr: expect.stringContaining(epic) });
		await repo.fuel('pause', ids.T1);
		await repo.fuel('unpause', epic);
		expect(readyTitles(repo)).toEqual(['Late']);
		expect(await titles(repo, 'tasks', '--status', 'paused')).toEqual(['Schema']);
	});

	test('a task in progress can be paused, and comes back open', async () => {
		const { repo, ids } = accepted();
		await repo.fuel('start', ids.T1);
		expect((await repo.json('pause', ids.T1)).status).toBe('paused');
		expect((await repo.json('unpause', ids.T1)).status).toBe('open');
	});

	test('a dependency that would close a cycle is refused with the path', async () => {
		const { repo, ids } = accepted();
		const { code, stderr } = await repo.fuel('dep:add', ids.T1, ids.T3);
		expect([code, stderr]).toEqual([1, expect.stringContaining([ids.T1, ids.T3, ids.T2, ids.T1].join(' → '))]);
		expect((await repo.fuel('dep:add', ids.T1, ids.T1)).stderr).toContain('cannot wait for itself');
		expect((await repo.fuel('dep:remove', ids.T1, ids.T2)).stderr).toContain(`dep:remove ${ids.T2} ${ids.T1}`);
		await repo.json('dep:remove', ids.T2, ids.T1);
		await repo.json('dep:add', ids.T1, ids.T3);
		expect(readyTitles(repo)).toEqual(['Endpoint']);
	});

	test('blocked says what each task waits for, and which failure it is stuck behind', async () => {
		const { repo, ids } = accepted();
		await repo.fuel('update', ids.T1, '--status', 'failed');
		expect(await repo.json('blocked')).toMatchObject([
			{ id: ids.T2, waiting_for: [{ id: ids.T1, status: 'failed' }], stuck_behind: ids.T1 },
			{ id: ids.T3, waiting_for: [{ id: ids.T2, status: 'open' }], stuck_behind: ids.T1 },
		]);
		expect((await repo.fuel('blocked')).stdout).toContain(`stuck behind ${ids.T1}, which failed`);
	});

	test('an empty list says why and what to do next', async () => {
		const why = async (repo, ...args) => {
			const { code, stdout, stderr } = await repo.fuel(...args);
			expect([code, stdout]).toEqual([0, '']);
			return stderr;
		};
		expect(await why(project(), 'tasks')).toMatch(/No tasks yet.\n.*fuel plan/);
		const { repo, epic, ids } = accepted(undefined, { paused: true });
		expect(await why(repo, 'ready')).toMatch(new RegExp(`3 paused.\n.*fuel unpause ${epic}`));
		await repo.fuel('unpause', epic);
		expect(await why(repo, 'ready', '--lane', 'qa')).toContain('matches these filters');
		await repo.fuel('update', ids.T1, '--status', 'failed');
		expect(await why(repo, 'ready')).toMatch(/2 blocked, 1 failed.\n.*fuel retry/);
		await repo.fuel('done', ...Object.values(ids));
		expect(await why(repo, 'tasks')).toMatch(/Every task is finished: 3 done.\n.*--all/);
	});
});

describe('views', () => {
	test('status counts tasks and epics, and names the plans that wait', async () => {
		const { repo, ids } = accepted();
		await repo.fuel('done', ids.T1);
		await repo.fuel('draft-plan', 'Next');
		expect((await repo.fuel('status')).stdout).toBe(
			'Tasks  3: 1 ready, 1 blocked, 1 done\nEpics  1: 1 in progress\nPlan   .fuel/plans/draft-next.md (draft)\n',
		);
		expect(await repo.json('status')).toMatchObject({ tasks: { total: 3, open: 2, ready: 1 }, epics: { total: 1 } });
	});

	test('tree draws each task once, under its last blocker', async () => {
		const { repo, ids } = accepted(
			'# Shop\n- [x] T1 A\n- [ ] T2 B\n  - after: T1\n- [ ] T3 C\n  - after: T1\n- [ ] T4 D\n  - after: T2, T3\n- [ ] T5 E\n',
		);
		expect((await repo.fuel('tree')).stdout.replace(/[ef]-[0-9a-f]{6} /g, '').split('\n')).toEqual([
			'Shop (in_progress, 1/5)',
			'├─ T1 A  [done]',
			'│  ├─ T2 B',
			'│  └─ T3 C',
			'│     └─ T4 D  also after T2',
			'└─ T5 E',
			'',
		]);
		expect((await repo.json('tree', ids.T2))[0].tasks.map(({ title }) => title)).toEqual(['A', 'B', 'D']);
	});

	test('tree --mermaid has every edge, and no title can break out of its label', async () => {
		const repo = project();
		const first = await repo.json('add', 'Say "hi"] --> <b>`x`</b> %%{init}%%');
		const second = await repo.json('add', 'end', '--blocked-by', first.id);
		const [from, to] = [first, second].map(({ id }) => id.replace('-', '_'));
		expect((await repo.fuel('tree', '--mermaid')).stdout.split('\n')).toEqual([
			'```mermaid',
			'flowchart TD',
			expect.stringMatching(new RegExp(`^  ${from}\\["[^"<>\`%\\]]+"\\]$`)),
			`  ${to}["${second.id} end"]`,
			`  ${from} --> ${to}`,
			'```',
			'',
		]);
	});
});
