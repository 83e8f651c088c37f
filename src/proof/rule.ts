// Names the evidence. Nothing here runs anything.
import { count, listSome } from '../system/words.ts';
import { describePlace, type Gap, type Proof } from '../tracker/work/proofs.ts';
import type { ChangedCode, Site } from './changes/changed-code.ts';
import type { Evidence, Trial } from './evidence.ts';
import { gapsOf } from './gaps.ts';
import { asserts, isRepair, isWork, sitesOf, type Subject, tellingSites, writtenIn } from './subject.ts';
import { lineage } from './syntax/tree.ts';

const failsWithout = 'fails without the change, passes with it';
const passesWithout = 'passes with and without the change';

export function rule(subject: Subject, evidence: Evidence): Proof {
	const { broken } = evidence;
	if (subject.changes.length === 0) return { level: 'none', note: 'nothing changed' };
	if (broken)
		return { level: 'none', note: `${broken.path}:${broken.line} has a syntax error, and no check loads that file` };
	const { code } = subject;
	const proof = writtenIn(code).length > 0 ? ofCode(subject, evidence) : ofOtherWork(subject, evidence);
	const { unsteady } = evidence;
	return unsteady
		? {
				...proof,
				note: `${proof.note}; \`${unsteady.command}\` also fails for other reasons, so its failures are no evidence`,
			}
		: proof;
}

/** What one of the task's own commands shows by itself, of the functions that it runs. */
export function ruleFor(command: string, subject: Subject, evidence: Evidence): Proof {
	const whole = rule(subject, evidence);
	const isFailing = evidence.failWithout.includes(command);
	const reach = evidence.reach.filter((one) => one.command === command);
	const units = new Set(reach.flatMap(({ ran }) => [...ran].filter(isWork).map(({ unit }) => unit)));
	const isAboutFunctions = sitesOf(subject.code).some((site) => isWork(site) && hasRun(site, evidence));
	if (whole.level === 'none' || whole.level === 'reviewed') return { level: whole.level, note: whole.note };
	if (!isAboutFunctions) {
		const isWitness = reach.some(({ ran }) => ran.size > 0) || [evidence.thrownIn, evidence.loadedBy].includes(command);
		if (isFailing || (isWitness && whole.level === 'covered')) return { level: whole.level, note: whole.note };
		return { level: isWitness ? 'covered' : 'reviewed', note: passesWithout };
	}
	if (units.size === 0)
		return {
			level: 'reviewed',
			note: `${isFailing ? failsWithout : passesWithout}, but runs none of the changed code`,
		};

	// Small mutants and branches that another command sees to say nothing against this one.
	const trials = evidence.trials.flatMap((trial): Trial[] => {
		if (!units.has(trial.mutant.unit)) return [];
		if (trial.outcome !== 'noticed' || trial.noticedBy.includes(command)) return [trial];
		return trial.mutant.kind === 'emptied' ? [{ ...trial, outcome: 'survived' }] : [];
	});
	const code = subject.code.flatMap((file) =>
		file.extent === 'unparsed' ? [] : { ...file, sites: file.sites.filter(({ unit }) => units.has(unit)) },
	);
	const {
		level,
		note,
		gaps: [gap] = [],
	} = ofRunCode(code, { ...evidence, trials, failWithout: isFailing ? [command] : [] });
	// A criterion keeps no list of gaps, and this one may not be in its task's.
	return { level, note: gap ? `${note} (${describePlace(gap)})` : note };
}

function ofCode(subject: Subject, evidence: Evidence): Proof {
	const { code } = subject;
	const { failWithout, thrownIn, loadedBy, refusedBy } = evidence;
	const written = writtenIn(code);
	const telling = tellingSites(code);
	if (telling.some((site) => hasRun(site, evidence))) return ofRunCode(code, evidence);

	const gaps = gapsOf(code, evidence);
	const replay = replayOf(evidence);
	if (thrownIn)
		return {
			level: 'covered',
			note: `${replay}; the checks run changed code, but Fuel cannot see how much of it`,
			gaps,
		};
	if (loadedBy && written.some(({ extent }) => extent === 'unparsed'))
		return {
			level: 'covered',
			note: `${replay}; the checks load the changed files, but may not run the changed lines`,
			gaps,
		};
	if (loadedBy && telling.length === 0) return ofRunCode(code, evidence);

	const names = pathsOf(written);
	if (refusedBy && failWithout.includes(refusedBy))
		return {
			level: 'reviewed',
			note: `\`${refusedBy}\` ${failsWithout}, and refuses any other edit to ${names}; no check is seen to run that code`,
			gaps,
		};
	if (loadedBy && failWithout.includes(loadedBy) && isRepair(subject))
		return {
			level: 'reviewed',
			note: `\`${loadedBy}\` ${failsWithout}, but no check runs the changed code in ${names}`,
			gaps,
		};
	const note = refusedBy
		? `\`${refusedBy}\` refuses any added line, so nothing shows that it runs ${names}`
		: `no check runs the changed code in ${names}`;
	return { level: 'none', note, gaps };
}

function ofRunCode(code: readonly ChangedCode[], evidence: Evidence): Proof {
	const { failWithout, trials } = evidence;
	const gaps = gapsOf(code, evidence);
	const hasWork = sitesOf(code).some(isWork);
	const isWatched = !hasWork || trials.some(({ outcome }) => outcome === 'noticed');
	const isProven = failWithout.length > 0 && isWatched && gaps.every(({ kind }) => kind === 'mutant');
	const amount = (outcome: string): number => trials.filter((trial) => trial.outcome === outcome).length;
	const remarks = [
		failWithout.length > 0 || evidence.unsteady
			? replayOf(evidence)
			: `${passesWithout}, and ${hasWork ? 'runs' : 'loads'} the changed code`,
		!isWatched && gaps.length === 0 && 'no check was seen to notice when that code is broken',
		failWithout.length > 0 && !hasWork && 'no function was written',
		gaps.length > 0 && describeGaps(gaps),
		amount('skipped') > 0 && `${count(amount('skipped'), 'mutant')} not tried, as the budget ended`,
		amount('void') > 0 && `${count(amount('void'), 'mutant')} could not be run`,
	];
	return { level: isProven ? 'proven' : 'covered', note: remarks.filter(Boolean).join('; '), gaps };
}

function ofOtherWork(subject: Subject, evidence: Evidence): Proof {
	const { code, tests, untouched, changes } = subject;
	const reviewed = (note: string): Proof => ({ level: 'reviewed', note });
	const isCommented = untouched.every((path) => changes.some((change) => change.path === path));
	const shortfall =
		untouched.length > 0 &&
		reviewed(
			`${isCommented ? 'only comments or layout' : 'no code'} changed in ${listSome(untouched)}, which the task names`,
		);
	const has = (extent: ChangedCode['extent']): boolean => code.some((file) => file.extent === extent);
	const sites = sitesOf(code);
	if (sites.length > 0)
		return sites.some((site) => hasRun(site, evidence))
			? ofRunCode(code, evidence)
			: reviewed('code was only removed or moved, and no check runs the functions that it was in');
	if (evidence.failWithout.length > 0)
		return { level: 'proven', note: has('types') ? `${failsWithout}; only types changed` : failsWithout };
	if (tests.length > 0) {
		const proof = ofTests(tests, evidence);
		return (proof.level !== 'none' && shortfall) || proof;
	}
	if (shortfall) return shortfall;
	if (has('removal')) return reviewed('code was only removed, and the checks still pass');
	return reviewed(`${has('types') ? 'only types changed' : 'no code changed'}, and no check notices the change`);
}

function ofTests(tests: readonly ChangedCode[], evidence: Evidence): Proof {
	const sites = sitesOf(tests);
	const names = pathsOf(tests);
	const isNewTest = ({ node, language }: Site): boolean =>
		tests.some(({ change }) => lineage(node).some((at) => isNewName(language.testName(at), change.before)));
	if (!sites.some(asserts) && sites.some((site) => site.unit?.change === 'new' && isNewTest(site)))
		return { level: 'none', note: `only tests changed, and the new ones in ${names} assert nothing` };
	const isRun = evidence.reach.some(({ ran }) =>
		[...ran].some((site) => isWork(site) || asserts(site) || !sites.some(isWork)),
	);
	const isLoaded = evidence.loadedBy !== undefined && (evidence.reach.length === 0 || evidence.refusedBy !== undefined);
	if (isRun || evidence.thrownIn)
		return { level: 'covered', note: 'no code changed, and the checks run the changed tests' };
	if (isLoaded) return { level: 'covered', note: 'no code changed, and the checks load the changed tests' };
	// A message for a test that fails, for one, should never run.
	const isEdit =
		tests.every(({ change }) => change.status === 'changed') && sites.every(({ unit }) => unit?.change !== 'new');
	if (isEdit)
		return { level: 'reviewed', note: `only tests were edited, and no check runs the changed lines in ${names}` };
	return { level: 'none', note: `only tests changed, and no check runs the new lines in ${names}` };
}

function isNewName(name: string | undefined, oldText: string): boolean {
	return name !== undefined && !oldText.includes(name.split(/ > |::|\./).at(-1) ?? '');
}

function hasRun(site: Site, { reach }: Evidence): boolean {
	return reach.some(({ ran }) => ran.has(site));
}

function replayOf({ failWithout, unsteady }: Evidence): string {
	return unsteady ? 'passes with the change' : failWithout.length > 0 ? failsWithout : passesWithout;
}

function describeGaps(gaps: readonly Gap[]): string {
	return `${count(gaps.length, 'gap')} ${gaps.length === 1 ? 'remains' : 'remain'}`;
}

function pathsOf(files: readonly ChangedCode[]): string {
	return listSome(files.map(({ change }) => change.path));
}
