import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { isBranchName } from '../../src/plan/branch.ts';
import { stampPlan } from '../../src/plan/write/edit.ts';
import { parsePlan } from '../../src/plan/parse.ts';

const planWith = (header) => `# Epic: Limits\n\n${header}\n\n## Tasks\n\n- [ ] T1 Count\n`;
const withBranch = (text, branch) => stampPlan(text, parsePlan(text), { branch });

test.each([
	'Branch: feat/a_b',
	'branch:feat/a_b  ',
	'Mode: pre-planned\nBranch: `feat/a_b`\nCreated: 2026-03-02',
	'Mode: pre-planned Branch:\nfeat/a\\_b Created: 2026-03-02',
	'**Branch:** feat/a_b',
	'**Branch**: `feat/a_b` | **Date**: today',
	'- Owner: me\n- **Branch: feat/a_b**',
	'Branch: feat/a_b\n---',
	'Branch：\u00a0feat/a_b\r',
])('%j names a branch, which can be changed and taken out', (header) => {
	const text = planWith(header);
	const rest = ({ mode, created, tasks, findings }) => [mode, created, tasks.length, findings];
	expect(parsePlan(text)).toMatchObject({ branch: 'feat/a_b', findings: [] });
	for (const branch of ['機能/$1', null]) {
		const edited = parsePlan(withBranch(text, branch));
		expect([edited.branch, ...rest(edited)]).toEqual([branch ?? undefined, ...rest(parsePlan(text))]);
	}
});

test.each([
	['We work on this branch: main', []],
	['## Plan\n\nBranch: feat/x', []],
	['```\nBranch: feat/x\n```', []],
	['- [ ] Fork it\n  Branch: feat/x', ['stray_checkbox']],
	['Branch: to be decided', ['bad_branch']],
	['Branch: --force', ['bad_branch']],
	['Branch:', ['bad_branch']],
])('%j names none', (header, warnings) => {
	const { branch, findings } = parsePlan(planWith(header));
	expect([branch, findings.map(({ code, severity }) => severity === 'warning' && code)]).toEqual([undefined, warnings]);
});

test('a name is added to the header, or replaces words that were none', () => {
	expect(withBranch(planWith('Mode: pre-planned'), 'x')).toBe(planWith('Mode: pre-planned\nBranch: `x`'));
	expect(withBranch(planWith('Branch: to be decided'), 'x')).toBe(planWith('Branch: `x`'));
});

test('a branch name is one that git takes', () => {
	const names =
		"a a/b 機能 a.b a@b a#1 $(x) a'b a..b a/ /a a//b .a a/.b a. a.lock a.lock/b a@{1} a~ a^ a:b a? a* a[ a\\b -a HEAD";
	const gitTakes = (name) => {
		try {
			return Boolean(execFileSync('git', ['check-ref-format', '--branch', name], { stdio: 'pipe' }));
		} catch {
			return false;
		}
	};
	for (const name of names.split(' ')) expect([name, isBranchName(name)]).toEqual([name, gitTakes(name)]);
	expect(['fuel-task/x', 'refs/heads/x', '+x', '@', ''].filter(isBranchName)).toEqual([]);
});
