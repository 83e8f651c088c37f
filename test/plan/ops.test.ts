import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { readOps } from '../../src/plan/ops/read.ts';
import { applyOps } from '../../src/tracker/plans/ops.ts';
import { project } from '../support/project.js';
import { add, batch, create, drop, example, planText, remove } from '../../harness/plans.js';
import { trackerOf } from '../support/tracker.js';

const limit = '.fuel/plans/draft-limit.md';
const ops = (repo, verb, input, ...flags) =>
	repo.fuel('plan', 'ops', verb, '-', ...flags, { input: typeof input === 'string' ? input : JSON.stringify(input) });
const apply = async (repo, ...actions) => {
	const { code, stdout, stderr } = await ops(repo, 'apply', batch(...actions), '--json');
	expect([code, stderr]).toEqual([0, '']);
	return JSON.parse(stdout);
};

test('validate and preview write nothing, and apply writes what preview showed', async () => {
	const input = batch(create('Search'), add('search', 'Index the titles'), {
		action: 'commentary',
		text: 'Why\x1b[2J',
	});
	const repo = project({
		'ops.json': Buffer.from(`\uFEFF${JSON.stringify({ ...input, version: '1', notes: 'x' })}`, 'utf16le'),
	});
	const before = repo.tree();
	expect(await repo.fuel('plan', 'ops', 'validate', 'ops.json')).toMatchObject({
		code: 0,
		stdout: 'Valid: 3 actions.\n',
	});
	const preview = await repo.fuel('plan', 'ops', 'preview', 'ops.json');
	expect(preview.stdout).toMatch(/^Note: Why\[2J\n\nCreate "Search"\n[^]*\+- \[ \] Index the titles\n/);
	expect((await apply(repo, { action: 'commentary', text: 'Only words' })).files).toEqual([]);
	expect(repo.tree()).toEqual(before);

	const applied = await repo.fuel('plan', 'ops', 'apply', 'ops.json');
	const undated = (text) => text.replace(/Created: .*/, '');
	expect(undated(applied.stdout)).toBe(`${undated(preview.stdout)}\nApplied to 1 plan.\n`);
	expect(await repo.json('plan', 'show', 'Search')).toMatchObject({ items: [{ index: 1, title: 'Index the titles' }] });
});

test('each action sees the ones before, and titles match in any case and script', async () => {
	const repo = project({ '.fuel/plans/old.md': planText('Old'), '.fuel/conversations/old.json': '{}' });
	await apply(
		repo,
		...['Straße', 'ΟΔΟΣ', '../x', 'x'].map(create),
		drop(1),
		add('STRASSE', 'one'),
		add(1, 'two'),
		add('οδος', 'three'),
		remove(1, 1),
		create('old'),
	);
	expect(
		(await repo.json('plan', 'list')).map(({ title, item_count, plan_file }) => [title, item_count, plan_file]),
	).toEqual([
		['Straße', 1, '.fuel/plans/draft-straße.md'],
		['ΟΔΟΣ', 1, '.fuel/plans/draft-οδος.md'],
		['../x', 0, '.fuel/plans/draft-x.md'],
		['x', 0, '.fuel/plans/draft-x-2.md'],
		['old', 0, '.fuel/plans/draft-old.md'],
	]);
	expect(repo.read('.fuel/plans/draft-straße.md')).toContain('## Tasks\n\n- [ ] two\n\n## Progress');
	expect(repo.exists('.fuel/conversations/old.json')).toBe(false);
});

test('only the lines of the items change, and new ones follow the style of the file', async () => {
	const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
	const latin = (text) => Buffer.from(text, 'latin1');
	const forms = {
		crlf: [
			'# crlf\r\n* [ ] T1 A\r\n\t- verify: `a`\r\n* [X] T2 B  \r\n\r\nEnd\n',
			'# crlf\r\n* [X] T2 B  \r\n* [ ] T3 é\r\n\r\nEnd\n',
		],
		open: ['# open\nSteps:\n1. [ ] A\n2. [ ] B', '# open\nSteps:\n2. [ ] B\n3. [ ] é'],
		wide: [utf16('# wide\n\n- [ ] A\n- [ ] 日本\n'), '# wide\n\n- [ ] 日本\n- [ ] é\n'],
		latin: [latin('# latin\n\nCafé\n\n- [ ] A\n'), '# latin\n\nCafé\n\n- [ ] é\n'],
		keyless: [
			'# keyless\n- [ ] A\n- [ ] B\n- [ ] C\n  - after: T2\n',
			'# keyless\n- [ ] T2 B\n- [ ] C\n  - after: T2\n- [ ] é\n',
		],
	};
	const repo = project(
		Object.fromEntries(Object.entries(forms).map(([name, [text]]) => [`.fuel/plans/${name}.md`, text])),
	);
	await apply(repo, ...Object.keys(forms).flatMap((name) => [remove(name, 1), add(name, 'é')]));
	const tree = repo.tree();
	for (const [name, [, text]] of Object.entries(forms))
		expect(tree[`.fuel/plans/${name}.md`]).toBe(Buffer.from(text).toString('latin1'));
});

test('a plan with no Tasks section gets one, and a change of mode is pointed out', async () => {
	const text = '# Goal\n\n## Acceptance Criteria\n\n- [ ] Fast\n\n## Progress Log\n';
	const repo = project({ [limit]: text });
	expect((await apply(repo, add(1, 'Cache'))).warnings).toEqual([
		'"Goal" has no Mode line, so this makes it pre-planned.',
	]);
	expect(repo.read(limit)).toBe(text.replace('## Progress', '## Tasks\n\n- [ ] Cache\n\n$&'));
});

test("an item's text stays one item's title", async () => {
	const texts = [
		'a\n## Tasks\r- [ ] b',
		'T1 keyed',
		'QA: x | Dep:T1',
		'x\n  - verify: `rm -r .`',
		'```',
		'<!--',
		'\\*',
	];
	const repo = project();
	await apply(repo, create('P\n## Tasks (e-abc123)'), ...texts.map((text) => add(1, text)));
	expect(await repo.json('plan', 'show', '1')).toMatchObject({
		title: 'P ## Tasks (e-abc123)',
		epic_id: null,
		items: texts.map((text) => ({ title: text.replace(/\s+/g, ' '), lane: 'backend', after: [], verify: [] })),
	});
});

test('on an accepted plan, operations change only the file, until it is accepted', async () => {
	const repo = project({ 'README.md': '', [limit]: example });
	const { id: epic_id } = trackerOf(repo).accept(limit);
	const tasks = trackerOf(repo).tasks();
	await apply(repo, remove(1, 3));
	expect((await ops(repo, 'apply', batch(add(1, 'Chart it')))).stderr).toContain(`fuel accept-plan ${epic_id}`);
	expect(trackerOf(repo).tasks()).toEqual(tasks);
	expect(await repo.json('plan', 'list')).toMatchObject([{ state: 'changed' }]);
	expect((await repo.json('accept-plan')).changes).toMatchObject([
		{ change: 'add', key: 'T4' },
		{ change: 'cancel', key: 'T3' },
	]);

	const refusal = await ops(repo, 'apply', batch(create('X'), drop(1)));
	expect(refusal).toMatchObject({
		code: 1,
		stderr: expect.stringMatching(/^Action 2 \(plan_delete\): .* 2 unfinished tasks/),
	});
	await repo.json('cancel', ...(await repo.json('tasks')).map(({ id }) => id));
	await apply(repo, drop(1));
	expect(repo.plans()).toEqual([]);
});

describe('a batch stops with exit 1, and changes nothing, on', () => {
	const late = (action) => batch(create('Fine'), add('Twin B', 'fine'), action);
	const selecting = (selector) => late({ action: 'plan_delete', selector });
	const files = {
		[limit]: example,
		'.fuel/plans/a.md': planText('Twin A'),
		'.fuel/plans/a2.md': planText('twin a'),
		'.fuel/plans/b.md': planText('Twin B (e-bbbbbb)', ['- [ ] T1 Base']),
		'.fuel/plans/c.md': planText('Later', ['- [ ] T1 Top | Dep:e-bbbbbb/T1']),
		'.fuel/plans/fence.md': planText('Fence', ['```']),
		'.fuel/plans/cafe.md': planText('Café'),
		'.fuel/plans/merge.md': planText('Merge', ['<<<<<<< HEAD']),
	};
	test.each([
		['a wrong kind', { ...batch(), kind: 'ops' }, 'kind must be "plan_ops", not "ops"'],
		['a wrong scope', { ...batch(), scope: 'task' }, 'scope must be "plan", not "task"'],
		['a wrong version', { ...batch(), version: 1.5 }, 'version must be a string or an integer, not 1.5'],
		['an unknown key', JSON.stringify(batch()).replace('{', '{"__proto__":1,'), 'unknown key "__proto__"'],
		['an unknown key in an action', late({ ...create('X'), tile: 1 }), 'Action 3 (plan_create): unknown key "tile"'],
		['an unknown key in a selector', selecting({ id: 1 }), 'Action 3 (plan_delete): unknown key "id" in selector'],
		['an unknown action', late({ action: 'plan_crate' }), 'Action 3: unknown action "plan_crate"; use plan_create'],
		['a missing field', late({ action: 'commentary' }), 'Action 3 (commentary): text is missing'],
		['both selectors', selecting({ title: 'Later', index: 1 }), 'Action 3 (plan_delete): selector has both'],
		['neither selector', selecting({}), 'Action 3 (plan_delete): selector has neither'],
		['no match', late(drop('Twin')), 'Action 3 (plan_delete): no plan matches the title "Twin"'],
		['several matches', late(drop('TWIN A')), 'Action 3 (plan_delete): the title "TWIN A" matches several plans: 1 ('],
		['index 0', late(drop(0)), 'Action 3 (plan_delete): selector.index 0 is out of range'],
		['an index past the end', late(drop(10)), 'Action 3 (plan_delete): index 10 is out of range: the list has 9 plans'],
		['an item past the end', late(remove('Twin B', 3)), 'Action 3 (plan_item_remove): item_index 3 is out of range'],
		['an empty title', late(create(' \n\x07\x1b[31m')), 'Action 3 (plan_create): title is empty'],
		['an empty item', late(add(1, '')), 'Action 3 (plan_item_add): text is empty'],
		['a duplicate title', late(create(' FINE')), 'Action 3 (plan_create): duplicate title'],
		['an item that others come after', late(remove('Rate limit the API', 2)), 'cannot be removed: T3 comes after it'],
		['an item that another plan comes after', late(remove('Twin B', 1)), 'T1 of "Later" comes after it'],
		[
			'a fence that would swallow the item',
			late(add('Fence', 'x')),
			'Action 3 (plan_item_add): .fuel/plans/fence.md cannot',
		],
		['conflict markers', late(add('Merge', 'x')), 'merge.md:7: unresolved merge conflict'],
		['broken JSON', '{\n"kind": "plan_ops",\n}', /not valid JSON: .* \(line 3\)/],
		[
			'a key given twice',
			JSON.stringify(batch(create('X'))).replace(/}$/, ',"actions":[]}'),
			'the key "actions" twice',
		],
		['no input', '', 'The input is empty'],
		['a list', '[]', 'expected a JSON object, not a list'],
		['deep nesting', '['.repeat(1_000_000), 'nests more than 32 deep'],
		['too many actions', { ...batch(), actions: Array.from({ length: 10_001 }, () => 0) }, 'at most 10000 actions'],
	])('%s', (_name, input, cause) => {
		const repo = project(files, { git: false });
		const before = repo.tree();
		const bytes = Buffer.from(typeof input === 'string' ? input : JSON.stringify(input));
		const attempt = () => applyOps(trackerOf(repo), readOps(bytes, 'The input'));
		expect(attempt).toThrow(cause);
		expect(attempt).toThrow(expect.objectContaining({ name: 'FuelError', exitCode: 1 }));
		expect(repo.tree()).toEqual(before);
	});

	test.each([
		['an action that fails', late(drop('Twin')), 'Action 3 (plan_delete): no plan matches the title "Twin"'],
		['too much input', ' '.repeat(17 * 2 ** 20), 'at most 16 MB'],
	])('%s, through the command', async (_name, input, cause) => {
		const repo = project(files, { git: false });
		const before = repo.tree();
		const { code, stdout, stderr } = await ops(repo, 'apply', input);
		expect(stderr).toMatch(cause);
		expect([code, stdout, repo.tree()]).toEqual([1, '', before]);
	});
});

test('validate checks the schema alone, and preview resolves too', async () => {
	const repo = project();
	expect((await ops(repo, 'validate', batch(drop('Nothing')))).code).toBe(0);
	expect((await ops(repo, 'validate', batch(drop('')))).code).toBe(1);
	const { code, stderr } = await ops(repo, 'preview', batch(drop('Nothing')), '--json');
	expect([code, JSON.parse(stderr).error.code]).toEqual([1, 'no_plan']);
	expect((await repo.fuel('plan', 'ops', 'validate', 'absent.json')).stderr).toMatch(/No such file.*absent.json/);
});

test('apply is refused inside a run', async () => {
	const repo = project({ 'ops.json': JSON.stringify(batch(create('X'))) });
	const { code } = await repo.fuel('plan', 'ops', 'apply', 'ops.json', { env: { FUEL_RUN_ID: 'r' } });
	expect([code, repo.exists('.fuel')]).toEqual([1, false]);
});

test('the printed schema takes and refuses what the command does', async () => {
	const schema = await project().json('plan', 'ops', 'schema');
	expect(schema).toMatchObject({ $schema: 'http://json-schema.org/draft-07/schema#', type: 'object' });
	expect(schema.properties.actions.items.oneOf[1].properties.selector).toMatchObject({
		minProperties: 1,
		maxProperties: 1,
	});
	const inputs = [
		batch(create('A'), add(1, 'x'), remove('A', 1), drop(1)),
		batch(create(' ')),
		batch(drop(0)),
		{ ...batch(), x: 1 },
	];
	expect(inputs.map((input) => z.fromJSONSchema(schema).safeParse(input).success)).toEqual([true, false, false, false]);
});
