// Takes tasks out of a plan's text and puts new ones in, touching no other line.
import { LineEditor } from '../syntax/lines.ts';
import type { Plan, PlanTask } from '../model.ts';
import { isNotes } from '../syntax/outline.ts';
import { type ItemDraft, renderItem } from '../write/render.ts';

/** `plan` is the parse of `text`. New tasks follow the last one, in its style. */
export function editItems(text: string, plan: Plan, removed: ReadonlySet<PlanTask>, added: ItemDraft[]): string {
	const editor = new LineEditor(text);
	for (const { line, endLine } of removed) editor.remove(line, endLine);
	const lines = added.map(renderItem);
	const last = plan.tasks.at(-1);
	if (last) continueList(editor, last, lines);
	else if (lines.length > 0) startList(editor, plan, lines.flat());
	return editor.toString();
}

function continueList(editor: LineEditor, last: PlanTask, items: string[][]): void {
	const lead = editor.get(last.box.line).slice(0, last.box.column);
	const marker = lead.trim() === '' ? `${editor.get(last.line).trimEnd()} ` : lead;
	const markerAt = (offset: number): string => marker.replace(/\d+/, (number) => String(Number(number) + offset + 1));
	editor.insertAfter(
		last.endLine,
		items.flatMap(([first = '', ...below], offset) => [
			markerAt(offset) + first.slice('- '.length),
			...below.map((line) => line && markerAt(offset).replace(/[^\t>]/g, ' ') + line.slice('- '.length)),
		]),
	);
}

function startList(editor: LineEditor, { sections }: Plan, lines: string[]): void {
	const section = sections.findLast(({ name }) => name === 'Tasks');
	const notes = sections.find(isNotes);
	const heading = section ? [] : [`${'#'.repeat((notes ?? sections[0])?.level ?? 2)} Tasks`, ''];
	let end = section?.endLine ?? (notes ? notes.line - 1 : editor.length);
	if (section && end + 2 <= editor.length && editor.isBlank(end + 1) && editor.isBlank(end + 2)) end++;
	const gapAt = (line: number): string[] => (editor.isBlank(line) ? [] : ['']);
	editor.insertAfter(end, [...gapAt(end), ...heading, ...lines, ...gapAt(end + 1)]);
}
