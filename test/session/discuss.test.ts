import { expect, test } from 'vitest';
import { call } from '../../harness/scripted-api.js';
import { converse, draft, input, plan, scripted, writePlan } from './planning.js';

const selector = { title: 'rate limit the api' };
const add = { action: 'plan_item_add', selector, text: 'Document the limit' };
const proposeOps = (...actions) =>
	call('mcp__fuel__propose_ops', { kind: 'plan_ops', version: 1, scope: 'plan', actions });

test('invalid operations go back to the model, and valid ones are applied on a yes', async () => {
	const invalid = [
		writePlan('# Gone'),
		proposeOps({ ...add, colour: 'red' }),
		proposeOps(add, { action: 'plan_item_remove', selector, item_index: 1 }),
	];
	const { repo, api } = await scripted(
		[...invalid, proposeOps({ action: 'commentary', text: 'Docs were missing' }, add), 'Proposed.', 'Good.'],
		{ [draft]: plan },
	);
	const { code, stdout } = await repo.fuel('plan', 'discuss', '1', input('What is missing?', 'yes', 'Thanks'));
	expect(code).toBe(0);
	expect(api.requests[0].tools.filter((name) => name.startsWith('mcp__')).toSorted()).toEqual([
		'mcp__fuel__git',
		'mcp__fuel__list_work',
		'mcp__fuel__propose_ops',
		'mcp__fuel__scout',
	]);
	expect(api.requests[0].last).toContain('T2 Apply it in the middleware');
	expect(api.requests.slice(1, 4).map(({ results }) => results[0])).toEqual(
		[/write_plan/, /colour/, /2.*T2/].map((text) => ({ isError: true, text: expect.stringMatching(text) })),
	);
	expect(stdout).toMatch(/Docs were missing[^]*\+- \[ \] .*Document the limit[^]*Apply these operations\?/);
	expect(repo.read(draft)).toMatch(/^# Epic: Rate[^]*covers: AC1\n- \[ \] .*Document the limit\n$/);
	expect(api.requests.at(-1).last).toMatch(/Fuel applied them[^]*Document the limit/);
	expect(await repo.json('epics')).toEqual([]);
});

test.each([[['no']], [['']], [[]]])('the answer %j changes nothing', async (answers) => {
	const { repo } = await scripted([proposeOps(add), 'Applied it!'], { [draft]: plan });
	const before = repo.tree();
	const { stdout } = await repo.fuel('plan', 'discuss', 'Rate limit the API', input('Add docs', ...answers));
	expect(stdout).toContain('Apply these operations?');
	expect(repo.tree()).toEqual(before);
});

test('operations on another plan are pointed out, and a changed file is shown again', async () => {
	const other = '.fuel/plans/draft-search.md';
	const { repo } = await scripted(
		[proposeOps(add, { action: 'plan_delete', selector: { title: 'Search' } }), 'Proposed.'],
		{ [draft]: plan, [other]: '# Search\n' },
	);
	const chat = converse(repo, 'discuss', '1', '-m', 'Tidy up');
	await chat.next();
	expect(chat.events().find(({ type }) => type === 'ops_preview')).toMatchObject({
		other_plans: [other],
		preview: { files: [{ change: 'update' }, { change: 'delete' }] },
	});

	repo.write({ [draft]: plan.replace('each client', 'each key') });
	expect(await chat.send('yes')).toBe('apply');
	expect(repo.exists(other)).toBe(true);
	expect(await chat.send('yes')).toBe('waiting');
	expect(repo.plans()).toEqual([draft]);
	expect(repo.read(draft)).toMatch(/each key[^]*Document the limit/);
});
