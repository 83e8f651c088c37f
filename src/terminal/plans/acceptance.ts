import { count, listSome } from '../../system/words.ts';
import type { VerifyCommand } from '../../tracker/accept/outcome.ts';
import type { AcceptanceSummary, TaskChange } from '../../tracker/accept/summary.ts';
import { findingLines } from './findings.ts';
import { shapeLine, waveLines } from './shape.ts';
import { bold, cyan, dim, green, type Paint, red, yellow } from '../style.ts';
import { cleanLine, reveal } from '../text.ts';
import { paragraphs } from '../work.ts';

const paints: Record<TaskChange['change'], Paint> = {
	add: green,
	update: yellow,
	reopen: yellow,
	close: green,
	cancel: red,
	keep: dim,
};

/** All that the user agrees to by accepting: the work, the changes, the warnings and every command. */
export function acceptanceLines(summary: AcceptanceSummary): string[] {
	const { kind, title, mode, epic_id, branch, decisions, criteria, waves, verify } = summary;
	const criterionLines = criteria.map(({ key, text, met }) => `  ${key} ${cleanLine(text)}${met ? dim(' (met)') : ''}`);
	const ofProject = summary.project_verify.map((command) => ({ command, keys: ['every task'] }));
	const parts = [
		[`${bold(cleanLine(title))} ${dim(`(${[epic_id, mode].filter(Boolean).join(', ')})`)}`],
		section(
			'Decisions to check:',
			decisions.map((decision) => `  - ${cleanLine(decision)}`),
		),
		mode === 'pre-planned' && waves.length > 0 ? [...waveLines(summary), `  ${dim(shapeLine(summary))}`] : [],
		section(mode === 'self-guided' ? 'One task, which works through these criteria:' : 'Done when:', criterionLines),
		kind === 'update' ? section('Changes:', changeLines(summary)) : notOpenLines(summary),
		[
			`The work lands on ${branch ? `its own branch, ${cyan(reveal(branch))}` : 'the branch that is checked out when it runs'}.`,
			...(summary.issue ? [`Its pull request closes ${summary.issue}.`] : []),
		],
		findingLines(summary.plan_file, summary.findings),
		section(
			'Fuel will run these commands to verify the work:',
			commandLines([...verify, ...ofProject], { marksNew: kind === 'update' }),
		),
	];
	return paragraphs(parts);
}

export function changeLines({ changes, criteria, removed_criteria, reworded }: AcceptanceSummary): string[] {
	const row = (change: TaskChange['change'], text: string, detail = ''): string =>
		`  ${paints[change](change.padEnd(6))}  ${cleanLine(text)}${detail ? dim(` (${detail})`) : ''}`;
	const lines = [
		...changes.map(({ change, id, key, title, detail }) =>
			row(change, `${key ?? id} ${title}`, change === 'keep' ? `${detail}, so it stays as it is` : detail),
		),
		...criteria.flatMap(({ key, text, change }) =>
			change ? row(change === 'met' ? 'close' : change, `${key} ${text}`) : [],
		),
		...removed_criteria.map((key) => row('cancel', key, 'no longer in the plan')),
	];
	return reworded && lines.length === changes.filter(({ change }) => change === 'keep').length
		? [row('update', "the plan's text"), ...lines]
		: lines;
}

function notOpenLines({ changes }: AcceptanceSummary): string[] {
	const wording = { 'as done': 'ticked as done', 'as cancelled': 'labelled cancelled', 'as paused': 'labelled paused' };
	return Object.entries(wording).flatMap(([state, words]) => {
		const keys = changes.filter(({ detail }) => detail === state).map(({ key }) => key ?? '');
		return keys.length > 0 ? `${count(keys.length, 'task')} ${words}: ${listSome(keys)}` : [];
	});
}

// Never cut, and with hidden characters spelled out: these run with the user's rights.
export function commandLines(
	commands: readonly (Omit<VerifyCommand, 'is_new'> & { is_new?: boolean })[],
	{ marksNew = false } = {},
): string[] {
	return commands.flatMap(({ command, keys, is_new }) => {
		const [first = '', ...rest] = reveal(command).split('\n');
		const owners = dim(`# ${cleanLine(listSome(keys, 4))}`) + (marksNew && is_new ? yellow(' (new)') : '');
		return [`  $ ${cyan(first)}  ${owners}`, ...rest.map((line) => `    ${cyan(line)}`)];
	});
}

function section(heading: string, lines: string[]): string[] {
	return lines.length > 0 ? [heading, ...lines] : [];
}
