import { diffWordsWithSpace, type StructuredPatchHunk } from 'diff';
import { describeRevision, diffHunks } from '../plan/diff.ts';
import { parseBlocks } from '../plan/syntax/blocks.ts';
import type { Comparison, DiffRow } from './protocol.ts';

const maxChangedWords = 60;

export function compare(before: string, after: string): Comparison {
	// Line endings cannot be seen on the page, so they make no difference.
	const [oldText = '', newText = ''] = [before, after].map((text) => `${text.trimEnd().replace(/\r\n?/g, '\n')}\n`);
	const [oldHeadings = [], newHeadings = []] = [oldText, newText].map((text) =>
		parseBlocks(text).blocks.filter(({ type }) => type === 'heading'),
	);
	// That of the first change. The lines around it may belong to the section before.
	const headingOf = (rows: DiffRow[]): string => {
		const changed = rows.filter(({ kind }) => kind !== 'same');
		const row = changed.find(({ parts }) => parts.some(({ text }) => text.trim() !== '')) ?? changed[0];
		const [headings, at] = row?.after ? [newHeadings, row.after] : [oldHeadings, row?.before ?? 0];
		return headings.findLast(({ line }) => line <= at)?.text ?? '';
	};
	return {
		summary: describeRevision(before, after),
		hunks: diffHunks(oldText, newText)
			.map(rowsOf)
			.map((rows) => ({ heading: headingOf(rows), rows: markWords(rows) })),
	};
}

function rowsOf({ oldStart, newStart, lines }: StructuredPatchHunk): DiffRow[] {
	let [before, after] = [oldStart, newStart];
	return lines.map((line) => {
		const kind = line[0] === '+' ? 'added' : line[0] === '-' ? 'removed' : 'same';
		return {
			kind,
			before: kind === 'added' ? null : before++,
			after: kind === 'removed' ? null : after++,
			parts: [{ text: line.slice(1), isChanged: false }],
		};
	});
}

/** Pairs each removed line with the added line in its place. */
function markWords(rows: DiffRow[]): DiffRow[] {
	let removed: DiffRow[] = [];
	for (const row of rows) {
		if (row.kind === 'same') removed = [];
		else if (row.kind === 'removed') removed.push(row);
		else markPair(removed.shift(), row);
	}
	return rows;
}

function markPair(removed: DiffRow | undefined, added: DiffRow): void {
	if (!removed) return;
	const [before = '', after = ''] = [removed, added].map(({ parts }) => parts[0]?.text);
	const changes = diffWordsWithSpace(before, after, { maxEditLength: maxChangedWords }) ?? [];
	const kept = changes.reduce((sum, change) => sum + (change.added || change.removed ? 0 : change.value.length), 0);
	// In a line that was written anew, marks are only noise.
	if (kept === 0 || kept < Math.min(before.length, after.length) / 2) return;
	const side = (without: 'added' | 'removed'): DiffRow['parts'] =>
		changes
			.filter((change) => !change[without])
			.map((change) => ({ text: change.value, isChanged: change.added || change.removed }));
	removed.parts = side('added');
	added.parts = side('removed');
}
