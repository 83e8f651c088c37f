// The message of the commit that a task lands as.
import { eastAsianWidth } from 'get-east-asian-width';
import type { Config } from '../../project/config/schema.ts';
import { inert } from '../../system/mentions.ts';
import { oneLine } from '../../system/words.ts';
import type { Task } from '../../tracker/work/tasks.ts';

interface Facts {
	task: Pick<Task, 'id' | 'title' | 'epic_id' | 'plan_key'>;
	runId: string;
	criterion: string | null;
	/** The subject that the do step proposed. */
	proposed: string | null | undefined;
	summary: string;
}

const columns = 72;

export function commitMessage({ task, runId, criterion, proposed, summary }: Facts, style: Config['commit']): string {
	const { id, title, epic_id, plan_key } = task;
	const said = oneLine(printable(proposed ?? '')).slice(0, 200);
	const subject = inert(said || oneLine(printable(criterion === null ? title : `${title}: ${criterion}`)));
	const trailers = Object.entries({ Task: id, Epic: epic_id, Key: plan_key, Criterion: criterion, Run: runId })
		.filter(([, value]) => style.trailers && value !== null)
		.map(([name, value]) => `Fuel-${name}: ${value}`);
	const parts = [
		style.id && !subject.includes(id) ? `${subject} (${id})` : subject,
		wrap(inert(printable(summary))),
		trailers.join('\n'),
	];
	return `${parts.filter(Boolean).join('\n\n')}\n`;
}

function printable(text: string): string {
	return text.replace(/[\t\r]/g, ' ').replace(/[\0-\x09\x0b-\x1f\x7f-\x9f]/g, '');
}

/** Breaks at spaces, and within a run that is longer than a line between its words, as Japanese and Thai need. */
function wrap(text: string): string {
	const split = (piece: string, granularity: 'word' | 'grapheme'): string[] =>
		widthOf(piece) <= columns
			? [piece]
			: [...new Intl.Segmenter('en', { granularity }).segment(piece)].map(({ segment }) => segment);
	const pieces = text
		.split(/(?= )/)
		// A link that is broken leads nowhere.
		.flatMap((run) =>
			/^ ?\(?https?:[!-~]+$/.test(run) ? run : split(run, 'word').flatMap((word) => split(word, 'grapheme')),
		);
	const lines: string[] = [];
	for (const piece of pieces) {
		const longer = (lines.at(-1) ?? '') + piece;
		const isClosing = /^[、。，．）」』！？]$/.test(piece) && widthOf(longer) <= columns + 2;
		if (lines.length > 0 && (widthOf(longer) <= columns || isClosing)) lines[lines.length - 1] = longer;
		else lines.push(piece.trimStart());
	}
	return lines
		.map((line) => line.trim())
		.filter(Boolean)
		.join('\n');
}

// Linters count UTF-16 units and readers see columns, so each character counts as the greater.
function widthOf(text: string): number {
	let width = 0;
	for (const character of text) width += Math.max(character.length, eastAsianWidth(character.codePointAt(0) ?? 0));
	return width;
}
