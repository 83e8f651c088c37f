// Git calls it a conflict when two clones tick neighbouring boxes or add to the end of one list, though neither is one.
import { stampPlan } from './edit.ts';
import { type NoteSection, noteSections, type Plan } from '../model.ts';
import { parsePlan } from '../parse.ts';
import { LineEditor } from '../syntax/lines.ts';

/** The common ancestor, ours and theirs. */
export type Versions = readonly string[];

/** Gives all three versions the ticks and notes of both sides, so that a merge by lines is left with the rest. */
export function shareProgress(versions: Versions): Versions {
	return noteSections.reduce(shareNotes, shareTicks(versions));
}

// An item that one side has reworded or renumbered is left to the merge.
function shareTicks(versions: Versions): Versions {
	const parsed = versions.map((text) => {
		const plan = parsePlan(text);
		const items = new Map([...plan.tasks, ...plan.criteria].map((item) => [`${item.key} ${item.title}`, item]));
		return { text, plan, items };
	});
	const changed = [...(parsed[0]?.items ?? [])].filter(([name, { done }]) => {
		const states = parsed.map(({ items }) => items.get(name)?.done);
		return !states.includes(undefined) && states.includes(!done);
	});
	return parsed.map(({ text, plan, items }) => {
		const ticks = new Map(changed.map(([name, base]) => [items.get(name) ?? base, !base.done]));
		return stampPlan(text, plan, { ticks });
	});
}

// Only where both sides have added to the end, and changed nothing above.
function shareNotes(versions: Versions, name: NoteSection): Versions {
	const parts = versions.map((text) => sectionOf(text, name));
	const [base = [], ours = [], theirs = []] = parts.map(({ body }) => body);
	const extendsBase = (side: string[]): boolean => base.every((line, index) => side[index] === line);
	if (!extendsBase(ours) || !extendsBase(theirs) || Math.max(ours.length, theirs.length) === base.length)
		return versions;
	const present = new Set(entriesOf(ours));
	const added = entriesOf(theirs.slice(base.length)).filter((entry) => !present.has(entry));
	const body = ['', ...ours, ...added.flatMap((entry) => entry.split('\n'))];
	const heading = parts.find(({ section }) => section)?.heading ?? '';
	const isNew = parts.some(({ section }) => !section);
	return parts.map(({ editor, section }) => {
		if (section && !isNew) {
			editor.remove(section.line + 1, section.endLine);
			editor.insertAfter(section.line, body);
			return editor.toString();
		}
		// A section that one side began goes to the end of each, so that all have one order.
		if (section) editor.remove(section.line - Number(editor.isBlank(section.line - 1)), section.endLine);
		const rest = new LineEditor(editor.toString());
		rest.insertAfter(rest.length, [...(rest.isBlank(rest.length) ? [] : ['']), heading, ...body]);
		return rest.toString();
	});
}

function sectionOf(
	text: string,
	name: NoteSection,
): { editor: LineEditor; section: Plan['sections'][number] | undefined; heading: string; body: string[] } {
	const editor = new LineEditor(text);
	const section = parsePlan(text).sections.findLast((candidate) => candidate.name === name);
	const { line = 0, endLine = 0 } = section ?? {};
	const lines = Array.from({ length: endLine - line }, (_, offset) => editor.get(line + 1 + offset));
	const start = lines.findIndex((words) => words.trim() !== '');
	return { editor, section, heading: editor.get(line), body: start < 0 ? [] : lines.slice(start) };
}

/** Each bullet with the lines that it wraps onto. */
function entriesOf(lines: string[]): string[] {
	return lines.length === 0 ? [] : lines.join('\n').split(/\n(?=[-*+] )/);
}
