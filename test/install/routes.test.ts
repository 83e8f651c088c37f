// Needs the npm registry, so it is not part of `npm test`.
import { existsSync, lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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
afterAll(() => installer.remove());

const expectSuccess = ({ exitCode, all }) => expect(exitCode, all).toBe(0);

function projectUsing(bin) {
	return Object.assign(project(), { command: [bin] });
}

/** From a conversation, through the review page, to a landed task. */
async function expectWholeFlow(bin) {
	const repo = projectUsing(bin);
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
async function expectLibrary(folder, run) {
	const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(folder, 'docs/library.md'), 'utf8'));
	const program = join(folder, '../../bot.mjs');
	writeFileSync(program, example);
	const repo = Object.assign(project(), { command: [process.execPath, program] });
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

test('a git URL installs, also over an earlier install, and runs the whole flow', async () => {
	const { run, bin, folder } = installer.prefix();
	expectSuccess(await run(`npm install -g ${installer.url}`));
	expect(await projectUsing(bin).json('add', 'One')).toMatchObject({ title: 'One' });

	installer.source.write({ 'docs/newer.md': 'A later commit.\n' });
	installer.source.commit('Later');
	expectSuccess(await run(`npm install -g ${installer.url}`));
	expect([lstatSync(folder).isDirectory(), existsSync(join(folder, 'docs/newer.md'))]).toEqual([true, true]);
	await expectWholeFlow(bin);
});

test('a tarball packed from a git URL installs, upgrades, runs the whole flow, and can be rebuilt', async () => {
	const { run, bin, folder } = installer.prefix();
	expectSuccess(await run(`npm install -g $(npm pack --silent ${installer.url})`));
	expectSuccess(await run('npm install -g ./fuel-plan-*.tgz'));
	await expectWholeFlow(bin);
	await expectLibrary(folder, run);
	expect(readFileSync(join(folder, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8')).toMatch(/^markdown-it .*\n\nCopyright/m);
	for (const sdk of ['openai', '@anthropic-ai/sdk']) expect(existsSync(join(folder, 'node_modules', sdk))).toBe(true);

	rmSync(join(folder, 'node_modules/better-sqlite3/build'), { recursive: true });
	const repo = projectUsing(bin);
	const [, command, place] = /Run `(.*)` in (.*), or/.exec((await repo.fuel('add', 'One')).stderr);
	expectSuccess(await run(command, place));
	expect(await repo.json('add', 'One')).toMatchObject({ title: 'One' });
});

test('a fresh clone can be linked with `npm install -g .` alone', async () => {
	const { run, bin } = installer.prefix();
	const clone = join(installer.top, 'clone');
	installer.source.git('clone', '-q', '.', clone);
	expectSuccess(await run('npm install -g .', clone));
	await expectWholeFlow(bin);
});
