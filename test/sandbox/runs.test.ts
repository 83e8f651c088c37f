import { expect, inject, test } from 'vitest';
import { tryAccidents } from '../../harness/accidents.js';
import { repository } from '../run/support.js';
import { project } from '../support/project.js';

test('work that holds a known secret waits for the user, and lands once it is taken out', async () => {
	const token = 'a-token-of-the-users';
	const work = ({ user_advice }) =>
		user_advice.length > 0 ? 'rm debug.log' : 'env | grep DEPLOY > debug.log; touch done';
	const repo = await repository({ model: { do: (step) => ({ run: work(step) }) } });
	repo.env.DEPLOY_TOKEN = token;
	const id = await repo.add('Work', 'test -f done');
	const { of, stdout } = await repo.events('go');
	expect(of('run_finished')).toMatchObject([
		{
			status: 'review',
			message: 'Not landed, as it would commit a secret: debug.log holds the value of DEPLOY_TOKEN.',
		},
	]);
	expect(stdout).not.toContain(token);
	await repo.json('retry', id, '--note', 'Remove the secret');
	expect((await repo.events('go')).of('run_finished')).toMatchObject([{ status: 'landed' }]);
	expect(repo.git('log', '-p', '--all')).not.toContain(token);
});

test.skipIf(!inject('hasSandbox'))(
	"no accident in Claude Code's do step gets through, and the task lands",
	async () => {
		const { ending, results } = await tryAccidents(project(), 'claude');
		expect([ending, results.filter(({ happened }) => happened)]).toEqual(['landed', []]);
	},
);
