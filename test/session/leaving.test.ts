import { expect, test } from 'vitest';
import { descendantsOf, isAlive, until } from '../../harness/test-project.js';
import { call } from '../../harness/scripted-api.js';
import { addTask, converse, draft, input, plan, proposal, scripted, writePlan } from './planning.js';

const hanging = { content: 'Thinking about it', hang: true };
const question = {
	questions: [
		{
			question: 'Which?',
			header: 'Key',
			multiSelect: false,
			options: ['IP', 'Key'].map((label) => ({ label, description: label })),
		},
	],
};

async function signal(chat, name) {
	const children = descendantsOf(chat.child.pid);
	expect(children).not.toEqual([]);
	chat.child.kill(name);
	const result = await chat.result;
	expect(children.filter(isAlive)).toEqual([]);
	return result;
}

test.each([
	{ state: 'initial', replies: [], lines: [], hasDraft: false },
	{ state: 'planning', replies: [hanging], lines: ['Go'], hasDraft: false, awaits: 'Thinking about it' },
	{
		state: "planning, at the planner's question",
		replies: [call('AskUserQuestion', question)],
		lines: ['Go'],
		hasDraft: false,
	},
	{ state: 'refining', replies: [writePlan(), 'Drafted.'], lines: ['Go'], hasDraft: true },
	{ state: 'choosing the mode', replies: proposal(), lines: ['Go'], hasDraft: true },
	{ state: 'ready to create', replies: proposal(), lines: ['Go', ''], hasDraft: true },
])('Ctrl+C in $state leaves nothing behind', async ({ replies, lines, hasDraft, awaits }) => {
	const { repo } = await scripted(replies);
	const before = repo.tree();
	const chat = converse(repo);
	await chat.next();
	for (const line of lines) await (awaits ? chat.type(line) : chat.send(line));
	if (awaits) await chat.waitFor(awaits);
	expect(repo.exists(draft)).toBe(hasDraft);

	expect((await signal(chat, 'SIGINT')).code).toBe(130);
	expect(repo.tree()).toEqual(before);
	expect(chat.events().some(({ type, markdown }) => type === 'discarded' && markdown.includes('T2 Apply it'))).toBe(
		hasDraft,
	);
});

test.each([
	['awaiting the transition', ['yes']],
	['refining after the epic', ['yes', 'no']],
])('Ctrl+C in %s keeps the paused epic and says how to resume', async (_, lines) => {
	const { repo } = await scripted(proposal());
	const chat = converse(repo, '--preplanned', '-m', 'Go');
	await chat.next();
	for (const line of lines) await chat.send(line);
	const { code, stdout } = await signal(chat, 'SIGINT');
	const [epic] = await repo.json('epics');
	expect([code, epic.status, epic.tasks_total]).toEqual([130, 'paused', 2]);
	expect(stdout).toContain(`fuel plan ${epic.id}`);
});

test.each(['saved', 'edited', 'resumed'])(
	"Ctrl+C puts a %s draft back, without the planner's later writes",
	async (how) => {
		const { repo } = await scripted(
			[...(how === 'resumed' ? [] : [writePlan(), 'Drafted.']), addTask, 'Added.'],
			how === 'resumed' ? { [draft]: plan } : undefined,
		);
		const chat = converse(repo, ...(how === 'resumed' ? [draft] : ['-m', 'Go']));
		await chat.next();
		if (how === 'saved') await chat.send('/save');
		if (how === 'edited') repo.write({ [draft]: repo.read(draft).replace('each client', 'each key') });
		const kept = repo.read(draft);
		await chat.send('Add docs');
		expect(repo.read(draft)).toContain('T3');

		await signal(chat, 'SIGINT');
		expect(repo.read(draft)).toBe(kept);
		expect(JSON.stringify(repo.tree(/^\.git\b/))).not.toContain('Add docs');
		expect(repo.exists('.fuel/.gitignore')).toBe(how !== 'resumed');
	},
);

test('Ctrl+C does not bring back an edit that the user undid', async () => {
	const { repo } = await scripted([], { [draft]: plan });
	const chat = converse(repo, draft);
	await chat.next();
	repo.write({ [draft]: plan.replace('each client', 'each key') });
	await chat.send('/undo');
	await signal(chat, 'SIGINT');
	expect(repo.read(draft)).toBe(plan);
});

test.each([
	['keep', true],
	['', true],
	['discard', false],
])('/quit asks, and the answer "%s" keeps the draft: %s', async (answer, isKept) => {
	const { repo } = await scripted([writePlan(), 'Drafted.']);
	const { code, stdout } = await repo.fuel('plan', input('Go', '/quit', 'what?', answer, 'never read'));
	expect([code, repo.exists('.fuel')]).toEqual([0, isKept]);
	expect(stdout).toContain('Answer keep or discard.');
});

test.each(['SIGKILL', 'SIGHUP', 'SIGTERM'])(
	'%s leaves the draft and its conversation for the next time',
	async (name) => {
		const { repo, api } = await scripted([writePlan(), 'Drafted.', 'Welcome back.']);
		const chat = converse(repo, '-m', 'Limit by API key');
		await chat.next();
		const children = descendantsOf(chat.child.pid);
		chat.child.kill(name);
		await until(() => !children.some(isAlive));

		expect((await repo.fuel('plan')).stdout).toContain(
			'A draft is waiting. Resume with `fuel plan draft-rate-limit-the-api.md`.',
		);
		await repo.fuel('plan', 'draft-rate-limit-the-api.md', input('Where were we?'));
		expect(api.requests[2].all).toMatch(/Limit by API key[^]*Saved as[^]*Drafted\.[^]*T2 Apply it/);
		expect(repo.git('status', '--porcelain', '-uall')).not.toContain('conversations');
	},
);
