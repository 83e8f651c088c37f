// The work that is put to the proof, as far as it can be read without running anything.
import { type ChangedCode, changedCode, type Site } from './changes/changed-code.ts';
import type { Change } from './changes/changes.ts';
import { isProgram } from './languages/by-file.ts';
import { kindOf } from './changes/file-kinds.ts';
import { tokensOf } from './syntax/tokens.ts';
import { lineage, textOf } from './syntax/tree.ts';

export interface Subject {
	changes: readonly Change[];
	/** In the order in which they passed. */
	checks: readonly string[];
	/** Those of them that are the task's own. */
	own: readonly string[];
	code: readonly ChangedCode[];
	tests: readonly ChangedCode[];
	/** Source files that the task names, where it changed no code at all. */
	untouched: readonly string[];
}

// The last form hands Go's `t` to a helper.
const assertion =
	/assert|expect|should|check|verify|raise|throw|panic|rejects|fail|snapshot|\.Fuzz\(|\b(t|require)\.(?!test|skip|log|parallel)\w+\(|^[\w.]+\(t[,)]/i;

export function subjectOf(
	changes: readonly Change[],
	{ checks, own, files }: Pick<Subject, 'checks' | 'own'> & { files: readonly string[] },
): Subject {
	const code = changedCode(changes, 'code');
	const tests = changedCode(changes, 'tests').filter(
		({ extent, change }) => extent === 'code' || (extent === 'unparsed' && isProgram(change.path, change.after)),
	);
	const isWritten = (path: string): boolean => tests.some(({ change }) => change.path === path);
	const named = files.filter(
		(path) =>
			kindOf(path, '', { commands: checks, exists: () => true }) === 'code' && !/[*{]/.test(path) && !isWritten(path),
	);
	return {
		changes,
		checks,
		own,
		code,
		tests,
		untouched: code.every(({ extent }) => extent === 'comments') ? named : [],
	};
}

/** Whether it is code that the task wrote, and that has to be called to do anything. */
export function isWork({ unit }: Site): boolean {
	return unit !== undefined && unit.change !== 'rearranged';
}

export function sitesOf(files: readonly ChangedCode[]): Site[] {
	return files.flatMap(({ sites }) => sites);
}

/** Those of which one has to run. Loading a file runs its top level, which says nothing of its functions. */
export function tellingSites(files: readonly ChangedCode[]): Site[] {
	const sites = sitesOf(files);
	return sites.some(isWork) ? sites.filter(isWork) : sites.filter(({ unit }) => !unit);
}

/** Whether it only edits code that was there, under the tests that were there, as the fix of a type error does. */
export function isRepair({ changes, code }: Subject): boolean {
	const isOld = changes.every(({ kind, status }) => kind !== 'test' && (kind !== 'code' || status !== 'added'));
	return isOld && sitesOf(code).every(({ unit }) => unit?.change !== 'new');
}

/** The files with new code in them. */
export function writtenIn(files: readonly ChangedCode[]): ChangedCode[] {
	return files.filter(({ extent }) => extent === 'code' || extent === 'unparsed');
}

/** Whether a statement of a test can make it fail. That of `if (wrong) fail()` is the `if`, as the rest should not run. */
export function asserts({ node, language }: Site): boolean {
	const isText = (part: typeof node): boolean =>
		part !== node && (/string/.test(part.type) || language.functionName(part) !== undefined);
	const text = tokensOf(node, language, isText).map(textOf).join('');
	const isInTest = lineage(node).some((at) => language.functionName(at) !== undefined);
	return assertion.test(text) && (isInTest || !/import|require\(/.test(text.replace(/require\(\)\./, '')));
}

/** The checks as far as the last of those that are wanted. */
export function upTo(checks: readonly string[], wanted: readonly string[]): string[] {
	return checks.slice(0, checks.findLastIndex((check) => wanted.includes(check)) + 1);
}
