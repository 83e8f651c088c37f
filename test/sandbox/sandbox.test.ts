import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { runProcess } from '../../src/system/processes.ts';
import { project, writeIn } from '../support/project.js';
import { sandboxOf, serve } from './support.js';

const hasSandbox = inject('hasSandbox');
const modes = hasSandbox ? ['on', 'off'] : ['off'];
const get = (address) => `curl -fsS --max-time 60 ${address}`;
const listen = (port) =>
	`node -e "require('http').createServer((_, r) => r.end(process.env.FUEL_JOB)).listen(${port}, () => fs.writeFileSync('up', ''))" & until [ -e up ]; do sleep 0.05; done`;

describe.each(modes)('with the sandbox %s', (FUEL_SANDBOX) => {
	test('a command gives its output and status, takes input, and stops at its limit', async () => {
		const { sandbox, open } = sandboxOf(project(), { env: { FUEL_SANDBOX } });
		expect(sandbox.isOn).toBe(FUEL_SANDBOX === 'on');
		for (const runner of [sandbox, open()]) {
			const ran = await runner.run('cat; echo é >&2; seq 100000 | tail -c 400000; exit 3', { input: 'in\n' });
			expect([ran.exitCode, ran.stdout.length, ran.stdout.slice(0, 3), ran.stderr]).toEqual([
				3,
				400_003,
				'in\n',
				'é\n',
			]);
			expect(await runner.run('sleep 600', { timeoutMs: 50 })).toMatchObject({ timedOut: true, signal: 'SIGTERM' });
			expect((await runner.run(['no-such-program'])).startError).toBe('ENOENT');
		}
		expect((await open().run(`: ${'x'.repeat(2 ** 21)}`)).startError).toBe('E2BIG');
	});

	test("an agent's shell keeps a daemon from call to call, and the step's end ends it", async () => {
		const repo = project();
		const { cwd, open } = sandboxOf(repo, { env: { FUEL_SANDBOX } });
		const step = open();
		const { prefix, bash } = await step.shell();
		const asAgent = (program, ...args) => runProcess(program, args, { cwd, env: { AGENT_LOGIN: 'its own' } });
		await asAgent(prefix, 'setsid flock held sh -c "touch up; sleep 600" & until [ -e up ]; do sleep 0.05; done');
		expect(await asAgent(bash, '-c', 'echo "[$AGENT_LOGIN]" > /dev/stderr; flock -n held true')).toMatchObject({
			exitCode: 1,
			stderr: '[]\n',
		});
		await step.close();
		await until(async () => (await runProcess('flock', ['-n', 'held', 'true'], { cwd, env: repo.env })).exitCode === 0);
	});
});

describe.skipIf(!hasSandbox)('the sandbox', () => {
	test("keeps the user's files from a command, and names the setting for each", async () => {
		const repo = project();
		repo.write({ '.env': 'KEY=1', '.fuel/fuel.db': '' });
		writeIn(repo.home, { 'notes/a.txt': 'a', '.ssh/id_rsa': 'key', 'data/b.txt': 'b', 'out/c.txt': 'c' });
		const { sandbox } = sandboxOf(repo, { read: '~/data', write: '~/out' });
		const other = sandboxOf(repo, { job: 2 }).cwd;
		const ran = await sandbox.run(
			`cat ~/notes/a.txt ~/.ssh/id_rsa ${repo.root}/.env ${repo.root}/.fuel/fuel.db ${other}/README.md ~/data/b.txt; echo x > ~/data/b.txt; echo x > ~/out/c.txt; rm -rf ~/notes ${repo.root}/README.md`,
		);
		expect(ran.stdout).toBe('b');
		expect(ran.denials).toEqual([
			{ setting: 'sandbox.read', value: '~/notes/a.txt' },
			{ setting: undefined, value: '~/.ssh/id_rsa' },
			{ setting: 'workspace.link', value: '.env' },
			{ setting: undefined, value: repo.path('.fuel/fuel.db') },
			{ setting: undefined, value: '~/.cache/fuel/workspaces/project/2/tree/README.md' },
			{ setting: 'sandbox.write', value: '~/data/b.txt' },
		]);
		const contents = ['notes/a.txt', 'data/b.txt', 'out/c.txt'].map((name) =>
			readFileSync(join(repo.home, name), 'utf8'),
		);
		expect([...contents, repo.exists('README.md')]).toEqual(['a', 'b', 'x\n', true]);
		const answers = ['notes/a.txt', 'data/b.txt', 'out/new.txt'].map((name) =>
			['read', 'write'].filter((use) => sandbox.allows(join(repo.home, name), use)),
		);
		expect(answers).toEqual([[], ['read'], ['read', 'write']]);
	});

	test('hides credentials and records also inside a folder that the user allowed', async () => {
		const repo = project();
		repo.write({ '.fuel/fuel.db': 'rows' });
		writeIn(repo.home, { 'a.txt': 'a', '.ssh/id_rsa': 'key', '.netrc': 'login' });
		const { sandbox } = sandboxOf(repo, { read: ['~', '.'] });
		const { stdout } = await sandbox.run(`cat ~/a.txt ~/.ssh/id_rsa ~/.netrc ${repo.root}/{.fuel/fuel.db,README.md}`);
		expect(stdout).toBe('a# Example\n');
	});

	test("holds the team's deny rules for a step", async () => {
		const repo = project({ 'private/a': 'a', 'key.txt': 'k', 'frozen.txt': 'f' });
		const { cwd, open } = sandboxOf(repo);
		const denies = (path, use) => /private\/|key\.txt/.test(path) || (use === 'write' && path.endsWith('frozen.txt'));
		const { stdout } = await open({ denies }).run('echo x > frozen.txt; echo x > private/b; cat private/a *.txt');
		expect([stdout, existsSync(join(cwd, 'private/b'))]).toEqual(['f', false]);
	});

	test("goes on with a step after a command ended the sandbox's first process", async () => {
		const step = sandboxOf(project()).open();
		expect((await step.run('kill -9 $PPID; sleep 600')).signal).toBe('SIGKILL');
		expect((await step.run('echo again')).stdout).toBe('again\n');
	});

	test('finds a home that lies behind a link, and programs that are installed in it', async () => {
		const repo = project();
		symlinkSync(repo.home, join(repo.top, 'link'));
		writeIn(repo.home, { 'tool/bin/tool': '#!/bin/sh\ncat ~/tool/lib/text', 'tool/lib/text': 'found' }, 0o755);
		symlinkSync(join(repo.home, 'tool/bin/tool'), join(repo.bin, 'tool'));
		const { sandbox } = sandboxOf(repo, { env: { HOME: join(repo.top, 'link') } });
		expect((await sandbox.run('touch ~/.toolrc && tool')).stdout).toBe('found');
	});

	test('gives four jobs the same port, each its own', async () => {
		const [repo, users] = [project(), await serve()];
		const steps = [1, 2, 3, 4].map((job) => sandboxOf(repo, { job }).open());
		await Promise.all(steps.map((step) => step.run(listen(users.port))));
		const answers = await Promise.all(steps.map((step) => step.run(get(`localhost:${users.port}`))));
		expect([answers.map(({ stdout }) => stdout).join(), users.requests.length]).toEqual(['1,2,3,4', 0]);
	});

	test("reaches the user's ports and sockets only when they are allowed", async () => {
		const [repo, allowed, closed] = [project(), await serve(), await serve()];
		const [open, shut] = ['open.sock', 'shut.sock'].map((name) => join(repo.top, name));
		for (const path of [open, shut]) {
			const server = createServer((socket) => socket.end('socket')).listen(path);
			await once(server, 'listening');
			repo.defer(() => server.close());
		}
		const { sandbox } = sandboxOf(repo, { ports: String(allowed.port), sockets: open });
		const dial = (path) => `node -e "net.connect('${path}').pipe(process.stdout)"`;
		const ran = await sandbox.run(
			[get(`localhost:${allowed.port}`), get(`localhost:${closed.port}`), dial(open), dial(shut)].join('; '),
		);
		expect([ran.stdout, closed.requests.length]).toEqual(['hellosocket', 0]);
		expect(ran.denials).toEqual([
			{ setting: 'sandbox.sockets', value: shut },
			{ setting: 'sandbox.ports', value: closed.port },
		]);
	});

	test("reaches allowed hosts through the user's own proxy, and no others", async () => {
		const proxy = await serve();
		proxy.server.on('connect', (request, socket) => {
			proxy.requests.push(request);
			socket.write('HTTP/1.1 200 OK\r\n\r\n');
			socket.once('data', () => socket.end('HTTP/1.0 200 OK\r\n\r\ntunnel'));
		});
		const address = `http://me:pass@127.0.0.1:${proxy.port}`;
		const { sandbox } = sandboxOf(project(), {
			hosts: '*.good.test',
			env: { HTTP_PROXY: address, https_proxy: address },
		});
		const ran = await sandbox.run(
			['http://a.good.test/x', '-p http://b.good.test:443', 'https://bad.test', 'http://a.good.test:81']
				.map(get)
				.join('; '),
		);
		expect(ran.stdout).toBe('hellotunnel');
		expect(proxy.requests.map(({ url, headers }) => `${url} ${headers['proxy-authorization']}`)).toEqual([
			'http://a.good.test/x Basic bWU6cGFzcw==',
			'b.good.test:443 Basic bWU6cGFzcw==',
		]);
		expect(ran.denials.map(({ value }) => value)).toEqual(['bad.test', 'a.good.test:81']);
	});

	test("gives a registry's token to the installer alone, and not to its output", async () => {
		const [repo, registry] = [project(), await serve((_, response) => response.end('{"username":"me"}'))];
		const address = `//127.0.0.1:${registry.port}/`;
		writeIn(repo.home, { '.npmrc': `registry=http:${address}\r\n${address}:_authToken=\${COMPANY_NPM}\r\n` });
		const env = { COMPANY_NPM: 'token-of-the-registry', GITHUB_TOKEN: 'token-of-something-else' };
		const { sandbox } = sandboxOf(repo, { env });
		const show = 'echo "$COMPANY_NPM,$GITHUB_TOKEN"; npm whoami';
		expect(await sandbox.run(show)).toMatchObject({ stdout: ',\n', exitCode: 1 });
		expect((await sandbox.install(show)).stdout).toBe('[redacted COMPANY_NPM],\nme\n');
		expect(registry.requests.map(({ headers }) => headers.authorization)).toEqual(['Bearer token-of-the-registry']);
	});
});
