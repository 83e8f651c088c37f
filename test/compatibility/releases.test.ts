// Every release must open what each earlier one wrote. make-fixture.js says what a fixture holds.
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { input } from '../session/planning.js';
import { loopModel } from '../../harness/loop-model.js';
import { sql } from '../tracker/support.js';
import { project } from '../support/project.js';

const fixtures = fileURLToPath(new URL('fixtures', import.meta.url));

describe.each(readdirSync(fixtures).filter((name) => /^\d/.test(name)))('a project written by %s', (version) => {
	const outputs = JSON.parse(readFileSync(join(fixtures, version, 'outputs.json'), 'utf8'));
	const taskThatIs = (status) => outputs['tasks --all'].find((task) => task.status === status);

	function open() {
		const repo = project({}, { git: false });
		repo.git('init', '-q');
		repo.git('fetch', '-q', '--update-head-ok', join(fixtures, version, 'repository.bundle'), 'refs/*:refs/*');
		repo.git('reset', '-q', '--hard');
		cpSync(join(fixtures, version, 'fuel'), repo.path('.fuel'), { recursive: true });
		return repo;
	}

	test('reads as it did then, with no drift in an accepted plan', async () => {
		const repo = open();
		for (const [command, output] of Object.entries(outputs))
			expect(await repo.json(...command.split(' ')), command).toMatchObject(output);
		expect((await repo.fuel('plan', 'check')).code).toBe(0);
		for (const { plan_file } of outputs.epics)
			expect(await repo.json('accept-plan', plan_file, '--dry-run')).toMatchObject({ changed: false });
	});

	test('lands the task that waited in review', async () => {
		const repo = open();
		const { id, proof } = taskThatIs('review');
		expect((await repo.fuel('land', id)).stdout).toContain('Landed on main');
		expect(await repo.json('show', id)).toMatchObject({
			verified: true,
			commit: repo.git('rev-list', '-1', 'HEAD', '--', ':!.fuel'),
		});
		if (proof) expect(await repo.json('show', id)).toMatchObject({ proof });
	});

	test.runIf(version < '0.3.0')('records a landing that a kill had cut short', async () => {
		const repo = open();
		const { id } = taskThatIs('review');
		repo.git('merge', '-q', '--ff-only', `fuel-task/${id}`);
		const commit = repo.git('rev-parse', 'HEAD');
		const delivery = { commit, isPlanInCommit: false, closesTask: true, met: ['AC1'], summary: 'Done', notes: [] };
		const killed =
			"UPDATE runs SET status = 'running', progress = json_set(progress, '$.delivery', json(?)) WHERE task_id = ?";
		sql(repo, killed, JSON.stringify(delivery), id);

		expect((await repo.fuel('land', id)).stderr).toContain('It had landed on main');

		const { status, epic_id } = await repo.json('show', id);
		expect([status, (await repo.json('epic:show', epic_id)).criteria[0].met]).toEqual(['done', true]);
	});

	test('retries the task that stopped, with its journal', async () => {
		const repo = open();
		const model = loopModel();
		await repo.script(model);
		const { id } = taskThatIs('failed');
		await repo.json('retry', id);
		expect((await repo.fuel('go', id)).stdout).toContain('Landed on main');
		const said = version === '0.1.0' ? 'Planned' : 'Did';
		expect(JSON.stringify(model.steps[0].journal)).toContain(`${said}: Buy a certificate`);
	});

	test.skipIf(version === '0.1.0')("answers the question, and lands what was told on the epic's branch", async () => {
		const repo = open();
		const model = loopModel({ do: { run: 'true' } });
		await repo.script(model);
		const { id, question } = outputs['tasks --all'].find((task) => task.question);
		await repo.json('tell', id, '--yes');
		expect((await repo.fuel('go', id)).stdout).toContain('Landed on docs/manual');
		expect(model.steps[0].user_advice[0]).toBe('Keep each answer short');
		expect(await repo.json('show', id)).toMatchObject({ verified: true, verify: [question.check.new] });
		expect(repo.git('show', 'docs/manual:guide.md', 'docs/manual:faq.md')).toBe('A guide\nAnswers');
		expect(await repo.json('runs')).toHaveLength(outputs.runs.length);
	});

	test('resumes the conversation, with what was said and its revisions', async () => {
		const repo = open();
		const api = await repo.script(() => 'Go on.');
		const draft = '.fuel/plans/draft-quotas.md';
		expect(repo.read(draft)).toContain('Document the limit');
		await repo.fuel('plan', draft, input('/undo', 'Where were we?'));
		expect(api.requests[0].all).toMatch(/Give each customer a quota[^]*I added the documentation/);
		// Only a transcript holds the planner's tool calls.
		expect(JSON.stringify(api.requests[0].body.messages).includes('"type":"tool_use"')).toBe(version !== '0.1.0');
		expect(repo.read(draft)).not.toContain('Document the limit');
	});
});
