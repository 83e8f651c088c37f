import { oneLine } from '../../../system/words.ts';
import type { FileMention, LineRange } from '../../model.ts';
import type { Block } from '../../syntax/blocks.ts';
import {
	type ImportNote,
	isSettled,
	limitTasks,
	noteOf,
	noteOfAll,
	paragraphs,
	type Source,
	type SourceTask,
} from '../source.ts';
import { type Checkbox, findCheckboxes } from './checklist.ts';
import type { SourceDocument } from './document.ts';
import { readOpenSpec } from './openspec.ts';
import { statedState, withoutCode } from './statements.ts';
import { findSteps, readHeading, type StepHeading } from './step-headings.ts';
import { nameOf, orderSteps } from './step-order.ts';
import { matterWithTodos, readTodos } from './todos.ts';

const fileLine = /^(?:[-*+] )?\**(create|modify|test|files?)\**:\** `([^`\s]+?)(?::[\d,-]+)?`( \(new)?/gim;
const checklistHeading =
	/^\W*(?:verification|validation|test(?:ing)? (?:plan|checklist)|(?:success|acceptance) criteria|definition of done)\b/i;

/** Steps as numbered headings, the way Claude Code and Superpowers write them. Failing that, a plain checklist. */
export function readMarkdown(document: SourceDocument): Source {
	const matter = matterWithTodos(document);
	if (matter) return readTodos(document, matter);
	const { steps, others } = findSteps(document.blocks);
	const boxes = findCheckboxes(document);
	if (steps.length === 0) return boxes.length > 0 && boxes.every(isCheck) ? onlyChecks(boxes) : readOpenSpec(document);
	limitTasks(steps.length);
	const sections = ownSections(document, steps);
	const groups = findGroups(document, steps, sections);
	const work = new Set(steps.filter((step) => !groups.has(step)).map(({ block }) => block));
	const outside = boxes.filter(({ within, headings }) => !within && !headings.some((block) => work.has(block)));
	document.notes.push(
		...noteOfAll('kept_as_text', 'headings that are not steps were kept as text', others.map(lineOf)),
		...noteOfAll(
			'kept_as_text',
			'checkboxes outside the steps were kept as text',
			readOverview(document, outside, steps),
		),
		...gapsIn(steps),
	);

	const ticks = new Map<unknown, boolean>();
	for (const { headings, mark } of boxes)
		for (const heading of headings) ticks.set(heading, /x/i.test(mark) && ticks.get(heading) !== false);
	const ids = idsOf(steps, groups);
	const tasks = new Map<StepHeading, SourceTask>();
	for (const step of steps) {
		const { block, title, parent } = step;
		const isGroup = groups.has(step);
		if (!isGroup) document.take(block);
		const text = (sections.get(step) ?? [])
			.map((range) => (isGroup ? document.consult(range) : document.take(range)))
			.join('\n\n')
			.trim();
		const stated = statedState(text);
		step.isDone ||= parent?.isDone || stated?.state === 'done';
		const id = ids.get(step) ?? '';
		const place = parent && groups.has(parent) ? `From "${oneLine(parent.block.text.slice(0, 200))}".` : '';
		tasks.set(step, {
			...(step.isDone || (!isGroup && ticks.get(block)) ? { state: 'done' } : (stated ?? { state: 'open' })),
			id,
			key: `T${id}`,
			title,
			description: paragraphs(text.replace(/(^|\n\n)-{3,}$/, ''), place),
			files: filesIn(text),
			line: block.line,
			after: [],
			parent: parent && tasks.get(parent),
		});
	}
	for (const task of [...tasks.values()].reverse())
		if (task.parent?.state === 'done' && !isSettled(task)) task.parent.state = 'open';
	return document.toSource(orderSteps(document, tasks, groups));
}

/** A list of the steps with a checkbox each says which are done. Gives the lines of the other checkboxes. */
function readOverview(document: SourceDocument, boxes: readonly Checkbox[], steps: readonly StepHeading[]): string[] {
	const byName = new Map<string, StepHeading | undefined>();
	// A name that two steps have tells neither apart.
	for (const step of steps) byName.set(nameOf(step), byName.has(nameOf(step)) ? undefined : step);
	return boxes.flatMap(({ block, head, mark, text }) => {
		const listed = readHeading({ ...head, text });
		const step = listed && byName.get(nameOf(listed));
		if (!step) return lineOf(block);
		step.isDone ||= /x/i.test(mark);
		document.consult(head);
		return [];
	});
}

/** Headings over steps that are no work themselves: they have no text, or what they hold is called a task. */
function findGroups(
	{ lines }: SourceDocument,
	steps: readonly StepHeading[],
	sections: ReadonlyMap<StepHeading, LineRange[]>,
): Set<StepHeading> {
	const hasText = (step: StepHeading): boolean =>
		(sections.get(step) ?? []).some(({ line, endLine }) => /[^\s-]/.test(lines.slice(line - 1, endLine).join('')));
	const parents = new Set(steps.flatMap(({ parent }) => parent ?? []));
	const overTasks = new Set(steps.map(({ word, parent }) => word === 'task' && parent?.word !== 'task' && parent));
	return new Set([...parents].filter((step) => overTasks.has(step) || !hasText(step)));
}

/** A step's number, after its parent's where it would not tell the step apart. */
function idsOf(steps: readonly StepHeading[], groups: ReadonlySet<StepHeading>): Map<StepHeading, string> {
	const numbers = steps.filter((step) => !groups.has(step)).map(({ number }) => number);
	const runsOn = new Set(numbers).size === numbers.length;
	const ids = new Map<StepHeading, string>();
	for (const step of steps) {
		const { number, parent } = step;
		const above = parent && ids.get(parent);
		// Spec Kit's numbers, such as 001, run on through the phases.
		const standsAlone =
			!parent || number.startsWith(`${above}.`) || /^\d{3}/.test(number) || (runsOn && groups.has(parent));
		ids.set(step, standsAlone ? number : `${above}.${number}`);
	}
	return ids;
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

/** The lines below each step's heading that belong to none of the steps within it. */
function ownSections({ blocks, lines }: SourceDocument, steps: readonly StepHeading[]): Map<StepHeading, LineRange[]> {
	const byBlock = new Map(steps.map((step) => [step.block, step]));
	const sections = new Map(steps.map((step): [StepHeading, LineRange[]] => [step, []]));
	const headings = blocks.filter(({ type }) => type === 'heading');
	let open: StepHeading[] = [];
	for (const [index, block] of headings.entries()) {
		const step = byBlock.get(block);
		open = [...open.filter((above) => above.block.level < block.level), ...(step ? [step] : [])];
		const owner = open.at(-1);
		const line = step ? block.endLine + 1 : block.line;
		if (owner) sections.get(owner)?.push({ line, endLine: (headings[index + 1]?.line ?? lines.length + 1) - 1 });
	}
	return sections;
}

function lineOf({ line }: Block): string {
	return `line ${line}`;
}

function filesIn(text: string): FileMention[] {
	return [...withoutCode(text).matchAll(fileLine)].map(([, verb = '', path = '', isNew]) => ({
		path,
		isNew: verb.toLowerCase() === 'create' || isNew !== undefined,
	}));
}
