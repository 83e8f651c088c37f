import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, httpError } from '../../harness/scripted-api.js';
import { keys, openTerminal } from '../../harness/terminal.js';
import { lastExchange, userWords } from '../../src/session/draft/excerpts.ts';
import { trackerOf } from '../support/tracker.js';
import { addTask, converse, draft, input, plan, proposal, propose, scripted, writePlan } from './planning.js';

const files = { 'notes.txt': 'The bucket holds 17 tokens.' };
const read = call('Read', { file_path: 'notes.txt' });
const transcript = '.fuel/conversations/draft-rate-limit-the-api.jsonl';
const leftOutside = (repo) =>
	readdirSync(repo.top, { recursive: true })
		.filter((name) => /^(home|tmp)\//.test(name))
		.map((name) => join(repo.top, name))
		.filter(
			(path) => path.includes('transcript') || (statSync(path).isFile() && readFileSync(path).includes('17 tokens')),
		);

test('an epic resumes with what was read, under the instructions of today, and shows the last exchange', async () => {
	const { repo, api } = await scripted([read, ...proposal(), 'Still here.', 'And again.'], files);
	await repo.fuel('plan', '--preplanned', input('Limit by API key', 'yes', 'no'));
	const [{ id }] = trackerOf(repo).epics();
	expect(readdirSync(repo.path('.fuel/conversations'))).toEqual([`${id}.json`, `${id}.jsonl`]);
	repo.write({ 'CLAUDE.md': 'Use tabs.' });

	const { stdout } = await repo.fuel('plan', id, input('Where were we?', '/cost'));
	expect(stdout).toContain('> Limit by API key\nThe plan is ready.\n');
	expect(stdout).toMatch(/4000 tokens in, 400 out\. The context is 1% full/);
	expect(stdout).toContain('$0.0300');
	const resumed = api.requests[3];
	expect(resumed.all).toContain('17 tokens');
	expect(resumed.system).toContain('Use tabs.');
	expect(resumed.last).toMatch(/created epic[^]*<plan path/);
	expect(resumed.last).not.toContain('Limit by API key');

	await repo.fuel('plan', id, input('Once more'));
	expect(api.requests[4].all).toMatch(/17 tokens[^]*Still here\./);
	expect(leftOutside(repo)).toEqual([]);
	await repo.json('remove', id, '--force');
	expect(readdirSync(repo.path('.fuel/conversations'))).toEqual([]);
});

test('Ctrl+C before the epic leaves no transcript anywhere', async () => {
	const { repo } = await scripted([read, writePlan(), 'Drafted.'], files);
	const chat = converse(repo, '-m', 'Go');
	await chat.next();
	expect(repo.read(transcript)).toContain('17 tokens');
	chat.child.kill('SIGINT');
	await chat.result;
	expect([repo.exists('.fuel'), leftOutside(repo)]).toEqual([false, []]);
});

test('a transcript that cannot be used gives way to the plan and the messages', async () => {
	const { repo, api } = await scripted([read, writePlan(), 'Drafted.'], files);
	await repo.fuel('plan', input('Limit by API key'));
	const stored = Object.fromEntries([transcript, transcript.slice(0, -1)].map((path) => [path, repo.read(path)]));
	for (const [name, spoil, refusal] of [
		['missing', () => rmSync(repo.path(transcript))],
		['cut short', () => repo.write({ [transcript]: stored[transcript].slice(0, 900) })],
		['refused by the API', () => {}, httpError(400, 'invalid_request_error', 'messages.1: bad block')],
	]) {
		repo.write(stored);
		spoil();
		const later = await repo.script(({ all }) => (all.includes('17 tokens') ? refusal : 'Welcome back.'));

		const { code, stdout } = await repo.fuel('plan', draft, input('Where were we?'));
		expect([code, api.failures, later.failures], name).toEqual([0, [], []]);
		expect(later.requests[0].all.includes('17 tokens'), name).toBe(refusal !== undefined);
		expect(stdout, name).toContain('Welcome back.');
		expect(later.requests.at(-1).last, name).toMatch(
			/<user>Limit by API key<\/user>\s+<planner>Drafted\.<\/planner>[^]*T2 Apply it/,
		);
	}
});

test('what was said in a turn that was cut off follows the transcript', async () => {
	const { repo, api } = await scripted(
		[read, writePlan(), 'Drafted.', addTask, { content: 'Half', hang: true }, 'Yes.'],
		files,
	);
	const chat = converse(repo, '-m', 'Go');
	await chat.next();
	chat.type('Add docs');
	await chat.waitFor('Half');
	chat.child.kill('SIGTERM');
	await chat.result;

	await repo.fuel('plan', draft, input('Done?'));
	expect(api.requests.at(-1).all).toContain('17 tokens');
	expect(api.requests.at(-1).last).toMatch(/<earlier>\s+<user>Add docs<\/user>[^]*T3 Document/);
});

test('work that is added to a finished epic waits for the second yes', async () => {
	const { repo } = await scripted([[addTask, propose], 'Added.'], { [draft]: plan });
	const { id } = trackerOf(repo).accept(draft);
	await repo.json('done', `${id}/T1`, `${id}/T2`);

	const { stdout } = await repo.fuel('plan', id, input('/approve', 'Add docs', 'yes', 'no'));
	expect(stdout).toMatch(/done, 2 of 2 tasks done[^]*the plan adds no work[^]*Move to execution/);
	expect(trackerOf(repo).epics()).toMatchObject([{ status: 'paused', tasks_total: 3 }]);
});

test('in a terminal, a running epic is paused on a yes, and left alone on a no', async () => {
	const { repo } = await scripted([], { [draft]: plan });
	const { id } = trackerOf(repo).accept(draft);
	const answer = async (word) => {
		const terminal = openTerminal(repo, ['plan', id]);
		await terminal.waitFor('Pause it');
		await terminal.type(word);
		return terminal;
	};
	expect((await (await answer('no')).result).code).toBe(1);
	expect(trackerOf(repo).ready()).toHaveLength(1);

	const terminal = await answer('ｙｅｓ');
	await terminal.waitFor(`Paused ${id}`);
	terminal.press(keys.ctrlD);
	expect((await terminal.result).code).toBe(0);
	expect(trackerOf(repo).ready()).toEqual([]);
});

test('when Claude Code compacts in the middle of a turn, the next request has the whole plan', async () => {
	const own = `${plan}\n## Mine\n\n${'A line of my own.\n'.repeat(900)}The last line.\n`;
	const full = { content: read, usage: { input_tokens: 190_000 } };
	const { repo, api } = await scripted(['Hello.', full, '<summary>They talked.</summary>', addTask, 'Added.'], {
		...files,
		[draft]: own,
	});
	const env = { CLAUDE_CODE_AUTO_COMPACT_WINDOW: '100000' };
	const { stdout } = await repo.fuel('plan', draft, { ...input('Hi', 'Add docs'), env });

	expect(api.requests[3].all).not.toContain('Hello.');
	for (const text of ['They talked.', `<plan path="${draft}">`, 'The last line.'])
		expect(api.requests[3].all).toContain(text);
	expect(stdout).toContain('Claude Code summarised the conversation');
	expect(repo.read(draft)).toContain('T3');
});

test('/compact starts again from a summary and the plan, which a later resume keeps', async () => {
	const { repo, api } = await scripted([read, writePlan(), 'Drafted.', 'They want limits.', 'Going on.'], files);
	const { stdout } = await repo.fuel('plan', input('/compact', 'Go', '/compact keep the numbers'));
	expect(stdout).toMatch(/nothing to compact[^]*now starts from a summary/);
	expect(api.requests[3].last).toContain('keep the numbers');

	await repo.fuel('plan', draft, input('Next'));
	expect(api.requests[4].all).toMatch(/<summary>They want limits\.<\/summary>[^]*T2 Apply it/);
	expect(api.requests[4].all).not.toMatch(/17 tokens|Drafted/);
});

test("the user's words are what they said, with the questions and the document but no other text", () => {
	const entries = [
		{
			role: 'user',
			text: 'Plan it',
			preamble: '<fuel>Check it.</fuel>\n<document path="a.md">\nNo Redis\n</document>',
		},
		{ role: 'planner', text: 'I read it.\nShould admins be exempt?' },
		{ role: 'user', text: 'yes' },
		{ role: 'fuel', text: '<fuel>Created.</fuel>' },
		{ role: 'planner', text: 'Pick a key', kind: 'question' },
		{ role: 'user', text: 'By address' },
		{ role: 'planner', text: 'Done.' },
	];
	expect(userWords(entries).split('\n')).toEqual([
		'<document path="a.md">',
		'No Redis',
		'</document>',
		'<user>Plan it</user>',
		'<asked>Should admins be exempt?</asked>',
		'<user>yes</user>',
		'<asked>Pick a key</asked>',
		'<user>By address</user>',
	]);
	expect(lastExchange(entries.slice(0, 2)).message).toBe('Plan it');
	expect(lastExchange(entries.slice(0, 4))).toEqual({ message: 'yes', reply: '' });
	expect(lastExchange(entries)).toEqual({ message: '', reply: 'Done.' });
	expect(userWords(Array(500).fill({ role: 'user', text: 'x'.repeat(9000) })).length).toBeLessThan(16_100);
});
