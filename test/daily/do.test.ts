import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { input, proposal } from '../../harness/planning.js';
import { call, inOrder } from '../../harness/scripted-api.js';
import { openTerminal } from '../../harness/terminal.js';
import { repository } from '../run/support.js';

const plan = '# Epic: Greet\n\n## Tasks\n\n- [ ] T1 Greet\n  - files: `a.txt` (new)\n  - verify: `test -s a.txt`\n';
const png = Buffer.from(
	'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
	'base64',
);

test('with a check of the user, no planner is needed, and it lands on the branch that they name', async () => {
	const repo = await repository({ model: { do: { files: { 'a.txt': 'Hello\n' } } } });
	const args = ['do', 'Greet\n- verify: `touch no`', '--verify', 'test -s a.txt', '--branch', 'feat/greet'];

	const unasked = await repo.fuel(...args, input('yes'));
	expect([unasked.code, await repo.json('epics')]).toEqual([1, []]);
	expect(unasked.stdout).toMatch(/feat\/greet[^]*test -s a.txt[^]*fuel plan .fuel\/plans\/draft-greet.md/);

	const { code, stdout } = await repo.fuel(...args, '--yes');
	expect([code, repo.roles(), repo.api.failures, repo.exists('a.txt')]).toEqual([0, 'plan do check', [], false]);
	expect(stdout).toMatch(/is done, on feat\/greet[^]*\+\+\+ b\/a.txt\n.*\n\+Hello/);
	expect(await repo.json('tasks', '--all')).toMatchObject([{ verify: ['test -s a.txt'], verified: true }]);
});

test("the preview has the project's checks, and after /try the question comes back with no planner", async () => {
	const repo = await repository({
		model: { do: { files: { 'a.txt': 'Hello\n' } } },
		config: { verify: ['test -d .'] },
	});
	const terminal = openTerminal(repo, ['do', 'Greet', '--verify', 'test -s a.txt']);
	for (const [shown, typed] of [
		[/test -d \. +# every task[^]*Run it now\?/, '/try'],
		['Run these on', 'yes'],
		[/were tried[^]*Run it now\?/, 'yes'],
	]) {
		await terminal.waitFor(shown);
		await terminal.type(typed);
	}

	expect([(await terminal.result).code, repo.roles(), repo.api.failures]).toEqual([0, 'plan do check', []]);
});

test("the planner's question leaves a draft, whose cost and image reach the epic", async () => {
	const imageIn = ({ images }) => /"shot.png": (.*)/.exec(images)[1];
	const otherwise = inOrder('In which language?', ...proposal(plan));
	const model = { otherwise, do: (step) => ({ run: `cmp '${imageIn(step)}' shot.copy && echo Hello > a.txt` }) };
	const repo = await repository({ model, claude: true, files: { 'shot.copy': png } });
	repo.write({ '../shot.png': png });

	const first = await repo.fuel('do', 'Greet as in ../shot.png', '--yes');
	const [draft] = repo.plans();
	expect([first.code, first.stdout]).toEqual([1, expect.stringContaining(`fuel plan ${draft}`)]);
	expect(repo.api.requests[0].tools).not.toContain('AskUserQuestion');
	rmSync(repo.path('../shot.png'));

	const second = await repo.fuel('plan', draft, input('/cost', 'English', 'yes', 'yes'));
	expect(second.stdout).toMatch(/In which language\?[^]*1000 tokens in, 100 out/);
	const { of } = await repo.events('consume');

	const [{ id }] = await repo.json('epics');
	const [run] = await repo.json('runs');
	expect([run.status, imageIn(repo.model.steps[1])]).toEqual(['landed', imageIn(repo.model.steps[0])]);
	await repo.json('runs', 'prune');
	const cost = { input_tokens: 3000 + run.input_tokens, planning_cost_usd: 0.0225 };
	expect([await repo.json('show', id), ...of('epic_finished')]).toMatchObject([cost, cost]);
	expect((await repo.json('show', id)).cost_usd).toBeCloseTo(run.cost_usd + 0.0225);
});

test("Claude Code's own tool can read the user's image", async () => {
	const repo = await repository({ claude: true });
	const api = await repo.script((request) => {
		const [, path] = /"shot.png": (.*)/.exec(request.all);
		const stop = { status: 'stop', summary: 'Seen', stop_reason: 'replan_required', question: null, do_output: null };
		return [call('Read', { file_path: path }), call('StructuredOutput', stop)][api.requests.length - 1] ?? 'Done.';
	});
	repo.write({ '../shot.png': png });

	await repo.fuel('do', 'Copy ../shot.png', '--verify', 'false', '--yes');

	expect(api.requests[1].results).toMatchObject([{ isError: false }]);
	expect(JSON.stringify(api.requests[1].body.messages)).toContain('"type":"image"');
});
