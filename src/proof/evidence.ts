// Gathers what the checks do when the work is probed, broken or taken away. rule.ts says what that amounts to.
import type { ChangedCode, Site, Unit } from './changes/changed-code.ts';
import { type Change, hunksOf, linesOf } from './changes/changes.ts';
import { withTestsOf } from './judges/inline-tests.ts';
import { withSettingsOf } from './judges/build-files.ts';
import { type Experiment, type Lab, type Run, untilFailure } from './lab.ts';
import { probeAt, throwAt } from './probes/instrument.ts';
import { alterationOf, emptied, type Mutant, smallBreaks } from './probes/mutants.ts';
import { asserts, isRepair, isWork, sitesOf, type Subject, tellingSites, upTo, writtenIn } from './subject.ts';

export interface MutantBudget {
	runs: number;
	minutes: number;
}

/** What one check did with a probe at every site. */
export interface Reach {
	command: string;
	/** If it did not, it may have stopped before sites that it usually runs. */
	passed: boolean;
	ran: ReadonlySet<Site>;
	ms: number;
}

export interface Trial {
	mutant: Mutant;
	/** `void`: it never acted, as when it does not compile. `skipped`: the budget was spent. */
	outcome: 'noticed' | 'survived' | 'void' | 'skipped';
	noticedBy: string[];
}

export interface Evidence {
	/** A source file that does not parse, and that no check loads. */
	broken?: { path: string; line: number };
	reach: Reach[];
	/** The sites that take no probe. */
	unprobed: Site[];
	/** A check that fails when the changed code throws, though no probe reported. */
	thrownIn?: string;
	/** A check that fails on any added line, even one that does nothing. */
	refusedBy?: string;
	/** A check that fails when the changed files are garbled. */
	loadedBy?: string;
	/** The checks that fail on the old code. */
	failWithout: string[];
	trials: Trial[];
	/** A check that does not give the same answer twice. No failure counts then. */
	unsteady?: Run;
}

const garbage = '<?php )]} <script "garbled\n';
const [leastLimitMs, slowdown] = [10_000, 5];

export async function gather(lab: Lab, subject: Subject, budget: MutantBudget): Promise<Evidence> {
	const { code, tests, checks, own } = subject;
	const nothing: Evidence = { reach: [], unprobed: [], failWithout: [], trials: [] };
	const broken = await brokenFile(lab, subject);
	if (broken || subject.changes.length === 0) return { ...nothing, broken };

	const isCodeWritten = writtenIn(code).length > 0;
	const isAboutTests = !isCodeWritten && sitesOf(code).length === 0;
	const seen = { ...nothing, ...(await observe(lab, subject, isAboutTests ? testsToRun(tests) : code)) };
	const reaching = seen.reach.filter(({ ran }) => ran.size > 0).map(({ command }) => command);
	const witnesses = [
		...reaching,
		...[seen.thrownIn, seen.refusedBy, seen.loadedBy].flatMap((command) => command ?? []),
	];
	const isRun = tellingSites(code).some((site) => seen.reach.some(({ ran }) => ran.has(site)));
	if (isCodeWritten && !isRun && witnesses.length === reaching.length) return seen;

	const wanted = [...own, ...(isAboutTests ? [] : witnesses)];
	const replay = replayOf(subject, wanted.length > 0 ? upTo(checks, wanted) : checks, seen);
	const failWithout = replay ? failed(await lab(replay)) : [];
	const trials = isAboutTests ? [] : await tryMutants(lab, subject, seen.reach, budget);
	const evidence = { ...seen, failWithout, trials };
	const unsteady = await doubt(lab, subject, evidence, replay);
	return unsteady ? { ...nothing, reach: seen.reach, unprobed: seen.unprobed, unsteady } : evidence;
}

/** A grammar also stumbles over sound code, so a file counts only if nothing else reads it either. */
async function brokenFile(lab: Lab, { changes, checks }: Subject): Promise<Evidence['broken']> {
	for (const change of changes) {
		const { before, after } = change.syntax ?? {};
		// A test may keep a broken file as a sample.
		if (change.kind === 'test' || after?.errorLine === undefined || before?.errorLine !== undefined) continue;
		if (!(await loader(lab, checks, [change]))) return { path: change.path, line: after.errorLine };
	}
	return undefined;
}

/** Where tests have assertions, those have to run. */
function testsToRun(tests: readonly ChangedCode[]): readonly ChangedCode[] {
	const asserting = tests.map((file) => ({ ...file, sites: file.sites.filter(asserts) }));
	return sitesOf(asserting).length > 0 ? asserting : tests;
}

/** Probes tell the most. Where none reports, a throw or a garbled file can still show that a check gets there. */
async function observe(lab: Lab, subject: Subject, files: readonly ChangedCode[]): Promise<Partial<Evidence>> {
	const { checks, own } = subject;
	const sites = sitesOf(files);
	const unprobed = sites.filter(({ unit, language }) => unit?.definition && language.isConstant?.(unit.definition));
	const probed = sites.filter((site) => !unprobed.includes(site));
	const ownCount = upTo(checks, own).length;
	const isOver = (runs: readonly Run[]): boolean =>
		runs.length >= ownCount &&
		probed.every((_, index) => runs.some(({ reported, passed }) => passed && reported.has(index)));
	const runs =
		probed.length > 0
			? await lab({ purpose: 'with probes', commands: checks, probes: probed.map(probeAt), isOver })
			: [];
	const reach = runs.map(({ command, passed, reported, ms }) => ({
		command,
		passed,
		ms,
		ran: new Set(probed.filter((_, index) => reported.has(index))),
	}));

	const telling = tellingSites(files);
	const written = writtenIn(files);
	if (written.length === 0 || telling.some((site) => reach.some(({ ran }) => ran.has(site))))
		return { reach, unprobed };
	const thrown = telling.length > 0 ? await throwFrom(lab, checks, telling) : {};
	const unparsed = written.filter(({ extent }) => extent === 'unparsed');
	const mayBeRead = telling.length === 0 || unparsed.length > 0 || thrown.refusedBy !== undefined || isRepair(subject);
	if (thrown.thrownIn || !mayBeRead) return { reach, unprobed, ...thrown };
	const garbled = (unparsed.length > 0 ? unparsed : written).map(({ change }) => change);
	return { reach, unprobed, ...thrown, loadedBy: await loader(lab, checks, garbled) };
}

async function throwFrom(
	lab: Lab,
	checks: readonly string[],
	sites: readonly Site[],
): Promise<Pick<Evidence, 'thrownIn' | 'refusedBy'>> {
	const failing = async (commands: readonly string[], isArmed: boolean): Promise<string[]> =>
		failed(await lab({ purpose: 'with throws', commands, throws: sites.map((site) => throwAt(site, isArmed)) }));
	const armed = await failing(checks, true);
	const unarmed = armed.length > 0 ? await failing(upTo(checks, armed), false) : [];
	const suspects = armed.filter((command) => !unarmed.includes(command));
	const again = suspects.length > 0 ? await failing(upTo(checks, suspects), true) : [];
	return { thrownIn: suspects.find((command) => again.includes(command)), refusedBy: unarmed[0] };
}

// The text stays, so that a check which only searches it still passes.
async function loader(lab: Lab, checks: readonly string[], changes: readonly Change[]): Promise<string | undefined> {
	const texts = changes.map((change): [string, string] => {
		const lines = linesOf(change.after).map((line) => `${line}\n`);
		const first = Number(change.after.startsWith('#!'));
		const starts = new Set([first, ...hunksOf(change).map(({ line }) => Math.max(line, first))]);
		return [change.path, [...lines, ''].map((line, index) => (starts.has(index) ? garbage + line : line)).join('')];
	});
	return failed(
		await lab({ purpose: 'with garbled files', commands: checks, texts: new Map(texts), isOver: untilFailure }),
	)[0];
}

/** The task's tests stay. Beside code, so does what builds and runs them. */
function replayOf(
	{ changes, code, untouched }: Subject,
	commands: readonly string[],
	seen: Evidence,
): Experiment | undefined {
	const isCode = writtenIn(code).length > 0;
	// Where a check only reads the code, it has to be the code that it misses.
	const isOnlyRead =
		isCode && !seen.thrownIn && tellingSites(code).length > 0 && (seen.loadedBy ?? seen.refusedBy) !== undefined;
	const kinds = isOnlyRead
		? ['code']
		: isCode
			? ['code', 'data']
			: ['code', 'data', 'build', 'settings', 'manifest', 'dependencies'];
	const isCommentary = (change: Change): boolean =>
		code.some((file) => file.change === change && file.extent === 'comments');
	const taken = changes.filter((change) => kinds.includes(change.kind) && !isCommentary(change));
	if (taken.length === 0 || untouched.length > 0) return undefined;
	const texts = new Map(
		taken.flatMap((change) => {
			const text =
				change.status !== 'changed'
					? undefined
					: change.kind === 'manifest'
						? withSettingsOf(change.path, change.after, change.before)
						: withTestsOf(change.syntax?.after, change.syntax?.before);
			return text === undefined ? [] : [[change.path, text] as const];
		}),
	);
	return { purpose: 'on the old code', commands, texts, undo: taken.filter(({ path }) => !texts.has(path)) };
}

async function tryMutants(
	lab: Lab,
	{ code, checks, own }: Subject,
	reach: readonly Reach[],
	budget: MutantBudget,
): Promise<Trial[]> {
	const sound = reach.filter(({ passed }) => passed);
	const sites = sitesOf(code).filter(isWork);
	const ran = sites.filter((site) => sound.some((one) => one.ran.has(site)));
	const units = new Set(ran.flatMap(({ unit }) => unit ?? []));
	const emptyings = [...units].flatMap((unit) => {
		const [first, ...rest] = ran.filter((site) => site.unit === unit);
		return (first && emptied(unit, [first, ...rest])) ?? [];
	});
	const small = smallBreaks(
		ran,
		sites.filter((site) => !ran.includes(site)),
	);

	const trials: Trial[] = [];
	const deadline = performance.now() + budget.minutes * 60_000;
	const unwatched = new Set<Unit>();
	const msOf = (command: string): number | undefined => reach.find((one) => one.command === command)?.ms;
	for (const mutant of [...emptyings, ...small]) {
		if (unwatched.has(mutant.unit)) continue;
		const reaching = sound
			.filter((one) => mutant.sites.some((site) => one.ran.has(site)))
			.map(({ command }) => command);
		const needed = upTo(checks, reaching);
		const expectedMs = needed.reduce((sum, command) => sum + (msOf(command) ?? 0), 0);
		if (trials.length >= budget.runs || performance.now() + expectedMs > deadline) {
			trials.push({ mutant, outcome: 'skipped', noticedBy: [] });
			continue;
		}
		// A check that had no need to run with probes may still be the one that notices.
		const commands = reach.length < checks.length ? checks : needed;
		const isSound = (command: string): boolean => !reach.some((one) => one.command === command && !one.passed);
		const noticing = (runs: readonly Run[]): string[] =>
			failed(runs.filter(({ command, reported }) => reported.size > 0 && isSound(command)));
		const ownCount = upTo(
			checks,
			reaching.filter((command) => own.includes(command)),
		).length;
		const runs = await lab({
			purpose: `with ${mutant.unit.path}:${mutant.line} broken`,
			commands,
			probes: [alterationOf(mutant, true)],
			isOver: (done) => done.length >= ownCount && done.some(({ passed, command }) => !passed && isSound(command)),
			limitMs: (command) =>
				msOf(command) === undefined ? undefined : Math.max(leastLimitMs, slowdown * (msOf(command) ?? 0)),
		});
		const noticedBy = noticing(runs);
		const isMissed = runs.some(({ reported, passed }) => passed && reported.size > 0);
		const outcome = noticedBy.length > 0 ? 'noticed' : isMissed ? 'survived' : 'void';
		if (outcome === 'survived' && mutant.kind === 'emptied') unwatched.add(mutant.unit);
		trials.push({ mutant, outcome, noticedBy });
	}
	return trials;
}

/**
 * A failure counts only if the check passes again afterwards, with the noticed mutants still there but unarmed, and if
 * the old code fails twice. Gives the run that went otherwise.
 */
async function doubt(
	lab: Lab,
	{ checks }: Subject,
	evidence: Evidence,
	replay: Experiment | undefined,
): Promise<Run | undefined> {
	const { failWithout, loadedBy, refusedBy, trials } = evidence;
	const noticed = trials.filter(({ outcome }) => outcome === 'noticed');
	const failing = [
		...failWithout,
		...noticed.flatMap(({ noticedBy }) => noticedBy),
		...[loadedBy, refusedBy].flatMap((one) => one ?? []),
	];
	if (failing.length === 0) return undefined;
	const probes = noticed.map(({ mutant }) => alterationOf(mutant, false));
	const refusing = probes.length > 0 ? failed(evidence.reach) : [];
	const control = await lab({ purpose: 'with nothing broken', commands: upTo(checks, failing), probes });
	const failure = control.find(({ passed, command }) => !passed && !refusing.includes(command));
	if (failure || !replay || failWithout.length === 0) return failure;
	const again = await lab({ ...replay, commands: upTo(checks, failWithout) });
	return again.find(({ passed, command }) => passed && failWithout.includes(command));
}

function failed(runs: readonly Pick<Run, 'command' | 'passed'>[]): string[] {
	return runs.filter(({ passed }) => !passed).map(({ command }) => command);
}
