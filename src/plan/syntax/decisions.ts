import { oneLine } from '../../system/words.ts';
import { flatten, isList } from './blocks.ts';
import type { PlacedBlock } from './outline.ts';

// A heading, or the last line of a paragraph: "Decisions to check, the most costly to reverse first:".
const label = /(?:^|\n)[^\p{L}\n]*(?:(?:key|design) )?decisions\b[^\n]*$/iu;

/** The items of the list that the plan's own text introduces as its decisions. */
export function readDecisions(placed: readonly PlacedBlock[]): string[] {
	return placed.flatMap(({ block, section }, index) => {
		const before = placed[index - 1]?.block;
		if (section || !isList(block) || !before || !['heading', 'paragraph'].includes(before.type)) return [];
		if (!label.test(before.text.slice(-200))) return [];
		const texts = block.children.map((item) => flatten(item).map(({ text }) => text));
		return texts.map((parts) => oneLine(parts.join(' '))).filter(Boolean);
	});
}
