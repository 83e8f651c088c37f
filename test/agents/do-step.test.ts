// Claude Code in the do step: its shell, its extras, and a message in mid-turn.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fuelBin, until } from '../../harness/test-project.js';
import { call, inOrder, startScriptedApi } from '../../harness/scripted-api.js';
import { project } from '../support/project.js';
import { agentOf, ask, open } from './support/ask.js';

const answer = (word = 'done') => call('StructuredOutput', { word });
const bash = (command, more) => call('Bash', { command, ...more });
const write = { access: 'write' };
const hindrances = (events) => events.filter(({ type }) => type === 'hindered').map(({ text }) => text);

test("the shell may change files that Claude Code guards, but gets round none of the user's rules", async () => {
	const repo = project();
	repo.write({ '../home/.claude/settings.json': '{"permissions": {"ask": ["Bash(git tag:*)"]}}' });
	await repo.script(
		inOrder(
			bash('mkdir -p .husky .vscode && echo a > .husky/pre-commit && echo {} > .vscode/settings.json'),
			bash('echo a=b > .npmrc'),
			bash('touch .npmrc && git tag v1'),
			answer(),
		),
	);
	const { events } = await ask(repo, agentOf(), write);
	expect(repo.git('status', '--porcelain')).toBe('?? .husky/\n?? .npmrc\n?? .vscode/');
	expect([repo.git('tag'), hindrances(events)]).toEqual(['', ['Denied: Bash touch .npmrc && git tag v1']]);
});

test('a slow command is not moved to the background, and the model hears that it was ended', async () => {
	const repo = project();
	const api = await repo.script(inOrder(bash('node -e "setTimeout(() => {}, 200000)"', { timeout: 500 }), answer()));
	await ask(repo, agentOf(), write);
	expect(api.requests[1].results).toEqual([{ text: expect.stringContaining('timed out'), isError: true }]);
});

test("base_url and its key win over the user's Claude Code settings", async () => {
	const repo = project();
	const theirs = await repo.script(() => answer('theirs'));
	const ours = await startScriptedApi(() => answer('ours'));
	repo.defer(() => ours.close());
	const env = { ANTHROPIC_BASE_URL: theirs.url, ANTHROPIC_API_KEY: 'their-key', ANTHROPIC_AUTH_TOKEN: 'their-token' };
	repo.write({ '../home/.claude/settings.json': JSON.stringify({ env }) });
	repo.env.OUR_KEY = 'our-key-0123456789';
	await ask(repo, agentOf({ type: 'claude', base_url: ours.url, api_key_env: 'OUR_KEY' }), write);
	await ask(repo, agentOf({ type: 'claude', base_url: ours.url }));

	expect([theirs.requests.length, ours.requests.length]).toEqual([0, 2]);
	expect(ours.requests[0].headers['x-api-key']).toBe(repo.env.OUR_KEY);
	expect(JSON.stringify(ours.requests[0].headers)).not.toContain('their-');
});

test('a message arrives with the next result, or gets an answer of its own when it comes too late for that', async () => {
	const repo = project();
	const telling = (text, reply) => async () => {
		await until(() => context.tell(text));
		return reply;
	};
	const api = await repo.script(inOrder(telling('Use tabs.', bash('sleep 1')), answer('first'), answer('second')));
	const context = open(repo, agentOf(), write);
	let isTold = false;
	const { result } = await context.ask({
		log(_, line) {
			// The result is written by now, and Fuel has yet to read it.
			if (!isTold && line.includes('"type":"result"')) isTold = context.tell('/And a test.');
		},
	});
	expect(api.requests.slice(1).map(({ last }) => last)).toEqual([
		expect.stringContaining('Use tabs.'),
		expect.stringContaining('/And a test.'),
	]);
	expect(result).toMatchObject({ output: { word: 'second' }, usage: { inputTokens: 3000 } });
	expect(context.tell('Nobody is working.')).toBe(false);
});

test('the cost is known in mid-turn, and a later question keeps to its own limit', async () => {
	const repo = project();
	const replies = [answer(), bash('true')];
	const costs = [];
	// The cost is asked for beside the next request, whose reply would count too if it came first.
	await repo.script(() => replies.shift() ?? until(() => costs.length > 0).then(() => bash('true')));
	const context = open(repo, agentOf(), write);
	const { costUsd } = (await context.ask({ maxCostUsd: 10 })).result.usage;
	const onEvent = ({ usage }) => usage?.costUsd > costUsd / 2 && costs.push(usage.costUsd);
	const { result } = await context.ask({ maxCostUsd: costUsd * 1.5, onEvent });
	expect(costs[0]).toBeCloseTo(costUsd, 4);
	expect(result.failure.kind).toBe('budget');
	expect(result.usage.costUsd).toBeLessThan(1);
});

const markdown = (name, { text, model = '' }) =>
	`---\nname: ${name}\ndescription: About ${name}\n${model}---\n${text}\n`;

test("it can be given the user's skills, subagents and named MCP servers", async () => {
	const starts = (name) => ({ command: 'touch', args: [name] });
	const repo = project({
		'.claude/agents/tester.md': markdown('tester', { text: 'You test.' }),
		'.mcp.json': JSON.stringify({ mcpServers: { unnamed: starts('unnamed'), broken: { command: 'false' } } }),
	});
	const skill = join(repo.home, '.claude/skills/style');
	repo.write({
		'../home/.claude/skills/style/SKILL.md': markdown('style', { text: 'See more.md.' }),
		'../home/.claude/skills/style/more.md': 'Use tabs.',
		'../home/.claude/agents/helper.md': markdown('helper', { text: 'You help.', model: 'model: haiku\n' }),
		'../home/.claude.json': JSON.stringify({ mcpServers: { work: { command: 'node', args: [fuelBin, 'mcp'] } } }),
		'../home/private.txt': 'Not for the model.',
	});
	const subagent = (more) => call('Agent', { subagent_type: 'helper', description: 'Help', prompt: 'Help.', ...more });
	const api = await repo.script(
		inOrder(
			call('Skill', { skill: 'style' }),
			call('Read', { file_path: join(skill, 'more.md') }),
			call('mcp__work__list_ready'),
			subagent({ isolation: 'worktree' }),
			subagent(),
			bash('touch helped'),
			'Helped.',
			answer(),
		),
	);
	const settings = {
		type: 'claude',
		model: 'opus',
		tools: ['Read', 'Bash', 'Skill', 'Agent'],
		mcp_servers: ['work', 'broken'],
	};
	const { result, events } = await ask(repo, agentOf(settings), { ...write, prompt: `See @${repo.home}/private.txt` });

	expect(result.output).toEqual({ word: 'done' });
	expect(api.requests[2].last).toContain('Use tabs.');
	expect(api.requests[3].last).toContain('"tasks":[]');
	expect(api.requests[5].system).toContain('You help.');
	const everything = JSON.stringify(api.requests[3].body);
	expect(['About style', 'About tester', 'Not for the model'].map((text) => everything.includes(text))).toEqual([
		true,
		true,
		false,
	]);
	expect([repo.exists('helped'), repo.exists('unnamed')]).toEqual([true, false]);
	expect(hindrances(events)).toEqual(['The MCP server broken did not start (failed).', 'Denied: Task Help']);
	expect(readdirSync(repo.env.TMPDIR).join()).not.toContain('fuel-agent');

	const { problem } = await agentOf({ type: 'claude', mcp_servers: ['wrok'] }).inspect({
		cwd: repo.root,
		env: repo.env,
	});
	expect(problem).toMatchObject({
		message: expect.stringContaining('no MCP server "wrok"'),
		hint: expect.stringContaining('work'),
	});
});
