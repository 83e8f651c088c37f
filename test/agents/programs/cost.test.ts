import { expect, test } from 'vitest';
import { project } from '../../support/project.js';
import { call } from '../../../harness/scripted-api.js';
import { agentOf, ask } from '../support/ask.js';
import { serve } from '../../../harness/vendors.js';

test('OpenCode is held to a dollar limit where it knows the price', async () => {
	const repo = project();
	const prices = { provider: { local: { models: { model: { cost: { input: 1000, output: 0 } } } } } };
	repo.write({ '../home/.config/opencode/opencode.json': JSON.stringify(prices) });
	const { settings } = await serve(repo, 'opencode', ({ all }) => call('fuel_search', { pattern: `x${all.length}` }));
	const { result } = await ask(repo, agentOf(settings), { maxCostUsd: 1.5 });
	expect(result.failure.kind).toBe('budget');
	expect(result.usage.costUsd).toBeGreaterThanOrEqual(2);
});
