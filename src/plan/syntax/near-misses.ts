// Text that looks like an item but is not read as one. Each gets a warning, so that none is dropped in silence.
import { type Block, flatten } from './blocks.ts';
import { type ItemKind, leadingKey } from './headline.ts';
import { isCheckboxItem } from './item.ts';
import type { Finding } from '../model.ts';

const checkboxLine =
	/^[\s\p{Cf}>|#]*(?:(?:\\?[-*+•◦–—]|\d+\\?[.)]|[a-z][.)])[\s\p{Cf}|]*)?[*_]{0,2}(?:\\?\[(?:\s{0,3}|\s?[^\]\s]\uFE0F?\s?)\\?\](?![([:])|[☐☑☒])\s*\S/u;
// In running text, `[1]` is a citation.
const citation = /^\s*\[\d\]/;

export function notAnItem(line: number, message: string): Finding {
	return { severity: 'warning', code: 'not_an_item', line, message };
}

/** For a block that is no item itself. Its children are not looked at. */
export function nearMissesIn(block: Block, kind: ItemKind, lines: string[], isInSection: boolean): Finding[] {
	if (block.text === '' || isHiddenOnPurpose(block, lines)) return [];
	const found = checkboxLines(block.line, block.endLine, lines);
	const isProse = block.type === 'heading' || block.type === 'paragraph';
	if (isInSection && isProse && found[0] !== block.line && leadingKey(block.text, kind)) found.unshift(block.line);
	return found.map((line) => notAnItem(line, `this looks like a ${kind} but is not read as one: ${whyHidden(block)}`));
}

/** Lines that an item has swallowed: a broken checkbox that continues its text, or a keyed item indented under it. */
export function nearMissesUnder(item: Block, kind: ItemKind, lines: string[]): Finding[] {
	if (item.endLine === item.line) return [];
	const prefix = `this is read as part of the ${kind} on line ${item.line}`;
	return flatten(item).flatMap((block) => {
		if (block.type === 'paragraph') {
			return checkboxLines(block.line + 1, block.endLine, lines).map((line) =>
				notAnItem(line, `${prefix}; for a ${kind} of its own, write "- [ ] text" in line with the others`),
			);
		}
		const text = block !== item && isCheckboxItem(block) ? block.children[0]?.text.slice(3).trim() : undefined;
		const key = text && leadingKey(text, kind);
		// `T1.2` and `T1a` are how people number the steps of a task.
		return key && /^\D+\d+$/.test(key) ? [notAnItem(block.line, `${prefix}, as ${key} is indented under it`)] : [];
	});
}

function checkboxLines(first: number, last: number, lines: string[]): number[] {
	const found: number[] = [];
	for (let line = first; line <= last; line++) {
		const text = lines[line - 1]?.slice(0, 200) ?? '';
		if (/[[☐☑☒]/.test(text) && checkboxLine.test(text) && !citation.test(text)) found.push(line);
	}
	return found;
}

function isHiddenOnPurpose({ type, text, line, endLine }: Block, lines: string[]): boolean {
	if (type === 'html_block') return /^\s*<!--/.test(text) && text.includes('-->');
	return type === 'fence' && endLine > line && /^[\s>]*(```+|~~~+)\s*$/.test(lines[endLine - 1] ?? '');
}

function whyHidden({ type, line }: Block): string {
	if (type === 'fence') return `the code fence on line ${line} is never closed`;
	if (type === 'html_block') return `the HTML on line ${line} needs to end, or a blank line after it`;
	return type === 'code_block' ? 'it is indented as code' : 'write it as "- [ ] text"';
}
