// The part of the conformance suite that runs `fuel go` with one type of agent in all four roles.
import { expect, test } from 'vitest';
import { outputFor, readStep } from '../../../harness/loop-model.js';
import { project } from '../../support/project.js';
import { httpError } from '../../../harness/scripted-api.js';
import { key, serve, vendors } from '../../../harness/vendors.js';

export function throughTheLoop(type) {
	const { run, answer, startSeconds = 2 } = vendors[type];

	async function go(script, config) {
		const repo = project();
		const { api, settings } = await serve(repo, type, (request) => script(readStep(request), request));
		const file = { agents: { tested: settings }, verify: 'env && git status', ...config };
		repo.write({ '.fuel/config.yaml': JSON.stringify(file) });
		repo.commit('Configure');
		const { id } = await repo.json('add', 'Greet @everyone');
		const outcome = await repo.fuel('go', '--agent', 'tested');
		const [record] = await repo.json('runs', id);
		return { repo, api, record, task: await repo.json('show', id), ...outcome };
	}

	test('a task lands after one invalid output, and no key is stored although commands print it', async () => {
		const { repo, api, record, task, code, stdout, stderr } = await go((step, { results }) => {
			if (step.role === 'plan' && !step.isRepair) return 'I would rather write {"status": "a poem"}.';
			if (step.role === 'do' && results.length === 0) return run('echo hello > greeting.txt; env');
			return answer(outputFor(step, { summary: `The key is ${key}` }));
		});
		expect({ code, stderr }).toMatchObject({ code: 0 });
		expect([task.status, record.status]).toEqual(['done', 'landed']);
		expect(repo.git('show', '--format=', '--name-only', 'HEAD')).toBe('greeting.txt');
		expect(api.requests.some((request) => readStep(request).isRepair)).toBe(true);

		expect(record.output_tokens).toBeGreaterThan(0);
		expect(record.cost_usd === null).toBe(type !== 'claude');
		expect(stderr.includes("the dollar budget can't be enforced")).toBe(type !== 'claude');

		const stored = Object.entries({ ...repo.tree(), stdout, stderr, commits: repo.git('log') });
		const holding = (text) => stored.filter(([, content]) => content.includes(text)).map(([name]) => name);
		expect(holding('TEAM_ACCESS=[redacted').join()).toContain('input.json');
		expect(holding(key)).toEqual([]);
	});

	test('an output that stays invalid fails the task', async () => {
		const { record, task, code } = await go(() => 'No.');
		expect([code, task.status]).toEqual([1, 'failed']);
		expect(record.message).toContain('no valid output');
	});

	test("an API error fails the task with the API's words", async () => {
		const { record, task, code } = await go(() => httpError(400, 'invalid_request_error', 'Something broke'));
		expect([code, task.status]).toEqual([1, 'failed']);
		expect(record.message).toMatch(/The request failed: .*Something broke/);
	});

	test('an API that never answers is stopped by the time budget', async () => {
		const { record, code } = await go(() => new Promise(() => {}), {
			budget: { task: { minutes: startSeconds / 60 } },
		});
		expect([code, record.stop_reason]).toEqual([1, 'budget_exceeded']);
	});
}
