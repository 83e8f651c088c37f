import { parsePlan } from './parse.ts';
import { parseBlocks } from './syntax/blocks.ts';
import { readOutline } from './syntax/outline.ts';

/** Each is a list of Markdown blocks. */
export interface ProseParts {
	/** The problem, and what changes. */
	opening: string[];
	/** Without their label. */
	decisions: string[];
	approach: string[];
}

const decisionsLabel = /^(?:#+ +(?:\w+ )?Decisions\b.*|[*_]*Decisions\b[^\n]*:[*_]*|[*_]+Decisions[*_]+)(?:\n|$)/i;

/** What a plan says in its own words, block by block: all but its title, header, items, notes and comments. */
export function proseOf(text: string): string[] {
	const { blocks, lines } = parseBlocks(text);
	const { title, placed } = readOutline(blocks);
	const { modeAt, branchAt, tasks } = parsePlan(text);
	const others = [title, modeAt, branchAt, ...tasks].flatMap((range) => range?.line ?? []);
	return placed
		.filter(({ block, section }) => !section && !others.some((line) => line >= block.line && line <= block.endLine))
		.map(({ block }) =>
			lines
				.slice(block.line - 1, block.endLine)
				.join('\n')
				.trimEnd(),
		)
		.filter((block) => !/^(#+ Plan$|\W*(Created|Issue)\W*:|<!--)/i.test(block));
}

/** The prose around the plan's decisions. In a plan that starts with those, what follows them is the opening. */
export function proseParts(text: string): ProseParts {
	const blocks = proseOf(text);
	const start = blocks.findIndex((block) => decisionsLabel.test(block));
	const [label, ...later] = start < 0 ? [] : blocks.slice(start);
	if (label === undefined) return { opening: blocks, decisions: [], approach: [] };
	const ending = label.startsWith('#') ? /^#/ : /^(?![-*+] |\d+[.)] |\W*Left out)/;
	const end = later.findIndex((block) => ending.test(block));
	const rest = end < 0 ? [] : later.splice(end);
	const decisions = [label.replace(decisionsLabel, ''), ...later].filter(Boolean);
	return start > 0
		? { opening: blocks.slice(0, start), decisions, approach: rest }
		: { opening: rest, decisions, approach: [] };
}
