import { expect, test } from 'vitest';
import { loopModel } from '../../harness/loop-model.js';
import { until } from '../../harness/test-project.js';
import { call } from '../../harness/scripted-api.js';
import { PlanSession } from '../../src/session/plan-session.ts';
import { draft, input, proposal, scripted } from './planning.js';

const options = ['By address', 'By key'].map((label) => ({ label, description: label }));
const ask = call('AskUserQuestion', {
	questions: [{ question: 'Which key?', header: 'Key', options, multiSelect: false }],
});

test('state() alone tells the conversation, text approves and runs nothing, and the loop gets the words as approved', async () => {
	const { repo } = await scripted([ask, ...proposal(), 'Noted.', 'Not now.']);
	const session = new PlanSession({ cwd: repo.root, env: repo.env, mode: 'pre-planned' });
	const question = (kind) =>
		until(() => session.state().status.question?.kind === kind && session.state().status.question);
	const ended = session.run();
	repo.defer(() => (session.end(), ended));
	session.say('!touch ran');
	expect(session.state().queued).toEqual(['!touch ran']);

	const { id } = await question('planner');
	expect(() => session.answer(id, { choices: [2] })).toThrow('does not take the choices 2');
	expect([session.answer(id, { choices: [1] }), session.answer(id, { choices: [0] })]).toEqual([true, false]);
	session.answer((await question('create')).id, { text: 'yes' });
	await until(() => session.state().status.type === 'waiting');
	expect(session.state()).toMatchObject({ plan: { file: draft }, epic: null, queued: [], isBusy: false });
	expect(session.state().log.flatMap(({ text }) => text ?? [])).toEqual([
		'!touch ran',
		'By key',
		'The plan is ready.',
		'yes',
		'Noted.',
	]);

	session.command('approve');
	session.answer((await question('create')).id, { yes: true });
	session.answer((await question('transition')).id, { yes: false });
	session.end();
	const { epic_id } = await ended;
	await repo.fuel('plan', epic_id, input('And a dashboard', '/approve', 'yes'));
	expect(repo.exists('ran')).toBe(false);

	const loop = await repo.script(loopModel({ do: { stop: 'replan_required', summary: 'Enough.' } }));
	await repo.fuel('go');
	const told = loop.requests.map(({ system, all }) => system + all).join('\n');
	expect(told).toContain('<asked>Which key?</asked>\n<user>By key</user>');
	expect(told).not.toContain('dashboard');
});
