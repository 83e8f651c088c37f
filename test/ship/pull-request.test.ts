import { rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { until } from '../../harness/test-project.js';
import { keys, openTerminal } from '../../harness/terminal.js';
import { limits, teamRepository } from './teams.js';

test('pr shows its text, pushes one branch only after a yes, and never forces', async () => {
	const repo = await teamRepository();
	const id = await repo.load(limits);
	repo.git('commit', '-q', '--allow-empty', '-m', 'Unpushed');
	await repo.fuel('consume');
	// Settings that would push more, and by force.
	repo.git('tag', '-a', '-m', 'Tag', 'v1');
	repo.git('config', 'push.followTags', 'true');
	repo.git('config', 'remote.origin.push', '+refs/heads/*:refs/heads/*');
	const refs = () => repo.atRemote('for-each-ref', '--format=%(refname:short)');

	const dry = await repo.fuel('pr', id, '--dry-run');
	expect(dry.stdout).toMatch(
		/^Rate limit\n\nCount by client, not by address\.\n\n## Where to look\n\n.*\n.* Unpushed\n/,
	);
	expect(dry.stdout).toContain(
		'- [x] AC1 Calls over the &lt;limit> are refused, says `@ops`\n  - When it landed: proven: ',
	);
	expect(dry.stderr).toMatch(/commits for main:\n.* Unpushed \(not from this epic\)\n.* Count calls \(f-\w+\)\n/);
	expect(dry.stderr).toContain('main has 1 unpushed commit, which this pull request would include. Push main first.');
	expect(await repo.fuel('pr', id, { input: 'y\n' })).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('--yes'),
	});
	const answer = async (typed) => {
		// Without gh.
		const terminal = openTerminal(repo, ['pr', id], { program: ['/usr/bin/env', `PATH=${repo.bin}`, 'fuel'] });
		await terminal.waitFor('(y/N)');
		terminal.press(typed);
		return (await terminal.result).code;
	};
	expect([await answer(keys.enter), await answer(keys.ctrlC), refs()]).toEqual([1, 1, 'main']);
	expect([await answer(`y${keys.enter}`), refs()]).toEqual([0, 'feat/limit\nmain']);

	const pushed = repo.atRemote('rev-parse', 'feat/limit');
	repo.git(
		'branch',
		'-f',
		'feat/limit',
		repo.git('commit-tree', '-p', 'feat/limit^', '-m', 'Amended', 'feat/limit^{tree}'),
	);
	expect(await repo.fuel('pr', id, '--yes')).toMatchObject({
		code: 1,
		stderr: expect.stringContaining('never forces'),
	});
	expect(repo.atRemote('rev-parse', 'feat/limit')).toBe(pushed);
});

test('what a hand commit broke, reverted or dropped is not ticked, and checks that passed are not run again', async () => {
	const repo = await teamRepository({ files: { 'package.json': '{ "dependencies": {} }' } });
	const id = await repo.load(limits);
	repo.commit('Plan');
	repo.git('push', '-q');
	await repo.fuel('consume');
	expect((await repo.fuel('pr', id, '--dry-run')).stderr).toContain('grep -q refuse limit.txt');
	expect((await repo.fuel('pr', id, '--dry-run')).stderr).not.toContain('grep');

	const [first, second] = (await repo.json('tasks', '--all')).map(({ commit }) => commit);
	const after = async (change) => {
		repo.git('switch', '-q', '-C', 'feat/limit', second);
		change();
		const { faults, body, commits } = await repo.json('pr', id, '--dry-run');
		const others = commits.flatMap(({ subject, of_epic }) => (of_epic ? [] : subject.split(' ')[0]));
		return { faults, ticked: body.match(/(?<=^- \[x\] )\w+/gm), others, body };
	};
	const amend = () => {
		repo.write({ 'limit.txt': 'allow\n', 'package.json': '{ "dependencies": { "left-pad": "^1" } }' });
		repo.git('commit', '-qa', '--amend', '--no-edit');
	};
	expect(await after(amend)).toEqual({
		faults: ['AC1 fails its check'],
		ticked: ['T1', 'T2'],
		others: ['Limit'],
		body: expect.stringMatching(
			/`package.json`: `left-pad \^1`[^]*`grep -q refuse limit.txt`: \*\*failed\*\* \(exit 1\)/,
		),
	});
	expect(await after(() => repo.git('revert', '--no-edit', second))).toMatchObject({
		ticked: ['T1'],
		others: ['Revert'],
	});
	expect(await after(() => repo.git('reset', '-q', '--hard', first))).toMatchObject({
		faults: ['T2 was reverted or dropped', 'AC1 was reverted or dropped'],
	});
	const rebase = () => repo.git('-c', 'user.name=Other', 'rebase', '-q', '--force-rebase', 'main');
	expect(await after(rebase)).toMatchObject({ faults: [], ticked: ['AC1', 'T1', 'T2'], others: [] });
});

test('a fix takes a log and a check of its own, and the log stays out of the plan', async () => {
	const repo = await teamRepository();
	const id = await repo.load(limits);
	await repo.fuel('go');
	expect(await repo.fuel('fix', id, '-', { input: ' \n' })).toMatchObject({
		code: 2,
		stderr: expect.stringContaining('empty'),
	});
	const input = Buffer.from(`\ufeff\x1b[31mno notes\x1b[0m for ${repo.env.ANTHROPIC_API_KEY}\r\n`, 'utf16le');
	expect((await repo.fuel('fix', id, 'Add notes', '-', '--verify', 'test -f notes.md', { input })).code).toBe(0);
	await repo.json('accept-plan', id);
	expect(await repo.task(`${id}/T3`)).toMatchObject({
		title: 'Add notes',
		status: 'done',
		verify: ['test -f notes.md', 'grep -q count count.txt'],
		description: expect.stringMatching(/> no notes for \[redacted ANTHROPIC_API_KEY\]$/),
	});
	expect((await repo.fuel('plan', 'show', id)).stdout).toMatch(/^(?![^]*no notes)[^]*Add notes/);
});

test("a pre-push hook judges the branch that is pushed, and not the user's checkout", async () => {
	const repo = await teamRepository();
	const id = await repo.load(limits);
	await repo.fuel('go');
	const hook =
		'#!/bin/sh\nread from at to was\necho "$1 $to on $(git branch --show-current)"\ntest "$at" = "$(git rev-parse HEAD)" -a -f limit.txt\n';
	writeFileSync(repo.path('.git/hooks/pre-push'), hook, { mode: 0o755 });
	const push = () => repo.fuel('pr', id, '--yes', { env: { PATH: repo.bin } });
	repo.write({ 'limit.txt': 'Only here\n' });
	expect((await push()).stderr).toContain('`pre-push` failed (exit 1):\norigin refs/heads/feat/limit on feat/limit');
	expect(repo.atRemote('branch', '--list', 'feat/*')).toBe('');
	rmSync(repo.path('limit.txt'));
	await repo.fuel('go');
	expect((await push()).stderr).toContain('Pushed feat/limit to origin.');
});

test("consume --push pushes an epic's own branch while the next task runs, and no other", async () => {
	const pushed = () => repo.atRemote('log', '--format=%s', '--all', '^main');
	const repo = await teamRepository({
		model: {
			check: async ({ task }) => {
				if (task.plan_key === 'T2') await until(() => pushed().includes('Count calls'));
			},
		},
	});
	await repo.load(limits.replace('Branch: feat/limit', ''));
	expect((await repo.fuel('consume', '--push')).stderr).toContain('has none');
	expect((await repo.fuel('consume', '--push', '--branch', 'main')).stderr).toContain('is the default branch');
	expect(repo.model.steps).toEqual([]);
	expect((await repo.fuel('consume', '--push', '--branch', 'own')).code).toBe(0);
	expect(repo.atRemote('rev-parse', 'own', 'main')).toBe(repo.git('rev-parse', 'own', 'main'));
});
