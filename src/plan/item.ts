import { type Block, flatten, isList } from './blocks.ts';
import { applyField, fieldPattern, normalizeKey, readLane } from './fields.ts';
import { unescapeText, unwrap } from './inline.ts';
import { type Finding, type Lane, type PlanTask, taskDefaults } from './model.ts';

const checkbox = /^\[([ xX])\](?![([:])/;
const keyPatterns = { task: keyPattern('T'), criterion: keyPattern('AC-?') };

interface ItemContext {
	kind: 'task' | 'criterion';
	lane: Lane | undefined;
	lines: string[];
	findings: Finding[];
}

export function isCheckboxItem({ type, children: [first] }: Block): boolean {
	return (
		type === 'list_item' && (first?.type === 'paragraph' || first?.type === 'heading') && checkbox.test(first.text)
	);
}

export function startsWithKey(text: string): boolean {
	return keyPatterns.task.test(text) || keyPatterns.criterion.test(text);
}

/** Reads a checkbox item: its first paragraph, its fields, and whatever is left as its description. */
export function readItem(block: Block, { kind, lane, lines, findings }: ItemContext): PlanTask {
	const [head = block, ...rest] = block.children;
	const item: PlanTask = {
		...taskDefaults,
		key: undefined,
		title: '',
		description: '',
		done: head.text[1] !== ' ',
		verify: [],
		after: [],
		covers: [],
		files: [],
		labels: [],
		lane: lane ?? taskDefaults.lane,
		line: block.line,
		endLine: block.endLine,
		box: { line: head.line, column: (lines[head.line - 1] ?? '').indexOf('[') },
	};
	const setField = (name: string, value: string, line: number): void => {
		const problem = applyField(item, name, value);
		if (problem) findings.push({ severity: 'error', code: 'bad_field', line, message: problem });
	};
	const fieldOf = (text: string): RegExpExecArray | undefined => {
		const match = fieldPattern.exec(text);
		return match && (kind === 'task' || match[1]?.toLowerCase() === 'verify') ? match : undefined;
	};

	// Fields may also follow the title as bare lines.
	const pieces = [{ text: '', line: head.line }];
	for (const [offset, text] of head.text.slice(3).split('\n').entries()) {
		const last = pieces.at(-1);
		if (last && !(offset > 0 && fieldOf(text.trim()))) last.text += ` ${text.trim()}`;
		else pieces.push({ text: text.trim(), line: head.line + offset });
	}
	const doneWhen = readHeadline(item, pieces[0]?.text.trim() ?? '', kind, (name, value) =>
		setField(name, value, head.line),
	);
	for (const { text, line } of pieces.slice(1)) {
		const match = fieldOf(text);
		if (match) setField(match[1] ?? '', text.slice(match[0].length).trim(), line);
	}

	const fieldLines = new Set<number>();
	for (const entry of rest.filter(isList).flatMap(({ children }) => children)) {
		const [first, ...more] = entry.children;
		const match = first?.type === 'paragraph' ? fieldOf(unwrap(first.text)) : undefined;
		if (!match) continue;
		const name = match[1] ?? '';
		const value = match.input.slice(match[0].length).trim();
		setField(name, value, entry.line);
		// Below a field that has a value, more blocks are description; below an empty one, they are its values.
		for (const part of value === '' ? more.flatMap((child) => flatten(child)) : []) {
			if (part.type === 'fence' && name.toLowerCase() === 'verify')
				item.verify.push(...[part.text.trim()].filter(Boolean));
			else if (part.text) setField(name, unwrap(part.text), part.line);
		}
		const endLine = value === '' ? entry.endLine : (first?.endLine ?? entry.line);
		for (let line = entry.line; line <= endLine; line++) fieldLines.add(line);
	}
	const body = lines.slice(head.endLine, block.endLine).filter((_, index) => !fieldLines.has(head.endLine + index + 1));
	item.description = [doneWhen, dedent(body)].filter(Boolean).join('\n\n');
	return item;
}

/** Reads `T1 Backend: Title -- DoD: text | Dep:T1 | P:HIGH`, and returns the DoD as a sentence. */
function readHeadline(
	item: PlanTask,
	headline: string,
	kind: ItemContext['kind'],
	setField: (name: string, value: string) => void,
): string {
	let text = headline;
	const key = keyPatterns[kind].exec(text);
	if (key) {
		item.key = normalizeKey(key[2] ?? '');
		text = text.slice(key[0].length);
		// In `**T1 Title**` the bold closes after the title.
		if (key[1] && key[0].split(key[1]).length === 2) text = text.replace(key[1], '');
	}
	let doneWhen = '';
	if (kind === 'task') {
		const prefix = /^(?:\*\*)?(?:\[([\w/-]+)\]:?|([\w/-]+)(?:\*\*)?:)(?:\*\*)?\s+(?=\S)/.exec(text);
		const lane = readLane(prefix?.[1] ?? prefix?.[2] ?? '');
		if (prefix && lane) {
			item.lane = lane;
			text = text.slice(prefix[0].length);
		}
		const [title = '', ...tail] = text.split(/\s(?:--|—|–|\|)\s?(DoD|Deps?|P):/i);
		text = title;
		for (let index = 0; index < tail.length; index += 2) {
			const [name = '', value = ''] = tail.slice(index, index + 2);
			if (name.toLowerCase() === 'dod') doneWhen = `Done when: ${value.trim()}`;
			else setField(name, value.trim());
		}
	}
	text = text.replace(/^&#(\d{2,3});/, (_, code: string) => String.fromCharCode(Number(code)));
	item.title = unescapeText(text.trim().replace(/^\*\*([^*]+)\*\*$/, '$1')).replace(/\s+/g, ' ');
	return doneWhen;
}

function keyPattern(letters: string): RegExp {
	return new RegExp(
		`^(\\*\\*|__)?[[(\`]?(${letters}\\d+[a-z]?(?:\\.\\d+)*)[\\])\`]?[.:：]?(?:\\*\\*|__)?(?:[:：]\\s*|\\.?(?:\\s+(?:[-–—]\\s+)?|$))`,
		'i',
	);
}

function dedent(lines: string[]): string {
	const spaced = lines.map((line) => line.replace(/^[ \t]+/, (indent) => indent.replaceAll('\t', '    ')).trimEnd());
	const indent = spaced.reduce(
		(least, line) => (line === '' ? least : Math.min(least, line.search(/\S/))),
		Number.POSITIVE_INFINITY,
	);
	return spaced
		.map((line) => line.slice(indent))
		.join('\n')
		.replace(/^\n+/, '')
		.trimEnd();
}
