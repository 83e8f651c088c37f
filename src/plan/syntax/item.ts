import { type Block, flatten, isList } from './blocks.ts';
import { applyField, fieldPattern } from './fields.ts';
import { type Field, type ItemKind, readHeadline, splitFields } from './headline.ts';
import { unwrap } from './inline.ts';
import { type Lane, type LineRange, mentionOf, type Plan, type PlanTask, taskDefaults } from '../model.ts';

const checkbox = /^\[([ xX])\](?![([:])/;

interface ItemContext {
	kind: ItemKind;
	lane: Lane | undefined;
	lines: string[];
	/** Takes the findings, and the lines of what the fields name. */
	plan: Pick<Plan, 'findings' | 'mentions'>;
}

type PlacedField = Omit<Field, 'offset'> & { line: number; isVerbatim?: boolean };

type FieldBlock = LineRange & { fields: PlacedField[] };

export function isCheckboxItem({ type, children: [first] }: Block): boolean {
	return (
		type === 'list_item' && (first?.type === 'paragraph' || first?.type === 'heading') && checkbox.test(first.text)
	);
}

/** Reads a checkbox item: its first paragraph, its fields, and whatever is left as its description. */
export function readItem(block: Block, { kind, lane, lines, plan }: ItemContext): PlanTask {
	const [head = block] = block.children;
	const headline = readHeadline(head.text.slice(3), kind);
	const item: PlanTask = {
		key: headline.key,
		title: headline.title,
		description: '',
		done: head.text[1] !== ' ',
		verify: [],
		after: [],
		covers: [],
		files: [],
		labels: [],
		type: taskDefaults.type,
		priority: taskDefaults.priority,
		complexity: taskDefaults.complexity,
		lane: headline.lane ?? lane ?? taskDefaults.lane,
		line: block.line,
		endLine: block.endLine,
		box: { line: head.line, column: (lines[head.line - 1] ?? '').indexOf('[') },
	};
	const below = fieldsBelow(block, kind);
	const paragraphs: string[] = [];
	for (const field of [...place(headline.fields, head), ...below.flatMap(({ fields }) => fields)]) {
		if (field.name === 'dod') paragraphs.push(`Done when: ${field.value}`);
		else if (field.isVerbatim) item.verify.push(field.value);
		else setField(item, field, plan);
	}
	for (const name of ['after', 'covers', 'labels'] as const) if (item[name][1]) item[name] = [...new Set(item[name])];

	const body: (string | undefined)[] = lines.slice(head.endLine, block.endLine);
	for (const { line, endLine } of below) body.fill(undefined, line - head.endLine - 1, endLine - head.endLine);
	item.description = [...paragraphs, dedent(body.filter((line) => line !== undefined))].filter(Boolean).join('\n\n');
	return item;
}

/** The bullets and paragraphs below an item's first that are fields. */
export function fieldsBelow(item: Block, kind: ItemKind): FieldBlock[] {
	return item.children
		.slice(1)
		.flatMap((child) => (isList(child) ? child.children : [child]))
		.flatMap((entry) => fieldsIn(entry, kind) ?? []);
}

function fieldsIn(entry: Block, kind: ItemKind): FieldBlock | undefined {
	const { line } = entry;
	if (entry.type === 'paragraph') {
		const { lead, fields } = splitFields(entry.text, kind);
		return lead === '' ? { fields: place(fields, entry), line, endLine: entry.endLine } : undefined;
	}
	const [first, ...more] = entry.children;
	const match = entry.type === 'list_item' && first?.type === 'paragraph' && fieldPattern.exec(unwrap(first.text));
	if (!match) return undefined;
	const name = match[1]?.toLowerCase() ?? '';
	if (kind === 'criterion' && name !== 'verify') return undefined;
	const value = match.input.slice(match[0].length).trim();
	// Below a field that has a value, more blocks are description; below an empty one, they are its values.
	if (value !== '') return { fields: [{ name, value, line }], line, endLine: first.endLine };
	const parts = more.flatMap((child) => flatten(child)).filter(({ text }) => text.trim() !== '');
	const fields = parts.map((part) => {
		const isVerbatim = part.type === 'fence' && name === 'verify';
		return { name, value: isVerbatim ? part.text.trim() : unwrap(part.text), line: part.line, isVerbatim };
	});
	return { fields, line, endLine: entry.endLine };
}

function place(fields: Field[], { line }: Block): PlacedField[] {
	return fields.map(({ name, value, offset }) => ({ name, value, line: line + offset }));
}

function setField(item: PlanTask, { name, value, line }: PlacedField, plan: ItemContext['plan']): void {
	const [after, covers, files] = [item.after.length, item.covers.length, item.files.length];
	const problem = applyField(item, name, value);
	if (problem) plan.findings.push({ severity: 'error', code: 'bad_field', line, message: problem });
	for (const key of item.after.slice(after)) plan.mentions.set(mentionOf(item, 'after', key), line);
	for (const key of item.covers.slice(covers)) plan.mentions.set(mentionOf(item, 'covers', key), line);
	for (const { path } of item.files.slice(files)) plan.mentions.set(mentionOf(item, 'files', path), line);
}

export function dedent(lines: string[]): string {
	const spaced = lines.map((line) =>
		line
			.replaceAll('\u00a0', ' ')
			.replace(/^[ \t]+/, (indent) => indent.replaceAll('\t', '    '))
			.trimEnd(),
	);
	const indent = spaced.reduce(
		(least, line) => (line === '' ? least : Math.min(least, line.search(/[^ ]/))),
		Number.POSITIVE_INFINITY,
	);
	return spaced
		.map((line) => line.slice(indent))
		.join('\n')
		.replace(/^\n+/, '')
		.trimEnd();
}
