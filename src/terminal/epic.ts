// What an epic delivered, its pull request, and the review of that.
import type { Proposal } from '../ship/pull-request.ts';
import type { EpicReport } from '../run/epic-report.ts';
import { shortHash } from '../system/git.ts';
import { count } from '../system/words.ts';
import { describeProof } from '../tracker/work/proofs.ts';
import { describeCost, describeTime } from './runs.ts';
import { bold, dim, green, yellow } from './style.ts';
import { cleanLine, reveal } from './text.ts';
import { paragraphs, titled } from './work.ts';

export function epicEnding(report: EpicReport): string[] {
	const { epic_id: id, title, branch, commits, criteria, missing } = report;
	const criterionLines = criteria.flatMap((criterion) => [
		`  ${criterion.met ? green('✓') : yellow('✗')} ${criterion.key} ${cleanLine(criterion.text)}`,
		`    ${dim(cleanLine(describeProof(criterion)) || 'no proof is on record')}`,
	]);
	const ship = `\`fuel diff ${id}\`${branch ? `, then \`fuel pr ${id}\`` : ''}`;
	return paragraphs([
		[`${id} ${bold(cleanLine(title))} ${green('is done')}${branch ? `, on ${cleanLine(branch)}` : ''}.`],
		titled('Commits', commits.map(commitLine)),
		titled('Criteria', criterionLines),
		titled(
			yellow('Asked for, and missing'),
			missing.map((text) => `  ${cleanLine(text)}`),
		),
		[
			`The epic took ${describeTime(report.seconds)} and ${describeCost(report)}.`,
			`Next: ${missing.length > 0 ? `\`fuel fix ${id} "TEXT"\` for what is missing` : ship}.`,
		],
	]);
}

/** It is about to be published, so nothing in it may be hidden. */
export function proposalLines({ title, body }: Proposal): string[] {
	return [bold(reveal(title)), '', reveal(body.replace(/\r\n?/g, '\n'))];
}

export function pushLines({ branch, base, commits }: Proposal): string[] {
	const shown = commits
		.slice(-30)
		.map((commit) => commitLine(commit) + (commit.of_epic ? '' : yellow(' (not from this epic)')));
	return ['', `${cleanLine(branch)} has ${count(commits.length, 'commit')} for ${cleanLine(base)}:`, ...shown];
}

function commitLine({ commit, subject }: { commit: string; subject: string }): string {
	return `  ${dim(shortHash(commit))} ${cleanLine(subject)}`;
}
