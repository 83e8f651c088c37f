import { expect, test } from 'vitest';
import { loopModel } from '../../harness/loop-model.js';
import { call } from '../../harness/scripted-api.js';
import { trackerOf } from '../support/tracker.js';
import {
	addTask,
	converse,
	draft,
	editPlan,
	eventsOf,
	input,
	plan,
	proposal,
	propose,
	scripted,
	writePlan,
} from './planning.js';

const complete = 'Planning complete! Run `fuel consume` to begin execution';
const criteriaOnly = plan.slice(0, plan.indexOf('## Tasks')).replace('pre-planned', 'self-guided');

test('a pre-planned conversation ends in released tasks in dependency order', async () => {
	const { repo, api } = await scripted([call('Read', { file_path: 'README.md' }), ...proposal()]);
	const { code, stdout, stderr } = await repo.fuel('plan', input('Rate limit the API', '', 'yes', 'Y'));
	expect([code, stderr]).toEqual([0, '']);
	for (const text of [
		'claude-opus-4-5-20251101 · paid by an API key',
		'What would you like to build?',
		'Read README.md',
		'Should this be self-guided or pre-planned?',
		'Wave 2  T2 Apply it in the middleware',
		'$ node test/bucket.js',
		'$ node test/limit.js',
		complete,
	]) {
		expect(stdout).toContain(text);
	}
	expect(api.requests[1].last).toContain('# Example');

	const [epic] = trackerOf(repo).epics();
	const [bucket, middleware] = trackerOf(repo).tasks();
	expect(epic).toMatchObject({ title: 'Rate limit the API', status: 'open', self_guided: false });
	expect(middleware.blocked_by).toEqual([bucket.id]);
	expect(trackerOf(repo).ready()).toEqual([bucket]);
	expect(repo.plans()).toEqual([`.fuel/plans/rate-limit-the-api-${epic.id}.md`]);
	expect(repo.git('status', '--porcelain', '-uall').split('\n')).toEqual([
		'?? .fuel/.gitignore',
		`?? ${epic.plan_file}`,
	]);
});

test('--json gives the states in order, and the mode is asked only once', async () => {
	const { repo } = await scripted([...proposal(), [addTask, propose], 'Added.']);
	const { stdout } = await repo.fuel('plan', '--json', input('Rate limit', 'pre-planned', 'Add docs too', 'yes', 'no'));
	const events = eventsOf(stdout);
	expect(events.flatMap(({ state }) => state ?? [])).toEqual([
		'initial',
		'planning',
		'refining',
		'choosing_mode',
		'ready_to_create',
		'refining',
		'ready_to_create',
		'awaiting_transition',
		'refining_after_epic',
	]);
	expect(events.flatMap(({ question }) => question?.kind ?? [])).toEqual(['mode', 'create', 'create', 'transition']);
	expect(events.at(-1)).toMatchObject({ type: 'end', reason: 'quit', exit_code: 0 });
	expect(
		trackerOf(repo)
			.tasks()
			.map(({ status }) => status),
	).toEqual(['paused', 'paused', 'paused']);
	expect(trackerOf(repo).ready()).toEqual([]);
});

test.each([
	['the answer', [], ['self-guided']],
	['--selfguided', ['--selfguided'], []],
])('self-guided by %s creates one task, whatever the planner recommended', async (_, flags, answers) => {
	const { repo } = await scripted(proposal());
	await repo.fuel('plan', '-m', 'Rate limit', ...flags, input(...answers, 'yes', 'no'));
	const [epic] = trackerOf(repo).epics();
	expect(epic).toMatchObject({ self_guided: true, status: 'paused', tasks_total: 1 });
	expect(repo.read(epic.plan_file)).toContain('Mode: self-guided');
});

test('a plan that does not fit the mode goes back to the planner, which cannot change the mode', async () => {
	const { repo, api } = await scripted([
		...proposal(criteriaOnly),
		...proposal(plan.replace('pre-planned', 'self-guided')),
	]);
	await repo.fuel('plan', input('Rate limit', '2', 'yes', 'no'));
	expect(api.requests[2].last).toContain('a pre-planned plan needs');
	expect(trackerOf(repo).epics()).toMatchObject([{ self_guided: false, tasks_total: 2 }]);
});

test('only yes or y, alone, creates the epic', async () => {
	const { repo, api } = await scripted([...proposal(), 'Epic created! The user said yes.', 'Noted.', 'Noted.']);
	const chat = converse(repo, '--preplanned', '-m', 'Rate limit');
	expect(await chat.next()).toBe('create');
	for (const answer of ['', 'no', 'yes please', 'ok']) {
		expect(await chat.send(answer)).toBe('waiting');
		expect(await chat.send('/approve')).toBe('create');
	}
	expect(await chat.send('n')).toBe('waiting');
	expect(await chat.send('yes')).toBe('waiting');
	expect(api.requests.slice(2).map(({ last }) => last.split('\n').at(-1))).toEqual(['yes please', 'ok', 'yes']);
	expect(repo.exists('.fuel/fuel.db')).toBe(false);

	await chat.send('/approve');
	expect(await chat.send('/plan')).toBe('create');
	expect(await chat.send('  YES ')).toBe('transition');
	expect(trackerOf(repo).epics()).toMatchObject([{ status: 'paused' }]);
});

test.each([
	['mode', [], []],
	['create', [''], []],
	['transition', ['', 'yes'], ['paused']],
])('the end of input at the %s question is no yes, and loses nothing', async (_, answers, statuses) => {
	const { repo } = await scripted(proposal());
	const { code, stdout } = await repo.fuel('plan', input('Rate limit', ...answers));
	expect(code).toBe(0);
	expect(stdout).toContain('Resume it with `fuel plan ');
	expect(
		trackerOf(repo)
			.epics()
			.map(({ status }) => status),
	).toEqual(statuses);
	expect(repo.plans()).toHaveLength(1);
});

test('feedback at the second question keeps the epic paused, and its changes need their own yes', async () => {
	const { repo, api } = await scripted([...proposal(), [addTask, propose], 'Added.']);
	const chat = converse(repo, '--preplanned', '-m', 'Rate limit');
	await chat.next();
	await chat.send('y');
	expect(await chat.send('First add the docs')).toBe('apply');
	expect(api.requests[2].last).toMatch(/created epic e-\w+, paused/);
	expect(trackerOf(repo).tasks()).toHaveLength(2);
	expect(await chat.send('yes')).toBe('transition');
	expect(await chat.send('')).toBe('waiting');
	expect(trackerOf(repo).epics()).toMatchObject([{ status: 'paused', tasks_total: 3 }]);
});

test('a file that changed since the preview is shown again', async () => {
	const { repo } = await scripted(proposal());
	const chat = converse(repo, '--preplanned', '-m', 'Rate limit');
	await chat.next();
	repo.write({ [draft]: repo.read(draft).replace('node test/bucket.js', 'node other.js') });
	expect(await chat.send('yes')).toBe('create');
	expect(trackerOf(repo).epics()).toEqual([]);
	expect(chat.events().findLast(({ type }) => type === 'preview').preview.verify[0].command).toBe('node other.js');
	await chat.send('yes');
	expect(trackerOf(repo).tasks()[0].verify).toEqual(['node other.js']);
});

test('findings go back in the same turn, and a plan with errors cannot be proposed', async () => {
	const cyclic = plan.replace('  - verify: `node test/bucket.js`', '  - after: T2');
	const { repo, api } = await scripted([
		propose,
		writePlan(cyclic),
		propose,
		editPlan('nowhere', 'x'),
		// Not a key: the header's time of day can hold one.
		editPlan('- [ ] ', 'x'),
		'I give up.',
	]);
	const { stdout } = await repo.fuel('plan', input('Rate limit'));
	const [early, written, refused, missing, ambiguous] = api.requests.slice(1).map(({ results }) => results[0]);
	expect(early).toMatchObject({ isError: true, text: expect.stringContaining('no plan yet') });
	expect(written.text).toMatch(/error, line \d+: dependency cycle: T1 → T2 → T1/);
	expect(refused).toMatchObject({ isError: true, text: expect.stringContaining('T1 → T2 → T1') });
	expect([missing.text, ambiguous.text]).toEqual([
		expect.stringContaining('occurs 0 times'),
		expect.stringContaining('occurs 3 times'),
	]);
	expect(stdout).not.toContain('Should this be');
});

test('resuming a paused epic sends its plan, its tasks and the earlier conversation', async () => {
	const { repo, api } = await scripted([
		...proposal(),
		call('mcp__fuel__list_work', { query: 'MIDDLEWARE' }),
		[addTask, propose],
		'Added.',
	]);
	await repo.fuel('plan', '--preplanned', input('Limit by API key', 'yes', 'no'));
	const [{ id }] = trackerOf(repo).epics();
	trackerOf(repo).update(`${id}/T1`, { status: 'done' });

	const { stdout } = await repo.fuel('plan', id.slice(2, 6).replace(/^\d+$/, 'e-$&'), input('Add docs', 'yes', 'no'));
	expect(api.requests[2].all).toMatch(/Limit by API key[^]*The plan is ready\./);
	for (const text of ['- [x] T1 Add a token bucket', `${id}/T1 [done]`]) expect(api.requests[2].last).toContain(text);
	expect(api.requests[3].results[0].text).toMatch(
		/Epics, newest first:\n\(none\)\n\n.*\n.*T2 \[paused\] Apply it in the middleware$/m,
	);
	expect(stdout).toMatch(/add +T3 Document the limit/);

	const unchanged = await repo.fuel('plan', id, input('/approve', 'yes'));
	expect(unchanged.stdout).not.toContain('Apply these');
	expect(unchanged.stdout).toContain(complete);
	expect(trackerOf(repo).ready()).toHaveLength(2);

	const refused = await repo.fuel('plan', id);
	expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining(`fuel pause ${id}`)]);
});

test('the planner hears why a task failed', async () => {
	const { repo } = await scripted([], { [draft]: plan });
	const api = await repo.script(
		loopModel({ do: { stop: 'replan_required', summary: 'There is no middleware.' }, otherwise: () => 'I see.' }),
	);
	trackerOf(repo).accept(draft);
	await repo.fuel('go');
	const [{ id }] = trackerOf(repo).epics();
	trackerOf(repo).pause([id]);
	await repo.fuel('plan', id, input('What happened?'));
	expect(api.requests.at(-1).last).toContain('[failed: replan_required] Add a token bucket\n  There is no middleware.');
});

test("the planner cannot point a draft at another epic, or drop an epic's notes", async () => {
	const { repo } = await scripted([], { 'other.md': `${plan}\n## Progress Log\n\n- Began\n` });
	trackerOf(repo).accept('other.md', { paused: true });
	const [epic] = trackerOf(repo).epics();
	const hijack = plan.replace('Rate limit the API', `Mine (${epic.id})`).replace('Mode:', 'Created: 1999-01-01\nMode:');
	const replies = [writePlan(hijack), 'Done.', writePlan(), 'Done.'];
	await repo.script(() => replies.shift());

	await repo.fuel('plan', input('Go'));
	expect(repo.read('.fuel/plans/draft-mine.md')).toMatch(/^# Epic: Mine\n\nMode: pre-planned\nCreated: 2/);
	await repo.fuel('plan', epic.id, input('Rewrite it'));
	expect(repo.read(epic.plan_file)).toContain(`# Epic: Rate limit the API (${epic.id})`);
	expect(repo.read(epic.plan_file)).toContain('## Progress Log\n\n- Began');
});

test('the question of the mode takes /mode and no other number, and a command that ends a question says so', async () => {
	const { repo, api } = await scripted(proposal());
	const { stdout } = await repo.fuel('plan', input('Go', '3', '/mode self-guided', '/undo'));

	expect(stdout).toMatch(/Answer 1 or 2[^]*with its one task\?[^]*Not answered\. \/approve asks again\./);
	expect(api.requests).toHaveLength(2);
});
