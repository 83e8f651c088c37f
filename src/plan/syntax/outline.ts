import type { Block } from './blocks.ts';
import { readLane } from './fields.ts';
import { unwrap } from './inline.ts';
import { type Lane, noteSections, type Section } from '../model.ts';

export interface PlacedBlock {
	block: Block;
	section: Section | undefined;
	lane: Lane | undefined;
}

export interface Outline {
	title: Block | undefined;
	sections: Section[];
	placed: PlacedBlock[];
}

const sectionNames = new Map<string, Section['name']>([
	['tasks', 'Tasks'],
	['task list', 'Tasks'],
	['acceptance criteria', 'Acceptance Criteria'],
	...noteSections.map((name) => [name.toLowerCase(), name] as const),
]);

/** Finds the title, and the section and lane that each top-level block lies in. */
export function readOutline(blocks: Block[]): Outline {
	const headings = blocks.filter(({ type }) => type === 'heading');
	const canBeTitle = (heading: Block): boolean =>
		!sectionNames.has(labelOf(heading)) && (heading.level === 1 || (labelOf(heading) !== 'plan' && !laneOf(heading)));
	const title =
		headings.slice(0, 1).find(({ text }) => /^epic\s*:/i.test(text)) ??
		headings.find(
			(heading, index) =>
				heading.level === 1 &&
				canBeTitle(heading) &&
				(index === 0 || (labelOf(heading) !== 'plan' && !laneOf(heading))),
		) ??
		headings.slice(0, 1).find(canBeTitle);

	const sections: Section[] = [];
	let section: Section | undefined;
	// The Tasks section goes on after a subsection of it, such as one phase's criteria.
	let outer: Section | undefined;
	let lane: { name: Lane; level: number } | undefined;
	const placed = blocks.map((block) => {
		if (block.type === 'heading' && block !== title) {
			const { level, line, endLine } = block;
			const name = sectionNames.get(labelOf(block));
			const laneName = laneOf(block);
			if (outer && section && level <= section.level) [section, outer] = [outer, undefined];
			const isDeeper = section !== undefined && level > section.level;
			if (lane && level <= lane.level) lane = undefined;
			if (laneName) lane = { name: laneName, level };
			if (name && !(isDeeper && isNotes(section))) {
				if (isDeeper && section?.name === 'Tasks') outer ??= section;
				section = { name, level, line, endLine };
				sections.push(section);
			} else if (!isDeeper && !(laneName && section?.name === 'Tasks')) section = undefined;
		}
		if (section) section.endLine = block.endLine;
		return { block, section, lane: lane?.name };
	});
	return { title, sections, placed };
}

export function isNotes(section: Section | undefined): boolean {
	return noteSections.some((name) => name === section?.name);
}

// Without the number, emoji, emphasis or colon that people put around a heading's words.
function labelOf({ text }: Block): string {
	const words = unwrap(text.slice(0, 200))
		.toLowerCase()
		.replace(/\([^()]*\)$/, '')
		.match(/\p{L}+/gu);
	return words?.join(' ') ?? '';
}

function laneOf({ text }: Block): Lane | undefined {
	const name = /^[^\p{L}]*([a-z]+(?:[-/][a-z]+)?)[\]*_\\]*(?: (?:tasks|lane|work))?\s*(?:$|[(:—–]|- )/iu.exec(
		text.slice(0, 200),
	);
	return name?.[1] ? readLane(name[1]) : undefined;
}
