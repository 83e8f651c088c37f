// Which headings of a plan are its steps.
import { oneLine } from '../../../system/words.ts';
import type { Block } from '../../syntax/blocks.ts';
import { unescapeText } from '../../syntax/inline.ts';

export interface StepHeading {
	block: Block;
	/** The word before the number, in lower case. Empty for `### 3. Title`. */
	word: string;
	number: string;
	/** The 4 of `Steps 3-4`. */
	last: string | undefined;
	title: string;
	isDone: boolean;
	parent?: StepHeading;
}

const digits = String.raw`(?<number>\d{1,3}[a-z]?(?:\.\d{1,3}[a-z]?){0,5})`;
const separator = String.raw`(?: ?[:.)、](?!\d)| [-–—]+(?= )|[–—]|$)`;
const workWords = 'task|step|phase|stage|milestone|chunk';
const patterns = [
	`^(?<word>t)(?<number>\\d{3,6}[a-z]?)\\]?(?:${separator}| )`,
	// `Steps 3-4` is one piece of work, under its first number.
	`^(?<word>${workWords})s? ${digits} ?[-–&] ?(?<last>\\d{1,3})${separator}`,
	`^(?<word>${workWords}) ?[#T]?${digits}(?:${separator}| )`,
	`^(?<word>${workWords}|part) (?<number>[a-z]\\d{0,2}|[ivx]{2,5})${separator}`,
	`^第 ?(?<number>\\d{1,3}|[一二三四五六七八九十]{1,3}) ?(?<word>步骤?|阶段|階段|段階|部分)(?:${separator})?`,
	`^(?<word>\\p{Script=Han}{2})(?<number>[一二三四五六七八九十]{1,3})${separator}`,
	`^${digits}(?<word>단계)(?:${separator}| )`,
	`^(?<word>[\\p{L}\\p{M}]{1,20}) ?#?${digits}${separator}`,
	`^${digits}(?:${separator}|(?<=\\.\\d{1,3}[a-z]?) )`,
].map((pattern) => new RegExp(pattern, 'iu'));
const notWork =
	/^(options?|alternatives?|approach|risks?|questions?|q|examples?|figure|table|appendix|decisions?|version|v|scenario|case|note|finding|assumption|方案)$/;
const aboutWork =
	/^\W*((key |design |open |known |potential )*(decisions?|risks?|questions?|considerations?|findings?|assumptions?|alternatives?|trade-?offs?)\b.*|overview|summary|context|background|introduction|(non-)?goals?|problem( statement)?|current state|root causes?|out of scope|references|future .*)$/i;
const namesWork = new RegExp(`^\\W*(?:final|last|extra|bonus|optional) (?:${workWords})\\b`, 'i');
const doneMark =
	/^\[x\] |[✅✓✔]\uFE0F?(?: ?\(?(?:done|completed?)\)?$)?|(?: [-–—] | [[(])(?:done|completed?)[\])]?$/giu;

/** The steps in source order, and the headings that could be taken for steps: numbered, or in one group with them. */
export function findSteps(blocks: readonly Block[]): { steps: StepHeading[]; others: Block[] } {
	const headings = blocks.filter(({ type }) => type === 'heading');
	const numbered = new Map(headings.map((block) => [block, readHeading(block)]));
	const candidates: { step: StepHeading; above: Block[] }[] = [];
	let above: Block[] = [];
	for (const block of headings) {
		above = above.filter(({ level }) => level < block.level);
		const step = numbered.get(block);
		const isAside = (heading: Block): boolean => {
			const { word = '', title = heading.text.slice(0, 400) } = numbered.get(heading) ?? {};
			return notWork.test(word) || (word === '' && heading.level > 1 && aboutWork.test(title));
		};
		const isWork = step && (isWorkWord(step.word) || ![...above, block].some(isAside));
		if (isWork) candidates.push({ step, above });
		above = [...above, block];
	}
	const words = leadingWords(candidates.map(({ step }) => step));
	const steps = new Map<Block, StepHeading>();
	const others: Block[] = [];
	for (const { step, above: outer } of candidates) {
		const parent = outer.map((block) => steps.get(block)).findLast(Boolean);
		// The small steps of one task ("write the test", "run it") are its description.
		const isDetail = parent?.word === 'task' && !step.number.startsWith(`${parent.number}.`);
		if (parent ? !isDetail : words.has(step.word)) steps.set(step.block, Object.assign(step, { parent }));
		else if (!parent) others.push(step.block);
	}
	const missed = [...others, ...unnumberedAmong(headings, steps).filter((block) => !numbered.get(block))];
	return { steps: [...steps.values()], others: missed.sort((left, right) => left.line - right.line) };
}

// Below the title, the steps' neighbours are the document's other chapters.
function unnumberedAmong(headings: readonly Block[], steps: ReadonlyMap<Block, StepHeading>): Block[] {
	const groups = new Map<Block, Block | undefined>();
	let above: Block[] = [];
	for (const block of headings) {
		above = above.filter(({ level }) => level < block.level);
		groups.set(block, above.at(-1));
		above.push(block);
	}
	const withSteps = new Set(
		[...steps.keys()].map((block) => groups.get(block)).filter((group) => group && group.level > 1),
	);
	return headings.filter(
		(block) =>
			namesWork.test(block.text) || (withSteps.has(groups.get(block)) && !steps.has(groups.get(block) ?? block)),
	);
}

// "Step 1", "Step 2" outrank bare numbers, which often number a document's chapters. A lone "OAuth 2: …" is no series.
function leadingWords(steps: readonly StepHeading[]): Set<string> {
	const counts = new Map<string, number>();
	for (const { word } of steps) counts.set(word, (counts.get(word) ?? 0) + 1);
	const series = [...counts].filter(([, amount]) => amount > 1).map(([word]) => word);
	const lone = [...counts.keys()].filter(isWorkWord);
	const isSeriesTitle = (word: string): boolean =>
		counts.get(word) === 1 && steps[0]?.word === word && steps[0].block.level === 1;
	const known = lone.filter((word) => !isSeriesTitle(word));
	if (series.some(isWorkWord)) return new Set(known);
	if (series.some(Boolean)) return new Set(series.filter(Boolean));
	return new Set(series.length > 0 || known.length === 0 ? [''] : known);
}

function isWorkWord(word: string): boolean {
	return workWords.split('|').includes(word);
}

export function readHeading(block: Block): StepHeading | undefined {
	const raw = oneLine(block.text.slice(0, 400));
	const unmarked = raw.replace(doneMark, '');
	const text = unescapeText(unmarked.replace(/^\[ \]|\*\*/g, ''))
		.replace(/(\d)\uFE0F?\u20E3/, '$1.')
		.replace(/^[^\p{L}\p{N}]+/u, '')
		.trim();
	// Of the same length, so that the title can be cut from the text as it was written.
	const narrow = text.replace(/[０-９：．）]/g, (wide) => wide.normalize('NFKC'));
	const match = patterns.map((pattern) => pattern.exec(narrow)).find(Boolean);
	if (!match) return undefined;
	return {
		block,
		word: match.groups?.word?.toLowerCase().replace(/^t$/, 'task') ?? '',
		number: match.groups?.number?.toLowerCase() ?? '',
		last: match.groups?.last,
		title: text.slice(match[0].length).trim() || text,
		isDone: unmarked !== raw,
	};
}
