// A pull request, as it is shown before the push.
import type { Proposal } from '../ship/pull-request.ts';
import { count, listSome } from '../system/words.ts';
import { commitLine } from './epic.ts';
import { bold, dim, red, yellow } from './style.ts';
import { clean, cleanLine, reveal } from './text.ts';

/** It is about to be published, so nothing in it may be hidden. */
export function proposalLines(title: string, body: string): string[] {
	return [bold(reveal(title)), '', reveal(body)];
}

export function pushLines(proposal: Proposal): string[] {
	const { branch, base, commits, unpushed, advice } = proposal;
	const shown = commits
		.slice(-30)
		.map((commit) => commitLine(commit) + (commit.of_epic ? '' : yellow(' (not from this epic)')));
	const heading = `${cleanLine(branch)} has ${count(commits.length, 'commit')} for ${cleanLine(base)}:`;
	const pushFirst =
		unpushed > 0 &&
		`${base} has ${count(unpushed, 'unpushed commit')}, which this pull request would include. Push ${base} first.`;
	const warnings = [pushFirst, advice].flatMap((text) => (text ? yellow(cleanLine(text)) : []));
	return ['', heading, ...shown, ...faultLines(proposal), ...warnings];
}

export function faultLines({ checks, faults }: Proposal): string[] {
	const failures = checks
		.filter(({ passed }) => !passed)
		.flatMap(({ command, result, output }) => [
			red(`${cleanLine(command)} failed (${result})`),
			...clean(output)
				.split('\n')
				.filter(Boolean)
				.slice(-12)
				.map((line) => dim(`  ${line}`)),
		]);
	return faults.length > 0 ? ['', ...failures, yellow(`It is a draft, because ${cleanLine(listSome(faults))}.`)] : [];
}
