import { expect, test } from 'vitest';
import { project, userSettings, writeIn } from '../support/project.js';
import { call, httpError } from '../../harness/scripted-api.js';
import { draft, input, plan, scripted, writePlan } from './planning.js';

const opus = 'claude-opus-4-5-20251101';
const newest = 'claude-opus-5-6';

test.each([
	['nothing', [], {}, opus],
	['the spelling opus-4-5-20250101', ['--model', 'opus-4-5-20250101'], {}, opus],
	[
		'the configuration',
		[],
		{ '.fuel/config.yaml': 'planner:\n  model: claude-sonnet-4-5-20250929' },
		'claude-sonnet-4-5-20250929',
	],
	['the flag over the configuration', ['--model', opus], { '.fuel/config.yaml': 'planner:\n  model: haiku' }, opus],
])("the model is chosen by %s, not by the environment or Claude Code's settings", async (_, flags, files, model) => {
	const { repo, api } = await scripted(['Hello.'], files);
	userSettings(repo, { model: 'haiku', env: { ANTHROPIC_MODEL: 'haiku' } });
	const { code } = await repo.fuel('plan', ...flags, { ...input('Hi'), env: { ANTHROPIC_MODEL: 'haiku' } });
	expect([code, api.requests[0].body.model]).toEqual([0, model]);
});

test('when another model answers, Fuel says so and uses nothing of the answer', async () => {
	const { repo } = await scripted([{ content: ['Hello from elsewhere.', writePlan()], model: 'claude-haiku-4-5' }]);
	const { code, stdout, stderr } = await repo.fuel('plan', input('Hi'));
	expect([code, stderr]).toEqual([1, expect.stringContaining(`asked for ${opus}, but claude-haiku-4-5 answered`)]);
	expect(stdout).not.toContain('elsewhere');
	expect(repo.exists('.fuel')).toBe(false);
});

test.each([
	['an alias in capitals', 'Opus', {}, undefined],
	['the alias best', 'best', {}, undefined],
	['an alias mapped to a deployment', 'opus', { env: { ANTHROPIC_DEFAULT_OPUS_MODEL: 'planning-eu' } }, opus],
	[
		'an alias mapped to another family',
		'opus',
		{ env: { ANTHROPIC_DEFAULT_OPUS_MODEL: 'claude-sonnet-4-5' } },
		undefined,
	],
	[
		'an id mapped to a profile',
		opus,
		{ modelOverrides: { [opus]: 'arn:aws:bedrock:x:1:application-inference-profile/a' } },
		undefined,
	],
])('the lock takes %s', async (_, asked, settings, model) => {
	const { repo } = await scripted([{ content: 'Hello.', model }]);
	userSettings(repo, settings);
	expect(await repo.fuel('plan', '--model', asked, input('Hi'))).toMatchObject({
		code: 0,
		stdout: expect.stringContaining('Hello.'),
	});
});

test('behind a name that says nothing, the first model that answers is locked', async () => {
	const { repo } = await scripted([
		{ content: 'One.', model: opus },
		{ content: 'Two.', model: 'claude-haiku-4-5' },
	]);
	const { code, stdout, stderr } = await repo.fuel('plan', '--model', 'planning-eu', input('Hi', 'More'));
	expect([code, stdout.match(/One\.|Two\./g), stderr]).toEqual([
		1,
		['One.'],
		expect.stringContaining('claude-haiku-4-5 answered'),
	]);
});

test("the user's settings do not weaken the planner, and its cache lasts an hour", async () => {
	const { repo, api } = await scripted(['Hello.']);
	writeIn(repo.home, { '.claude/output-styles/terse.md': '---\nname: terse\n---\nOne word only.' });
	userSettings(repo, {
		alwaysThinkingEnabled: false,
		effortLevel: 'low',
		outputStyle: 'terse',
		promptCacheTtl: '5m',
		env: { MAX_THINKING_TOKENS: '0', CLAUDE_CODE_EFFORT_LEVEL: 'low' },
	});
	await repo.fuel('plan', input('Hi'));
	const { body } = api.requests[0];
	expect(body).toMatchObject({ thinking: { type: 'enabled' }, output_config: { effort: 'high' } });
	expect(body.system.at(-1).cache_control.ttl).toBe('1h');
	expect(JSON.stringify(body)).not.toContain('One word only');
});

async function retired() {
	const repo = project({ [draft]: plan });
	userSettings(repo, { fallbackModel: ['haiku'] });
	const api = await repo.script(({ body, tools, results }) => {
		if (body.model === opus) return httpError(404, 'not_found_error', `model: ${opus}`);
		return tools.includes('StructuredOutput') && results.length === 0
			? call('StructuredOutput', { findings: [] })
			: 'Hello.';
	});
	return {
		repo,
		api,
		models: () => api.requests.map(({ body }) => body.model).filter((model, at, all) => model !== all[at - 1]),
	};
}

test.each([
	['plan', [draft], ['Add a limit', '/critique', 'More']],
	['plan discuss', [draft], ['Add a limit']],
	['plan critique', [draft], []],
])('once the default has retired, %s says so once and keeps to the newest Opus', async (command, args, lines) => {
	const { repo, api, models } = await retired();
	const { code, stdout, stderr } = await repo.fuel(...command.split(' '), ...args, input(...lines));
	expect([code, models()]).toEqual([0, [opus, newest]]);
	expect(
		(stdout + stderr).split(`${opus} is no longer offered, so Fuel is using the newest Opus, ${newest}.`),
	).toHaveLength(2);
	expect(api.requests.find(({ body }) => body.model === newest).all.split(plan)).toHaveLength(2);
});

test('a conversation that began on the default goes on after it has retired, with what was read', async () => {
	const { repo } = await scripted([[call('Read', { file_path: 'a.txt' }), writePlan()], 'Written.'], {
		'a.txt': 'Once read.',
	});
	await repo.fuel('plan', input('Add a limit'));
	const api = await repo.script(({ body }) =>
		body.model === opus ? httpError(404, 'not_found_error', 'model') : 'Hello.',
	);
	const { code } = await repo.fuel('plan', draft, input('Go on'));
	const { body, all } = api.requests.at(-1);
	expect([code, body.model, all]).toEqual([0, newest, expect.stringMatching(/Once read[^]*Go on/)]);
});

test('a model that the user chose is never replaced, by Fuel or by Claude Code', async () => {
	const { repo, models } = await retired();
	const refused = (model) => ({ code: 1, stderr: expect.stringContaining(`${model} is not offered`) });
	expect(await repo.fuel('plan', '--model', opus, input('Hi'))).toMatchObject(refused(opus));
	expect(models()).toEqual([opus]);
	userSettings(repo, { availableModels: ['haiku'] });
	expect(await repo.fuel('plan', '--model', 'sonnet', input('Hi'))).toMatchObject(refused('sonnet'));
});
