import { readBranch } from './branch.ts';
import { issueIn } from './issue.ts';
import { type Block, flatten, parseBlocks } from './syntax/blocks.ts';
import { withoutFormatting, unescapeText, unwrap } from './syntax/inline.ts';
import { readDecisions } from './syntax/decisions.ts';
import { isCheckboxItem, readItem } from './syntax/item.ts';
import { type Finding, limits, type Mode, modes, type Plan } from './model.ts';
import { nearMissesIn, nearMissesUnder, notAnItem } from './syntax/near-misses.ts';
import { isNotes, type PlacedBlock, readOutline } from './syntax/outline.ts';

export const modePattern =
	/(^|\s)([*_]{0,2}Mode[*_]{0,2}:[*_]{0,2}\s*[`*_]*)(pre[- ]?planned|self[- ]?guided|[^\s`*_]+)/i;
const createdPattern = /(?:^|\s)[*_]{0,2}Created[*_]{0,2}:[*_]{0,2}\s*(\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?)/i;

/** Reads a plan. It never throws: what is wrong becomes a finding. */
export function parsePlan(text: string): Plan {
	const plan: Plan = {
		title: '',
		titleAt: undefined,
		id: undefined,
		mode: 'pre-planned',
		modeAt: undefined,
		created: undefined,
		branch: undefined,
		branchAt: undefined,
		issue: undefined,
		tasks: [],
		criteria: [],
		sections: [],
		decisions: [],
		findings: [],
		mentions: new Map(),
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
	const { blocks, lines, excess } = parseBlocks(text);
	if (excess) return refuse('unreadable', excess.line, excess.message);

	const { title, sections, placed } = readOutline(blocks);
	plan.sections = sections;
	plan.decisions = readDecisions(placed);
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
		.map((block) =>
			withoutFormatting(block.type === 'heading' && block !== title ? block.text.toLowerCase() : block.text),
		)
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
			.trim()
			.replace(/^\*\*([^*]+)\*\*$/, '$1')
			.replace(/^(\*\*)?epic\s*(?:[:：]\1|\1[:：])/i, '')
			.trim(),
	).replace(/\s+/g, ' ');
	plan.titleAt = { line: heading.line, endLine: heading.textEndLine };
}

// The header is what stands before the first section. A formatter may have joined its lines.
function readHeader(plan: Plan, blocks: Block[], title: Block | undefined): Mode | undefined {
	const isHeaderText = /^[*_]{0,2}(Mode|Created)[*_]{0,2}:/i;
	let mode: Mode | undefined;
	for (const top of blocks) {
		// A rule right below the header makes a heading of it.
		const isField = isHeaderText.test(top.text) || (top.endLine > top.textEndLine && /^\W*Branch\W*:/i.test(top.text));
		if (top.type === 'heading' && top !== title && !isField) break;
		if (top !== title) readBranch(plan, top);
		for (const block of flatten(top)) {
			if (block === title || !['paragraph', 'heading'].includes(block.type)) continue;
			plan.issue ??= issueIn(block.text);
			const created = createdPattern.exec(block.text)?.[1];
			if (created && !Number.isNaN(Date.parse(created))) plan.created ??= created;
			const match = modePattern.exec(block.text);
			if (!match || plan.modeAt) continue;
			const { 1: space = '', 3: value = '', index } = match;
			mode = modes.find((name) => name.replace('-', '') === value.toLowerCase().replace(/[-\s]/, ''));
			// In a sentence, "dark mode: on" is not this field.
			if (!mode && !isHeaderText.test(block.text)) continue;
			plan.modeAt = { line: block.line, endLine: block.textEndLine };
			const line = block.line + block.text.slice(0, index + space.length).split('\n').length - 1;
			const message = `Mode must be pre-planned or self-guided, not "${value}"`;
			if (!mode) plan.findings.push({ severity: 'error', code: 'bad_field', line, message });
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
	const report = (findings: Finding[]): void => {
		for (const finding of findings) plan.findings.push(finding);
	};
	const visit = (block: Block): void => {
		if (isCheckboxItem(block)) {
			if (!holdsItems)
				return warn('stray_checkbox', block.line, 'this checkbox is outside the Tasks section, so it is not a task');
			const item = readItem(block, { kind, lane, lines, plan });
			const { key, title, description, done, verify, line, endLine, box } = item;
			if (title === '' && key === undefined && endLine === line)
				warn('empty_item', line, `this empty checkbox is not a ${kind}`);
			else if (title === '')
				plan.findings.push({ severity: 'error', code: 'empty_item', line, message: `this ${kind} has no text` });
			else if (kind === 'task') plan.tasks.push(item);
			else plan.criteria.push({ key, title, description, done, verify, line, endLine, box });
			return report(nearMissesUnder(block, kind, lines));
		}
		if (holdsItems && section && block.type === 'list_item' && !flatten(block).some(isCheckboxItem))
			return report([notAnItem(block.line, `this line has no "[ ]" checkbox, so it is not a ${kind}`)]);
		// An open fence or comment in another section may have swallowed the items.
		if (holdsItems || block.type === 'fence' || block.type === 'html_block')
			report(nearMissesIn(block, kind, lines, holdsItems && section !== undefined));
		for (const child of block.children) visit(child);
		return undefined;
	};
	visit(top);
}

// A fenced example may quote markers.
export function conflictMarkers(blocks: Block[], lines: string[]): Finding[] {
	const fenced = new Uint8Array(lines.length);
	for (const block of blocks) if (block.type === 'fence') fenced.fill(1, block.line, block.endLine - 1);
	const index = lines.findIndex((text, at) => !fenced[at] && /^(<{7}|>{7})( |$)/.test(text));
	return index < 0
		? []
		: [{ severity: 'error', code: 'conflict_markers', line: index + 1, message: 'unresolved merge conflict markers' }];
}
