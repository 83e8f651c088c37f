// What other terminals, folders and worktrees do to a conversation.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { trackerOf } from '../support/tracker.js';
import { addTask, converse, draft, input, plan, proposal, propose, scripted, writePlan } from './planning.js';

async function atFirstQuestion(...laterReplies) {
	const { repo } = await scripted([...proposal(), ...laterReplies]);
	const chat = converse(repo, '--preplanned', '-m', 'Go');
	expect(await chat.next()).toBe('create');
	return { repo, chat };
}

const errorsOf = (chat) => chat.events().flatMap(({ type, code }) => (type === 'error' ? [code] : []));

test('a draft that is accepted elsewhere is followed, and becomes no second epic', async () => {
	const { repo, chat } = await atFirstQuestion([addTask, propose], 'Added.');
	trackerOf(repo).accept(draft);
	const [{ id, plan_file }] = trackerOf(repo).epics();
	trackerOf(repo).pause([id]);

	expect(await chat.send('yes')).toBe('transition');
	expect(await chat.send('Document it too')).toBe('apply');
	expect(await chat.send('yes')).toBe('transition');
	expect(trackerOf(repo).epics()).toMatchObject([{ id, tasks_total: 3 }]);
	expect(repo.plans()).toEqual([plan_file]);
});

test('a draft that is renamed is followed, with its conversation', async () => {
	const { repo, chat } = await atFirstQuestion(addTask, 'Added.');
	renameSync(repo.path(draft), repo.path('.fuel/plans/draft-limits.md'));

	expect(await chat.send('Document it too')).toBe('waiting');
	expect(repo.plans()).toEqual(['.fuel/plans/draft-limits.md']);
	expect(repo.read('.fuel/plans/draft-limits.md')).toContain('T3');
	expect(Object.keys(repo.tree()).filter((name) => name.endsWith('.json'))).toEqual([
		'.fuel/conversations/draft-limits.json',
	]);
});

test('Ctrl+C after the draft was deleted leaves no conversation behind', async () => {
	const { repo, chat } = await atFirstQuestion();
	rmSync(repo.path(draft));
	chat.child.kill('SIGINT');

	expect((await chat.result).code).toBe(130);
	expect(repo.exists('.fuel')).toBe(false);
});

test('an epic that was unpaused takes no change', async () => {
	const { repo, chat } = await atFirstQuestion([addTask, propose], 'Added.');
	await chat.send('yes');
	expect(await chat.send('Document it too')).toBe('apply');
	await repo.json('unpause', trackerOf(repo).epics()[0].id);

	await chat.send('yes');
	expect(errorsOf(chat)).toEqual(['not_paused']);
	expect(trackerOf(repo).tasks()).toHaveLength(2);
});

test('the conversation outlives its epic', async () => {
	const { repo, chat } = await atFirstQuestion();
	expect(await chat.send('yes')).toBe('transition');
	await repo.json('remove', trackerOf(repo).epics()[0].id, '--force');

	expect(await chat.send('no')).toBe('waiting');
	chat.child.stdin.end();
	expect(await chat.result).toMatchObject({ code: 0, stderr: '' });
});

test('/quit leaves though the plan cannot be read', async () => {
	const { repo, chat } = await atFirstQuestion();
	rmSync(repo.path(draft));
	mkdirSync(repo.path(draft));

	expect(await chat.send('/quit')).toBe('end');
	expect(chat.stdout).toContain(`${draft} cannot be read: it is a folder.`);
	expect((await chat.result).code).toBe(0);
});

test('a conversation that cannot be stored says so once, and its plan goes on', async () => {
	const { repo } = await scripted(proposal(), { '.fuel/conversations': 'in the way' });
	const { stdout, stderr } = await repo.fuel('plan', '--preplanned', input('Go'));

	expect(stderr).toMatch(/^The conversation could not be stored[^\n]*\n[^\n]*\n$/);
	expect(stdout).toContain('Create this epic');
});

test('the command that resumes a draft works in the subfolder where it was printed', async () => {
	const { repo } = await scripted([writePlan(), 'Written.'], { 'src/a.js': '' });
	const cwd = repo.path('src');
	const { stdout } = await repo.fuel('plan', { ...input('Go'), cwd });

	const resumed = await repo.fuel('plan', /`fuel plan (.*)`/.exec(stdout)[1], { cwd });
	expect(resumed.stdout).toContain('Resuming "Rate limit the API"');
});

test("a draft of the same title in another worktree leaves this one's conversation alone", async () => {
	const { repo } = await scripted([writePlan(), 'Here.', writePlan(plan), 'There.']);
	const cwd = join(repo.top, 'linked');
	repo.git('worktree', 'add', '-q', cwd);
	await repo.fuel('plan', input('The first'));
	await repo.fuel('plan', { ...input('The second', '/quit', 'discard'), cwd });

	expect(repo.read('.fuel/conversations/draft-rate-limit-the-api.json')).toContain('The first');
});

test('Ctrl+C leaves a draft that another conversation has saved', async () => {
	const { repo, chat } = await atFirstQuestion();
	await repo.fuel('plan', draft, input('/save'));
	chat.child.kill('SIGINT');

	await chat.result;
	expect(repo.plans()).toEqual([draft]);
});
