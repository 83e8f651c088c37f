import type { FileMention } from '../model.ts';
import { findCheckboxes } from './checklist.ts';
import type { SourceDocument } from './document.ts';
import { readOpenSpec } from './openspec.ts';
import { inSequence } from './order.ts';
import { type ImportNote, limitTasks, noteOf, noteOfAll, type Source, type SourceTask } from './source.ts';
import { findSteps, type StepHeading } from './step-headings.ts';

const fileLine = /^(?:[-*+] )?\**(create|modify|test|files?)\**:\** `([^`\s]+?)(?::[\d,-]+)?`( \(new)?/gim;

/** Steps as numbered headings, the way Claude Code and Superpowers write them. Failing that, a plain checklist. */
export function readMarkdown(document: SourceDocument): Source {
	const { steps, others } = findSteps(document.blocks);
	if (steps.length === 0) return readOpenSpec(document);
	limitTasks(steps.length);
	const lines = others.map(({ line }) => `line ${line}`);
	document.notes.push(...noteOfAll('kept_as_text', 'numbered headings that are not steps stay in the text', lines));

	document.notes.push(...gapsIn(steps));

	const ends = sectionEnds(document);
	const ticks = new Map<unknown, boolean>();
	for (const { headings, mark } of findCheckboxes(document))
		for (const heading of headings) ticks.set(heading, /x/i.test(mark) && ticks.get(heading) !== false);
	const tasks = new Map<StepHeading | undefined, SourceTask>();
	for (const step of steps) {
		const { block, number, title, isDone } = step;
		const parent = tasks.get(step.parent);
		const id = !parent || number.startsWith(`${parent.id}.`) ? number : `${parent.id}.${number}`;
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
	// Inner ones first, so that a phase's description is what its steps leave.
	for (const [step, task] of [...tasks].reverse()) {
		if (!step) continue;
		document.take(step.block);
		const text = document.take({ line: step.block.line, endLine: ends.get(step.block.line) ?? document.lines.length });
		task.description = text.replace(/(^|\n\n)-{3,}$/, '');
		task.files = filesIn(text);
		if (task.parent && task.state !== 'done') task.parent.state = 'open';
	}
	return document.toSource(inSequence([...tasks.values()]));
}

// The missing step may be hidden by a code fence that was left open.
function gapsIn(steps: readonly StepHeading[]): ImportNote[] {
	const latest = new Map<StepHeading | undefined, number>();
	return steps.flatMap(({ parent, number, block }) => {
		const [before, own] = [latest.get(parent), Number.parseInt(number.replace(/.*\./, ''), 10)];
		latest.set(parent, own);
		return before !== undefined && own > before + 1
			? [noteOf('gap', `the step before ${number} was not found`, block.line)]
			: [];
	});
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

function filesIn(text: string): FileMention[] {
	const [beforeCode = ''] = text.split(/^(?:```|~~~)/m, 1);
	return [...beforeCode.matchAll(fileLine)].map(([, verb = '', path = '', isNew]) => ({
		path,
		isNew: verb.toLowerCase() === 'create' || isNew !== undefined,
	}));
}
