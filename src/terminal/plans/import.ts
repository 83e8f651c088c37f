import type { Draft } from '../../plan/import/drafts.ts';
import { type Format, formatNames } from '../../plan/import/formats.ts';
import type { ImportNote } from '../../plan/import/source.ts';
import { count } from '../../system/words.ts';
import type { AcceptanceSummary } from '../../tracker/accept/summary.ts';
import type { EpicStatus } from '../../tracker/work/statuses.ts';
import { acceptanceLines } from './acceptance.ts';
import { bold, dim, yellow } from '../style.ts';
import { cleanLine } from '../text.ts';
import { paragraphs } from '../work.ts';

export interface Counts {
	tasks: number;
	done: number;
	dependencies: number;
	/** Those that the file lists. Order and subtasks imply the rest. */
	stated_dependencies: number;
}

export interface PlanReport extends Counts {
	title: string;
	plan_file: string;
	outcome: Draft['outcome'];
	epic_id: string | null;
	/** The epic's, with `--accept`. */
	status: EpicStatus | null;
	/** What `--accept` changed, if anything. */
	accepted: AcceptanceSummary | null;
}

/** As `--json` prints it. */
export interface ImportReport extends Counts {
	file: string;
	format: Format;
	plans: PlanReport[];
	notes: ImportNote[];
}

const outcomes = { created: 'Wrote', updated: 'Updated', unchanged: 'Already imported as' };

export function importLines(report: ImportReport): string[] {
	const { file, format, plans, notes } = report;
	const noteLines = notes.map(({ line, message }) => `  ${line ? dim(`line ${line}: `) : ''}${cleanLine(message)}`);
	return paragraphs([
		[`Read ${bold(cleanLine(file))} as ${formatNames[format]}: ${plans.length > 0 ? tally(report) : 'nothing new'}.`],
		notes.length > 0 ? [yellow('Changed or skipped in the import:'), ...noteLines] : [],
		...plans.flatMap(({ accepted }) => (accepted ? [acceptanceLines(withoutRoutineWarnings(accepted))] : [])),
		plans.map((plan) => {
			const what = plan.accepted ? `Accepted ${plan.epic_id} (${plan.status}),` : outcomes[plan.outcome];
			return `${what} ${cleanLine(plan.plan_file)}${plans.length > 1 ? dim(` (${tally(plan)})`) : ''}`;
		}),
	]);
}

/** `file` is how to name the file again, unless it was accepted. */
export function importNextSteps({ plans }: ImportReport, file: string | undefined): string[] {
	if (file === undefined) {
		const held = plans.filter(({ status }) => status === 'paused').map(({ epic_id }) => epic_id);
		return held.length > 0 ? [`Nothing runs until you release it: \`fuel unpause ${held.join(' ')}\`.`] : [];
	}
	if (plans.every(({ outcome, plan_file }) => outcome === 'unchanged' && !plan_file.includes('/draft-'))) return [];
	const plan = plans.length === 1 ? cleanLine(plans[0]?.plan_file ?? '') : 'PLAN';
	return [
		`No tasks were created. Discuss the draft with \`fuel plan ${plan}\`,`,
		`or load it, paused, with \`fuel import ${file} --accept\`.`,
	];
}

function tally({ tasks, done, dependencies, stated_dependencies: stated }: Counts): string {
	const implied = stated === 0 ? ' implied' : ` stated and ${dependencies - stated} implied`;
	const links = `${count(stated || dependencies, 'dependency', 'dependencies')}${dependencies > stated ? implied : ''}`;
	return `${count(tasks, 'task')}, ${done} done, ${links}`;
}

// Other tools have no verify commands, so this warning would come once for every task.
function withoutRoutineWarnings(summary: AcceptanceSummary): AcceptanceSummary {
	const unproved = summary.findings.filter(({ code }) => code === 'no_verify');
	if (!unproved[1]) return summary;
	const message = `${unproved.length} items have no verify command of their own`;
	const first = unproved.slice(0, 1).map((finding) => ({ ...finding, message }));
	return { ...summary, findings: [...summary.findings.filter(({ code }) => code !== 'no_verify'), ...first] };
}
