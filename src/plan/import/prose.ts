import { oneLine } from '../../system/words.ts';
import { type Block, flatten, parseBlocks } from '../syntax/blocks.ts';
import { longestBacktickRun } from '../syntax/inline.ts';
import { isCheckboxItem } from '../syntax/item.ts';
import { readOutline } from '../syntax/outline.ts';

/** Fits any Markdown below `## Plan`: its headings go deeper, and nothing in it reads as a section or a task. */
export function fitProse(prose: string): string {
	// A leading rule must not be taken for front matter.
	const { blocks, lines, excess } = parseBlocks(`\n${prose.replaceAll('\0', '')}`);
	if (excess) return fenced(lines.join('\n').trim());
	for (const { children } of blocks.flatMap((block) => flatten(block)).filter(isCheckboxItem)) {
		const index = (children[0]?.line ?? 0) - 1;
		lines[index] = (lines[index] ?? '').replace(/\[([ xX])\]/, (_, mark) => (mark === ' ' ? '☐' : '☑'));
	}
	const kept = withoutEmptySections(blocks.filter(({ type }) => type !== 'hr'));
	const shallowest = kept.reduce((least, { type, level }) => (type === 'heading' ? Math.min(least, level) : least), 3);
	return kept
		.map((block) => {
			if (block.type !== 'heading') return lines.slice(block.line - 1, block.endLine).join('\n');
			const namesSection = readOutline([block]).sections.length > 0;
			const text = oneLine(block.text);
			return namesSection ? `**${text}**` : `${'#'.repeat(Math.min(6, block.level + 3 - shallowest))} ${text}`;
		})
		.join('\n\n');
}

export function fenced(text: string): string {
	const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
	return text.trim() === '' ? '' : `${fence}\n${text}\n${fence}`;
}

// A heading whose tasks were taken out has nothing left to say.
function withoutEmptySections(blocks: Block[]): Block[] {
	const kept: Block[] = [];
	for (const block of blocks.toReversed()) {
		const next = kept.at(-1);
		const isEmpty = block.type === 'heading' && (!next || (next.type === 'heading' && next.level <= block.level));
		if (!isEmpty) kept.push(block);
	}
	return kept.reverse();
}
