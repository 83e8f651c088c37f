import { parsePlan } from './parse.ts';
import { parseBlocks } from './syntax/blocks.ts';
import { readOutline } from './syntax/outline.ts';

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
