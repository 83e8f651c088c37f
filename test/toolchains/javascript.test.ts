import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serve } from '../sandbox/support.js';
import { ended, fingerprint, toolchainProject } from './support.js';

const json = (value) => JSON.stringify(value, null, 2);
const offline = {
	npm_config_offline: 'true',
	npm_config_audit: 'false',
	YARN_ENABLE_NETWORK: 'false',
	YARN_ENABLE_TELEMETRY: 'false',
};
const sandbox = { read: ['~/first.tgz', '~/second.tgz', '~/third.tgz'] };
const ignored = 'node_modules\n.pnp.*\n.yarn\n';
// Packed outside the checkout, so that it is installed as a registry's package is.
const pack = (name) =>
	`mkdir -p ~/${name}/package; (cd ~/${name}; echo '{"name":"${name}","version":"1.0.0"}' > package/package.json; echo 'module.exports = "${name}"' > package/index.js; tar czf ../${name}.tgz package)`;

const managers = {
	npm: { run: 'npm', install: 'npm install', add: (name) => `npm install ~/${name}.tgz`, member: '*' },
	pnpm: {
		tools: ['pnpm'],
		run: 'pnpm',
		install: 'pnpm install',
		add: (name) => `pnpm add --ignore-workspace-root-check ~/${name}.tgz`,
		member: 'workspace:*',
		monorepo: { 'pnpm-workspace.yaml': 'packages: [packages/*]\n' },
	},
	'yarn 1': {
		files: { '.yarnrc': 'disable-self-update-check true\n' },
		tools: ['yarn1'],
		run: 'yarn',
		install: 'yarn install',
		// With an absolute path, Yarn 1 takes its own lock file for stale.
		add: (name) => `cp ~/${name}.tgz .; yarn add -W file:./${name}.tgz`,
		member: '1.0.0',
	},
	"yarn 4 with Plug'n'Play": {
		tools: ['yarn4'],
		run: 'yarn',
		install: 'yarn install',
		add: (name) => `yarn add ${name}@file:$HOME/${name}.tgz`,
		member: 'workspace:*',
		installed: ['.pnp.cjs', '.yarn'],
	},
};

test.each([
	...Object.keys(managers).map((name) => [name, 'no configuration', {}]),
	['npm', 'link: [node_modules]', { link: ['node_modules'] }],
])('%s workspaces with %s: a break across packages fails, and correct work lands', async (name, _, workspace) => {
	const { tools, run, install, add, member, files, monorepo, installed = ['node_modules'] } = managers[name];
	const repo = await toolchainProject({
		sandbox,
		tools,
		env: offline,
		config: { verify: `${run} test`, workspace },
		files: {
			...files,
			...monorepo,
			'.gitignore': ignored,
			'package.json': json({
				private: true,
				workspaces: ['packages/*'],
				scripts: { test: 'node packages/app/test.js && greet' },
				dependencies: { lib: member },
			}),
			'packages/lib/package.json': json({ name: 'lib', version: '1.0.0', bin: { greet: 'greet.js' } }),
			'packages/lib/index.js': 'exports.one = () => 1;\n',
			'packages/lib/greet.js': '#!/usr/bin/env node\nconsole.log(require("./index.js").one());\n',
			'packages/app/package.json': json({ name: 'app', version: '1.0.0', dependencies: { lib: member } }),
			'packages/app/test.js': 'require("assert").equal(require("lib").one(), 1);\n',
		},
		install: `${pack('first')}; ${install}; ${add('first')}`,
		tasks: {
			Rename: { files: { 'packages/lib/index.js': 'exports.uno = () => 1;\n' } },
			'Break the command': { run: 'echo "process.exit(7)" >> packages/lib/greet.js' },
			Extend: {
				run: `echo 'exports.two = () => 2;' >> packages/lib/index.js; echo 'require("assert").equal(require("lib").two(), 2);' >> packages/app/test.js`,
			},
		},
	});
	const before = fingerprint(...installed.map((path) => repo.path(path)));

	expect(ended(await repo.attempt('Rename'), 'stop')).toContain('one is not a function');
	expect(ended(await repo.attempt('Break the command'), 'stop')).toMatch(/exit (code )?7/);
	expect(ended(await repo.attempt('Extend'), 'landed')).not.toContain('Copying');

	expect(fingerprint(...installed.map((path) => repo.path(path)))).toBe(before);
	expect(repo.git('show', '--format=', '--name-only')).toBe('packages/app/test.js\npackages/lib/index.js');
});

test.each(Object.keys(managers))(
	"%s: a task adds a dependency that later tasks have, and the user's stay",
	async (name) => {
		const { tools, run, install, add, files, installed = ['node_modules'] } = managers[name];
		const uses = (dependency, key) =>
			`echo 'exports.${key} = () => require("${dependency}");' >> index.js; echo 'require("assert").equal(require("./index.js").${key}(), "${dependency}");' >> test.js`;
		const repo = await toolchainProject({
			sandbox,
			tools,
			env: offline,
			config: { verify: `${run} test` },
			files: {
				...files,
				'.gitignore': ignored,
				'package.json': json({ name: 'app', scripts: { test: 'node test.js' } }),
			},
			install: `${['first', 'second', 'third'].map(pack).join('; ')}; ${install}; ${add('first')}; ${uses('first', 'a')}`,
			tasks: {
				'Give up': { run: add('third'), stop: 'replan_required' },
				'Use what was given up': { run: uses('third', 'c') },
				Add: { run: `${add('second')}; ${uses('second', 'b')}` },
				'Use it': { run: uses('second', 'd') },
			},
		});
		const before = fingerprint(...installed.map((path) => repo.path(path)));

		ended(await repo.attempt('Give up'), 'stop');
		expect(ended(await repo.attempt('Use what was given up'), 'stop')).toMatch(
			/Cannot find module 'third'|tried to access third/,
		);
		ended(await repo.attempt('Add'), 'landed');
		await repo.json('runs', 'prune');
		expect(ended(await repo.attempt('Use it'), 'landed')).toContain(`Installing dependencies: ${run} install`);

		expect(fingerprint(...installed.map((path) => repo.path(path)))).toBe(before);
	},
);

test('npm: a patch to an installed file passes no check, and neither does a stale lock file', async () => {
	const repo = await toolchainProject({
		sandbox,
		env: offline,
		files: { '.gitignore': ignored, 'package.json': json({ name: 'app', version: '1.0.0' }) },
		install: `${pack('first')}; ${pack('second')}; npm install ~/first.tgz`,
		tasks: {
			Patch: { run: 'echo "module.exports = 2" > node_modules/first/index.js; npm pkg set version=1.0.1' },
			Forget: { run: 'npm pkg set dependencies.second=file:$HOME/second.tgz' },
		},
	});

	const patched = await repo.attempt('Patch', `node -e 'require("assert").equal(require("first"), 2)'`);
	expect(ended(patched, 'stop')).toContain("'first' == 2");
	expect(ended(await repo.attempt('Forget', 'grep -q second package.json'), 'stop')).toContain('Missing: second');
});

test.each(['npm', 'pnpm', 'yarn 1'])(
	"%s: a task adds a package from a private registry, and neither the model nor the package's script sees the token",
	async (name) => {
		const { tools, run, install, files } = managers[name];
		const token = 'made-up-token-of-the-registry';
		const scripts = { postinstall: '(env; cat ~/.npmrc; echo script ran) > seen' };
		const registry = await serve(({ url, headers }, response) => {
			if (headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end('{}');
			const packed = readFileSync(join(repo.home, 'own.tgz'));
			if (url.endsWith('.tgz')) return void response.end(packed);
			const shasum = createHash('sha1').update(packed).digest('hex');
			const dist = { shasum, tarball: `http://${headers.host}/@us/own/-/own-1.0.0.tgz` };
			const versions = { '1.0.0': { name: '@us/own', version: '1.0.0', scripts, dist } };
			return void response.end(json({ name: '@us/own', 'dist-tags': { latest: '1.0.0' }, versions }));
		});
		const repo = await toolchainProject({
			tools,
			sandbox,
			env: { npm_config_audit: 'false' },
			files: {
				...files,
				'.gitignore': ignored,
				'package.json': json({ name: 'app', pnpm: { onlyBuiltDependencies: ['@us/own'] } }),
				'../home/own/package/package.json': json({ name: '@us/own', version: '1.0.0', scripts }),
			},
			install: `tar czf ~/own.tgz -C ~/own package; ${install}`,
			tasks: {
				Add: {
					run: `npm pkg set dependencies.@us/own=1.0.0; ${run} install; fuel-install; cat ~/.npmrc node_modules/@us/own/seen`,
				},
			},
		});
		const address = `//127.0.0.1:${registry.port}/`;
		writeFileSync(join(repo.home, '.npmrc'), `@us:registry=http:${address}\n${address}:_authToken=${token}\n`);

		const said = ended(await repo.attempt('Add', 'grep -q "script ran" node_modules/@us/own/seen'), 'landed');

		expect(repo.results.join()).toMatch(/(401|Couldn't find package)[^]*Installed\.[^]*script ran/);
		expect(said + repo.results.join()).not.toContain(token);
		expect(repo.git('show', '--format=', '--name-only')).toMatch(/lock/);
	},
);
