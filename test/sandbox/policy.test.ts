import { expect, test } from 'vitest';
import { configSchema } from '../../src/project/config/schema.ts';
import { findProject } from '../../src/project/project.ts';
import { findLeaks, knownSecrets, redact } from '../../src/sandbox/leaks.ts';
import { fitsHost } from '../../src/sandbox/network.ts';
import { findRegistries, withoutTokens } from '../../src/sandbox/policy/registries.ts';
import { filterVariables, withoutLogins } from '../../src/sandbox/policy/variables.ts';
import { Git } from '../../src/system/git.ts';
import { project, writeIn } from '../support/project.js';

test.each([
	['GITHUB_TOKEN', 'x', undefined],
	['AWS_SECRET_ACCESS_KEY', 'x', undefined],
	['PGPASSWORD', 'x', undefined],
	['MYSQL_PWD', 'x', undefined],
	['STRIPE_KEY', 'x', undefined],
	['DATABASE_URL', 'postgres://me:pass@localhost/app', undefined],
	['DATABASE_URL', 'postgres://me@server:pass@localhost/app', undefined],
	['DATABASE_URL', 'postgres://me@localhost:5432/app', 'postgres://me@localhost:5432/app'],
	['WORK', `ghp_${'a'.repeat(36)}`, undefined],
	['SSH_AUTH_SOCK', '/tmp/agent', undefined],
	['PIP_INDEX_URL', 'https://me:pass@pypi.example.com/simple', 'https://pypi.example.com/simple'],
	['DATABASE_URL', 'postgres://me@localhost/app', 'postgres://me@localhost/app'],
	['GIT_AUTHOR_NAME', 'Me', 'Me'],
	['GIT_CONFIG_KEY_0', 'http.extraheader', 'http.extraheader'],
	['GIT_CONFIG_VALUE_0', 'Authorization: Basic bWU6cGFzc3dvcmQ=', ''],
	['TOKENIZERS_PARALLELISM', 'false', 'false'],
	['AUTH_URL', 'https://example.com/auth', 'https://example.com/auth'],
	['SLACK_WEBHOOK_URL', 'https://example.com/a', undefined],
	['PWD', '/work', '/work'],
])('a command gets %s=%s as %j', (name, value, wanted) => {
	expect(filterVariables({ [name]: value }, { isAllowed: () => false, keys: [], blanked: [] }).env[name]).toBe(wanted);
});

test.each([
	['example.com', 'https://example.com', true],
	['example.com', 'https://example.com:8443', false],
	['example.com', 'https://notexample.com', false],
	['*.example.com', 'http://a.b.example.com', true],
	['*.example.com', 'https://notexample.com', false],
	['example.com:8443', 'https://example.com:8443', true],
	['example.com:8443', 'https://example.com', false],
])('sandbox.hosts: %s lets %s through: %s', (pattern, address, wanted) => {
	expect(fitsHost(pattern, new URL(address))).toBe(wanted);
});

test.each([
	[{ hosts: 'https://example.com/api' }, 'no https://'],
	[{ hosts: 'localhost:5432' }, 'sandbox.ports'],
	[{ ports: [80] }, 'from 1024'],
	[{ env: 'TOKEN=1' }, 'without its value'],
	[{ read: '~/data/*' }, 'no wildcard'],
	[{ enabled: false }, 'enabled'],
])('the configuration refuses %j', (sandbox, words) => {
	expect(configSchema.safeParse({ sandbox }).error.issues[0].message).toContain(words);
});

test("registries come from the user's and the project's settings, which other commands get without tokens", () => {
	const repo = project({
		'.npmrc': '\uFEFF@us:registry=https://npm.example.com/\r\n//npm.example.com/:_authToken=first-token\r\n',
		'pyproject.toml':
			'[project.urls]\nhome = "https://home.example.com"\n[[tool.uv.index]]\nurl = "https://uv.example.com"\n',
	});
	writeIn(repo.home, {
		'.config/pip/pip.conf':
			'[global]\n# https://old.example.com\nindex-url = https://me:second-token@pip.example.com:8443/simple\n',
		'.yarnrc.yml': 'npmRegistryServer: "https://auth.example.com"\nnpmAuthToken: third-token\n',
		'.netrc':
			'machine pip.example.com login me password fourth-token\nmachine bank.example.com login me password other\n',
	});
	const { hosts, files } = findRegistries(repo.home, [repo.root], {});
	expect(hosts.filter((host) => host.includes('example')).sort()).toEqual(
		['auth.example.com', 'npm.example.com', 'pip.example.com:8443', 'uv.example.com'].sort(),
	);
	expect(JSON.stringify(files).match(/\w+-token|other/g)).toHaveLength(4);
	const bare = JSON.stringify(withoutTokens(files));
	expect(bare).not.toContain('-token');
	expect(bare).toContain('https://auth.example.com');
});

test('a change that adds a known secret is found, and one that repeats a committed value is not', async () => {
	const repo = project({ '.env.example': 'DEV_SECRET=the-same-for-everyone\n', '.gitignore': '.env\n' });
	repo.write({
		'.env':
			'\uFEFFDEV_SECRET=the-same-for-everyone\r\nexport STRIPE_KEY="a key from the file"\r\nDB=postgres://me:a-long-password@db/app\r\nHOST=app.example.com\r\n',
	});
	const env = { ...repo.env, GITHUB_TOKEN: 'a-token-from-the-shell', SHORT_TOKEN: 'test' };
	const base = repo.git('rev-parse', 'HEAD');
	repo.write({
		'de[b]ug ü.log': '\0 GITHUB_TOKEN=a-token-from-the-shell a key from the file',
		'db.js': 'connect("a-long-password", "app.example.com", "the-same-for-everyone", "test")',
	});
	repo.commit('Work');
	const secrets = knownSecrets(findProject(repo.root), configSchema.parse({}), env);
	expect(await findLeaks(new Git(repo.root, { env }), [base], repo.git('rev-parse', 'HEAD'), secrets)).toEqual([
		{ name: 'GITHUB_TOKEN', file: 'de[b]ug ü.log' },
		{ name: 'STRIPE_KEY in .env', file: 'de[b]ug ü.log' },
		{ name: 'DB in .env', file: 'db.js' },
	]);
});

test.each([
	['https://token@example.com/a@b', 'https://example.com/a@b'],
	['https://me@corp.example:token@example.com/a', 'https://example.com/a'],
	['https://me:p@ss@example.com/a', 'https://example.com/a'],
	['git+ssh://me:token@example.com/a', 'git+ssh://example.com/a'],
	['ssh://git@example.com:22/a', 'ssh://git@example.com:22/a'],
])('no part of a password stays in %s', (address, expected) => {
	expect(withoutLogins(address)).toBe(expected);
});

test.each([
	['postgres://me@server:a-long-password@localhost/app', 'a-long-password'],
	['postgres://me:p@ssword-that-is-long@localhost/app', 'p@ssword-that-is-long'],
	['smtp://me:a-long-password@localhost?from=me@example.com', 'a-long-password'],
])('the password in %s is a known secret', (address, password) => {
	const repo = project({});
	const env = { HOME: repo.home, SERVICE: address };
	const secrets = knownSecrets(findProject(repo.root), configSchema.parse({}), env);
	expect(redact(password, secrets)).toBe('[redacted SERVICE]');
});

test("a variable in a registry's login is a token, after a user's name with an @ too", () => {
	const repo = project({ '.npmrc': 'registry=https://me@corp.example:${FEED}@npm.example.com/\n' });
	expect(findRegistries(repo.home, [repo.root], {}).tokenVariables).toContain('FEED');
});
