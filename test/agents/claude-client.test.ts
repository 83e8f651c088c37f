import { expect, test } from 'vitest';
import { ClaudeClient } from '../../src/agents/claude/client.ts';
import { isSameModel, normalizeModel } from '../../src/agents/claude/model.ts';
import { readOnlyLaunch } from '../../src/agents/claude/read-only.ts';
import { project } from '../support/project.js';
import { isAlive } from '../../harness/test-project.js';
import { call, inOrder } from '../../harness/scripted-api.js';

const model = 'claude-opus-4-5-20251101';

test('one process takes several turns, calls tools in this process, and is gone after close', async () => {
	const repo = project();
	const api = await repo.script(inOrder(call('mcp__fuel__echo', { word: 'hi' }), 'Echoed.', 'Again.'));
	const echo = {
		name: 'echo',
		description: 'Echoes',
		inputSchema: { type: 'object' },
		call: ({ word }) => ({ text: `${word}!` }),
	};
	const client = new ClaudeClient({
		...readOnlyLaunch(['Read'], repo.env),
		cwd: repo.root,
		model,
		systemPrompt: 'Be brief.',
		tools: [echo],
	});
	repo.defer(() => client.close());
	expect(await client.started).toEqual({ info: { version: '2.1.358', payer: 'an API key (ANTHROPIC_API_KEY)' } });

	const events = [];
	const first = await client.send('One', (event) => events.push(event.type));
	const second = await client.send('Two', () => {});
	expect(events).toEqual([
		'model',
		'message_start',
		'tool_start',
		'tool',
		'tool_result',
		'message_start',
		'text',
		'text_end',
	]);
	expect(api.requests[1].results).toEqual([{ text: 'hi!', isError: false }]);
	expect([first.text, second.text]).toEqual(['Echoed.', 'Again.']);
	expect(second.usage.costUsd).toBeCloseTo(first.usage.costUsd / 2);

	await client.close();
	expect(isAlive(client.pid)).toBe(false);
});

test.each([
	[model, model, true],
	['claude-opus-4-5', model, true],
	['opus', 'claude-opus-5', true],
	['us.anthropic.claude-opus-4-5-20251101-v1:0', model, true],
	['claude-opus-4-5@20251101', model, true],
	['Opus', 'claude-opus-5-6', true],
	['fable', 'claude-fable-5-2', true],
	['best', 'claude-fable-5-2', true],
	['arn:aws:bedrock:us-east-1:123:application-inference-profile/k3x9', model, true],
	['team-opus-2', model, true],
	[model, 'planning-eu', true],
	[model, 'anthropic/claude-opus-4.5', true],
	[model, 'claude-4.5-opus', true],
	['claude-opus-4-0', 'claude-opus-4-20250514', true],
	['claude-opus-5-6[1m]', 'claude-opus-5-6', true],
	[model, 'anthropic/claude-opus-4.1', false],
	[model, 'claude-3-opus-20240229', false],
	[model, 'openai/gpt-5', false],
	['opus', 'claude-sonnet-4-5', false],
	['claude-opus-4', model, false],
	[model, 'claude-opus-4-5-20260101', false],
])('asking for %s and hearing from %s is the same model: %s', (asked, answered, isSame) => {
	expect(isSameModel(asked, answered)).toBe(isSame);
});

test('the spelling opus-4-5-20250101 means Opus 4.5', () => {
	expect(normalizeModel('opus-4-5-20250101')).toBe(model);
});
