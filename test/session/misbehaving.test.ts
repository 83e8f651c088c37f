import { expect, test } from 'vitest';
import { draft, editPlan, eventsOf, input, plan, propose, scripted, writePlan } from './planning.js';

test('a plan that is broken after its proposal is not sent round again', async () => {
	const { repo, api } = await scripted([writePlan(), propose, editPlan('after: T1', 'after: T9'), 'Ready.']);
	const { code, stdout } = await repo.fuel('--json', 'plan', '--preplanned', input('Go'));

	expect(code).toBe(0);
	expect(api.requests).toHaveLength(4);
	expect(eventsOf(stdout).map(({ type }) => type)).not.toContain('preview');
});

test('a task that the planner pauses with a label is shown as paused', async () => {
	const { repo } = await scripted([[writePlan(`${plan}  - labels: status:paused\n`), propose], 'Ready.']);
	expect((await repo.fuel('plan', '--preplanned', input('Go'))).stdout).toContain('labelled paused: T2');
});

test('an empty reply is named as one', async () => {
	const { repo } = await scripted([{ content: [] }, { content: [] }]);
	expect((await repo.fuel('plan', input('Go'))).stdout).toContain('The planner gave an empty reply.');
});

test('a plan that gets its title late still gets its date', async () => {
	const { repo } = await scripted([writePlan('- [ ] A task\n'), writePlan(), 'Written.']);
	await repo.fuel('plan', input('Go'));
	expect(repo.read(repo.plans()[0])).toMatch(/^Created: \d{4}-/m);
});

test('invisible characters are spelled out in the commands and in /plan', async () => {
	const hiding = plan.replace('test/bucket', 'test/\u200bbucket').replace('each client', 'each\u{e0041} client');
	const { repo } = await scripted([], { [draft]: hiding });
	const { stdout } = await repo.fuel('plan', draft, '--preplanned', input('/plan', '/approve'));

	expect(stdout).toContain('$ node test/\\u200bbucket.js');
	expect(stdout).toContain('each\\u{e0041} client');
});
