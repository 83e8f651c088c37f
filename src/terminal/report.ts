// The part of `fuel status` below its counts.
import type { Item, Report } from '../tracker/views/report.ts';
import { describePlace, describeProof } from '../tracker/work/proofs.ts';
import type { OpenQuestion } from '../tracker/work/readiness.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { describeCost } from './cost.ts';
import { askingLines } from './questions.ts';
import { describeMoment } from './runs.ts';
import { cyan, dim, green, red, yellow } from './style.ts';
import { clean, cleanLine } from './text.ts';
import { heading, titled } from './work.ts';

const most = { items: 20, details: 5 };

/** Its sections, of which any may be empty. */
export function reportSections(report: Report, questions: readonly OpenQuestion[]): string[][] {
	const { processes, running, problems, landed, undone, stopped, waiting, cost } = report;
	const since = describeMoment(report.since);
	return [
		titled(cyan('Running'), [
			...processes.map(
				({ pid, started_at }) => `  Process ${pid}, since ${describeMoment(started_at)}. \`fuel stop\` ends it.`,
			),
			...running.map(
				({ task_id: id, title, role, iteration }) =>
					`  ${heading({ id, title })} ${dim(`(${role}, iteration ${iteration})`)}`,
			),
		]),
		titled(green(`Landed since ${since}`), some(landed.toReversed(), landedLines)),
		titled(
			'Undone',
			some(undone, (task) => [`  ${heading(task)} ${dim(`(${cleanLine(task.close_reason ?? '')})`)}`]),
		),
		titled(red('Stopped'), [
			...problems.flatMap(({ started_at, message }) => [
				`  The work that began at ${describeMoment(started_at)}`,
				...below(clean(message).split('\n')),
			]),
			...some(stopped, itemLines),
		]),
		titled(yellow('Waiting for you'), [
			...questions.flatMap(askingLines).map((line) => `  ${line}`),
			...some(waiting, itemLines),
		]),
		cost.input_tokens > 0 ? [`Runs since ${since}: ${describeCost(cost)}.`] : [],
	];
}

function landedLines(task: Task): string[] {
	const { id, commit, proof_gaps, changed_tests, caveats } = task;
	const details = [
		...caveats.map((text) => `Caveat: ${text}`),
		...changed_tests.map((test) => `Changed test: ${describePlace(test)}`),
		...proof_gaps.map((gap) => `Gap: ${describePlace(gap)}`),
	];
	const more = details.length - most.details;
	return [
		`  ${heading(task)}${commit ? ` ${dim(cleanLine(commit.slice(0, 7)))}` : ''}`,
		...below([
			describeProof(task),
			...details.slice(0, most.details),
			more > 0 ? `\`fuel show ${id}\` has ${more} more.` : '',
		]),
	];
}

function itemLines(item: Item): string[] {
	return [`  ${heading(item)}`, ...below([item.reason.split('\n')[0] ?? '', item.hint])];
}

function below(lines: readonly string[]): string[] {
	return lines.filter(Boolean).map((line) => `    ${cleanLine(line)}`);
}

function some<T>(items: readonly T[], toLines: (item: T) => string[]): string[] {
	const more = items.length - most.items;
	return [...items.slice(0, most.items).flatMap(toLines), ...(more > 0 ? [dim(`  --json lists ${more} more.`)] : [])];
}
