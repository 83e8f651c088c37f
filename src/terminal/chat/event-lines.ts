// How each event of a conversation reads, in the chat and in a pipe alike.
import { errorsIn } from '../../plan/model.ts';
import type { Project } from '../../project/project.ts';
import { count } from '../../system/words.ts';
import type { Question, SessionEvent } from '../../session/events.ts';
import { acceptanceLines } from '../plans/acceptance.ts';
import { critiqueLines } from '../plans/critique.ts';
import { diffLines } from '../plans/diff.ts';
import { findingLines } from '../plans/findings.ts';
import { opsJson, opsLines } from '../plans/ops.ts';
import { suggestionLines, toTryLines, triedLines, triedSummary } from '../plans/trial.ts';
import { bold, cyan, dim, green, red, yellow } from '../style.ts';
import { cleanLine, cleanLines, reveal } from '../text.ts';

type Of<Type> = Extract<SessionEvent, { type: Type }>;

const echoed = { lines: 12, characters: 1500 };

/** Empty for an event that leaves no trace. */
export function eventLines(project: Project, event: SessionEvent): string[] {
	switch (event.type) {
		case 'answer':
		case 'waiting':
		case 'working':
		case 'text':
			return [];
		case 'ready':
			return [
				headerLine(
					event.model,
					event.payer ? `paid by ${event.payer}` : yellow('not logged in: run `claude` and log in'),
				),
			];
		case 'question':
			return [...cleanLines(event.question.text).map(bold), ...choiceLines(event.question)];
		case 'message':
			return echoLines(event.text);
		case 'reply':
		case 'notice':
		case 'output':
			return cleanLines(event.text);
		case 'earlier':
			return [...echoLines(event.message), ...cleanLines(event.reply)];
		case 'activity':
			return [dim(`  ${cleanLine(event.text)}`)];
		case 'retry':
			return [yellow(retryLine(event))];
		case 'revision':
			return [revisionLine(event)];
		case 'plan':
			return [dim(cleanLine(event.plan_file)), ...sourceLines(event.markdown)];
		case 'discarded':
			return cleanLines(event.markdown);
		case 'diff':
			return diffLines(event.patch);
		case 'findings':
			return event.findings.length > 0
				? findingLines(event.plan_file, event.findings)
				: ['The check found nothing wrong.'];
		case 'critique':
			return critiqueLines(event.findings);
		case 'preview':
			return [
				...acceptanceLines(event.preview),
				...triedSummary(event.tried),
				...suggestionLines(event.suggested_verify),
			];
		case 'to_try':
			return toTryLines(event.setup, event.items);
		case 'tried':
			return triedLines(event.results);
		case 'ops_preview':
			return [
				...opsLines(opsJson(project, event.preview)),
				...event.other_plans.map((name) => yellow(`This changes another plan: ${cleanLine(name)}`)),
			];
		case 'epic':
			return epicLines(event);
		case 'error':
			return [...cleanLines(event.message).map(red), ...cleanLines(event.hint ?? '')];
		case 'end':
			return cleanLines(event.message);
	}
}

export function headerLine(model: string, payer: string): string {
	return `${bold('Fuel')} ${dim('·')} ${cleanLine(model)} ${dim('·')} ${payer}`;
}

/** What the user sent. A long paste is cut. */
export function echoLines(text: string): string[] {
	const shown = cleanLines(text.slice(0, echoed.characters)).slice(0, echoed.lines);
	const isCut = text.length > echoed.characters || text.trimEnd().split('\n').length > echoed.lines;
	return [...shown, ...(isCut ? [dim(`… (${count(text.length, 'character')} in all)`)] : [])].map(
		(line, index) => `${index === 0 ? cyan('>') : ' '} ${line}`,
	);
}

/** A plan's text, with hidden characters spelled out. */
export function sourceLines(markdown: string): string[] {
	return markdown
		.trimEnd()
		.split(/\r\n?|\n/)
		.map(reveal);
}

export function choiceLabel({ options, recommended }: Question, index: number): string {
	const label = cleanLine(options[index]?.label ?? '');
	return `${index + 1}. ${label}${index === recommended && !/recommended/i.test(label) ? ' (recommended)' : ''}`;
}

function choiceLines(question: Question): string[] {
	if (question.options.length === 0) return [dim('Type yes or no, or say what you would like instead.')];
	return question.options.map(
		({ description }, index) =>
			`  ${choiceLabel(question, index)}${description ? dim(`: ${cleanLine(description)}`) : ''}`,
	);
}

function retryLine({ attempt, limit, delay_ms, status }: Of<'retry'>): string {
	const causes: Record<number, string> = {
		401: 'The key was refused',
		429: 'Rate limited',
		529: 'The API is overloaded',
	};
	const cause = status === null ? 'Could not reach the API' : `${causes[status] ?? 'The API failed'} (${status})`;
	return `${cause}. Retrying in ${Math.ceil(delay_ms / 1000)}s (${attempt} of ${limit}).`;
}

function revisionLine({ number, author, summary, plan_file, findings }: Of<'revision'>): string {
	const errors = errorsIn(findings).length;
	const warnings = findings.length - errors;
	const details = [
		errors > 0 ? red(count(errors, 'error')) : [],
		warnings > 0 ? yellow(count(warnings, 'warning')) : [],
		number === 1 ? dim(cleanLine(plan_file)) : [],
	];
	return [
		`  ${green(`Revision ${number}${author === 'user' ? ', yours' : ''}:`)} ${cleanLine(summary)}`,
		...details.flat(),
	].join(dim(' · '));
}

function epicLines({ epic, created }: Of<'epic'>): string[] {
	const state = `${epic.paused ? 'paused, ' : ''}with ${count(epic.tasks_total, 'task')}`;
	return [`${green(created ? 'Created' : 'Updated')} ${bold(epic.id)}, ${state}: ${cleanLine(epic.plan_file)}`];
}
