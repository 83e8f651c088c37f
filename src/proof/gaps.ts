// The places where changed code could be wrong without a check failing.
import type { Gap, GapKind } from '../tracker/work/proofs.ts';
import type { ChangedCode, Site, Unit } from './changes/changed-code.ts';
import type { Evidence } from './evidence.ts';
import { nameOfUnit } from './probes/mutants.ts';
import { contains } from './syntax/tree.ts';

export function gapsOf(code: readonly ChangedCode[], evidence: Evidence): Gap[] {
	const ofMutants = evidence.trials.flatMap(({ mutant: { kind, unit, line, effect }, outcome }): Gap[] => {
		const place = { file: unit.path, line };
		if (outcome === 'survived')
			return [
				{
					...place,
					kind: kind === 'emptied' ? 'emptied_function' : 'mutant',
					message: `No check fails when ${effect}.`,
				},
			];
		const isUntried = outcome === 'skipped' && kind === 'emptied';
		return isUntried
			? [{ ...place, kind: 'untried', message: `The budget for mutants ended before ${nameOfUnit(unit)}.` }]
			: [];
	});
	return [...code.flatMap((file) => unrunIn(file, evidence)), ...ofMutants].sort(
		(left, right) => left.file.localeCompare(right.file) || left.line - right.line,
	);
}

function unrunIn(
	{ change: { path }, extent, sites }: ChangedCode,
	{ reach, unprobed, thrownIn, refusedBy }: Evidence,
): Gap[] {
	if (extent === 'unparsed')
		return [
			{
				file: path,
				line: 1,
				kind: 'untried',
				message: 'Fuel cannot parse this file, so it cannot see which lines run.',
			},
		];
	const unrun = new Set(sites.filter((site) => !reach.some(({ ran }) => ran.has(site))));
	// A check that fails with the probes in, and runs no code at all, is a linter, unless no other check runs any.
	const isSeen = reach.some(({ passed, ran }) => passed && ran.size > 0);
	const isBlind =
		(thrownIn ?? refusedBy) !== undefined || reach.some(({ passed, ran }) => !passed && (ran.size > 0 || !isSeen));
	const gap = (site: Site, line: number, kind: GapKind, what: string): Gap =>
		isBlind || unprobed.includes(site)
			? { file: path, line, kind: 'untried', message: `Fuel could not see whether a check runs ${what}.` }
			: { file: path, line, kind, message: `No check runs ${what}.` };

	const groups = new Map<Unit | undefined, Site[]>();
	for (const site of sites) {
		const owner = site.unit?.definition ? site.unit : undefined;
		if (!groups.get(owner)?.push(site)) groups.set(owner, [site]);
	}
	return [...groups].flatMap(([unit, own]) => {
		const [first] = own;
		if (first && own.every((site) => unrun.has(site))) {
			if (unit?.change === 'new') return gap(first, unit.line, 'unrun_function', nameOfUnit(unit));
			if (unit) return gap(first, first.node.line, 'unrun_function', `what changed in ${nameOfUnit(unit)}`);
			// Its functions speak for a file that has some.
			if (unrun.size === sites.length)
				return groups.size > 1 ? [] : gap(first, first.node.line, 'unrun_file', 'what changed in this file');
		}
		// One gap stands for all that follows it in its block.
		let named: Site | undefined;
		return own.flatMap((site) => {
			const block = named?.form === 'listed' ? named.node.parent : named?.node;
			if (!unrun.has(site) || (block && contains(block, site.node))) return [];
			named = site;
			return gap(site, site.node.line, 'unrun_branch', `this branch${unit?.name ? ` of ${nameOfUnit(unit)}` : ''}`);
		});
	});
}
