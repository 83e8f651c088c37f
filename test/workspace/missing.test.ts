// What Fuel says when the project's checks fail on the base.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { writeAdditions } from '../../src/project/config/additions.ts';
import { loadUntrustedConfig } from '../../src/project/config/load.ts';
import { findProject } from '../../src/project/project.ts';
import { project } from '../support/project.js';
import { hasSandbox, inJob, signal } from './support.js';

const explain = async ({ checking, base, check }, command) =>
	checking.explainFailure(base, await check(command), signal);

test('each cause is told apart, with no change to the checkout', async () => {
	const causes = {
		'cat absent': /^They fail in your checkout too\./,
		'echo > file; cat .env': /lacks \.env\. Add[^]*link:\n +- \.env\n\nA task can then read \.env/,
		'cat .e?v d?st/* >/dev/null 2>&1': /lacks \.env, dist\. Add the command that builds dist/,
		'cat othe?.log 2> /dev/null': /lacks one of data, draft, other.log, edited\. Commit draft, edited\.[^]*- other.log/,
		'grep -q 2 edited': /lacks edited\. Commit edited\.$/,
		'cat data/* && : > data/dev.db': /lacks data\. Tasks get a copy of data\/dev.db[^]*link:\n +- data\/dev.db\n/,
		'ls ../home': /lacks \.\.\/home[^]*ln -sfn .* \.\.\/home[^]*read:/,
	};
	const repo = project({ file: '1', edited: '1', '.gitignore': '.env\n*.log\ndist\ndata\n' });
	repo.write({ '.env': '', 'other.log': '', draft: '', edited: '2', 'dist/index.js': '', 'data/dev.db': '' });
	const before = repo.tree(/^\.git(\/|$)/);

	await inJob(repo, {}, async (scene) => {
		for (const [command, advice] of Object.entries(causes)) {
			const { message, hint } = await explain(scene, command);
			expect(`${message} ${hint}`).toMatch(advice);
		}
		expect((await scene.checking.run('ls -A | xargs', signal)).output).toBe('.git .gitignore edited file');
	});

	expect(repo.tree(/^\.git(\/|$)/)).toEqual(before);
});

test.skipIf(!hasSandbox)(
	'a file, a generated folder, a variable and a port are named at once, and then the check passes',
	async () => {
		const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1');
		onTestFinished(() => void server.close());
		await once(server, 'listening');
		const { port } = server.address();
		const repo = project({
			'.gitignore': '.env\ngenerated\n',
			'package.json': JSON.stringify({ scripts: { generate: 'mkdir generated && touch generated/client' } }),
			'test.sh': 'set -eu; . ./.env; cat generated/client; : $APP_SECRET; exec 3<> /dev/tcp/127.0.0.1/$DB_PORT',
		});
		repo.write({ '.env': `DB_PORT=${port}`, 'generated/client': '' });
		repo.env.APP_SECRET = 'made-up';
		const sandboxed = { isSandboxed: true };

		const { message, hint } = await inJob(repo, {}, (scene) => explain(scene, 'bash test.sh'), sandboxed);

		expect(message).toContain(`The workspace lacks .env, generated, the variable APP_SECRET, port ${port}.`);
		expect(hint).toContain(`A task can then use the server on port ${port}, and change or delete its data.`);
		const settings = parse(hint.split('\n\n')[1]);
		expect(await inJob(repo, settings, ({ check }) => check('bash test.sh'), sandboxed)).toMatchObject({
			passed: true,
		});
	},
);

test.each([
	['no file', undefined],
	['only comments', '# Mine\n# workspace:\n'],
	['empty sections', '# Mine\nworkspace:\n  # link: [a]\nsandbox:\n  ports:\n'],
	['a byte order mark, CRLF and a single value', '\uFEFF# Mine\r\nworkspace:\r\n  link: first\r\n', ['first']],
	['a list', 'workspace:\n  link:\n    - first # Mine\n    - .env\n', ['first']],
])('settings are added to a configuration with %s', (_, text, before = []) => {
	const repo = project(text ? { '.fuel/config.yaml': text } : {}, { git: false });
	const found = findProject(repo.root);

	writeAdditions(found, [
		{ setting: 'workspace.link', value: '.env' },
		{ setting: 'sandbox.ports', value: 5432 },
	]);

	expect(loadUntrustedConfig(found)).toMatchObject({
		workspace: { link: [...before, '.env'] },
		sandbox: { ports: [5432] },
	});
	expect(repo.read('.fuel/config.yaml').includes('# Mine')).toBe(text !== undefined);
});
