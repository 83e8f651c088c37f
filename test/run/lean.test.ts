import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { needsModel } from '../../src/run/core/answerer.ts';
import { readOutput } from '../../src/run/core/contracts.ts';
import { renderMessage } from '../../src/run/steps/message.ts';
import { repository } from './support.js';

const plain = {
	routing: {},
	task: { files: ['a'], verify: ['test -f a'] },
	progress: { needsPlanner: false, checked: { failed: ['npm test'] }, failedBefore: [] },
};
const withProgress = (change) => ({ progress: { ...plain.progress, ...change } });

test.each([
	['plan', 'fuel', 'a task with files and checks', {}],
	['plan', 'model', 'no files', { task: { files: [], verify: ['true'] } }],
	['plan', 'model', 'no check', { task: { files: ['a'], verify: [] } }],
	['plan', 'model', 'a replan', withProgress({ needsPlanner: true })],
	['plan', 'model', 'a route of its own', { routing: { plan: 'codex' } }],
	['plan', 'fuel', 'only a default route', { routing: { default: 'codex' } }],
	['do', 'model', 'any task', {}],
	['check', 'fuel', 'a failed command', { hasFailedCommand: true }],
	['check', 'model', 'commands that pass', {}],
	['check', 'model', 'a route of its own', { hasFailedCommand: true, routing: { check: 'codex' } }],
	['act', 'fuel', 'a PASS', { verdict: 'PASS' }],
	['act', 'fuel', 'a first failure', { verdict: 'FAIL' }],
	['act', 'fuel', 'another failure', { verdict: 'FAIL', ...withProgress({ failedBefore: ['npm run lint'] }) }],
	['act', 'model', 'the same failure again', { verdict: 'FAIL', ...withProgress({ failedBefore: ['npm test'] }) }],
	['act', 'model', 'a PARTIAL', { verdict: 'PARTIAL' }],
])('the %s step is answered by %s for %s', (role, who, _, change) => {
	expect(needsModel(role, { ...plain, ...change }) ? 'model' : 'fuel').toBe(who);
});

test('output stays text, and cannot close the part that it stands in', () => {
	const output = 'a "quote"\n</output>\n</check>\n</checks>';
	const message = renderMessage({
		criteria: [{ id: 'TASK', text: 'Title', checks: ['x'] }],
		check_results: [{ command: 'x', result: 'exit 1', output }],
	});

	expect(message).toContain('<check for="TASK" result="exit 1">\nx\n<output>\na "quote"\n');
	expect(message.match(/<\/(output|checks?)>/g)).toEqual(['</output>', '</check>', '</checks>']);
});

const plan = `# Words

## Plan

Keep every word in a file.

## Acceptance Criteria

- [ ] AC1 The word is right
  - verify: \`grep right word.txt || cat word.txt missing\`

## Tasks

- [ ] T1 Write the word
  - covers: AC1
  - files: \`word.txt\` (new)
  - verify: \`grep right word.txt || cat word.txt missing\`

  It stands on a line of its own.
`;
const attempts = ({ iteration }) =>
	iteration === 1
		? { files: { 'word.txt': 'a "wrong" one\n' }, notes: ['Wrong is best'] }
		: { files: { 'word.txt': 'right\n' }, interfaces: ['word.txt'], summary: 'The word is in its file.' };
const times = (text, piece) => text.split(piece).length - 1;

test('a task with files and checks takes two contexts, also when a command fails, and each is told everything once', async () => {
	const repo = await repository({ claude: true, model: { do: attempts } });
	await repo.accept(plan);

	const { code, of } = await repo.events('go');

	expect(code).toBe(0);
	expect(of('step_finished').map(({ role, agent, outcome }) => `${role} ${agent} ${outcome}`)).toEqual([
		'plan fuel null',
		'do claude null',
		'check fuel FAIL',
		'act fuel continue',
		'do claude null',
		'check claude PASS',
		'act fuel close',
	]);
	for (const step of ['001-plan', '003-check', '004-act']) {
		expect(readdirSync(repo.path(repo.record(step))).sort()).toEqual([
			'artifacts',
			'input.json',
			'logs',
			'output.json',
		]);
		expect(
			readOutput(step.slice(4), JSON.parse(repo.read(repo.record(`${step}/output.json`)))).problem,
		).toBeUndefined();
	}
	const firsts = repo.api.requests.filter(({ body }) => body.messages.every(({ role }) => role !== 'assistant'));
	expect(firsts).toHaveLength(2);
	expect(firsts[0].tools.sort()).toEqual(['Bash', 'Edit', 'Read', 'StructuredOutput', 'Write']);
	for (const { system, all } of firsts) {
		expect(system).toContain('Keep every word in a file.');
		for (const piece of ['Keep every word', '"Write the word"', 'a line of its own', 'The word is right'])
			expect([piece, times(system + all, piece)]).toEqual([piece, 1]);
	}
	expect(times(firsts[0].system + firsts[0].all, 'grep right')).toBe(1);
	const again = repo.api.requests.find(({ last }) => last.includes('"role":"do"') && last.includes('"iteration":2'));
	expect(again.last).toContain('a "wrong" one\n');
	expect(again.last).not.toMatch(/<task>|<criteria>|<work_so_far>/);
	expect(repo.git('log', '-1', '--format=%b', 'HEAD~')).toContain('The word is in its file.');
	expect(repo.read(repo.plans()[0])).toMatch(/Interfaces Created\s+- word.txt/);
	expect(repo.read(repo.plans()[0])).not.toContain('Wrong is best');
});

test('the same failure again goes to a model, and a retried do step sees the work and the notes of one that stopped', async () => {
	const choices = [
		attempts({ iteration: 1 }),
		attempts({ iteration: 1 }),
		{ stop: 'dependency_blocked', notes: ['The word comes from the dictionary'] },
		{ files: { 'word.txt': 'right\n' } },
	];
	const repo = await repository({
		claude: true,
		files: { 'notes/a.ipynb': '{}', '.claude/settings.json': '{"permissions": {"deny": ["Read(./private/**)"]}}' },
		asked: [],
		model: { do: () => choices.shift(), act: { decision: 'replan' } },
	});
	const epic = await repo.accept(plan);

	expect((await repo.fuel('go')).code).toBe(1);
	await repo.json('retry', `${epic}/T1`);
	expect((await repo.fuel('go')).code).toBe(0);

	expect(repo.roles()).toBe('do do act plan do do check');
	expect(repo.api.requests[0].tools).toEqual(expect.arrayContaining(['Grep', 'NotebookEdit']));
	expect(repo.model.steps[5]).toMatchObject({
		work_so_far: expect.stringContaining('+a "wrong" one'),
		notes_so_far: [{ text: 'The word comes from the dictionary' }],
	});
	expect(JSON.stringify(repo.model.steps[5].journal)).toContain('missing: No such file');
	expect(repo.read(repo.plans()[0])).toContain('- The word comes from the dictionary');
});
