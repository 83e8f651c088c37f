import { appendNotes, notesIn, stampPlan } from '../../plan/write/edit.ts';
import { LineEditor } from '../../plan/syntax/lines.ts';
import { type Mode, noteSections } from '../../plan/model.ts';
import { parsePlan } from '../../plan/parse.ts';

/** What is Fuel's or the user's to say about a plan, whatever the planner writes. */
export interface Fixed {
	id: string | undefined;
	created: string | undefined;
	mode: Mode | undefined;
	/** Put back if the text has none. */
	branch: string | undefined;
}

/** New text for a plan, with its fixed parts put right and the notes that it dropped put back. */
export function conform(text: string, previous: string, { id, created, mode, branch }: Fixed): string {
	const written = parsePlan(text);
	const editor = new LineEditor(text);
	// An id of the planner's choosing would point the plan at another epic.
	if (written.titleAt && written.id && !id) {
		const { endLine } = written.titleAt;
		editor.set(endLine, editor.get(endLine).replace(/(?: ?\(e-[0-9a-f]{6}\))+(?=[\s#]*$)/i, ''));
	}
	if (written.created !== undefined && written.created !== created) {
		const line = text.split(/\r\n?|\n/).findIndex((candidate) => candidate.includes(written.created ?? '')) + 1;
		const rest = editor
			.get(line)
			.replace(/[*_]{0,2}Created[*_]{0,2}:[*_]{0,2}\s*\S+/i, '')
			.trimEnd();
		if (rest === '') editor.remove(line);
		else editor.set(line, rest);
	}
	const cleared = editor.toString();
	const plan = cleared === text ? written : parsePlan(cleared);
	let result = stampPlan(cleared, plan, {
		id,
		created,
		mode: plan.modeAt && plan.mode === mode ? undefined : mode,
		branch: plan.branchAt ? undefined : branch,
	});
	for (const name of id ? noteSections : []) {
		if (notesIn(result, name).length === 0) result = appendNotes(result, name, notesIn(previous, name));
	}
	return result;
}
