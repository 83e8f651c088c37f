import type { Block } from '../../syntax/blocks.ts';
import type { FileMention } from '../../model.ts';
import { type Checkbox, findCheckboxes } from './checklist.ts';
import type { SourceDocument } from './document.ts';
import { readOpenSpec } from './openspec.ts';
import { inSequence } from './order.ts';
import { type ImportNote, limitTasks, noteOf, noteOfAll, type Source, type SourceTask } from '../source.ts';
import { findSteps, type StepHeading } from './step-headings.ts';

const fileLine = /^(?:[-*+] )?\**(create|modify|test|files?)\**:\** `([^`\s]+?)(?::[\d,-]+)?`( \(new)?/gim;
const dependsLine = /^(?:[-*+] )?\**(?:depends(?: on)?|dependencies|blocked by)\**:(.{0,400})/im;
const stepName = /\b(task|step|phase|t(?=\d{3})) ?(\d{1,6}[a-z]?(?:\.\d{1,3})*)\b/gi;
const doneLine = /^(?:[-*+] )?\**status\**:\** ?(?:✅ ?)?(?:done|completed?)\**\.? *$/im;
const checklistHeading =
	/^\W*(?:verification|validation|test(?:ing)? (?:plan|checklist)|(?:success|acceptance) criteria|definition of done)\b/i;

/** Steps as numbered headings, the way Claude Code and Superpowers write them. Failing that, a plain checklist. */
export function readMarkdown(document: SourceDocument): Source {
	const { steps, others } = findSteps(document.blocks);
	const boxes = findCheckboxes(document);
	if (steps.length === 0) return boxes.length > 0 && boxes.every(isCheck) ? onlyChecks(boxes) : readOpenSpec(document);
	limitTasks(steps.length);
	const stepHeadings = new Set(steps.map(({ block }) => block));
	const outside = boxes.filter(({ within, headings }) => !within && !headings.some((block) => stepHeadings.has(block)));
	document.notes.push(
		...noteOfAll('kept_as_text', 'headings that are not steps stay in the text', others.map(lineOf)),
		...noteOfAll(
			'kept_as_text',
			'checkboxes outside the steps stay in the text',
			outside.map(({ block }) => lineOf(block)),
		),
		...gapsIn(steps),
	);

	const ends = sectionEnds(document);
	const ticks = new Map<unknown, boolean>();
	for (const { headings, mark } of boxes)
		for (const heading of headings) ticks.set(heading, /x/i.test(mark) && ticks.get(heading) !== false);
	const tasks = new Map<StepHeading | undefined, SourceTask>();
	for (const step of steps) {
		const { block, number, title, isDone } = step;
		const parent = tasks.get(step.parent);
		// Spec Kit's numbers, such as 001, run on through the phases.
		const id =
			!parent || number.startsWith(`${parent.id}.`) || /^\d{3}/.test(number) ? number : `${parent.id}.${number}`;
		const isTicked = isDone || step.parent?.isDone || ticks.get(block);
		tasks.set(step, {
			id,
			key: `T${id}`,
			title,
			state: isTicked ? 'done' : 'open',
			line: block.line,
			after: [],
			parent,
		});
	}
	const byNumber = new Map([...tasks].reverse().map(([step, { id }]) => [`${step?.word} ${step?.number}`, id]));
	// Inner ones first, so that a phase's description is what its steps leave.
	for (const [step, task] of [...tasks].reverse()) {
		if (!step) continue;
		document.take(step.block);
		const text = document.take({ line: step.block.line, endLine: ends.get(step.block.line) ?? document.lines.length });
		task.description = text.replace(/(^|\n\n)-{3,}$/, '');
		task.after = dependenciesIn(text).map((name) => byNumber.get(name) ?? name);
		task.files = filesIn(text);
		if (doneLine.test(beforeCode(text))) task.state = 'done';
		if (task.parent && task.state !== 'done') task.parent.state = 'open';
	}
	return document.toSource(inSequence([...tasks.values()]));
}

// Such a plan has its steps in prose, and its checklist alone would pass for all of the work.
function isCheck({ headings }: Checkbox): boolean {
	return headings.some(({ level, text }) => level > 1 && checklistHeading.test(text));
}

function onlyChecks([first]: readonly Checkbox[]): Source {
	const message = 'its only checkboxes say how to check the work, and not what to do';
	return { plans: [], notes: [noteOf('kept_as_text', message, first?.block.line)] };
}

// The missing step may be hidden by a code fence that was left open.
function gapsIn(steps: readonly StepHeading[]): ImportNote[] {
	const latest = new Map<StepHeading | undefined, number>();
	return steps.flatMap(({ parent, number, last, block }) => {
		const [before, own] = [latest.get(parent), Number.parseInt(ownPart(number, parent), 10)];
		latest.set(parent, Number(last ?? own));
		return before !== undefined && own > before + 1
			? [noteOf('gap', `the step before ${number} was not found`, block.line)]
			: [];
	});
}

// `2.5` between the steps 2 and 3 is no fifth step.
function ownPart(number: string, parent: StepHeading | undefined): string {
	return parent && number.startsWith(`${parent.number}.`) ? number.slice(parent.number.length + 1) : number;
}

/** The last line of each heading's section, by the heading's line. One that runs to the end has none. */
function sectionEnds({ blocks }: SourceDocument): Map<number, number> {
	const ends = new Map<number, number>();
	let open: typeof blocks = [];
	for (const block of blocks.filter(({ type }) => type === 'heading')) {
		for (const { line } of open.filter(({ level }) => level >= block.level)) ends.set(line, block.line - 1);
		open = [...open.filter(({ level }) => level < block.level), block];
	}
	return ends;
}

function beforeCode(text: string): string {
	return text.split(/^(?:```|~~~)/m, 1)[0] ?? '';
}

/** `Depends on: Task 2, T004`, each as a step's word and number. Other text there names no step. */
function dependenciesIn(text: string): string[] {
	const [, list = ''] = dependsLine.exec(beforeCode(text)) ?? [];
	return [...list.matchAll(stepName)].map(([, word = '', number]) =>
		`${word.replace(/^t$/i, 'task')} ${number}`.toLowerCase(),
	);
}

function lineOf({ line }: Block): string {
	return `line ${line}`;
}

function filesIn(text: string): FileMention[] {
	return [...beforeCode(text).matchAll(fileLine)].map(([, verb = '', path = '', isNew]) => ({
		path,
		isNew: verb.toLowerCase() === 'create' || isNew !== undefined,
	}));
}
