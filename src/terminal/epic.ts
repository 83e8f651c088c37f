// What an epic delivered.
import type { EpicReport } from '../run/events/events.ts';
import { shortHash } from '../system/git.ts';
import { describeProof } from '../tracker/work/proofs.ts';
import { describeEpicCost } from './cost.ts';
import { describeTime } from './runs.ts';
import { bold, dim, green, yellow } from './style.ts';
import { cleanLine } from './text.ts';
import { paragraphs, titled } from './work.ts';

export function epicEnding(report: EpicReport): string[] {
	const { epic_id: id, title, branch, commits, criteria, missing } = report;
	const criterionLines = criteria.flatMap((criterion) => [
		`  ${criterion.met ? green('✓') : yellow('✗')} ${criterion.key} ${cleanLine(criterion.text)}`,
		`    ${dim(cleanLine(describeProof(criterion)) || (criterion.met ? 'no proof is on record' : 'it is yours to judge'))}`,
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
			`The epic took ${describeTime(report.seconds)} and ${describeEpicCost(report)}.`,
			`Next: ${missing.length > 0 ? `\`fuel fix ${id} "TEXT"\` for what is missing` : ship}.`,
		],
	]);
}

export function commitLine({ commit, subject }: { commit: string; subject: string }): string {
	return `  ${dim(shortHash(commit))} ${cleanLine(subject)}`;
}
