// The title and the text of an epic's pull request, from its plan and its audit. No model writes them.
import { whyRetired } from '../plan/model.ts';
import { proseParts } from '../plan/prose.ts';
import { parseBlocks } from '../plan/syntax/blocks.ts';
import { codeSpan, splitSpans } from '../plan/syntax/inline.ts';
import { plainLine } from '../plan/write/render.ts';
import { shortHash } from '../system/git.ts';
import { inert, withoutClosing } from '../system/mentions.ts';
import { listSome } from '../system/words.ts';
import type { Criterion } from '../tracker/work/epics.ts';
import { describeProof, type ProofSummary } from '../tracker/work/proofs.ts';
import type { Task } from '../tracker/work/tasks.ts';
import { type Audit, faultsOf, type ItemState } from './audit.ts';
import type { Additions } from './dependencies.ts';
import type { Part } from './template.ts';

export interface Facts extends Audit {
	plan: string;
	issue: string | null;
	/** What the last check step found to be asked for and not there. */
	missing: string[];
	dependencies: Additions[];
	undone: Task[];
	retired: Criterion[];
}

// GitHub takes 256 characters for a title, and 65,536 for the text, with the template.
const titleCharacters = 256;
const partCharacters = 9000;
const stateWords: Record<ItemState, string> = {
	holds: '',
	broken: '**Broken:** a check fails on this commit.',
	gone: '**Gone:** its commit was reverted or dropped.',
	unfinished: '**Not delivered.**',
};

export function titleOf(title: string): string {
	const whole = inert(plainLine(title));
	return whole.length <= titleCharacters
		? whole
		: `${whole.slice(0, titleCharacters - 1).replace(/\s+\S{0,40}$|\p{Cs}$/u, '')}…`;
}

export function describeEpic(facts: Facts): Part[] {
	const { opening, decisions, approach } = proseParts(facts.plan);
	const prose = (blocks: string[]): string => fitting(blocks.map(safeBlock), '\n\n');
	const faults = faultsOf(facts);
	const parts: Part[] = [
		{ name: 'summary', text: [prose(opening), takenBack(facts)].filter(Boolean).join('\n\n') },
		{ name: 'issue', text: facts.issue ? `Closes ${facts.issue}` : '' },
		{ name: 'faults', text: faults.length > 0 ? `**Not ready:** ${line(listSome(faults, 12))}.` : '' },
		{ name: 'decisions', heading: 'Decisions', text: prose(decisions) },
		{ name: 'review', heading: 'Where to look', text: fitting(placesToLook(facts), '\n') },
		{ name: 'checks', heading: 'Done when', text: checksText(facts) },
		{ name: 'approach', heading: 'Approach', text: prose(approach) },
	];
	return parts.filter(({ text }) => text !== '');
}

// The plan's opening may still promise these.
function takenBack({ undone, retired }: Facts): string {
	const items = [
		...undone.map(({ plan_key, id, title }) => `- ${line(`${plan_key ?? id} ${title}`)} (undone)`),
		...retired.map((one) => `- ${line(`${one.key} ${one.text} (retired: ${whyRetired(one)})`)}`),
	];
	return items.length > 0 ? `**Planned, but not in this pull request:**\n\n${listSome(items, 12, '\n')}` : '';
}

function placesToLook({ tasks, commits, missing, dependencies }: Facts): string[] {
	const present = tasks.filter(({ state }) => state !== 'gone');
	const at = (place: { file: string; line: number; message: string }): string =>
		`${code(`${place.file}:${place.line}`)}: ${line(place.message)}`;
	const lists = {
		'Commits that Fuel did not make for this epic': commits
			.filter(({ of_epic }) => !of_epic)
			.map(({ commit, subject }) => `${shortHash(commit)} ${line(subject)}`),
		'Asked for, and reported missing': missing.map(line),
		'Code that could be wrong without a check failing': present.flatMap(({ proof_gaps }) => proof_gaps.map(at)),
		'Changed tests': present.flatMap(({ changed_tests }) => changed_tests.map(at)),
		'Caveats from the model that reviewed it': present.flatMap(({ caveats }) => caveats.map(line)),
		'New dependencies': dependencies.map(({ file, added }) => `${code(file)}: ${listSome(added.map(code), 20)}`),
	};
	return Object.entries(lists).flatMap(([heading, all]) => {
		const items = [...new Set(all)].map((item) => `  - ${item}`);
		return items.length > 0 ? `- ${heading}:\n${listSome(items, 12, '\n')}` : [];
	});
}

function checksText({ commit, commits, criteria, tasks, projectChecks, results }: Facts): string {
	const command = (text: string): string => {
		const ran = results.find((result) => result.command === text);
		return `${commandText(text)}${ran ? (ran.passed ? 'passed' : `**failed** (${line(ran.result)})`) : 'not run'}`;
	};
	const item = (
		title: string,
		{ state, verify, ...proof }: ProofSummary & { state: ItemState; verify: readonly string[] },
	): string => {
		const landed = proof.proof ? `When it landed: ${line(describeProof(proof))}` : 'Fuel has no proof of it here.';
		const below = [stateWords[state] || landed, ...verify.map(command)];
		return [`- [${state === 'holds' ? 'x' : ' '}] ${line(title)}`, ...below.map((text) => `  - ${text}`)].join('\n');
	};
	const taskItems = tasks.map((task) => {
		const hash = commits.some((one) => one.commit === task.commit) ? ` (${shortHash(task.commit ?? '')})` : '';
		// A fix repeats every check of its epic.
		const others = [...criteria, ...tasks.slice(0, tasks.indexOf(task))].flatMap(({ verify }) => verify);
		const verify = task.type === 'fix' ? task.verify.filter((text) => !others.includes(text)) : task.verify;
		return item(`${task.plan_key ?? ''} ${task.title}${hash}`, { ...task, verify });
	});
	const criterionItems = criteria.map((criterion) => item(`${criterion.key} ${criterion.text}`, criterion));
	const projectItems = projectChecks.map((text) => `- ${command(text)}`);
	return [
		results.length > 0 && `Fuel ran these commands on the files of ${shortHash(commit)}, from the project's folder.`,
		fitting(criterionItems, '\n'),
		taskItems.length > 0 && `Tasks:\n\n${fitting(taskItems, '\n')}`,
		projectItems.length > 0 && `The project's checks:\n\n${fitting(projectItems, '\n')}`,
	]
		.filter(Boolean)
		.join('\n\n');
}

// A command of several lines can only be rerun with its line breaks.
function commandText(command: string): string {
	if (!command.includes('\n')) return `${codeSpan(withoutClosing(command))}: `;
	const fence = '`'.repeat(Math.max(2, ...(command.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
	return [fence, ...withoutClosing(command).split('\n'), fence, ''].join('\n    ');
}

function fitting(parts: string[], separator: string): string {
	let size = 0;
	const kept = parts.filter(({ length }) => (size += length + separator.length) <= partCharacters);
	return kept.join(separator) + (kept.length < parts.length ? '\n\n_The rest is left out for its length._' : '');
}

function code(text: string): string {
	return codeSpan(withoutClosing(plainLine(text)));
}

function line(text: string): string {
	return safeText(plainLine(text));
}

function safeBlock(block: string): string {
	const isCode = ['fence', 'code_block'].includes(parseBlocks(block).blocks[0]?.type ?? '');
	return isCode ? withoutClosing(block) : safeText(block);
}

// Outside code, a `<` would open HTML that hides the rest.
function safeText(text: string): string {
	return splitSpans(inert(text))
		.map(({ isCode, raw }) => (isCode ? raw : raw.replaceAll('<', '&lt;')))
		.join('');
}
