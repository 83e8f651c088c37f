// Needs the npm registry, so it is not part of `npm test`.
import { existsSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, expect, test } from 'vitest';
import { api, startReview } from '../review/reviewing.js';
import { input, proposal } from '../session/planning.js';
import { loopModel } from '../../harness/loop-model.js';
import { planText } from '../../harness/plans.js';
import { project } from '../support/project.js';
import { inOrder } from '../../harness/scripted-api.js';
import { Installer } from './support.js';

const installer = new Installer();
const [oldest, newest] = await Promise.all([installer.toolchain('20.19.0', '10'), installer.toolchain('26', '12')]);
afterAll(() => installer.remove());

const expectSuccess = ({ exitCode, all }) => expect(exitCode, all).toBe(0);

function projectUsing({ node, bin }) {
	const repo = Object.assign(project(), { command: [bin] });
	expect(existsSync(bin), 'the command was installed').toBe(true);
	rmSync(join(repo.bin, 'node'));
	symlinkSync(node, join(repo.bin, 'node'));
	return repo;
}

/** From a conversation, through the review page, to a landed task. */
async function expectWholeFlow(installed) {
	const repo = projectUsing(installed);
	const files = {
		'src/bucket.js': 'exports.size = () => {\n\treturn 10;\n};\n',
		'test/bucket.js': "require('node:assert').equal(require('../src/bucket.js').size(), 10);\n",
	};
	const model = await repo.script(loopModel({ do: { files }, otherwise: inOrder(...proposal()) }));
	const planned = await repo.fuel('plan', input('Rate limit the API', '', 'yes', 'yes'));
	expect(planned.stdout, planned.stderr).toContain('Planning complete!');
	expect(model.requests[0].system).toContain('propose_epic');

	const { fuel, url } = await startReview(repo, '--no-open');
	const page = await (await fetch(url)).text();
	const assets = [...page.matchAll(/(?:href|src)="([^"]+)"/g)].map(([, name]) => name);
	expect(assets).toEqual(expect.arrayContaining(['page.js', 'page.css']));
	for (const name of assets) {
		const response = await fetch(url + name);
		expect([name, response.status, (await response.text()).length > 100]).toEqual([name, 200, true]);
	}
	expect(JSON.stringify(await api(url).get('approval'))).toContain('Rate limit the API');
	fuel.child.kill('SIGINT');
	await fuel.result;

	const ran = await repo.fuel('go');
	expect(ran.stdout, ran.stderr).toContain('Landed on main');
	expect(await repo.json('ready')).toMatchObject([{ title: 'Apply it in the middleware' }]);

	// The rest of what is loaded from outside the bundles.
	expect((await repo.fuel('completion', 'bash')).stdout).toContain('complete');
	const listed = await repo.fuel('mcp', input(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' })));
	expect(listed.stdout, listed.stderr).toContain('list_ready');
}

/** The manual's example, as a program beside the installed package. */
async function expectLibrary({ node, folder, run }) {
	const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(folder, 'docs/library.md'), 'utf8'));
	const program = join(folder, '../../bot.mjs');
	writeFileSync(program, example);
	const repo = Object.assign(project(), { command: [node, program] });
	const markdown = planText('Greet', ['- [ ] T1 Say hello', '  - verify: `node hello.js | grep hello`']);
	const files = { 'hello.js': "console.log('hello');\n" };
	await repo.script(loopModel({ do: { files }, otherwise: inOrder(...proposal(markdown)) }));
	const { code, stdout, stderr } = await repo.fuel(input('Greet', 'yes', 'yes'));
	expect([code, stderr, stdout]).toEqual([0, '', expect.stringMatching(/Landed on main.*\ndone Say hello\n$/)]);

	const tools = fileURLToPath(new URL('../../node_modules', import.meta.url));
	const flags = `--ignoreConfig --noEmit --strict --checkJs --module nodenext --types node --typeRoots "${tools}/@types"`;
	const checkTypes = () => run(`"${tools}/.bin/tsc" ${flags} bot.mjs`, dirname(program));
	expectSuccess(await checkTypes());
	writeFileSync(program, example.replace('epic: epic_id', 'epic: 1'));
	expect((await checkTypes()).all).toContain("Type 'number' is not assignable to type 'string'");
}

const [command] = /^npm install -g .*?(?=git\+URL)/m.exec(
	readFileSync(new URL('../../README.md', import.meta.url), 'utf8'),
);

test('on the oldest Node and npm, a git URL installs and runs the whole flow', async () => {
	const installed = installer.prefix(oldest);
	expectSuccess(await installed.run(command + installer.url));
	await expectWholeFlow(installed);

	const onNewest = projectUsing({ ...installed, node: join(newest, 'node') });
	expect((await onNewest.fuel('add', 'One')).stderr).toContain('Install Fuel again with this version of Node');
});

test('on the newest Node and npm, a git URL installs over an earlier install, and runs the whole flow', async () => {
	const installed = installer.prefix(newest);
	const earlier = project({ 'package.json': '{"name": "fuel-plan", "version": "0.0.1"}' }, { git: false });
	expectSuccess(await installed.run(`npm install -g --install-links ${earlier.root}`));
	expectSuccess(await installed.run(command + installer.url));
	await expectWholeFlow(installed);
	await expectLibrary(installed);
	const notices = readFileSync(join(installed.folder, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
	expect(notices).toMatch(/^markdown-it .*\n\nCopyright/m);
});

test('a fresh clone can be built and linked, and its tarball installs on both', async () => {
	const linked = installer.prefix(newest);
	const clone = join(installer.top, 'clone');
	installer.source.git('clone', '-q', '.', clone);
	expectSuccess(await linked.run('npm ci && npm install -g .', clone));
	expect(await projectUsing(linked).json('add', 'One')).toMatchObject({ title: 'One' });

	expectSuccess(await linked.run('npm pack --pack-destination ..', clone));
	for (const toolchain of [oldest, newest]) {
		const installed = installer.prefix(toolchain);
		expectSuccess(await installed.run(`${command}./fuel-plan-*.tgz`));
		expect(await projectUsing(installed).json('add', 'One')).toMatchObject({ title: 'One' });
	}
});
