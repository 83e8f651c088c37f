import { renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { findUntrusted } from '../../src/project/config/load.ts';
import { findProject } from '../../src/project/project.ts';
import { settingsNeedingTrust, settingText } from '../../src/project/trust/settings.ts';
import { project, writeIn } from '../support/project.js';

const file = '.fuel/config.yaml';
const byTask = 'Work\n\nFuel-Task: f-81c2d0';

function repository(files, { remote = true } = {}) {
	const repo = Object.assign(project(files), { trustsConfig: false });
	if (remote) repo.git('remote', 'add', 'origin', repo.path('../remote.git'));
	const untrusted = (env) => findUntrusted(findProject(repo.root), { ...repo.env, ...env }).map(({ value }) => value);
	return Object.assign(repo, { untrusted });
}

test.each([
	['checks, set-up and budgets', { verify: ['a'], workspace: { setup: ['b'] }, budget: { task: { usd: 1 } } }, []],
	[
		'a model in Claude Code',
		{ agents: { a: { type: 'claude', model: 'haiku' } }, routing: { do: 'a', act: 'claude' } },
		[],
	],
	['a route to another vendor', { routing: { do: { simple: 'codex' } } }, ['routing.do.simple: "codex"']],
	['another vendor under the usual name', { agents: { claude: { type: 'codex' } } }, ['agents.claude.type: "codex"']],
	['arguments, as a whole', { agents: { a: { type: 'claude', args: ['x', 'y'] } } }, ['agents.a.args: ["x","y"]']],
	[
		"OpenCode's provider",
		{ agents: { a: { type: 'opencode', model: 'p/m' } } },
		['agents.a.type: "opencode"', 'agents.a.model: "p/m"'],
	],
	['each item of a list', { sandbox: { ports: [1, 2] } }, ['sandbox.ports: 1', 'sandbox.ports: 2']],
	[
		'a link and a command',
		{ workspace: { link: ['.env'] }, notify: 'say' },
		['notify: "say"', 'workspace.link: ".env"'],
	],
])('what needs trust in %s', (_, data, expected) => {
	expect(settingsNeedingTrust(data).map(settingText)).toEqual(expected);
});

test("a typed value stays trusted once committed, and does not vouch for a teammate's beside it", () => {
	const repo = repository({ [file]: 'workspace: {link: [theirs]}' });
	repo.write({ [file]: 'workspace: {link: [theirs, mine]}' });
	expect(repo.untrusted()).toEqual(['theirs']);
	repo.commit('Mine');
	expect(repo.untrusted()).toEqual(['theirs']);
});

test("an edit that Fuel first sees inside a run is not remembered as the user's", () => {
	const repo = repository({}, { remote: false });
	repo.write({ [file]: 'notify: task' });
	repo.untrusted({ FUEL_RUN_ID: 'r-000001' });
	repo.commit(byTask);
	expect(repo.untrusted()).toEqual(['task']);
});

test.each([
	['by the user', 'notify: x', 'Mine', []],
	['by a task', 'notify: x', byTask, ['x']],
	['with trailers off', 'notify: x\ncommit: {trailers: false}', 'Work', ['x']],
])('without a remote, a value committed %s', (_, text, message, expected) => {
	const repo = repository({}, { remote: false });
	repo.write({ [file]: text });
	repo.commit(message);
	repo.write({ [file]: `${text}\nproof: report` });
	repo.commit('Something else');
	expect(repo.untrusted()).toEqual(expected);
});

test.each([
	[
		'taken from another branch',
		{ [file]: 'notify: x' },
		(repo) => repo.git('switch', '-q', '--orphan', 'new') + repo.git('checkout', 'main', '--', file),
	],
	['in UTF-16', { [file]: Buffer.from('\ufeffnotify: é', 'utf16le') }, () => {}],
	[
		'that git rewrites at checkout',
		{ [file]: 'notify: "$Id$"', '.gitattributes': '* ident' },
		(repo) => repo.git('rm', '-q', file) + repo.git('checkout', 'HEAD', '--', file),
	],
	['whose syntax the user fixed', { [file]: 'notify: x\n]' }, (repo) => repo.write({ [file]: 'notify: x' })],
	[
		'behind a symlink',
		{ [file]: 'notify: x' },
		(repo) => {
			renameSync(repo.path(file), repo.path('other.yaml'));
			symlinkSync('../other.yaml', repo.path(file));
			repo.git('add', '-A');
			repo.git('commit', '-q', '--amend', '-m', 'Start');
		},
	],
])("a committed value %s is not taken for the user's", (_, files, change) => {
	const repo = repository(files);
	change(repo);
	expect(repo.untrusted()).toHaveLength(1);
});

test("a clone's program starts only after `fuel trust`, and no other agent takes its place", async () => {
	const repo = repository({ [file]: 'agents:\n  claude: {type: claude, program: ../agent}' });
	writeIn(repo.top, { agent: `#!/bin/sh\ntouch '${repo.path('../started')}'\n` }, 0o755);
	const api = await repo.script(() => 'Hello.');
	await repo.json('add', 'Work');

	const [go, doctor, trust] = await Promise.all([repo.fuel('go', '--json'), repo.fuel('doctor'), repo.fuel('trust')]);
	expect([go.code, doctor.code, trust.code, api.requests, repo.exists('../started')]).toEqual([1, 1, 1, [], false]);
	expect(JSON.parse(go.stderr).error).toMatchObject({
		code: 'untrusted',
		message: expect.stringContaining('../agent'),
	});

	expect(await repo.json('trust', '--yes')).toEqual({ trusted: [{ key: 'agents.claude.program', value: '../agent' }] });
	await repo.fuel('doctor');
	expect(repo.exists('../started')).toBe(true);

	await repo.json('trust', '--forget');
	expect(repo.untrusted()).toEqual(['../agent']);
});
