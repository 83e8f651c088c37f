import { expect, test } from 'vitest';
import { project } from '../../support/project.js';
import { inOrder } from '../../../harness/scripted-api.js';
import { agentOf, ask } from '../support/ask.js';
import { serve } from '../../../harness/vendors.js';

test.each([
	['codex', undefined, 'Codex is not logged in.'],
	['gemini', undefined, 'Gemini CLI is not logged in.'],
	['opencode', 'openai/gpt-5', 'OpenCode is not logged in to openai.'],
	['opencode', undefined, 'OpenCode is not logged in, and would send your code to one of its free hosted models.'],
])('%s with the model %s tells a missing login before any step', async (type, model, message) => {
	const repo = project();
	const { program } = (await serve(repo, type, inOrder())).settings;
	const env = { ...repo.env, ANTHROPIC_API_KEY: undefined };
	const { problem } = await agentOf({ type, program, model }).inspect({ cwd: repo.root, env });
	expect(problem).toMatchObject({ kind: 'login', message });
});

test.each(['codex', 'gemini', 'opencode'])('an argument that %s does not take uses no attempt', async (type) => {
	const repo = project();
	const { settings } = await serve(repo, type, inOrder());
	const { result } = await ask(repo, agentOf({ ...settings, args: ['--no-such-flag'] }));
	expect(result.failure).toMatchObject({ kind: 'unavailable', hint: expect.stringContaining("agent's args") });
});
