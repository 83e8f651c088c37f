// Fuel's own changes to a plan's text. Each touches only the lines that it must.
import { oneLine } from '../../system/words.ts';
import { branchField } from '../branch.ts';
import { issueField } from '../issue.ts';
import { codeSpan } from '../syntax/inline.ts';
import { LineEditor } from '../syntax/lines.ts';
import {
	type ItemPosition,
	isRetired,
	type LineRange,
	type Mode,
	type NoteSection,
	type Plan,
	type PlanCriterion,
} from '../model.ts';
import { modePattern, parsePlan } from '../parse.ts';
import { plainLine, renderItem } from './render.ts';

export interface Stamp {
	/** Written into the title, in place of any other. */
	id?: string;
	/** Written unless the plan has a date already. */
	created?: string;
	mode?: Mode;
	/** Null takes the line out. */
	branch?: string | null;
	/** For items that have no key. */
	keys?: ReadonlyMap<ItemPosition, string>;
	ticks?: ReadonlyMap<ItemPosition, boolean>;
}

/** `plan` is the parse of `text`. */
export function stampPlan(text: string, plan: Plan, { id, created, mode, branch, keys, ticks }: Stamp): string {
	const editor = new LineEditor(text);
	for (const [{ box }, isTicked] of ticks ?? []) {
		const line = editor.get(box.line);
		if (/x/i.test(line.charAt(box.column + 1)) === isTicked) continue;
		editor.set(box.line, `${line.slice(0, box.column + 1)}${isTicked ? 'x' : ' '}${line.slice(box.column + 2)}`);
	}
	for (const [{ box }, key] of keys ?? []) {
		const line = editor.get(box.line);
		const rest = line.slice(box.column + 3);
		// A title that starts with a dash or a colon would lose it to the key.
		const separator = /^\s*[-–—](\s|$)/.test(rest) ? ':' : '';
		editor.set(box.line, `${line.slice(0, box.column + 3)} ${key}${separator}${/^\S/.test(rest) ? ' ' : ''}${rest}`);
	}
	if (id && plan.titleAt && plan.id !== id) {
		const line = editor.get(plan.titleAt.endLine);
		const words = line.trimEnd().replace(/\s#+$/, '').trimEnd();
		editor.set(
			plan.titleAt.endLine,
			`${words.replace(/\s?\(e-[0-9a-f]{6}\)$/i, '')} (${id})${line.slice(words.length)}`,
		);
	}
	if (mode && plan.modeAt) replaceMode(editor, plan.modeAt.line, plan.modeAt.endLine, mode);
	if (branch !== undefined && plan.branchAt) replaceBranch(editor, plan.branchAt, branch);
	const header = [
		...(mode && !plan.modeAt ? [`Mode: ${mode}`] : []),
		...(created && !plan.created ? [`Created: ${created}`] : []),
		...(branch && !plan.branchAt ? [`Branch: ${codeSpan(branch)}`] : []),
	];
	if (header.length > 0) insertHeader(editor, plan, header);
	return editor.toString();
}

/** The text with this issue in its header, or with none. */
export function setIssue(text: string, issue: string | undefined): string {
	const plan = parsePlan(text);
	if (plan.issue === issue) return text;
	if (plan.issue !== undefined) {
		const cleared = text.replace(new RegExp(`${issueField.source}[ \\t]*(?:\\r?\\n)?`, 'i'), '');
		if (cleared !== text) return setIssue(cleared, issue);
	}
	const editor = new LineEditor(text);
	if (issue !== undefined) insertHeader(editor, plan, [`Issue: ${issue}`]);
	return editor.toString();
}

/** Ticks or clears the boxes of tasks and criteria by key. A key that the plan lacks is skipped. */
export function setTicks(text: string, byKey: ReadonlyMap<string, boolean>): string {
	const plan = parsePlan(text);
	const ticks = new Map<ItemPosition, boolean>();
	for (const item of [...plan.tasks, ...plan.criteria]) {
		const isTicked = byKey.get(item.key ?? '');
		if (isTicked !== undefined) ticks.set(item, isTicked);
	}
	return stampPlan(text, plan, { ticks });
}

/** Gives the items with these keys another check in place of `old`. One that lacks it is left alone. */
export function replaceVerify(text: string, keys: readonly string[], change: { old: string; new: string }): string {
	return keys.reduce((edited, key) => {
		const find = (source: string): PlanCriterion | undefined => {
			const { tasks, criteria } = parsePlan(source);
			return [...tasks, ...criteria].find((item) => item.key === key);
		};
		const item = find(edited);
		if (!item?.verify.includes(change.old)) return edited;
		const verify = item.verify.map((command) => (command === change.old ? change.new : command));
		const inPlace = new LineEditor(edited);
		for (let line = item.line; line <= item.endLine; line++)
			if (/verify/i.test(inPlace.get(line)))
				inPlace.set(line, inPlace.get(line).split(codeSpan(change.old)).join(codeSpan(change.new)));
		if (find(inPlace.toString())?.verify.join('\0') === verify.join('\0')) return inPlace.toString();
		// The command is wrapped, fenced or bare, so its item is written anew.
		const anew = new LineEditor(edited);
		const indent = /^\s*/.exec(anew.get(item.line))?.[0] ?? '';
		anew.remove(item.line, item.endLine);
		anew.insertAfter(
			item.endLine,
			renderItem({ ...item, verify }).map((line) => line && indent + line),
		);
		return anew.toString();
	}, text);
}

/** Clears a criterion's box, and says below it why it no longer applies. */
export function withRetired(text: string, key: string, reason: string): string {
	const plan = parsePlan(text);
	const item = plan.criteria.find((criterion) => criterion.key === key);
	if (!item || isRetired(item)) return text;
	const editor = new LineEditor(stampPlan(text, plan, { ticks: new Map([[item, false]]) }));
	editor.insertAfter(item.endLine, [`${' '.repeat(item.box.column)}- retired: ${plainLine(reason)}`]);
	return editor.toString();
}

/** The text without these tasks or criteria, for a reader who is told of them in another way. */
export function withoutItems(text: string, items: readonly LineRange[]): string {
	const editor = new LineEditor(text);
	for (const { line, endLine } of items) editor.remove(line, endLine);
	return editor
		.toString()
		.replace(/\r\n?/g, '\n')
		.replace(/\n{3,}/g, '\n\n')
		.trim();
}

/** Adds bullets to a notes section, creating it if need be. A note stays one line of text, and is not added twice. */
export function appendNotes(text: string, name: NoteSection, notes: readonly string[]): string {
	const editor = new LineEditor(text);
	const { sections } = parsePlan(text);
	const section = sections.findLast((candidate) => candidate.name === name);
	const present = new Set<string>();
	for (let line = section?.line ?? 1; section && line <= section.endLine; line++) present.add(editor.get(line));
	const bullets = [...new Set(notes.map(oneLine).filter(Boolean).map(asBullet))].filter(
		(bullet) => !present.has(bullet),
	);
	if (bullets.length === 0) return text;
	if (section) {
		const continuesList = /^(?:- |\s+\S)/.test(editor.get(section.endLine));
		let next = section.endLine + 1;
		while (next < editor.length && editor.isBlank(next)) next++;
		editor.insertAfter(section.endLine, [
			...(continuesList ? [] : ['']),
			...bullets,
			// Without a break, an indented heading below would become part of the last bullet.
			...(/^ {2,}\S/.test(editor.get(next)) ? ['', '<!-- -->'] : []),
			...(editor.isBlank(section.endLine + 1) ? [] : ['']),
		]);
	} else {
		const heading = `${'#'.repeat(sections.at(-1)?.level ?? 2)} ${name}`;
		editor.insertAfter(editor.length, [...(editor.isBlank(editor.length) ? [] : ['']), heading, '', ...bullets]);
	}
	return editor.toString();
}

function asBullet(note: string): string {
	const text = note.replace(/[\0-\x1f\x7f-\x9f]/g, '').replace(/^(\d+)([.)] )/, '$1\\$2');
	return `- ${text.replace(/^(?:[[#>+*_<-]|```|~~~)/, '\\$&')}`;
}

function replaceMode(editor: LineEditor, firstLine: number, endLine: number, mode: Mode): void {
	for (let line = firstLine; line <= endLine; line++) {
		const text = editor.get(line);
		if (modePattern.test(text)) return editor.set(line, text.replace(modePattern, `$1$2${mode}`));
		if (/Mode[*_]*:[*_]*\s*$/i.test(text)) return editor.set(line + 1, editor.get(line + 1).replace(/[\w-]+/, mode));
	}
}

function replaceBranch(editor: LineEditor, { line, endLine }: LineRange, branch: string | null): void {
	const lines = Array.from({ length: endLine - line + 1 }, (_, offset) => editor.get(line + offset));
	// With any words after the name, up to the next field.
	const field = new RegExp(`${branchField.source}.*?(?=\\s+(?:[|·]|\\W*(?:Mode|Created|Issue)\\W*:)|$)`, 'im');
	const text = lines
		.join('\n')
		.replace(field, (_, space: string, label: string) => (branch ? `${space}${label.trim()} ${codeSpan(branch)}` : ''));
	editor.remove(line, endLine);
	editor.insertAfter(
		line - 1,
		text.split('\n').filter((kept) => !/^[\s*+>-]*$/.test(kept)),
	);
}

function insertHeader(editor: LineEditor, { modeAt, titleAt }: Plan, header: string[]): void {
	if (modeAt && /^\S*(Mode|Created)/i.test(editor.get(modeAt.line))) return editor.insertAfter(modeAt.endLine, header);
	if (!titleAt) return undefined;
	const isUnderlined = !editor.get(titleAt.line).trimStart().startsWith('#');
	const end = titleAt.endLine + (isUnderlined ? 1 : 0);
	return editor.insertAfter(end, ['', ...header, ...(editor.isBlank(end + 1) ? [] : [''])]);
}

/** The bullets of a notes section, as `appendNotes` takes them. */
export function notesIn(text: string, name: NoteSection): string[] {
	const lines = text.split(/\r\n?|\n/);
	return parsePlan(text)
		.sections.filter((section) => section.name === name)
		.flatMap(({ line, endLine }) =>
			lines
				.slice(line, endLine)
				.join('\n')
				.split(/^[-*+] /m),
		)
		.map((note) => oneLine(note).replace(/^(\d*)\\/, '$1'))
		.filter(Boolean);
}
