// Shows that a check runs the changed lines, by making them throw.
import { randomBytes } from 'node:crypto';
import { type Change, hunksOf } from './changes.ts';
import { type Language, languageOf } from './languages.ts';
import { type Site, sitesIn } from './statements.ts';

/** Runs checks in order with some files replaced, and gives the first that fails. */
export type Experiment = (
	files: ReadonlyMap<string, string>,
	checks: readonly string[],
) => Promise<{ command: string; output: string } | undefined>;

export type Trip =
	/** `loaded`: no throw fits, and the check fails on a garbled file. `refused`: so too, but a throw should have fitted. */
	{ result: 'hit' | 'loaded' | 'refused'; check: string } | { result: 'missed' };

interface Target extends Site {
	change: Change;
	language: Language;
}

const mostAtOnce = 2000;
const parts = 4;
const reportsFailure = /^\s*(t\.(Error|Fatal|Fail)|([\w.]+\.)?fail\(|(throw|raise|panic)\b)/;
const garbage = ')]} "garbled\n';

/** `isWorthy` narrows the lines, if it leaves any. */
export async function trip(
	experiment: Experiment,
	changes: readonly Change[],
	checks: readonly string[],
	isWorthy?: (line: string) => boolean,
): Promise<Trip> {
	const worthy = isWorthy ? changes.flatMap((change) => targetsIn(change, isWorthy)) : [];
	const all = worthy.length > 0 ? worthy : changes.flatMap((change) => targetsIn(change));
	// Loading a file runs its top level, which says nothing of its functions.
	const inFunctions = all.filter(({ isInFunction }) => isInFunction);
	const targets = (inFunctions.length > 0 ? inFunctions : all).slice(0, mostAtOnce);
	const thrown = targets.length > 0 ? await throwAt(experiment, targets, checks) : undefined;
	if (thrown?.result === 'hit') return thrown;
	const isRefused = thrown?.result === 'refused';
	const unfit = inFunctions.length > 0 ? [] : changes.filter((file) => !all.some(({ change }) => change === file));
	const garbled = new Map((isRefused ? changes : unfit).map(({ path }) => [path, garbage]));
	const failure = garbled.size > 0 ? await experiment(garbled, checks) : undefined;
	return failure ? { result: isRefused ? 'refused' : 'loaded', check: failure.command } : { result: 'missed' };
}

/** All the throws go in at once, so that one run usually answers. If that breaks a file, they go in by parts. */
async function throwAt(experiment: Experiment, targets: Target[], checks: readonly string[]): Promise<Trip> {
	const whole = await throwTogether(experiment, targets, checks);
	if (whole.result !== 'refused' || targets.length === 1) return whole;
	const size = Math.ceil(targets.length / parts);
	let outcome: Trip = whole;
	for (let start = 0; start < targets.length && outcome.result !== 'hit'; start += size) {
		const part = await throwTogether(experiment, targets.slice(start, start + size), checks);
		if (part.result !== 'refused') outcome = part;
	}
	return outcome;
}

async function throwTogether(experiment: Experiment, targets: Target[], checks: readonly string[]): Promise<Trip> {
	const token = randomBytes(4).toString('hex');
	const failure = await experiment(withThrows(targets, token, true), checks);
	if (!failure) return { result: 'missed' };
	const { command: check, output } = failure;
	if (output.includes(`fuel-${token}`)) return { result: 'hit', check };
	// A test may hide what a subprocess or a server threw. The same lines, disarmed, tell that from a broken file.
	const control = await experiment(withThrows(targets, token, false), checks.slice(0, checks.indexOf(check) + 1));
	if (!control) return { result: 'hit', check };
	const others = checks.filter((command) => command !== control.command);
	const rest =
		others.length > 0 && others.length < checks.length ? await throwTogether(experiment, targets, others) : undefined;
	return rest?.result === 'hit' ? rest : { result: 'refused', check };
}

function targetsIn(change: Change, isWorthy: (line: string) => boolean = () => true): Target[] {
	const language = languageOf(change.path, change.after);
	if (!language) return [];
	const changed = hunksOf(change).flatMap(({ line, added }) =>
		added.flatMap((text, index) => (isWorthy(text) ? line + index : [])),
	);
	const texts = change.after.split('\n');
	const lines = change.kind === 'test' ? changed.map((line) => guardOf(texts, line)) : changed;
	const sites = sitesIn(change.after, language, new Set(lines));
	const testsBegin = language.ownTests?.exec(change.after)?.index ?? Infinity;
	const codeLines = change.after.slice(0, testsBegin).split('\n');
	const isInCode = lines.some((line) => codeLines[line]?.trim());
	return sites.filter(({ offset }) => !isInCode || offset < testsBegin).map((site) => ({ ...site, change, language }));
}

/** A line such as `t.Errorf(…)` runs only when its test fails, so the condition around it stands for it. */
function guardOf(texts: readonly string[], line: number): number {
	const own = texts[line] ?? '';
	if (!reportsFailure.test(own)) return line;
	const isOuter = (text: string): boolean => text.trim() !== '' && text.search(/\S/) < own.search(/\S/);
	const outer = texts.findLastIndex((text, index) => index < line && isOuter(text));
	return /^\W*(if|else|try|catch|case|default)\b/.test(texts[outer] ?? '') ? outer : line;
}

function withThrows(targets: readonly Target[], token: string, isArmed: boolean): Map<string, string> {
	const files = new Map<string, string>();
	for (const [{ path, after: text }, language] of new Map(targets.map(({ change, language }) => [change, language]))) {
		const sites = targets.filter(({ change }) => change.path === path).sort((a, b) => a.offset - b.offset);
		const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
		const pieces = sites.map(({ offset, isExpression }, index) => {
			const lead = text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
			const isSharingLine = language.blocks === 'indentation' && lead.trim() !== '';
			const statement = `${language.statement}${isSharingLine ? '; ' : '\n'}`;
			const inserted =
				(isExpression && language.expression?.text) || statement.replaceAll('\n', lineEnd + /^[ \t]*/.exec(lead)?.[0]);
			return (
				inserted.replace('LIMIT', isArmed ? '1' : '0').replace('TOKEN', token) +
				text.slice(offset, sites[index + 1]?.offset)
			);
		});
		const tripped = text.slice(0, sites[0]?.offset) + pieces.join('');
		files.set(path, tripped.replace(/^\uFEFF?(#!.*\r?\n)?/, `$&${language.header ?? ''}`));
	}
	return files;
}
