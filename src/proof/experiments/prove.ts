// Tests a task's checks once they pass: would they fail without this change, and do they run it?
import { lstatSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, literalPath } from '../../system/git.ts';
import { listSome } from '../../system/words.ts';
import type { Proof } from '../../tracker/work/proofs.ts';
import { type Change, hunksOf } from './changes.ts';
import { isNamed, kindOf } from './file-kinds.ts';
import { changesJudge, testDeclaration, withJudgeOf } from './judges.ts';
import { type Experiment, trip } from './trip.ts';

/** A checkout to experiment in. */
export interface Lab {
	git: Git;
	/** Makes it hold the task's commit and nothing else. */
	reset(): Promise<void>;
	/** Runs checks on its files as they are now, and gives the first that fails. */
	firstFailure(checks: readonly string[]): ReturnType<Experiment>;
}

export interface Subject {
	base: string;
	changes: readonly Change[];
	/** In the order in which they passed, as one may build what the next runs. */
	checks: readonly string[];
	/** Those of them that are the task's own. */
	own: readonly string[];
	/** The task's `files`, from the top of the repository. */
	files: readonly string[];
}

export interface Findings {
	proof: Proof;
	/** Set if the checks fail with the unnamed judges as they were. `proof` holds only if those changes are approved. */
	overruled?: { paths: string[]; command: string; output: string };
}

// The last form hands Go's `t` to a helper.
const assertion =
	/assert|expect|should|check|verify|raise|throw|panic|rejects|fail|snapshot|\b(t|require)\.(?!test|skip|log|parallel)\w+\(|^\s*[\w.]+\(t[,)]/i;

/** The lab holds the task's commit, before and after. */
export async function prove(lab: Lab, subject: Subject): Promise<Findings> {
	const { base, changes, checks, files } = subject;
	const unnamed = changes.filter((change) => !isNamed(change.path, files) && changesJudge(change));
	const experiment: Experiment = async (texts, commands) => {
		for (const [path, text] of texts) writeFileSync(join(lab.git.cwd, path), text);
		const failure = await lab.firstFailure(commands);
		await lab.reset();
		return failure;
	};
	/** Takes changes back, but for a manifest's settings for tests; or, with `judgePart`, for those settings alone. */
	const without = async (
		some: readonly Change[],
		commands: readonly string[],
		judgePart = false,
	): ReturnType<Experiment> => {
		const texts = new Map<string, string>();
		for (const { path, kind, status, before, after } of some) {
			if (kind !== 'manifest' || status === 'deleted') continue;
			const text = judgePart ? withJudgeOf(path, before, after) : withJudgeOf(path, after, before);
			if (text !== undefined) texts.set(path, text);
		}
		await revert(
			lab.git,
			base,
			some.filter(({ path }) => !texts.has(path)),
		);
		return experiment(texts, commands);
	};

	const failure = unnamed.length > 0 ? await without(unnamed, checks, true) : undefined;
	const overruled = failure && { ...failure, paths: unnamed.map(({ path }) => path) };
	return { proof: await weigh(subject, experiment, without), overruled };
}

// New files go first, as one may stand where a folder was.
async function revert(git: Git, base: string, changes: readonly Change[]): Promise<void> {
	const added = changes.filter(({ status }) => status === 'added');
	for (const { path } of added) if (!lstatSync(join(git.cwd, path)).isDirectory()) rmSync(join(git.cwd, path));
	const input = changes.flatMap((change) => (added.includes(change) ? [] : literalPath(change.path))).join('\0');
	if (input) await git.run(['restore', `--source=${base}`, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
}

async function weigh(
	{ changes, checks, own, files }: Subject,
	experiment: Experiment,
	replay: (reverted: readonly Change[], checks: readonly string[]) => ReturnType<Experiment>,
): Promise<Proof> {
	if (changes.length === 0) return { level: 'none', note: 'nothing changed' };
	const ofKind = (...kinds: Change['kind'][]): Change[] => changes.filter(({ kind }) => kinds.includes(kind));
	const upTo = (wanted: readonly string[]): string[] =>
		checks.slice(0, checks.findLastIndex((check) => wanted.includes(check)) + 1);
	const proven = 'fails without the change, passes with it';

	const code = ofKind('code').filter(({ status }) => status !== 'deleted');
	if (code.length > 0) {
		const reach = await trip(experiment, code, checks);
		const names = listSome(code.map(({ path }) => path));
		if (reach.result === 'missed') return { level: 'none', note: `no check runs the changed code in ${names}` };
		// Manifests stay, as the installed dependencies do.
		const fails = await replay(ofKind('code', 'prose', 'configuration'), upTo([reach.check, ...own]));
		const limit =
			reach.result === 'hit' ? '' : '; the checks load the changed files, but may not run the changed lines';
		if (fails) return { level: 'proven', note: proven + limit };
		if (reach.result === 'refused')
			return {
				level: 'none',
				note: `\`${reach.check}\` refuses any added line, so nothing shows that it runs ${names}`,
			};
		return { level: 'covered', note: `passes with and without the change${limit || ', and runs the changed code'}` };
	}

	const expected = ofKind('code').length > 0 ? [] : files.filter((path) => kindOf(path, checks) === 'code');
	const others = ofKind('code', 'prose', 'configuration', 'manifest');
	const tests = ofKind('test').filter((change) => hunksOf(change).some(({ added }) => added.length > 0));
	const reviewed = (note: string): Proof => ({ level: 'reviewed', note });
	const did = expected.every((path) => changes.some((change) => change.path === path)) ? 'only comments' : 'no code';
	const shortfall = expected.length > 0 && reviewed(`${did} changed in ${listSome(expected)}, which the task names`);
	if (!shortfall && others.length > 0 && (await replay(others, own.length > 0 ? upTo(own) : checks)))
		return { level: 'proven', note: proven };
	if (tests.length === 0) {
		const isRemoval = ofKind('code', 'test').length > 0;
		const what = isRemoval ? 'code or tests were only removed' : 'only prose, comments or configuration changed';
		return shortfall || reviewed(`${what}, and no check notices`);
	}
	const names = listSome(tests.map(({ path }) => path));
	const hunks = tests.flatMap(hunksOf);
	const hasNewTest = hunks.some(
		({ added, removed }) => removed.length === 0 && added.some((line) => testDeclaration.test(line)),
	);
	const asserts = (line: string): boolean =>
		assertion.test(line.replace(/(["'`]).*?\1|def \w+|(#|\/\/).*/g, '')) &&
		!/^\s*(import|from)\b|\brequire\(/.test(line);
	if (hasNewTest && !hunks.some(({ added }) => added.some(asserts)))
		return { level: 'none', note: `only tests changed, and the new ones in ${names} assert nothing` };
	if ((await trip(experiment, tests, checks, asserts)).result === 'missed')
		return { level: 'none', note: `only tests changed, and no check runs the new lines in ${names}` };
	return shortfall || { level: 'covered', note: 'only tests changed, and the checks run them' };
}
