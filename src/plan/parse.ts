import { type Block, flatten, isList, parseBlocks } from './blocks.ts';
import { essence, unescapeText, unwrap } from './inline.ts';
import { isCheckboxItem, readItem } from './item.ts';
import { type Finding, limits, type Mode, type Plan } from './model.ts';
import { isNotes, type PlacedBlock, readOutline } from './outline.ts';

export const modePattern =
	/(^|\s)([*_]{0,2}Mode[*_]{0,2}:[*_]{0,2}\s*[`*_]*)(pre[- ]?planned|self[- ]?guided|[^\s`*_]+)/i;
const createdPattern = /(?:^|\s)[*_]{0,2}Created[*_]{0,2}:[*_]{0,2}\s*(\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?)/i;
const checkboxLine = /^[ \t>]*(?:[-*+•–]|\d+[.)])?[ \t\u00a0]*\\?\[[^\]\n]?\\?\](?![([:])[ \t\u00a0]*\S/;

/** Reads a plan. It never throws: what is wrong becomes a finding. */
export function parsePlan(text: string): Plan {
	const plan: Plan = {
		title: '',
		titleAt: undefined,
		id: undefined,
		mode: 'pre-planned',
		modeAt: undefined,
		created: undefined,
		tasks: [],
		criteria: [],
		sections: [],
		findings: [],
		wording: '',
	};
	const refuse = (code: string, line: number, message: string): Plan => ({
		...plan,
		tasks: [],
		criteria: [],
		findings: [{ severity: 'error', code, line, message }],
	});
	if (text.length > limits.planBytes)
		return refuse('unreadable', 1, `a plan may have at most ${limits.planBytes / 2 ** 20} MB`);
	if (text.includes('\0')) {
		return refuse(
			'unreadable',
			text.slice(0, text.indexOf('\0')).split('\n').length,
			'this is not text: it has a NUL byte',
		);
	}
	const { blocks, lines, tooDeepAt } = parseBlocks(text);
	if (tooDeepAt) return refuse('unreadable', tooDeepAt, `lists and quotes may nest at most ${limits.nesting} deep`);

	const { title, sections, placed } = readOutline(blocks);
	plan.sections = sections;
	if (title) readTitle(plan, title);
	const declaredMode = readHeader(plan, blocks, title);
	const hasTasksSection = sections.some(({ name }) => name === 'Tasks');
	for (const entry of placed) collectItems(plan, entry, hasTasksSection, lines);
	if (plan.tasks.length + plan.criteria.length > limits.items) {
		return refuse('unreadable', 1, `a plan may have at most ${limits.items} tasks and criteria`);
	}
	plan.mode = declaredMode ?? (plan.tasks.length === 0 && plan.criteria.length > 0 ? 'self-guided' : 'pre-planned');
	plan.findings = [...conflictMarkers(blocks, lines), ...plan.findings];
	plan.wording = placed
		.filter(({ section }) => !isNotes(section))
		.flatMap(({ block }) => flatten(block))
		.map((block) => essence(block.type === 'heading' && block !== title ? block.text.toLowerCase() : block.text))
		.join('');
	return plan;
}

function readTitle(plan: Plan, heading: Block): void {
	const text = unwrap(heading.text);
	const id = /\((e-[0-9a-f]{6})\)$/i.exec(text);
	plan.id = id?.[1]?.toLowerCase();
	plan.title = unescapeText(
		text
			.slice(0, id?.index)
			.replace(/^epic\s*[:：]/i, '')
			.trim(),
	).replace(/\s+/g, ' ');
	plan.titleAt = { line: heading.line, endLine: heading.textEndLine };
}

// The header is what stands before the first section. A formatter may have joined its lines.
function readHeader(plan: Plan, blocks: Block[], title: Block | undefined): Mode | undefined {
	let mode: Mode | undefined;
	for (const top of blocks) {
		const isHeaderText = /^[*_]{0,2}(Mode|Created)[*_]{0,2}:/im;
		if (top.type === 'heading' && top !== title && !isHeaderText.test(top.text)) break;
		for (const block of flatten(top)) {
			if (block === title || !['paragraph', 'heading'].includes(block.type) || !isHeaderText.test(block.text)) continue;
			const created = createdPattern.exec(block.text)?.[1];
			if (created && !Number.isNaN(Date.parse(created))) plan.created ??= created;
			const value = modePattern.exec(block.text)?.[3];
			if (value === undefined || plan.modeAt) continue;
			plan.modeAt = { line: block.line, endLine: block.textEndLine };
			if (/^pre[- ]?planned$/i.test(value)) mode = 'pre-planned';
			else if (/^self[- ]?guided$/i.test(value)) mode = 'self-guided';
			else
				plan.findings.push({
					severity: 'error',
					code: 'bad_field',
					line: block.line,
					message: `Mode is pre-planned or self-guided, not "${value}"`,
				});
		}
	}
	return mode;
}

function collectItems(
	plan: Plan,
	{ block: top, section, lane }: PlacedBlock,
	hasTasksSection: boolean,
	lines: string[],
): void {
	const kind = section?.name === 'Acceptance Criteria' ? 'criterion' : 'task';
	const holdsItems = section ? !isNotes(section) : !hasTasksSection;
	const warn = (code: string, line: number, message: string): void => {
		plan.findings.push({ severity: 'warning', code, line, message });
	};
	const visit = (block: Block, isTopItem: boolean): void => {
		if (isCheckboxItem(block)) {
			if (!holdsItems)
				return warn('stray_checkbox', block.line, 'this checkbox is outside the Tasks section, so it is not a task');
			const item = readItem(block, { kind, lane, lines, findings: plan.findings });
			const { key, title, description, done, verify, line, endLine, box } = item;
			if (title === '' && key === undefined && endLine === line)
				warn('empty_item', line, `this empty checkbox is not a ${kind}`);
			else if (title === '')
				plan.findings.push({ severity: 'error', code: 'empty_item', line, message: `this ${kind} has no text` });
			else if (kind === 'task') plan.tasks.push(item);
			else plan.criteria.push({ key, title, description, done, verify, line, endLine, box });
			return undefined;
		}
		if (holdsItems) {
			const isPlainBullet = isTopItem && section && !flatten(block).some(isCheckboxItem);
			if (isPlainBullet)
				return warn('not_an_item', block.line, `this line has no "[ ]" checkbox, so it is not a ${kind}`);
		}
		if (holdsItems || block.type === 'fence') {
			const offset = hiddenCheckbox(block, lines);
			if (offset >= 0)
				warn(
					'not_an_item',
					block.line + offset,
					`this looks like a ${kind} but is not read as one: ${whyHidden(block)}`,
				);
		}
		for (const child of block.children) visit(child, block === top && isList(block));
		return undefined;
	};
	visit(top, false);
}

/** The offset of a checkbox that Markdown reads as something else, unless it was fenced or commented out on purpose. */
function hiddenCheckbox(block: Block, lines: string[]): number {
	const source = block.text === '' ? [] : lines.slice(block.line - 1, block.endLine);
	const isClosedFence =
		block.type === 'fence' && source.length > 1 && /^[\s>]*(```+|~~~+)\s*$/.test(source.at(-1) ?? '');
	const isComment = block.type === 'html_block' && /^\s*<!--/.test(block.text) && block.text.includes('-->');
	return isClosedFence || isComment ? -1 : source.findIndex((line) => checkboxLine.test(line.slice(0, 200)));
}

function whyHidden({ type, line }: Block): string {
	if (type === 'fence') return `the code fence on line ${line} is never closed`;
	if (type === 'html_block') return `the HTML on line ${line} needs to end, or a blank line after it`;
	return type === 'code_block' ? 'it is indented as code' : 'write it as "- [ ] text"';
}

// A fenced example may quote markers.
function conflictMarkers(blocks: Block[], lines: string[]): Finding[] {
	const fences = blocks.filter(({ type }) => type === 'fence');
	const index = lines.findIndex(
		(text, at) => /^(<{7}|>{7})( |$)/.test(text) && !fences.some(({ line, endLine }) => line <= at && at < endLine - 1),
	);
	return index < 0
		? []
		: [{ severity: 'error', code: 'conflict_markers', line: index + 1, message: 'unresolved merge conflict markers' }];
}
