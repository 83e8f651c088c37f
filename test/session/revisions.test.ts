import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../harness/scripted-api.js';
import { findProject } from '../../src/project/project.ts';
import { claimDraftPath } from '../../src/session/draft/plan-path.ts';
import { project } from '../support/project.js';
import { addTask, converse, draft, editPlan, input, plan, scripted, writePlan } from './planning.js';

const png = Buffer.from(
	'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
	'base64',
);
const finding = (item, problem) => ({
	kind: 'missing_step',
	severity: 'high',
	item,
	problem,
	evidence: 'README.md:1',
	suggestion: 'Add it',
});
const critique = call('StructuredOutput', {
	findings: [finding('T1', 'Nothing refills the bucket'), finding(null, 'No migration')],
});

test('each change is announced, can be shown, and can be undone, also after resuming', async () => {
	const { repo, api } = await scripted([
		writePlan(),
		addTask,
		editPlan('each client', 'each key'),
		'Drafted.',
		'Understood.',
	]);
	const first = await repo.fuel('plan', input('Go', '/diff 2', '/diff 9', '/dif', '/cost', '/help'));
	expect(first.stdout).toMatch(
		/Revision 2: \+1 task[^]*\+- \[ \] T3 Document the limit[^]*\$0\.\d+ at API prices: 4000 tokens in[^]*\/critique/,
	);
	expect(first.stderr).toMatch(/no revision 9[^]*Did you mean \/diff\?/);

	const second = await repo.fuel('plan', draft, input('/undo', '/undo', '/undo', 'Why?'));
	expect(second.stdout).toMatch(/back to revision 2[^]*back to revision 1[^]*no earlier revision/);
	expect(repo.read(draft).replace(/Created: .*\n/, '')).toBe(plan);
	expect(api.requests.at(-1).last).toContain('The user undid');
});

test("an edit made during a reply is passed on, and none of that reply's writes replaces it", async () => {
	const edit = () => {
		repo.write({ [draft]: repo.read(draft).replace('each client', 'each tenant') });
		return [writePlan(), writePlan()];
	};
	const { repo, api } = await scripted([writePlan(), edit, addTask, 'Done.']);
	const { stdout } = await repo.fuel('plan', input('Go'));
	expect(api.requests[2].results.map(({ isError }) => isError)).toEqual([true, true]);
	expect(api.requests[2].last).toContain('+A token bucket for each tenant.');
	expect(repo.read(draft)).toMatch(/each tenant[^]*T3/);
	expect(stdout).toContain('Revision 2, yours:');
});

test('the planner edits a UTF-16 plan with CRLF in place, and saves UTF-8', async () => {
	const encode = (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le');
	const { repo } = await scripted([editPlan('client.\n\n## Acc', 'key.\n\n## Acc'), 'Done.'], {
		[draft]: encode(plan),
	});
	await repo.fuel('plan', draft, input('Go'));
	expect(repo.tree()[draft]).toBe(plan.replace('client.', 'key.').replaceAll('\n', '\r\n'));
});

test('/edit opens the editor, checks the result and tells the planner', async () => {
	const { repo, api } = await scripted([writePlan(), 'Drafted.', 'Seen.']);
	const editor = join(repo.top, 'my editor.js');
	writeFileSync(editor, "require('fs').appendFileSync(process.argv[2], '- [ ] T3 Mine\\n  - after: T9\\n')");
	const { stdout } = await repo.fuel('plan', {
		...input('Go', '/edit', 'Look'),
		env: { VISUAL: `node "${editor}"`, EDITOR: 'false' },
	});
	expect(stdout).toMatch(/draft-rate-limit-the-api\.md:\d+: error: T3 comes after unknown task T9/);
	expect(api.requests[2].last).toContain('+- [ ] T3 Mine');
});

test('any title gives a safe name of its own', () => {
	const repo = project({}, { git: false });
	for (const title of ['../../x', '速率限制', 'x', 'a'.repeat(300), '???'])
		claimDraftPath(findProject(repo.root), title);
	expect(repo.plans()).toEqual(
		['a'.repeat(48), 'plan', 'x-2', 'x', '速率限制'].map((slug) => `.fuel/plans/draft-${slug}.md`),
	);
});

test("the planner's questions take a number, the recommendation, several choices or the user's own words", async () => {
	const options = ['IP', 'Key (Recommended)', 'User'].map((label) => ({ label, description: `By ${label}` }));
	const questions = ['A?', 'B?', 'C?', 'D?'].map((question) => ({
		question,
		header: 'Limit',
		options,
		multiSelect: question === 'C?',
	}));
	const { repo, api } = await scripted([call('AskUserQuestion', { questions }), 'Thanks.']);
	await repo.fuel('plan', input('Go', '3', '', '1, 3', 'by tenant'));
	expect(api.requests[1].last).toMatch(
		/"A\?"="User", "B\?"="Key \(Recommended\)", "C\?"="IP, User", "D\?"="by tenant"/,
	);
});

test('@path attaches a file, a path attaches an image, and --from a document', async () => {
	const { repo, api } = await scripted(['Seen.', 'Seen.'], {
		'src/a.js': 'const marker = 1;',
		'mock up.png': png,
		'fake.png': 'text',
		'spec.md': 'Limit by key.',
	});
	const { stdout } = await repo.fuel(
		'plan',
		'--from',
		'spec.md',
		input(`See @src/a.js, '${repo.path('mock up.png')}' and fake.png, or ask me@example.com`),
	);
	expect(api.requests[0].last).toMatch(/<document path="spec.md">\nLimit by key\./);
	expect(api.requests[1].last).toContain('<file path="src/a.js">\nconst marker = 1;');
	const images = api.requests[1].body.messages.flatMap(({ content }) => content).filter(({ type }) => type === 'image');
	expect(images).toMatchObject([{ source: { media_type: 'image/png' } }]);
	expect(stdout).toContain('Not attached: fake.png is not a PNG');
});

test("/critique gives the plan and the user's words to a fresh read-only Claude, and only the picked findings go on", async () => {
	const { repo, api } = await scripted([
		writePlan(),
		'Drafted.',
		call('Read', { file_path: 'README.md' }),
		critique,
		'Will fix.',
	]);
	const chat = converse(repo, '-m', 'Exempt the admins');
	await chat.next();
	expect(await chat.send('/critique')).toBe('critique');
	expect(api.requests[2].tools.toSorted()).toEqual(['Glob', 'Grep', 'Read', 'StructuredOutput', 'mcp__fuel__git']);
	expect(api.requests[2].all).toContain('T2 Apply it');
	expect(api.requests[2].all).toContain('<user>Exempt the admins</user>');
	expect(api.requests[2].all).not.toContain('Drafted.');
	await chat.send('2');
	expect(api.requests[4].last).toContain('No migration');
	expect(api.requests[4].last).not.toContain('Nothing refills');
});

test('fuel plan critique prints typed findings and changes nothing', async () => {
	const { repo } = await scripted([critique], { [draft]: plan });
	const before = repo.tree();
	expect(await repo.json('plan', 'critique')).toMatchObject({ plan_file: draft, findings: critique.input.findings });
	expect(repo.tree()).toEqual(before);

	await repo.script(() => 'Looks fine to me.');
	const { code, stderr } = await repo.fuel('plan', 'critique', '1');
	expect([code, stderr]).toEqual([1, expect.stringContaining('returned no usable findings')]);
});

test('/undo takes back the choice of the mode, which is then asked again', async () => {
	const { repo } = await scripted([], { [draft]: plan });
	const { stdout } = await repo.fuel('plan', draft, input('/mode self-guided', '/undo', '/approve'));

	expect(repo.read(draft)).toBe(plan);
	expect(stdout).toContain('Should this be self-guided or pre-planned?');
});

test('/branch names where the work lands, outlasts a rewrite by the planner, and is previewed', async () => {
	const { repo } = await scripted([writePlan(plan.replace('token bucket', 'leaky bucket')), 'Rewritten.'], {
		[draft]: plan,
	});
	const typed = input(
		'/branch a..b',
		'/branch old',
		'/branch none',
		'/branch feat/limit',
		'Rewrite it',
		'/approve',
		'2',
		'yes',
	);
	const { stdout, stderr } = await repo.fuel('plan', draft, typed);

	expect(stdout + stderr).toContain('/branch takes a valid git branch name');
	expect(stdout).toContain('The work lands on its own branch, feat/limit.');
	expect(await repo.json('epics')).toMatchObject([{ branch: 'feat/limit' }]);
	expect(repo.read(repo.plans()[0])).toContain('leaky bucket');
});
